package migrate

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/finding"
)

func TestAWorkloadThatStaysDownStopsTheRunUntilItIsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.after(1, func() { w.deployment("shop/web", 0, 2); w.service("shop/web", false) })
	w.hurry()
	r := w.run(1, finding.WorkloadUnhealthy)
	w.contains(messages(r, finding.WorkloadUnhealthy), "Deployment/shop/web: ", "0 of 2 pods ready", "Service/shop/web: ", "describe deployment -n shop web")
	w.contains(r.Stop.State, "kubenet with no policy engine", "Remaining steps: Move to Azure CNI Overlay, Move to Cilium.")
	w.contains(r.Stop.GoBack, "-n checkout-dev --network-policy calico", "reimages every node")
	if r.Stop.PolicyEnforced {
		t.Errorf("it says: %s", r.Stop.Policy)
	}

	// The next run goes by the first record, and does not take the workload for one that was ill before.
	w.run(1, finding.WorkloadUnhealthy)
	w.opts.Overrides.Cases = []finding.Case{{Code: finding.WorkloadUnhealthy, What: "Service/shop/web"}}
	w.run(1, finding.WorkloadUnhealthy)
	w.deployment("shop/web", 2, 2)
	if r = w.run(3); len(r.History) != 3 || r.History[2].Passed.Before(r.History[2].Ended) || !slices.Contains(r.History[0].Waived, finding.WorkloadUnhealthy) {
		t.Errorf("the history is %+v", r.History)
	}
}

func TestGatesAfterAStep(t *testing.T) {
	t.Parallel()
	const work, system = "aks-work-0", "aks-system-0"
	for name, tc := range map[string]struct {
		before, change func(*world)
		step, updates  int
		stops          finding.Code
		reports        finding.Code
	}{
		"a workload that was ill before": {
			before: func(w *world) { w.deployment("shop/cart", 1, 2) }, change: func(w *world) { w.deployment("shop/cart", 0, 2) },
			step: 1, updates: 3, reports: finding.WorkloadAlreadyUnhealthy,
		},
		"a workload that the user deleted": {
			change: func(w *world) { w.put("deployments", "shop/web", ""); w.service("shop/web", false) }, step: 1, updates: 3, reports: finding.WorkloadGone,
		},
		"what is left of Calico and kube-proxy": {
			before: func(w *world) {
				w.deployment("calico-system/calico-typha", 1, 1)
				w.deployment("kube-system/kube-proxy", 1, 1)
			},
			change: func(w *world) {
				w.deployment("calico-system/calico-typha", 0, 1)
				w.deployment("kube-system/kube-proxy", 0, 1)
			},
			step: 3, updates: 3,
		},
		"kube-proxy before Cilium": {
			before: func(w *world) { w.deployment("kube-system/kube-proxy", 1, 1) }, change: func(w *world) { w.deployment("kube-system/kube-proxy", 0, 1) },
			step: 2, updates: 2, stops: finding.WorkloadUnhealthy,
		},
		"a node under a new name": {change: func(w *world) { w.put("nodes", work, ""); w.node("fresh", "work", "True") }, step: 1, updates: 3},
		"a pool that was scaled down": {
			change: func(w *world) { w.put("nodes", system, ""); w.editLive(edits{"agentPoolProfiles.0.count": "1"}) }, step: 1, updates: 3,
		},
		"a node that does not come back": {change: func(w *world) { w.put("nodes", system, "") }, step: 1, updates: 1, stops: finding.NodesNotReady},
		"a node that is not Ready":       {change: func(w *world) { w.node(work, "work", "Unknown") }, step: 2, updates: 2, stops: finding.NodesNotReady},
		"an engine that never starts": {
			change: func(w *world) { w.mu.Lock(); w.engineDown = true; w.mu.Unlock() }, step: 3, updates: 3, stops: finding.EngineNotRunning,
		},
		"a pod on the old network": {
			change: func(w *world) {
				w.put("pods", "shop/old", object("shop/old", `"status": {"phase": "Running", "podIP": "10.20.0.9"}`))
			},
			step: 2, updates: 2, stops: finding.PodsOutsideOverlay,
		},
		"health that cannot be read": {change: func(w *world) { w.refuse("statefulsets", http.StatusForbidden) }, step: 1, updates: 1, stops: finding.NotChecked},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			if tc.before != nil {
				tc.before(w)
			}
			w.after(tc.step, func() { tc.change(w) })
			if tc.stops == "" {
				if r := w.run(tc.updates); tc.reports != "" && !r.Findings.Contains(tc.reports) {
					t.Errorf("%s is not among %v", tc.reports, r.Findings)
				}
				return
			}
			w.hurry()
			if r := w.run(tc.updates, tc.stops); r.Stop.PolicyEnforced {
				t.Errorf("it says: %s", r.Stop.Policy)
			}
			w.run(tc.updates, tc.stops) // The journal is still open.
		})
	}
}

