package operator_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
)

const (
	liveCluster = "ManagedCluster team/shop"
	detachLine  = policyKey + ": detach-on-delete"
)

func TestEachObjectGetsItsOwnPolicyBack(t *testing.T) {
	r := newRepository(t, "aso", nil)
	pools := strings.Replace(r.read("pools.yaml"), detachLine, policyKey+": manage", 1)
	pools = strings.Replace(pools, "  annotations:\n    "+detachLine+"\n", "", 1)
	r.write("pools.yaml", pools)
	r.onSkip()
	expect(t, "the policies after the first commit", r.policies(), "skip", "skip", "skip")
	r.finish(3)
	expect(t, "the policies at the end", r.policies(), "detach-on-delete", "manage", "")
	if got := r.read("pools.yaml"); got != pools {
		t.Errorf("the pools are not as they were:\n%s", got)
	}
}

func TestAPolicyThatOnlyTheLiveObjectHadIsKept(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.replace("cluster.yaml", "  annotations:\n    "+detachLine+"\n", "")
	r.commit()
	r.hub.edit(liveCluster, annotation(policyKey, "detach-on-delete"))
	r.reaches(migrate.StageSkip, 0)
	r.commit()
	r.finish(3)
	expect(t, "the policies", r.policies(), "detach-on-delete", "detach-on-delete", "detach-on-delete")
}

func TestAzureGetsNoWriteUntilTheFirstCommitIsSeen(t *testing.T) {
	const unmarked = `{"metadata": {"labels": null, "managedFields": null}}`
	skip := annotation(policyKey, "skip")
	for name, tc := range map[string]struct {
		meddle func(*repository)
		says   string
	}{
		"not committed": {func(*repository) {}, "ManagedCluster team/shop has the reconcile policy detach-on-delete"},
		"skip by hand": {func(r *repository) {
			r.hub.edit(liveCluster, skip)
			r.hub.edit(liveCluster, owning("kubectl-annotate", ownsPolicy))
		}, "the Flux Kustomization flux-system/shop did not set it"},
		"skip by hand, where a pipeline applies": {func(r *repository) {
			r.hub.edit(liveCluster, skip)
			r.hub.edit(liveCluster, unmarked)
		}, "ManagedCluster team/shop has the reconcile policy skip, but not from this commit"},
		"one pool left out": {func(r *repository) {
			r.commit()
			r.hub.edit("ManagedClustersAgentPool team/shop-apps", annotation(policyKey, "manage"))
		}, "team/shop-apps has the reconcile policy manage"},
		"the management cluster refuses": {func(r *repository) {
			r.commit()
			r.hub.intercept = refuse("list ManagedCluster /", http.StatusForbidden)
		}, "management-cluster-unread: The cluster's objects in the management cluster could not be read"},
		"the wrong management cluster": {func(r *repository) { r.hub = newHub(r.T) }, "has no ManagedCluster shop"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "aso", nil)
			r.opts.Overrides.Codes = []finding.Code{finding.ManagedElsewhere}
			r.commit()
			r.reaches(migrate.StageSkip, 0)
			tc.meddle(r)
			says(t, r.reaches(migrate.StageSkip, 0), tc.says, "Commit 1 of 3")
		})
	}
}

func TestARevertedSkipStopsTheNextStep(t *testing.T) {
	for name, accepted := range map[string]bool{"as a blocker": false, "even if that is accepted": true} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "aso", nil)
			r.onSkip()
			r.afterStep = func() { r.hub.edit(liveCluster, annotation(policyKey, "detach-on-delete")) }
			if accepted {
				r.opts.Overrides.Codes = []finding.Code{finding.ManagedElsewhere}
				r.reaches(migrate.StageSkip, 1)
			} else {
				r.reaches(migrate.StageMigrate, 1, finding.ManagedElsewhere)
			}
		})
	}
}

func TestAnObjectOutsideTheManifestsStillBlocks(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.commit()
	r.hub.manages("aso", "elsewhere", "shop")
	before := r.read("cluster.yaml")
	says(t, r.reaches(migrate.StageSkip, 0, finding.ManagedElsewhere), "elsewhere/shop")
	if r.read("cluster.yaml") != before {
		t.Error("it edited the manifests past a blocker")
	}
}

func TestTheManifestsFollowEachStep(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.onSkip()
	r.opts.Limits.Steps = 1
	says(t, r.reaches(migrate.StageMigrate, 1), "Keep the reconcile policy skip. While it is set")
	if got := r.read("cluster.yaml"); strings.Contains(got, "calico") || !strings.Contains(got, "networkPlugin: kubenet") {
		t.Errorf("after the first step, the cluster's file is:\n%s", got)
	}
	r.commit()
	r.opts.Limits.Steps = 0
	r.finish(3)
}

