package operator_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

// The marks that each tool leaves on an object, as patches.
const (
	kustomized  = `{"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "ops"}}}`
	helmed      = `{"metadata": {"labels": {"app.kubernetes.io/instance": "apps"}, "annotations": {"meta.helm.sh/release-name": "apps", "meta.helm.sh/release-namespace": "ops"}}}`
	fluxHelmed  = `{"metadata": {"labels": {"helm.toolkit.fluxcd.io/name": "apps", "helm.toolkit.fluxcd.io/namespace": "ops"}}}`
	tracked     = `{"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "ops_apps:GROUP/KIND:team/shop"}}}`
	instance    = `{"metadata": {"labels": {"app.kubernetes.io/instance": "apps"}}}`
	argoManaged = `{"metadata": {"managedFields": [{"manager": "argocd-controller", "fieldsV1": {"f:spec": {}}}]}}`
	controlled  = `{"metadata": {"ownerReferences": [{"apiVersion": "kro.run/v1alpha1", "kind": "Platform", "name": "shop", "controller": true}]}}`
)

// The objects that tell them what to apply, and patches for those. GROUP and KIND are the marked object's.
const (
	kustomization = `{"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": "apps", "namespace": "ops"},
		"status": {"conditions": [{"type": "Ready", "status": "True"}], "inventory": {"entries": [{"id": "team_shop_GROUP_KIND"}]}}}`
	helmRelease = `{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "apps", "namespace": "ops"}}`
	application = `{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "apps", "namespace": "ops"},
		"spec": {"destination": {"server": "https://kubernetes.default.svc"}, "syncPolicy": {"automated": {}}},
		"status": {"sync": {"status": "Synced"}, "resources": [{"group": "GROUP", "kind": "KIND", "namespace": "team", "name": "shop"}]}}`

	renamed     = `{"metadata": {"name": "other"}}`
	suspended   = `{"spec": {"suspend": true}}`
	emptied     = `{"status": {"inventory": {"entries": []}, "resources": []}}`
	failing     = `{"status": {"conditions": [{"type": "Ready", "status": "False"}], "sync": {"status": "Unknown"}}}`
	manual      = `{"spec": {"syncPolicy": {"automated": null}}}`
	elsewhere   = `{"spec": {"destination": {"server": "https://spoke.example"}}}`
	generated   = `{"metadata": {"ownerReferences": [{"kind": "ApplicationSet", "name": "all"}]}}`
	leftInGit   = `{"status": {"resources": [{"group": "GROUP", "kind": "KIND", "namespace": "team", "name": "shop", "requiresPruning": true}]}}`
	patchesArgo = `--context hub patch applications.argoproj.io apps -n ops --type merge -p '{"spec":{"syncPolicy":{"automated":null}}}'`
)

type patches = []string

