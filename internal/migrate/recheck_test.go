package migrate

import (
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/twin"
)

func TestNoWriteFollowsAChangeOfTheWorld(t *testing.T) {
	t.Parallel()
	edit := func(e edits) func(*world) { return func(w *world) { w.editLive(e) } }
	changes := map[string]struct {
		change func(*world)
		want   []finding.Code
		// inDocument is set if the change shows in the cluster's own document.
		inDocument bool
	}{
		"a Windows pool": {func(w *world) {
			pool := edits{"osType": `"Windows"`, "provisioningState": `"Succeeded"`, "nodeImageVersion": `"AKSWindows-2022-containerd-20348.2340.240401"`}.On(w.live().Pools()[1].Resource)
			w.azure.Put(edits{"count": "0"}.On(pool).WithID(w.id.Child("agentPools", "win")))
		}, []finding.Code{finding.CiliumWindows}, true},
		"a deny rule": {func(w *world) {
			subnet, _ := w.azure.Get(w.live().NodeSubnetIDs()[0])
			nsg := subnet.ID().GroupID().Child("providers", string(aks.KindNSG), "nsg")
			rules := `[{"name": "no", "properties": {"access": "Deny", "direction": "Inbound", "priority": 200, "protocol": "*",
				"sourceAddressPrefix": "*", "sourcePortRange": "*", "destinationAddressPrefix": "*", "destinationPortRange": "*"}}]`
			w.azure.Put(edits{"securityRules": rules}.On(aks.Resource{}).WithID(nsg), edits{"networkSecurityGroup.id": `"` + string(nsg) + `"`}.On(subnet))
		}, []finding.Code{finding.NSGDenies}, false},
		"a network policy": {func(w *world) {
			w.put("networkpolicies", "shop/deny", object("shop/deny", `"spec": {"policyTypes": ["Ingress"]}`))
		}, []finding.Code{finding.PolicyEnforcement}, false},
		"a budget": {func(w *world) {
			w.put("poddisruptionbudgets", "shop/web", object("shop/web", `"status": {"expectedPods": 2}`))
		}, []finding.Code{finding.BudgetBlocksDrain}, false},
		"stopped":             {edit(edits{"powerState.code": `"Stopped"`}), []finding.Code{finding.ClusterChanged, finding.ClusterStopped}, true},
		"a Cluster API owner": {func(w *world) { w.tag(aks.CAPZOwnerTag+"other", "owned") }, []finding.Code{finding.ClusterChanged, finding.ManagedElsewhere}, true},
		"another tool's tag":  {func(w *world) { w.tag("managed-by", "pulumi") }, []finding.Code{finding.ClusterChanged}, true},
		"recreated":           {edit(edits{"resourceUID": `"another"`}), []finding.Code{finding.ClusterChanged}, true},
		"another pod range":   {edit(edits{"networkProfile.podCidr": `"10.250.0.0/16"`}), []finding.Code{finding.PlanDiffers}, true},
	}
	for name, tc := range changes {
		t.Run(name+" at the prompt", func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			w.onConfirm = func() { tc.change(w) }
			w.contains(w.run(0, tc.want...).Stop.GoBack, "nothing to undo")
		})
		t.Run(name+" after a step", func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			w.after(1, func() { tc.change(w) })
			w.run(1, tc.want...)
		})
		if !tc.inDocument {
			continue
		}
		t.Run(name+" between the checks and the write", func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			w.deps.Progress = startHook{w.deps.Progress, func() { tc.change(w) }}
			w.run(0, tc.want...)
		})
	}
}

func (w *world) tag(key, value string) {
	live := w.live()
	w.azure.Put(aks.Resource{Doc: live.Doc.With("tags", live.Doc.Get("tags").WithField(key, jsondoc.String(value)))})
}

// startHook calls a function as each step starts.
type startHook struct {
	Progress
	hook func()
}

func (p startHook) Start(Step, time.Time) { p.hook() }

func TestAcceptingABlockerDoesNotCoverAChangeOfHands(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.tag(aks.CAPZOwnerTag+"known", "owned")
	w.opts.Overrides.Codes = []finding.Code{finding.ManagedElsewhere, finding.ClusterStopped}
	w.after(1, func() { w.editLive(edits{"powerState.code": `"Stopped"`}) })
	w.contains(w.run(1, finding.ClusterChanged).Stop.State, "is stopped")
}

