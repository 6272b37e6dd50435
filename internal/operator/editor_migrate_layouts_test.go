package operator_test

import (
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/testenv"
)

func TestTheIdentityFollowsToo(t *testing.T) {
	for name, edits := range map[string]testenv.Edits{
		"system-assigned":   nil,
		"service principal": {"/identity": "null", "servicePrincipalProfile.clientId": `"5e111ce0-0000-4000-8000-000000000001"`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "aso", edits)
			r.opts.Goal.Identity = r.id.GroupID().Child("providers", string(aks.KindIdentity), "shop")
			r.azure.Put(testenv.Edits{"principalId": `"1de00000-0000-4000-8000-000000000001"`}.On(aks.Resource{}).WithID(r.opts.Goal.Identity))
			r.onSkip()
			r.finish(4)
			spec := r.hub.objects[liveCluster].Get("spec")
			if !spec.Get("identity.type").Is("UserAssigned") || spec.Get("identity.userAssignedIdentities.0.reference.armId").Text() != string(r.opts.Goal.Identity) ||
				spec.Get("servicePrincipalProfile.secret").Exists() {
				t.Errorf("the spec is %s", spec)
			}
		})
	}
}

func TestTheClusterNetworkOfCAPIFollowsToo(t *testing.T) {
	r := newRepository(t, "capz", nil)
	r.replace("cluster.yaml", "spec:\n  controlPlaneRef:", "spec:\n  clusterNetwork:\n    pods:\n      cidrBlocks: [10.244.0.0/16]\n  controlPlaneRef:")
	r.opts.Goal.PodCIDR = netip.MustParsePrefix("100.64.0.0/16")
	r.onSkip()
	r.reaches(migrate.StageNetwork, 3)
	if got := r.read("cluster.yaml"); strings.Contains(got, "10.244.0.0") || !strings.Contains(got, "cidrBlocks: [100.64.0.0/16]") {
		t.Errorf("the cluster's file is:\n%s", got)
	}
	r.hub.capzDown = true
	r.commit()
	r.reaches(migrate.StageNetwork, 3)
	r.hub.capzDown = false
	r.hub.reconcile()
	r.reaches(migrate.StageLift, 3)
}

func TestManifestsThatCannotCarryAMigrationAreRefused(t *testing.T) {
	for name, tc := range map[string]struct {
		route   string
		prepare func(*repository)
		says    string
	}{
		"the legacy API": {"capz-legacy", func(*repository) {}, "legacy API has no skip"},
		"the annotation route": {"aso", func(r *repository) {
			r.replace("cluster.yaml", detachLine, adoptKey+`: "true"`)
		}, "CAPZ keeps a copy of the spec"},
		"an object that CAPZ has adopted": {"aso", func(r *repository) {
			r.commit()
			r.hub.edit(liveCluster, annotation(adoptKey, "true"))
			r.hub.reconcile()
		}, "copy of the spec in the AzureASOManagedControlPlane team/shop"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, tc.route, nil)
			tc.prepare(r)
			before := r.read("cluster.yaml")
			result := r.run()
			if says(t, result, "manifests-unsupported", tc.says); !result.Findings.Has(finding.Blocker) || len(r.azure.Writes()) > 0 || r.read("cluster.yaml") != before {
				t.Errorf("it went on: %v", r.azure.Writes())
			}
		})
	}
}

func TestASharedBaseIsLeftAlone(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.inOverlay()
	base := r.read("../base/cluster.yaml") + r.read("../base/pools.yaml")
	r.onSkip()
	r.finish(3)
	expect(t, "the policies", r.policies(), "detach-on-delete", "detach-on-delete", "detach-on-delete")
	if r.read("../base/cluster.yaml")+r.read("../base/pools.yaml") != base {
		t.Error("the base has changed")
	}
}

func TestAnEditByHandWaitsForTheSecondCommit(t *testing.T) {
	r := newRepository(t, "aso", nil)
	plain := r.read("kustomization.yaml")
	r.write("kustomization.yaml", plain+`replacements:
  - source: {kind: ResourceGroup, fieldPath: metadata.labels.plugin}
    targets: [{select: {kind: ManagedCluster}, fieldPaths: [spec.networkProfile.networkPlugin]}]
`)
	r.replace("resource-group.yaml", "  annotations:", "  labels: {plugin: kubenet}\n  annotations:")
	r.onSkip()
	says(t, r.reaches(migrate.StageNetwork, 3), "manifests-manual-edit", "Commit 2 of 3 must be made and pushed by hand", `networkPlugin must become "azure"`)
	r.replace("resource-group.yaml", "plugin: kubenet", "plugin: azure")
	r.finish(3)
}

func TestAPolicyInCommonAnnotationsIsRestored(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.write("kustomization.yaml", r.read("kustomization.yaml")+"commonAnnotations:\n  "+policyKey+": detach-on-delete\n")
	r.commit()
	var asked []string
	for _, e := range r.reaches(migrate.StageSkip, 0).Manifests.Commit.ManualEdits {
		asked = append(asked, filepath.Base(e.At.File)+" "+strings.TrimPrefix(e.Name, "metadata.annotations.")+" "+e.Value)
	}
	expect(t, "the edits", asked, "kustomization.yaml "+policyKey+` "skip"`, `kustomization.yaml akshift/policy-before-skip "detach-on-delete"`)
	const onSkip = "skip\n  akshift/policy-before-skip: detach-on-delete"
	r.replace("kustomization.yaml", "detach-on-delete", onSkip)
	r.commit()
	r.reaches(migrate.StageNetwork, 3)
	r.commit()
	says(t, r.reaches(migrate.StageLift, 3), "kustomization.yaml:", `reconcile-policy must become "detach-on-delete"`)
	r.replace("kustomization.yaml", onSkip, "detach-on-delete")
	r.commit()
	r.reaches(migrate.StageDone, 3)
}

func TestAClusterThatSomeoneElseMigratedNeedsOnlyTheNetwork(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.commit()
	live, _ := r.azure.Get(r.id)
	r.azure.Put(testenv.Edits{
		"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`,
		"networkProfile.networkPolicy": `"cilium"`, "networkProfile.networkDataplane": `"cilium"`,
	}.On(live))
	r.reaches(migrate.StageNetwork, 0)
	r.commit()
	r.reaches(migrate.StageDone, 0)
}

func TestARehearsalJudgesTheManifestsAgainstTheTwin(t *testing.T) {
	r := newRepository(t, "aso", nil)
	live, _ := r.azure.Get(r.id)
	c := &aks.Cluster{Resource: live}
	e, _, err := operator.MigrationOptions{EditorOptions: operator.EditorOptions{Dir: r.dir}}.Open(t.Context(), c)
	r.check(err)
	settings := c.Network().To(aks.Network{Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: "10.244.0.0/16"})
	_, _, err = e.Preview(settings)
	r.check(err)
	r.azure.Put(aks.Resource{Doc: settings.Apply(live.Doc)})
	plans, found, err := e.Rehearse(t.Context(), r.azure)
	r.check(err)
	if plans.WithoutEdit != (operator.Outcome{Impact: aks.Rejected, Verdict: finding.Unsafe}) || !plans.WithEdit.Empty() || len(found) > 0 {
		t.Errorf("it gives %+v with %v", plans, found)
	}
}