var recreations = map[string]struct {
	marks, source patches
	forbidden     bool
	// severity is "" for no finding. The words of says are in its message or remedy.
	severity finding.Severity
	says     string
}{
	"a Kustomization":              {marks: patches{kustomized}, source: patches{kustomization}, severity: finding.Blocker, says: "`flux suspend kustomization apps -n ops --kubeconfig "},
	"a suspended Kustomization":    {marks: patches{kustomized}, source: patches{kustomization, suspended}, severity: finding.Warning, says: "next resume"},
	"a deleted Kustomization":      {marks: patches{kustomized}, source: patches{kustomization, renamed, emptied}, severity: finding.Warning, says: "any more"},
	"dropped from a Kustomization": {marks: patches{kustomized}, source: patches{kustomization, emptied}, severity: finding.Warning, says: "any more"},
	"a failing Kustomization":      {marks: patches{kustomized}, source: patches{kustomization, emptied, failing}, severity: finding.Blocker, says: "flux suspend"},
	"passed over by a Kustomization": {
		marks: patches{kustomized, annotation("kustomize.toolkit.fluxcd.io/reconcile", "disabled")}, source: patches{kustomization, emptied},
		severity: finding.Blocker, says: "flux suspend",
	},
	"moved to another Kustomization": {marks: patches{kustomized}, source: patches{kustomization, renamed}, severity: finding.Blocker, says: "ops/other"},
	"a Kustomization in Git":         {marks: patches{kustomized}, source: patches{kustomization, kustomized}, severity: finding.Blocker, says: "flux suspend"},
	"Git says not to suspend": {
		marks: patches{kustomized}, source: patches{kustomization, kustomized, `{"spec": {"suspend": false}}`}, severity: finding.Blocker, says: "in the source that defines it",
	},
	"Flux in another cluster": {marks: patches{kustomized}, severity: finding.Blocker, says: "cannot look up in hub"},
	"a hidden Kustomization": {
		marks: patches{kustomized}, source: patches{kustomization, suspended}, forbidden: true, severity: finding.Blocker, says: "could not be read",
	},
	"a Kustomization for another cluster": {source: patches{kustomization, `{"spec": {"kubeConfig": {"secretRef": {"name": "spoke"}}}}`}},

	"a HelmRelease":           {marks: patches{helmed, fluxHelmed}, source: patches{helmRelease}, severity: finding.Blocker, says: "flux suspend helmrelease apps"},
	"a suspended HelmRelease": {marks: patches{helmed, fluxHelmed}, source: patches{helmRelease, suspended}, severity: finding.Warning, says: "HelmRelease ops/apps"},
	"an unrelated one":        {source: patches{helmRelease}},
	"plain Helm":              {marks: patches{helmed}, severity: finding.Warning, says: "the Helm release ops/apps"},

	"Argo CD by annotation":       {marks: patches{tracked}, source: patches{application, elsewhere}, severity: finding.Blocker, says: patchesArgo},
	"Argo CD by label":            {marks: patches{instance}, source: patches{application, elsewhere}, severity: finding.Blocker, says: patchesArgo},
	"Argo CD by a custom label":   {source: patches{application}, severity: finding.Blocker, says: patchesArgo},
	"Argo CD by its manager":      {marks: patches{argoManaged}, severity: finding.Blocker, says: "its Argo CD Application"},
	"its manager, and an error":   {marks: patches{argoManaged}, source: patches{application, emptied, failing}, severity: finding.Blocker, says: "ops/apps"},
	"Argo CD with manual sync":    {marks: patches{tracked}, source: patches{application, manual}, severity: finding.Warning, says: "is not reconciling at the moment"},
	"automatic sync is disabled":  {marks: patches{tracked}, source: patches{application, `{"spec": {"syncPolicy": {"automated": {"enabled": false}}}}`}, severity: finding.Warning},
	"a manual sync under way":     {marks: patches{tracked}, source: patches{application, manual, `{"operation": {"sync": {}}}`}, severity: finding.Blocker},
	"an ApplicationSet":           {marks: patches{tracked}, source: patches{application, generated}, severity: finding.Blocker, says: "in the source that defines it"},
	"an app of apps":              {marks: patches{tracked}, source: patches{application, argoManaged}, severity: finding.Blocker, says: "in the source that defines it"},
	"dropped from Argo CD":        {marks: patches{tracked}, source: patches{application, leftInGit}, severity: finding.Warning, says: "any more"},
	"Argo CD for another cluster": {source: patches{application, elsewhere}},

	"a label, and no Argo CD here":  {marks: patches{instance}, severity: finding.Unchecked, says: "app.kubernetes.io/instance=apps"},
	"a label, and Argo CD hidden":   {marks: patches{instance}, source: patches{application}, forbidden: true, severity: finding.Unchecked, says: "could not be read"},
	"a label that is not Argo CD's": {marks: patches{instance}, source: patches{application, emptied}},
	"a label that Flux applies":     {marks: patches{instance, kustomized}, source: patches{kustomization, suspended}, severity: finding.Warning, says: "Flux"},

	"another controller": {marks: patches{controlled}, severity: finding.Blocker, says: "the controller of the Platform team/shop"},
}

func TestPlanSeesWhatWouldMakeAnObjectAgain(t *testing.T) {
	for from, name := range map[string]string{"aso": "ManagedCluster team/shop", "capz": "Cluster team/shop", "capz-legacy": "AzureManagedControlPlane team/shop"} {
		for title, tc := range recreations {
			t.Run(from+"/"+title, func(t *testing.T) {
				s := managedBy(t, from)
				fill := strings.NewReplacer("GROUP", s.objects[name].Ref().Group(), "KIND", s.objects[name].Kind()).Replace
				for _, mark := range tc.marks {
					s.edit(name, fill(mark))
				}
				var source kube.Object
				for _, patch := range tc.source {
					source.Value = source.Merge(jsondoc.MustParse(fill(patch)))
				}
				if source.Exists() {
					s.served[source.Ref().APIVersion] = []string{source.Kind()}
					s.store(source)
				}
				if tc.forbidden {
					s.intercept = refuse("list "+source.Kind()+" /", http.StatusForbidden)
				}

				found := s.mustPlan(from).Findings
				if tc.severity == "" {
					expect(t, "findings", briefly(found))
					return
				}
				expect(t, "findings", briefly(found), fmt.Sprintf("%s gitops-recreates: %s", tc.severity, name))
				if len(found) > 0 && !strings.Contains(found[0].Message+found[0].Remedy, tc.says) {
					t.Errorf("it says %q and %q, want %q", found[0].Message, found[0].Remedy, tc.says)
				}
			})
		}
	}
}

