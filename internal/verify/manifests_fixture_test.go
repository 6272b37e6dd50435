package verify_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/verify"
)

const (
	depotSubscription = "/subscriptions/3c9d1f70-52ab-4e68-9d14-7b20c5e8a6f3"
	depotID           = depotSubscription + "/resourceGroups/rg-depot/providers/Microsoft.ContainerService/managedClusters/depot"
	depotSubnet       = depotSubscription + "/resourceGroups/rg-net/providers/Microsoft.Network/virtualNetworks/yard/subnets/nodes"
)

// depot returns a small cluster with its group and its subnet, which the objects below describe.
func depot(tb testing.TB) *aks.Cluster {
	tb.Helper()
	pool := func(name, mode string) string {
		return fmt.Sprintf(`{"name": %q, "mode": %q, "count": 2, "vmSize": "Standard_D4s_v5", "vnetSubnetID": %q}`, name, mode, depotSubnet)
	}
	clusters, err := snapshot.Read("depot.json", strings.NewReader(`
		{"id": "`+depotID+`", "name": "depot", "location": "northeurope", "identity": {"type": "SystemAssigned"}, "properties": {
			"kubernetesVersion": "1.34.2", "currentKubernetesVersion": "1.34.2", "dnsPrefix": "depot", "provisioningState": "Succeeded",
			"networkProfile": {"networkPlugin": "kubenet"}, "agentPoolProfiles": [`+pool("core", "System")+`,`+pool("work", "User")+`]}}
		{"id": "`+depotSubscription+`/resourceGroups/rg-depot", "name": "rg-depot", "location": "northeurope"}`))
	if err != nil {
		tb.Fatal(err)
	}
	subnet := jsondoc.MustParse(`{"id": "` + depotSubnet + `", "properties": {"routeTable": {"id": "` + depotSubscription +
		`/resourceGroups/rg-net/providers/Microsoft.Network/routeTables/pods"}}}`)
	clusters[0].Related = append(clusters[0].Related, aks.Resource{Doc: subnet})
	return clusters[0]
}

const (
	groupYAML = `apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: rg-depot, annotations: {serviceoperator.azure.com/reconcile-policy: skip}}
spec: {location: northeurope}
`
	clusterYAML = `apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata: {name: aks}
spec:
  azureName: depot
  owner: {name: rg-depot}
  location: northeurope
  dnsPrefix: depot
  identity: {type: SystemAssigned}
`
	workYAML = `apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedClustersAgentPool
metadata: {name: aks-work}
spec:
  azureName: work
  owner: {name: aks}
  mode: User
  count: 2
  vmSize: Standard_D4s_v5
`
	networkYAML = `apiVersion: network.azure.com/v1api20240301
kind: VirtualNetwork
metadata: {name: yard}
spec: {owner: {name: rg-net}}
---
apiVersion: network.azure.com/v1api20240301
kind: VirtualNetworksSubnet
metadata: {name: pool-subnet}
spec: {azureName: nodes, owner: {name: yard}, routeTable: {reference: {group: network.azure.com, kind: RouteTable, name: pods}}}
`
	bySubnetName = "  vnetSubnetReference: {group: network.azure.com, kind: VirtualNetworksSubnet, name: pool-subnet}\n"
	resizeYAML   = `patches:
- target: {kind: ManagedClustersAgentPool, name: aks-work}
  patch: |
    - op: replace
      path: /spec/vmSize
      value: Standard_E8s_v5
`
)

var (
	coreYAML = swap(workYAML, "work", "core", "User", "System")
	// resized is a change that Azure rejects.
	resized = swap(workYAML, "D4s", "E8s")
	// rest is all but the pool work.
	rest = docs(groupYAML, clusterYAML, coreYAML)
)

