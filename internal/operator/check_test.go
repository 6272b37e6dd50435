package operator_test

import (
	"net/http"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/testenv"
)

const (
	current = "containerservice.azure.com/v1api20250801"
	older   = "containerservice.azure.com/v1api20240901"
	// oldest is served beside a CAPZ that is older than 1.26.
	oldest = "containerservice.azure.com/v1api20231001"
)

func TestCheck(t *testing.T) {
	const (
		definition = "CustomResourceDefinition /resourcegroups.resources.azure.com"
		secret     = "Secret team/aso-credential"
		group      = "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: rg-shop}}"
		network    = "{apiVersion: network.azure.com/v1api20201101, kind: VirtualNetwork, metadata: {name: hub}, spec: {owner: {name: rg-shop}}}"
	)
	adds := func(namespace, stream string) func(*server) { return func(s *server) { s.add(namespace, stream) } }
	manages := func(from, namespace, name string) func(*server) {
		return func(s *server) { s.manages(from, namespace, name) }
	}
	refuses := func(which string, status int) func(*server) {
		return func(s *server) { s.intercept = refuse(which, status) }
	}
	release := func(version string) func(*server) {
		return func(s *server) {
			s.edit(definition, `{"metadata": {"labels": {"app.kubernetes.io/version": "`+version+`"}}}`)
		}
	}
	noCAPI := func(s *server) { delete(s.served, "cluster.x-k8s.io/v1beta2") }
	oldCAPZ := func(s *server) { s.served[oldest] = s.served[current] }
	noSecret := func(s *server) { delete(s.objects, secret) }

	for name, tc := range map[string]struct {
		to     string
		manage bool
		change func(*server)
		want   []string
	}{
		"no Cluster API":          {"capz", false, noCAPI, []string{"blocker type-not-served: hub", "blocker type-not-served: hub"}},
		"no Cluster API, for ASO": {"aso", false, noCAPI, nil},

		"old CAPZ":                 {"capz", false, oldCAPZ, []string{"blocker capz-too-old: hub"}},
		"old CAPZ, only annotated": {"capz-annotation", false, oldCAPZ, []string{"warning capz-too-old: hub"}},
		"old CAPZ, for ASO":        {"aso", false, oldCAPZ, nil},

		"managed from another namespace": {"aso", false, manages("aso", "other", "shop"), []string{
			"blocker already-claimed: ManagedCluster other/shop", "blocker already-claimed: ManagedClustersAgentPool other/shop-system",
		}},
		"observed from another namespace": {"aso", false, func(s *server) {
			s.manages("aso", "other", "shop")
			s.edit("ManagedCluster other/shop", annotation(policyKey, "skip"))
			s.edit("Namespace /other", annotation(policyKey, "skip"))
		}, []string{
			"warning already-claimed: ManagedCluster other/shop", "warning already-claimed: ManagedClustersAgentPool other/shop-system",
		}},
		"managed by the legacy API": {"aso", false, func(s *server) {
			s.asoDown = true
			s.add("other", "{apiVersion: "+capzAPI+", kind: AzureManagedControlPlane, metadata: {name: shop}, spec: {resourceGroupName: rg-shop}}")
		}, []string{"blocker already-claimed: AzureManagedControlPlane other/shop"}},
		"its name stands for another cluster": {"aso", false,
			adds("team", "{apiVersion: "+current+", kind: ManagedCluster, metadata: {name: shop}, spec: {owner: {name: rg-blog}}}"),
			[]string{"blocker already-claimed: ManagedCluster team/shop"}},
		"a Cluster of its name has another control plane": {"capz", false,
			adds("team", "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: shop}, spec: {controlPlaneRef: {kind: KubeadmControlPlane, name: shop}}}"),
			[]string{"blocker already-claimed: Cluster team/shop"}},
		"beside another cluster": {"aso", true, manages("aso", "team", "shop2"), nil},

		"owner by ID": {"capz-annotation", false,
			adds("team", "{apiVersion: "+current+", kind: ManagedCluster, metadata: {name: shop}, spec: {owner: {armId: /subscriptions/"+subscription+"/resourceGroups/rg-shop}}}"),
			[]string{"blocker manifest-refused: ManagedCluster team/shop"}},

		"no credential":                   {"aso", false, noSecret, []string{"blocker aso-credential: " + secret}},
		"no credential, which CAPZ makes": {"capz-legacy", false, noSecret, nil},
		"the operator's own credential": {"aso", false, func(s *server) {
			noSecret(s)
			s.add("azureserviceoperator-system", credential("aso-controller-settings", subscription))
		}, nil},
		"a credential for another subscription": {"aso", false, adds("team", credential("aso-credential", "another")), []string{"blocker aso-credential: " + secret}},

		"CAPZ would take a group that owns more": {"capz", false, adds("team", group+"\n---\n"+network), []string{"blocker group-deleted-with-cluster: ResourceGroup team/rg-shop"}},
		"CAPZ would take a group alone":          {"capz", false, adds("team", group), nil},
		"ASO shares a group":                     {"aso", false, adds("team", group+"\n---\n"+network), nil},

		"the namespace's policy would reach others": {"capz", true, manages("capz", "team", "blog"), []string{"blocker namespace-policy: Namespace team"}},
		"others are in their own namespace":         {"capz", true, manages("capz", "other", "blog"), nil},
		"ASO ignores the namespace's policy":        {"capz", true, release("v2.14.0"), []string{"blocker namespace-policy: hub"}},
		"ASO does not tell its release":             {"capz", true, release(""), []string{"blocker namespace-policy: hub"}},
		"ASO reads the namespace's policy":          {"capz", true, release("v2.15.0"), nil},

		"the server refuses an object":   {"aso", false, refuses("dry-run "+appsObject, http.StatusUnprocessableEntity), []string{"blocker manifest-refused: " + appsObject}},
		"the dry run is forbidden":       {"aso", false, refuses("dry-run "+appsObject, http.StatusForbidden), []string{"unchecked not-checked: hub"}},
		"a webhook is down":              {"aso", false, refuses("dry-run "+appsObject, http.StatusInternalServerError), []string{"unchecked not-checked: hub"}},
		"the dry run times out":          {"aso", false, refuses("dry-run "+appsObject, http.StatusGatewayTimeout), []string{"unchecked not-checked: hub"}},
		"the dry run finds no namespace": {"aso", false, refuses("dry-run "+appsObject, http.StatusNotFound), []string{"unchecked not-checked: hub"}},
		"Secrets are hidden":             {"aso", false, refuses("get "+secret, http.StatusForbidden), []string{"unchecked management-cluster-unread: hub"}},
		"other namespaces are hidden":    {"aso", false, refuses("list ManagedCluster /", http.StatusForbidden), []string{"unchecked management-cluster-unread: hub"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newHub(t)
			tc.change(s)
			_, found := s.check(options(tc.to, tc.manage))
			expect(t, "findings", briefly(found), tc.want...)
			if writes := s.writes(); len(writes) > 0 {
				t.Errorf("checking sent %v", writes)
			}
		})
	}
}