func TestEachApplierIsNamedOnce(t *testing.T) {
	s := managedBy(t, "capz")
	s.edit("Cluster team/shop", kustomized)
	s.edit("MachinePool team/shop-system", kustomized)
	s.edit("MaintenanceConfiguration team/shop-default", tracked)
	s.edit("ManagedCluster team/shop", instance) // CAPZ copies the labels of what it embeds.
	found := s.mustPlan("capz").Findings
	expect(t, "findings", briefly(found), "blocker gitops-recreates: Cluster team/shop", "blocker gitops-recreates: MaintenanceConfiguration team/shop-default")
	if !strings.HasPrefix(found[0].Message, "This object and 1 more are applied by the Flux Kustomization ops/apps") {
		t.Errorf("it says %q", found[0].Message)
	}
}

// Definitions may be installed where the tool does not run.
func TestPlanWithDefinitionsAndNoSources(t *testing.T) {
	for mark, severity := range map[string]string{instance: "unchecked", tracked: "blocker", kustomized: "blocker"} {
		s := managedBy(t, "aso")
		s.served["argoproj.io/v1alpha1"], s.served["kustomize.toolkit.fluxcd.io/v1"] = []string{"Application"}, []string{"Kustomization"}
		s.edit("ManagedCluster team/shop", mark)
		expect(t, "findings", briefly(s.mustPlan("aso").Findings), severity+" gitops-recreates: ManagedCluster team/shop")
	}
}

func TestPlanUnderAClusterClass(t *testing.T) {
	const (
		cluster = "Cluster team/shop"
		plane   = "AzureASOManagedControlPlane team/shop"
		group   = "AzureASOManagedCluster team/shop"
		pool    = "AzureASOManagedMachinePool team/shop-system"
		owned   = `{"metadata": {"labels": {"topology.cluster.x-k8s.io/owned": ""}}}`
	)
	// skip has a field manager put it on all that some objects embed.
	skip := func(s *server, manager string, names ...string) {
		for _, name := range names {
			embedded := s.objects[name].Get("spec.resources").Map(func(v jsondoc.Value) jsondoc.Value { return kube.Object{Value: v}.Annotate(policyKey, "skip").Value })
			s.edit(name, fmt.Sprintf(`{"metadata": {"managedFields": [{"manager": %q, "fieldsV1": {"f:spec": {"f:resources": {}}}}]}, "spec": {"resources": %s}}`, manager, embedded))
		}
	}
	for title, tc := range map[string]struct {
		from   string
		change func(*server)
		// rewritten is what the finding names, or "" for no finding.
		rewritten string
	}{
		"as the class has it":     {"capz", func(*server) {}, pool + ", " + group + ", " + plane},
		"on skip by hand":         {"capz", func(s *server) { skip(s, "kubectl-edit", plane); skip(s, "capi-topology", group, pool) }, plane},
		"the class misses a pool": {"capz", func(s *server) { skip(s, "capi-topology", plane, group) }, pool},
		"on skip by the class":    {"capz", func(s *server) { skip(s, "capi-topology", plane, group, pool) }, ""},
		"the legacy route pauses": {"capz-legacy", func(*server) {}, ""},
		"the Cluster is going now": {"capz", func(s *server) {
			s.edit(cluster, `{"metadata": {"finalizers": ["f"], "deletionTimestamp": "2026-01-01T00:00:00Z"}}`)
		}, ""},
		"a pool beside the topology": {"capz", func(s *server) {
			skip(s, "capi-topology", plane, group)
			s.edit(pool, strings.Replace(owned, `""`, "null", 1))
		}, ""},
	} {
		t.Run(title, func(t *testing.T) {
			s := managedBy(t, tc.from)
			s.edit(cluster, `{"spec": {"topology": {"classRef": {"name": "aks"}}}}`)
			if tc.from == "capz" {
				s.edit(pool, owned)
			}
			tc.change(s)
			found := s.mustPlan(tc.from).Findings
			if tc.rewritten == "" {
				expect(t, "findings", briefly(found))
				return
			}
			expect(t, "findings", briefly(found), "blocker topology-rewrites: "+cluster)
			if want := "objects of " + tc.rewritten + " from the ClusterClass aks."; len(found) > 0 && !strings.Contains(found[0].Message, want) {
				t.Errorf("it says %q, want %q", found[0].Message, want)
			}
		})
	}
}