func swap(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
func docs(texts ...string) string              { return strings.Join(texts, "---\n") }

func indent(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
}

func item(text string) string { return "- " + indent(text, "  ")[2:] }

// flux returns a Kustomization of Flux, with more of its spec.
func flux(name, path, more string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + "}\nspec:\n" +
		indent("path: "+path+"\nsourceRef: {kind: GitRepository, name: fleet}\n"+more, "  ")
}

// capzYAML returns the cluster under the AzureASOManaged API, with the pools of these names.
func capzYAML(group string, pools ...string) string {
	const infra = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\n"
	holder := func(kind, name, object string) string {
		return infra + "kind: " + kind + "\nmetadata: {name: " + name + "}\nspec:\n  resources:\n" + indent(item(object), "  ")
	}
	all := []string{
		"apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: depot}\nspec:\n" +
			"  controlPlaneRef: {kind: AzureASOManagedControlPlane, name: depot}\n  infrastructureRef: {kind: AzureASOManagedCluster, name: depot}\n",
		holder("AzureASOManagedCluster", "depot", group), holder("AzureASOManagedControlPlane", "depot", clusterYAML),
	}
	for _, name := range pools {
		all = append(all, machinePool(name), holder("AzureASOManagedMachinePool", name, map[string]string{"core": coreYAML, "work": workYAML}[name]))
	}
	return docs(all...)
}

func machinePool(name string) string {
	return "apiVersion: cluster.x-k8s.io/v1beta2\nkind: MachinePool\nmetadata: {name: " + name + "}\nspec:\n  clusterName: depot\n  replicas: 2\n" +
		"  template: {spec: {infrastructureRef: {kind: AzureASOManagedMachinePool, name: " + name + "}}}\n"
}

// tree maps paths to contents. A content that starts with "-> " is a link.
type tree map[string]string

func (files tree) with(more tree) tree {
	all := maps.Clone(files)
	maps.Copy(all, more)
	return all
}

func (files tree) write(dir string) error {
	var errs []error
	for name, content := range files {
		name = filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(name), 0o700))
		if target, link := strings.CutPrefix(content, "-> "); link {
			errs = append(errs, os.Symlink(target, name))
		} else {
			errs = append(errs, os.WriteFile(name, []byte(content), 0o600))
		}
	}
	return errors.Join(errs...)
}

// loaded writes files into a new working directory, and reads the folder m, with the folder base if there is one.
func loaded(tb testing.TB, files tree, paths ...string) (gitops.Change, error) {
	tb.Helper()
	tb.Chdir(tb.TempDir())
	if err := files.write("."); err != nil {
		tb.Fatal(err)
	}
	base := ""
	if _, err := os.Stat("base"); err == nil {
		base = "base"
	}
	if len(paths) == 0 {
		paths = []string{"m"}
	}
	return gitops.LoadChange(tb.Context(), paths, base, gitops.Options{Relevant: verify.Relevant, Stdin: strings.NewReader(files["stdin"])})
}

// scenario is files, the grave codes that they give or else "error", and a text that is in the result.
type scenario struct {
	files      tree
	want, says string
}

func runScenarios(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	c := depot(t)
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			var paths []string
			if s.files["stdin"] != "" {
				paths = []string{"-"}
			}
			var r *verify.Report
			change, err := loaded(t, s.files, paths...)
			if err == nil {
				r, err = verify.Cluster(c, change)
			}
			if err == nil && change.Base == nil {
				expectSameFindings(t, verify.NewSurvey(change.Head), c, r)
			}
			got, said := "error", fmt.Sprint(err)
			if err == nil {
				got, said = strings.Join(grave(r), " "), transcript(r)
			}
			if got != s.want || !strings.Contains(said, s.says) || secrets.MatchString(said) {
				t.Errorf("got %q, want %q and the words %q:\n%s", got, s.want, s.says, said)
			}
		})
	}
}

// expectSameFindings requires that a survey, which looks only at some inputs, finds all that a full report has, each time.
func expectSameFindings(t *testing.T, s *verify.Survey, c *aks.Cluster, want *verify.Report) {
	t.Helper()
	for range 2 {
		got, err := s.Verify(c)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.Findings, got.Findings); diff != "" {
			t.Errorf("the findings of a survey (-want +got):\n%s", diff)
		}
	}
}

func transcript(r *verify.Report) string {
	var out bytes.Buffer
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "%s %s %s:%d: %s %s\n", f.Severity, f.Code, f.File, f.Line, f.Message, f.Remedy)
	}
	for _, in := range r.Inputs {
		fmt.Fprintf(&out, "%s %s: %s\n", in.Name, in.Outcome, in.Reason)
	}
	return out.String()
}

var clean = tree{"m/cluster.yaml": rest, "m/work.yaml": workYAML}