func TestFit(t *testing.T) {
	const newest = "containerservice.azure.com/v20260501"
	for name, tc := range map[string]struct {
		to, asked string
		served    []string
		want      string
	}{
		"the usual version":       {"aso", "", []string{older, current, newest}, "v1api20250801"},
		"an old operator":         {"aso", "", []string{oldest, older}, "v1api20240901"},
		"a later operator":        {"aso", "", []string{older, newest}, "v20260501"},
		"one that CAPZ can embed": {"capz", "", []string{older, newest}, "v1api20240901"},
		"an old CAPZ":             {"capz", "", []string{oldest, older, current}, "v1api20240901"},
		"an old CAPZ, for ASO":    {"aso", "", []string{oldest, older, current}, "v1api20250801"},
		"the user's choice":       {"capz", "v1api20250801", []string{oldest, older}, "v1api20250801"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			kinds := s.served[current]
			delete(s.served, current)
			for _, apiVersion := range tc.served {
				s.served[apiVersion] = kinds
			}
			opts := options(tc.to, false)
			opts.Version = tc.asked
			got, err := s.manager().Fit(t.Context(), opts)
			if err != nil || got.Version != tc.want {
				t.Errorf("it chose %q (%v), want %s", got.Version, err, tc.want)
			}
			if tc.asked == "" && (got.Without[aso.Extension] == "" || got.Without[aso.Maintenance] != "") {
				t.Errorf("it leaves out %v, want extensions, which are not served, and no maintenance windows", got.Without)
			}
		})
	}
}

// A fleet arranges the live objects once, for whichever cluster comes first.
func TestClaimsAreFoundAfterAnotherClusterWasChecked(t *testing.T) {
	for _, from := range []string{"aso", "capz", "capz-legacy"} {
		s := newHub(t)
		s.manages(from, "elsewhere", "shop")
		_, alone := s.check(options("aso", false))
		if !alone.Contains(finding.AlreadyClaimed) {
			t.Fatalf("%s: no claim among %v", from, alone)
		}
		m := s.manager()
		m.ReadOnce()
		check := func(c *aks.Cluster) finding.List {
			_, found, err := m.Check(t.Context(), operator.Generate(c, options("aso", false)))
			if err != nil {
				t.Fatal(err)
			}
			return found
		}
		if other := check(testenv.Fleet(1, 1, 1)[0]); other.Contains(finding.AlreadyClaimed) {
			t.Errorf("%s: another cluster is claimed: %v", from, other)
		}
		expect(t, from, briefly(check(shop(t))), briefly(alone)...)
	}
}
