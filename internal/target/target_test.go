package target_test

import (
	"io"
	"iter"
	"slices"
	"testing"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/target"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
)

// obstacles are the blockers that a scan answers for. Adoption has others, which depend on its flags.
var obstacles = []finding.Code{
	finding.AutomaticSKU, finding.DocumentIncomplete, finding.NoSystemPool,
	finding.NoSpelling, finding.PoolUnsupported, finding.LegacyUnsupported, finding.LegacySharedNetwork,
}

// generates reports whether adopt meets no obstacle on the way to a target, in any of its API versions.
func generates(t *testing.T, c *aks.Cluster, to target.Target) bool {
	t.Helper()
	versions := []string{""}
	if to.Route != nil {
		versions = to.Route.Versions
	}
	return slices.ContainsFunc(versions, func(version string) bool {
		opts := adopt.Options{Cluster: c, To: to.Name, Generate: to.Generate}
		opts.Operator.Version, opts.Operator.Namespace, opts.Operator.Login = version, "team", capz.Login{ClientID: "client"}
		result, err := adopt.Run(t.Context(), opts, adopt.Deps{Progress: ui.NewWriter(io.Discard)})
		if err != nil {
			t.Fatalf("%s: %v", to.Name, err)
		}
		return !slices.ContainsFunc(result.Findings.Codes(finding.Blocker), func(code finding.Code) bool { return slices.Contains(obstacles, code) })
	})
}

func checkFitting(t *testing.T, c *aks.Cluster) (fitting []string) {
	t.Helper()
	fitting = target.Fitting(c)
	for _, to := range target.All {
		if fits, want := slices.Contains(fitting, to.Name), generates(t, c, to); fits != want {
			t.Errorf("%s: the scan says %t, and adopt %t", to.Name, fits, want)
		}
	}
	return fitting
}

func TestFittingAgreesWithAdopt(t *testing.T) {
	for name, clusters := range map[string]func(testing.TB) iter.Seq2[string, *aks.Cluster]{"examples": testenv.Examples, "recorded": testenv.Corpus} {
		t.Run(name, func(t *testing.T) {
			for name, c := range clusters(t) {
				t.Run(name, func(t *testing.T) { checkFitting(t, c) })
			}
		})
	}
}

func TestEachObstacleRemovesItsTargets(t *testing.T) {
	all := []string{"terraform", "aso", "capz", "capz-annotation", "capz-legacy"}
	for name, tt := range map[string]struct {
		edits testenv.Edits
		want  []string
	}{
		"none":                        {nil, all},
		"an enum in another case":     {testenv.Edits{"agentPoolProfiles.0.osSKU": `"UBUNTU"`}, all},
		"a new value that Azure sets": {testenv.Edits{"agentPoolProfiles.0.powerState.code": `"Hibernated"`}, all},
		"a new value of a node pool":  {testenv.Edits{"agentPoolProfiles.0.osSKU": `"Plan9"`}, all[:1]},
		"a new value in an array":     {testenv.Edits{"networkProfile.ipFamilies": `["IPv4", "IPv8"]`}, all[:1]},
		"a new value in the envelope": {testenv.Edits{"/sku.tier": `"Gold"`}, all[:1]},
		"a retired value":             {testenv.Edits{"/sku.tier": `"Paid"`}, all},
		"a VirtualMachines node pool": {testenv.Edits{"agentPoolProfiles.0.type": `"VirtualMachines"`}, all[:2]},
		"another subscription's VNet": {testenv.Edits{"agentPoolProfiles.0.vnetSubnetID": `"/subscriptions/x/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/s"`}, all[:4]},
		"no DNS prefix":               {testenv.Edits{"dnsPrefix": "null"}, all[1:]},
	} {
		t.Run(name, func(t *testing.T) {
			c := testenv.Edit(testenv.WithOwnNetwork(testenv.Example(t, "sandbox-az")), tt.edits)
			if got := checkFitting(t, c); !slices.Equal(got, tt.want) {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}