func TestNothingIsWrittenUnasked(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.commit()
	for _, tc := range []struct {
		stage   migrate.Stage
		updates int
	}{{migrate.StageSkip, 0}, {migrate.StageMigrate, 0}, {migrate.StageLift, 3}} {
		before := r.read("cluster.yaml")
		r.opts.Apply, r.opts.Rehearse = false, true
		if r.reaches(tc.stage, tc.updates); r.read("cluster.yaml") != before {
			t.Fatalf("at the stage %s, a rehearsal edited the manifests", tc.stage)
		}
		r.opts.Apply, r.opts.Rehearse = true, false
		r.run()
		r.commit()
	}
	if writes := r.hub.writes(); len(writes) > 0 {
		t.Errorf("the management cluster got %v", writes)
	}
}

func TestTheSecondCommitMayGoAheadOfTheSteps(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.commit()
	r.opts.Apply, r.opts.Write = false, true
	for _, stage := range []migrate.Stage{migrate.StageSkip, migrate.StageMigrate} {
		r.reaches(stage, 0)
		r.commit()
	}
	if !strings.Contains(r.read("cluster.yaml"), "networkDataplane: cilium") {
		t.Fatalf("--write left:\n%s", r.read("cluster.yaml"))
	}
	r.reaches(migrate.StageMigrate, 0) // It does not lift skip from a cluster that has not migrated.
	r.opts.Apply, r.opts.Write = true, false
	r.reaches(migrate.StageLift, 3)
	r.commit()
	r.reaches(migrate.StageDone, 3)
}

func TestSkipIsNotLiftedWhileThatWouldDoHarm(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.onSkip()
	r.reaches(migrate.StageNetwork, 3)
	says(t, r.reaches(migrate.StageNetwork, 3), "has networkProfile.networkPlugin kubenet, but the cluster has azure")
	r.replace("pools.yaml", "Standard_D4s_v5", "Standard_D8s_v5")
	r.commit()
	r.opts.Apply, r.opts.Write = false, true
	before := r.read("cluster.yaml")
	result := r.run()
	if says(t, result, "Keep the reconcile policy skip for now. Resolve"); !result.Findings.Has(finding.Blocker) || result.Manifests.Commit != nil || r.read("cluster.yaml") != before {
		t.Fatalf("it offers %+v with %v", result.Manifests.Commit, result.Findings)
	}
	r.replace("pools.yaml", "Standard_D8s_v5", "Standard_D4s_v5")
	r.reaches(migrate.StageLift, 3)
}

func TestHarmIsFoundBeforeTheFirstCommit(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.replace("pools.yaml", "Standard_D4s_v5", "Standard_D8s_v5")
	r.commit()
	if result := r.run(); !result.Findings.Has(finding.Blocker) || len(result.Manifests.Edited) > 0 {
		t.Errorf("it edited %v with %v", result.Manifests.Edited, result.Findings)
	}
}

func TestTheLastCommitMustBeSeenToo(t *testing.T) {
	r := newRepository(t, "aso", nil)
	r.onSkip()
	r.reaches(migrate.StageNetwork, 3)
	r.commit()
	r.replace("cluster.yaml", "before-skip: detach-on-delete", "before-skip: detach")
	says(t, r.reaches(migrate.StageLift, 3), "its value is not a reconcile policy")
	r.replace("cluster.yaml", "before-skip: detach", "before-skip: detach-on-delete")
	r.reaches(migrate.StageLift, 3)
	says(t, r.reaches(migrate.StageLift, 3), "still has the reconcile policy skip")
	r.commit()
	r.hub.edit(liveCluster, annotation(policyKey, "skip"))
	r.hub.edit(liveCluster, owning("kubectl-annotate", ownsPolicy))
	says(t, r.reaches(migrate.StageLift, 3), "It was set by kubectl-annotate")
	r.commit()
	r.hub.intercept = refuse("list ManagedCluster /", http.StatusForbidden)
	r.reaches(migrate.StageNetwork, 3)
	r.hub.intercept = nil
	r.reaches(migrate.StageDone, 3)
}

func TestASkipFromBeforeStays(t *testing.T) {
	r := newRepository(t, "aso", nil)
	for _, name := range []string{"cluster.yaml", "pools.yaml"} {
		r.replace(name, detachLine, policyKey+": skip")
	}
	r.commit()
	r.reaches(migrate.StageNetwork, 3)
	r.commit()
	says(t, r.reaches(migrate.StageDone, 3), "stays-on-skip")
	expect(t, "the policies", r.policies(), "skip", "skip", "skip")
}