func TestAGateWaitsForWhatIsAwayForAMoment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	looks := 0
	w.after(1, func() {
		w.deployment("shop/web", 1, 2)
		w.refuse("statefulsets", http.StatusForbidden)
		looks = 1
	})
	w.onRequest = func(req *http.Request, send func()) error {
		if send(); strings.HasSuffix(req.URL.Path, "/endpointslices") && looks > 0 {
			switch looks++; looks {
			case 4:
				w.deployment("shop/web", 2, 2)
			case 7:
				w.refuse("statefulsets", 0)
			}
		}
		return nil
	}
	w.run(3)
	w.contains(w.log.String(), "waiting for Deployment/shop/web")
}

func TestHealthThatWasNeverReadIsUnchecked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.refuse("endpointslices", http.StatusForbidden)
	w.contains(messages(w.run(0, finding.NotChecked), finding.NotChecked), "the health of each Service")

	// What can be read is still judged.
	w.opts.Overrides.AllowUnchecked = true
	w.after(1, func() { w.deployment("shop/web", 0, 2) })
	w.hurry()
	w.run(1, finding.WorkloadUnhealthy)
}

func TestAJournalWithNoRecordCannotExcuseAWorkload(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.opts.Limits.Steps = 1
	w.run(1, finding.StepsRemain)
	file := w.deps.StateDir.Path(w.id, ".journal.json")
	journal, err := LoadJournal(file, w.live())
	if err != nil {
		t.Fatal(err)
	}
	journal.Health, journal.Entries[0].Passed = nil, time.Time{}
	if err := errors.Join(os.Remove(file), journal.Save(file)); err != nil {
		t.Fatal(err)
	}

	w.opts.Limits.Steps = 0
	w.deployment("shop/web", 0, 2)
	w.contains(messages(w.run(1, finding.NotChecked), finding.NotChecked), "no health record", "Deployment/shop/web")
	w.deployment("shop/web", 2, 2)
	w.after(2, func() { w.deployment("shop/web", 0, 2) })
	w.hurry()
	w.run(2, finding.WorkloadUnhealthy)
}

// place returns the phase and the step in a gate's environment.
func place(env []string) string {
	value := func(name string) string {
		return strings.TrimPrefix(env[slices.IndexFunc(env, func(e string) bool { return strings.HasPrefix(e, name) })], name)
	}
	return value("AKSHIFT_PHASE=") + " " + value("AKSHIFT_STEP=")
}

func TestCommandsRunBeforeTheFirstWriteAndAfterEachStep(t *testing.T) {
	t.Parallel()
	places := []string{"before remove-engine", "after remove-engine", "after overlay", "after cilium"}
	for updates, failing := range places {
		w := newWorld(t, nil)
		var ran []string
		w.opts.Gates.Commands = []string{"check --token hunter2"}
		w.gate = func(_ context.Context, env []string) error {
			if ran = append(ran, place(env)); len(ran) == updates+1 {
				return errors.New("exit status 1")
			}
			return nil
		}
		said := messages(w.run(updates, finding.GateFailed), finding.GateFailed)
		if w.contains(said, strings.Replace(failing, " ", " the step ", 1), "exit status 1"); strings.Contains(said, "hunter2") {
			t.Errorf("it says: %s", said)
		}
		if w.run(3); !slices.Equal(ran, slices.Insert(slices.Clone(places), updates, failing)) {
			t.Errorf("failing %s, it ran %q", failing, ran)
		}
	}
}

func TestACommandThatHangsFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.opts.Gates.Commands, w.gate = []string{"sleep"}, func(ctx context.Context, _ []string) error { <-ctx.Done(); return ctx.Err() }
	w.opts.Pace.Timeout = time.Second
	w.contains(messages(w.run(0, finding.GateFailed), finding.GateFailed), "had not ended")
}