func TestAClusterThatIsRecreatedAfterItsLastStepHasNotArrived(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.after(3, func() { w.editLive(edits{"resourceUID": `"another"`}) })
	w.contains(w.run(3, finding.ClusterChanged).Stop.State, "is a new cluster")
}

func TestWhatMovesByItselfStopsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, edits{"agentPoolProfiles.1.enableAutoScaling": "true", "agentPoolProfiles.1.maxCount": "9"})
	w.approve()
	w.editLive(edits{"agentPoolProfiles.1.count": "4"})
	w.after(1, func() {
		w.tag("cost-centre", "7")
		w.othersUpdate()
	})
	w.run(4)
	w.contains(w.log.String(), "waiting for another operation")
}

func TestAStaleReadBetweenStepsStopsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	stale := w.live().Doc.String()
	w.after(1, func() {
		w.azure.Inject(twin.Fault{Method: http.MethodGet, PathEndsWith: string(w.id), Status: http.StatusOK, Body: stale, Times: 2})
	})
	w.run(3)
}

func TestAWriteThatAzureRefusedIsNotBegun(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusBadRequest, http.StatusForbidden} {
		w := newWorld(t, nil)
		w.opts.Goal.PodCIDR = netip.MustParsePrefix("10.250.0.0/16")
		w.azure.Inject(twin.Fault{Method: http.MethodPut, Status: status, Times: 1})
		if r, _ := w.try(t.Context()); len(r.History) > 0 || !r.Stop.PolicyEnforced || !strings.Contains(r.Stop.State, "changed nothing") {
			t.Errorf("after a %d, the history is %v and the stop %+v", status, r.History, r.Stop)
		}
		w.opts.Goal.PodCIDR = netip.Prefix{}
		if r := w.run(3); r.Resumed || r.To.PodCIDR != "10.244.0.0/16" {
			t.Errorf("after a %d, resumed is %t and the range %s", status, r.Resumed, r.To.PodCIDR)
		}
	}
}

func TestNeitherIsOneInAJournalOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	for _, state := range []string{`"sending"`, `"failed", "error": "updating checkout-dev: 400 BadRequest"`} {
		w := newWorld(t, nil)
		journal := `{"akshiftJournal": 1, "resourceUID": "` + w.live().UID() + `", "to": "cilium", "engineBefore": "calico", "engine": "cilium", "podCidr": "10.250.0.0/16",
			"steps": [{"action": "remove-engine", "after": {"mode": "kubenet", "engine": "none", "podCidr": "10.244.0.0/16"}, "state": ` + state + `}]}`
		if err := os.WriteFile(w.deps.StateDir.Path(w.id, ".journal.json"), []byte(journal), 0o600); err != nil {
			t.Fatal(err)
		}
		if r := w.run(3); r.Resumed || r.To.PodCIDR != "10.244.0.0/16" {
			t.Errorf("with %s, resumed is %t and the range %s", state, r.Resumed, r.To.PodCIDR)
		}
	}
}

func TestAStopOffersNoEngineThatTheClusterNeverHad(t *testing.T) {
	t.Parallel()
	w := newWorld(t, edits{"networkProfile.networkPolicy": `"none"`})
	w.azure.Inject(twin.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, After: 1})
	r := w.run(1, finding.StepRefused)
	said := []string{r.Stop.State, r.Stop.Policy, r.Stop.GoOn, r.Stop.GoBack, messages(r, finding.StepRefused)}
	if w.contains(r.Stop.GoBack, "no way back from overlay"); slices.ContainsFunc(said, func(s string) bool { return strings.Contains(strings.ToLower(s), "calico") }) {
		t.Errorf("it says %q", said)
	}
}

// othersUpdate starts an update that is not akshift's, and that outlasts a look at the cluster.
func (w *world) othersUpdate() {
	w.azure.Behave(twin.Behaviour{Reads: 6})
	if _, err := w.deps.Azure.Put(w.Context(), w.live().Resource); err != nil {
		w.Error(err)
	}
}

