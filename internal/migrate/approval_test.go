package migrate

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/testenv"
)

func TestNothingIsWrittenThatWasNotApproved(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*world){
		"is not for this cluster": func(w *world) { w.opts.Approved.Clusters[0].Cluster = aks.ClusterID("s", "other", w.id.Name()) },
		"an earlier cluster":      func(w *world) { w.editLive(edits{"resourceUID": `"another"`}) },
		"approved with networkProfile.networkPolicy calico → none, and now has networkProfile.networkPolicy azure → none": func(w *world) {
			w.editLive(edits{"networkProfile.networkPolicy": `"azure"`})
		},
		"now has networkProfile.podCidr 10.250.0.0/16": func(w *world) { w.editLive(edits{"networkProfile.podCidr": `"10.250.0.0/16"`}) },
		"10.244.0.0/16 → 10.251.0.0/16":                func(w *world) { w.opts.Goal.PodCIDR = netip.MustParsePrefix("10.251.0.0/16") },
		"the command asks for --to overlay":            func(w *world) { w.opts.Goal.To = Overlay },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			w.approve()
			change(w)
			w.contains(messages(w.run(0, finding.PlanDiffers), finding.PlanDiffers), want)
		})
	}
}

func TestAnEngineThatCameAfterApprovalIsNotRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t, edits{"networkProfile.networkPolicy": `"none"`})
	w.approve()
	w.editLive(edits{"networkProfile.networkPolicy": `"calico"`})
	w.contains(messages(w.run(0, finding.PlanDiffers), finding.PlanDiffers), "now needs: remove-engine, overlay, cilium")
}

func TestASavedPlanResumesEvenWithNoJournal(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.opts.Goal = Goal{To: Overlay, PodCIDR: netip.MustParsePrefix("10.250.0.0/16")}
	w.opts.Gates.Commands = []string{"check"}
	w.approve()
	w.opts.Gates.Commands, w.opts.Limits.Steps = nil, 1
	w.contains(messages(w.run(1, finding.StepsRemain), finding.GatesDiffer), `"check"`)
	if err := os.RemoveAll(string(w.deps.StateDir)); err != nil {
		t.Fatal(err)
	}
	w.run(2, finding.StepsRemain)
	w.run(3)
	if w.run(3); w.live().Network() != (aks.Network{Mode: aks.Overlay, Engine: aks.Calico, PodCIDR: "10.250.0.0/16"}) {
		t.Errorf("it ends on %+v", w.live().Network())
	}
}

func TestSavedPlanFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "plan.json")
	load := func(content string) (*SavedPlan, error) {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return LoadSavedPlan(file)
	}
	// Every release must open this file, and take its steps.
	frozen := string(testenv.Read(t, "testdata/plan-v1.json"))
	for _, content := range []string{frozen, "\ufeff" + strings.ReplaceAll(frozen, "\n", "\r\n")} {
		w := newWorld(t, nil)
		var err error
		if w.opts.Approved, err = load(content); err != nil || CheckSavedPlanPath(file) != nil {
			t.Fatal(err, CheckSavedPlanPath(file))
		}
		w.opts.Goal = Goal{}
		w.run(3)
	}
	for content, want := range map[string]string{
		strings.Replace(frozen, `"akshiftPlan": 1`, `"akshiftPlan": 2`, 1): "upgrade akshift",
		strings.Replace(frozen, `"to": "cilium"`, `"to": "moon"`, 1):       "is damaged",
		frozen[:100]:         "not a saved plan",
		`{"cluster": "..."}`: "has no key akshiftPlan",
	} {
		if _, err := load(content); err == nil || !strings.Contains(err.Error(), want) || CheckSavedPlanPath(file) == nil {
			t.Errorf("got %v, want %q and that the file is not replaced", err, want)
		}
	}
}

func TestALostJournalDoesNotPassAGateOfASavedPlan(t *testing.T) {
	t.Parallel()
	retry := func(w *world, updates int, first, second finding.Code) {
		w.Helper()
		w.approve()
		w.hurry()
		w.run(updates, first)
		w.deps.StateDir, w.opts.Gates.Recovery = statedir.Dir(w.TempDir()), time.Second
		w.run(updates, second)
	}
	w := newWorld(t, nil)
	w.downAfter = 1
	retry(w, 1, finding.WorkloadUnhealthy, finding.NotChecked)

	w = newWorld(t, nil)
	w.engineDown = true
	retry(w, 3, finding.EngineNotRunning, finding.EngineNotRunning)

	w = newWorld(t, application).withNewIdentity()
	w.grant("application", roleAcrPull, w.resource(aks.KindRegistry, "nightly", nil))
	retry(w, 1, finding.KubeletRegistryRole, finding.KubeletRegistryRole)
}

func TestAnotherIdentityThanTheApprovedOneStopsTheRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ownIdentity).withNewIdentity()
	w.approve()
	w.editLive(edits{"/identity": `{"type": "UserAssigned", "userAssignedIdentities": {"` + string(w.resource(aks.KindIdentity, "other", nil)) + `": {}}}`})
	w.run(0, finding.PlanDiffers)
}