func TestSoak(t *testing.T) {
	t.Parallel()
	// soaking has a world change as a command runs for the third time after the first step.
	soaking := func(t *testing.T, change func(*world) error) *world {
		t.Helper()
		t.Parallel()
		w, runs := newWorld(t, nil), 0
		w.opts.Gates = Gates{Commands: []string{"check"}, Soak: time.Hour}
		w.gate = func(context.Context, []string) error {
			if runs++; runs == 4 {
				return change(w)
			}
			return nil
		}
		w.opts.Pace.Timeout = 3 * time.Second
		return w
	}
	t.Run("a command fails once", func(t *testing.T) {
		soaking(t, func(*world) error { return errors.New("exit status 1") }).run(1, finding.GateFailed)
	})
	t.Run("a workload goes down", func(t *testing.T) {
		soaking(t, func(w *world) error { w.deployment("shop/web", 1, 2); return nil }).run(1, finding.WorkloadUnhealthy)
	})
	t.Run("the timeout passes in a command", func(t *testing.T) {
		w := soaking(t, func(*world) error { return nil })
		passing, runs := w.gate, 0
		w.gate = func(ctx context.Context, env []string) error {
			if runs++; runs < 3 {
				return passing(ctx, env)
			}
			<-ctx.Done()
			return ctx.Err()
		}
		w.run(1, finding.StepsRemain)
	})
	t.Run("the timeout passes first", func(t *testing.T) {
		w := soaking(t, func(*world) error { return nil })
		w.run(1, finding.StepsRemain)
		w.opts.Gates.Soak, w.opts.Pace.Timeout = 50*time.Millisecond, time.Minute
		for _, e := range w.run(3).History {
			if e.Passed.Sub(e.Ended) < w.opts.Gates.Soak {
				t.Errorf("%s ended at %s, and passed at %s", e.Action, e.Ended, e.Passed)
			}
		}
	})
}

func TestWhatBecomesHealthyBetweenRunsIsWatchedToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.deployment("shop/mended", 0, 1)
	w.opts.Limits.Steps = 1
	w.run(1, finding.StepsRemain)
	w.deployment("shop/mended", 1, 1)
	w.deployment("shop/new", 2, 2)
	w.after(2, func() { w.deployment("shop/mended", 0, 1); w.deployment("shop/new", 0, 2) })
	w.hurry()
	w.contains(messages(w.run(2, finding.WorkloadUnhealthy), finding.WorkloadUnhealthy), "shop/mended", "shop/new")
}

func TestAcceptingAWorkloadCoversItsServiceAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.service("shop/other", true)
	w.opts.Overrides.Cases = []finding.Case{{Code: finding.WorkloadUnhealthy, What: "deployment/shop/web"}}
	w.after(1, func() { w.deployment("shop/web", 0, 2); w.service("shop/web", false); w.service("shop/other", false) })
	w.hurry()
	w.run(1, finding.WorkloadUnhealthy)
	w.service("shop/other", true)
	w.run(3)
}

func TestTheServiceOfAJobIsNotAwaited(t *testing.T) {
	t.Parallel()
	for owner, updates := range map[string]int{"Job": 3, "Cluster": 1} {
		w := newWorld(t, nil)
		w.service("shop/report", true)
		w.put("endpointslices", "shop/report", object("shop/report-x", `"endpoints": [{"targetRef": {"name": "report-1"}}]`, `"kubernetes.io/service-name": "report"`))
		w.put("pods", "shop/report-1", `{"metadata": {"name": "report-1", "ownerReferences": [{"kind": "`+owner+`"}]}}`)
		w.after(1, func() { w.put("endpointslices", "shop/report", "") })
		w.hurry()
		w.run(updates, map[int][]finding.Code{1: {finding.WorkloadUnhealthy}}[updates]...)
	}
}

func TestLastGatesThatFailedAreNoSignOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.downAfter = 3
	w.hurry()
	if r := w.run(3, finding.WorkloadUnhealthy); !r.Stop.PolicyEnforced {
		t.Errorf("it saw Cilium's pods, and says: %s", r.Stop.Policy)
	}
	w.opts.Apply = false
	if last := w.run(3, finding.StepsRemain).History[2]; len(last.Stops) != 1 || !slices.Equal(last.Stops[0].Codes, []finding.Code{finding.WorkloadUnhealthy}) {
		t.Errorf("the history has %+v", last)
	}
}