func TestTheGatesAreTriedAgainAfterSomeoneElsesUpdate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.after(1, w.othersUpdate)
	w.setOnRequest(func(_ *http.Request, send func()) error {
		if send(); len(w.azure.Updates(w.id)) == 2 && !w.live().Working() {
			w.deployment("shop/web", 0, 2)
		}
		return nil
	})
	w.hurry()
	w.run(2, finding.WorkloadUnhealthy)
}

func TestAnUpdateThatIsUnderWayIsNoStep(t *testing.T) {
	t.Parallel()
	w := newWorld(t, edits{"networkProfile.networkPolicy": `"none"`})
	w.deployment("shop/ill", 0, 1)
	w.opts.Limits.Steps = 1
	w.othersUpdate()
	w.contains(w.run(1, finding.NotChecked).Stop.GoBack, "nothing to undo")
	w.opts.Overrides.AllowUnchecked = true
	w.run(2, finding.StepsRemain)

	// It does not use up --steps.
	w = newWorld(t, edits{"networkProfile.networkPolicy": `"none"`})
	w.opts.Limits.Steps = 1
	w.othersUpdate()
	w.run(2, finding.StepsRemain)
}

func TestGatesFollowAnUpdateThatNoJournalKnows(t *testing.T) {
	t.Parallel()
	w := newWorld(t, edits{"networkProfile.networkPolicy": `"none"`})
	w.othersUpdate()
	w.node("aks-work-0", "work", "False")
	w.hurry()
	w.run(1, finding.NodesNotReady)
	w.run(1, finding.NodesNotReady)
}

func TestSomeoneElsesFailureStopsTheRun(t *testing.T) {
	t.Parallel()
	for updates, code := range map[int]finding.Code{1: finding.StepFailed, 2: finding.ClusterFailed} {
		w := newWorld(t, edits{"networkProfile.networkPolicy": `"none"`})
		failing := func() {
			w.azure.Behave(twin.Behaviour{Reads: 6, Outcome: func(aks.ID, int) twin.Outcome { return twin.Fail }})
			_, _ = w.deps.Azure.Put(t.Context(), w.live().Resource)
		}
		if w.after(1, failing); updates == 1 {
			failing()
		}
		w.contains(w.run(updates, code).Stop.GoOn, "--reconcile")
		if r := w.run(updates, finding.ClusterFailed); r.Resumed != (updates == 2) {
			t.Errorf("after %d updates, resumed is %t", updates, r.Resumed)
		}
	}
}

func TestTheGatesAreTriedAgainAfterAWaitJustBeforeTheWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	progress := w.deps.Progress
	w.deps.Progress = startHook{progress, func() {
		if len(w.azure.Updates(w.id)) == 1 { // An operation on a pool leaves the eTag alone.
			busy := edits{"agentPoolProfiles.1.provisioningState": `"Upgrading"`}.On(w.live().Resource)
			w.azure.Inject(twin.Fault{Method: http.MethodGet, PathEndsWith: string(w.id), Status: http.StatusOK, Body: busy.Doc.String(), Times: 2})
			w.deployment("shop/web", 0, 2)
		}
	}}
	w.hurry()
	w.run(1, finding.WorkloadUnhealthy)
}

func TestAFailedReadBetweenStepsStopsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.after(1, func() {
		w.azure.Inject(twin.Fault{Method: http.MethodGet, PathEndsWith: string(w.id), Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After-Ms": {"1"}}, Times: 12})
	})
	w.run(3)
}

func TestGoingBackEndsTheMigration(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.opts.Limits.Steps = 1
	w.run(1, finding.StepsRemain)
	w.editLive(edits{"networkProfile.networkPolicy": `"calico"`})
	if r := w.run(2, finding.StepsRemain); r.Resumed || len(r.History) != 1 {
		t.Errorf("resumed is %t, and the history %v", r.Resumed, r.History)
	}
}

func TestAStepThatAzureIgnoredIsNoPointOfNoReturn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.azure.Behave(twin.Behaviour{Outcome: func(_ aks.ID, n int) twin.Outcome { return map[int]twin.Outcome{2: twin.Ignore}[n] }})
	if back := w.run(2, finding.ChangeIgnored).Stop.GoBack; !strings.Contains(back, "reinstalls Calico") || strings.Contains(back, "no way back") {
		t.Errorf("it says: %s", back)
	}
}
