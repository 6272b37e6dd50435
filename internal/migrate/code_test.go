package migrate

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/editor/editortest"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// codeWorld is a world whose cluster has code. It notes the editor's calls, the prompt and each write to Azure.
type codeWorld struct {
	*world
	code   *editortest.Editor
	events []string
	// failing holds the editor's calls that return an error.
	failing []string
}

func newCodeWorld(t *testing.T) *codeWorld {
	t.Helper()
	w := &codeWorld{world: newWorld(t, nil)}
	w.code = &editortest.Editor{Path: "main.tf", Says: w.live().Network(), Called: func(method string) error {
		if w.events = append(w.events, method); slices.Contains(w.failing, method) {
			return errors.New(method + " fails")
		}
		return nil
	}}
	w.deps.OpenEditor = w.code.Open
	w.onConfirm = func() { w.events = append(w.events, "prompt") }
	w.setOnRequest(func(req *http.Request, send func()) error {
		if req.Method == http.MethodPut {
			w.events = append(w.events, "PUT")
		}
		send()
		return nil
	})
	return w
}

// saw requires the events since it was last called.
func (w *codeWorld) saw(want string) {
	w.Helper()
	if got := strings.Join(w.events, " "); got != want {
		w.Errorf("what happened is %q, want %q", got, want)
	}
	w.events = nil
}

func (w *codeWorld) final() aks.Network {
	return aks.Network{Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: w.live().Network().PodCIDR}
}

// migrateWithoutCode takes steps, or with 0 all of them, and leaves the code behind.
func (w *codeWorld) migrateWithoutCode(steps int) {
	w.Helper()
	w.deps.OpenEditor, w.opts.Limits.Steps = nil, steps
	if _, err := w.try(w.Context()); err != nil {
		w.Fatal(err)
	}
	w.deps.OpenEditor, w.opts.Limits.Steps, w.events = w.code.Open, 0, nil
}

const (
	staleCode = "ahead of it, and the old code now plans a replacement of the cluster. The same is true of every other copy"
	otherCopy = "Any copy of the Terraform code without the edit now plans a replacement of the cluster."
	tooEarly  = "Do not apply the edited code yet"
)

var errNoBackend = errors.New("the backend does not answer")

func objection() finding.List {
	return finding.List{finding.New(finding.CodeNotQuiet, "the code", "It is wrong.")}
}

func TestEachStopIsProvedBeforeThePrompt(t *testing.T) {
	w := newCodeWorld(t)
	var presented int
	w.deps.Present = func(r Result) { presented = len(r.Code.Stops) }
	r := w.run(3)
	w.saw("Open ProveAhead prompt CheckFiles PUT Write CheckFiles PUT Write CheckFiles PUT Write Prove")
	stops := xslices.Map(w.code.Stops, func(s editor.Stop) string { return s.After + ": " + s.Settings.Network(w.live()).String() })
	want := []string{"Remove Calico: kubenet with no policy engine", "Move to Azure CNI Overlay: overlay with no policy engine", "Move to Cilium: overlay with Cilium"}
	if !slices.Equal(stops, want) || presented != 3 || !r.Code.Proved || r.Code.Stale {
		t.Errorf("the stops are %q, of which %d were presented: %+v", stops, presented, r.Code)
	}
	w.contains(r.Code.Warning, otherCopy)
}

func TestAStopHasTheIdentityFromItsStepOn(t *testing.T) {
	c := newWorld(t, edits{"provisioningState": `"Failed"`, "/identity": `{"type": "SystemAssigned"}`}).live()
	identity := c.ID().GroupID().Child("providers", string(aks.KindIdentity), "own")
	stops := NewPlan(c, Goal{To: Cilium, Identity: identity, Reconcile: true}, nil).stops()
	got := xslices.Map(stops, func(s editor.Stop) string { return s.Settings.Apply(c.Doc).Get("identity.type").Text() })
	if want := []string{"SystemAssigned", "UserAssigned", "UserAssigned", "UserAssigned", "UserAssigned"}; !slices.Equal(got, want) {
		t.Errorf("the identities are %q", got)
	}
}

func TestNothingIsSentUnlessTheCodeIsFit(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*codeWorld)
		events string
		codes  []finding.Code
	}{
		"a wrong edit":   {func(w *codeWorld) { w.code.Objections = objection() }, "Open ProveAhead", []finding.Code{finding.CodeNotQuiet}},
		"no proof":       {func(w *codeWorld) { w.code.Unproved = errNoBackend }, "Open ProveAhead", []finding.Code{finding.NotChecked}},
		"changed files":  {func(w *codeWorld) { w.code.Obstacles = objection() }, "Open ProveAhead prompt CheckFiles", []finding.Code{finding.CodeNotQuiet}},
		"another reason": {func(w *codeWorld) { w.editLive(edits{"powerState.code": `"Stopped"`}) }, "Open", []finding.Code{finding.ClusterStopped}},
		"an edit by hand that is not made": {
			func(w *codeWorld) { w.code.ByHand = true }, "Open ProveAhead", []finding.Code{finding.CodeNeedsHandEdit, finding.CodeNotQuiet},
		},
		"an edit by hand with no proof": {
			func(w *codeWorld) {
				w.code.ByHand, w.code.Says, w.code.Unproved, w.opts.Overrides.AllowUnchecked = true, w.final(), errNoBackend, true
			},
			"Open ProveAhead", []finding.Code{finding.CodeNeedsHandEdit},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCodeWorld(t)
			tc.change(w)
			if r := w.run(0, tc.codes...); r.Code.Warning != "" {
				t.Errorf("nothing has changed, and it warns: %s", r.Code.Warning)
			}
			w.saw(tc.events)
		})
	}
}

func TestCodeThatChangesBetweenStepsStopsTheNext(t *testing.T) {
	w := newCodeWorld(t)
	w.after(1, func() { w.code.Obstacles = objection() })
	w.run(1, finding.CodeNotQuiet)
}

func TestAProofThatCannotRunCanBeAllowed(t *testing.T) {
	w := newCodeWorld(t)
	w.code.Unproved, w.opts.Overrides.AllowUnchecked = errNoBackend, true
	if r := w.run(3); r.Code.Proved {
		t.Error("the edit counts as proved")
	}
}

func TestAProvedEditByHandNeedsNoAccept(t *testing.T) {
	w := newCodeWorld(t)
	w.code.ByHand, w.code.Says, w.opts.Limits.Steps = true, w.final(), 2
	r := w.run(2, finding.StepsRemain)
	if r.Findings.Contains(finding.CodeNeedsHandEdit) || len(r.Code.ManualEdits) > 0 || len(w.code.Stops) != 1 {
		t.Errorf("after the stops %v, it still says %v", w.code.Stops, r.Findings)
	}
	w.contains(r.Code.Warning, tooEarly, "the old code now plans a replacement")
	w.contains(w.run(3).Code.Warning, otherCopy)
}

func TestAnAcceptedEditByHandIsNotProved(t *testing.T) {
	w := newCodeWorld(t)
	w.code.ByHand, w.opts.Overrides.Codes = true, []finding.Code{finding.CodeNeedsHandEdit}
	r, err := w.try(t.Context())
	w.saw("Open prompt CheckFiles PUT CheckFiles PUT CheckFiles PUT Prove")
	if err != nil || !r.Code.Stale {
		t.Errorf("it ends with %v and %+v", err, r.Code)
	}
	w.contains(r.Code.Warning, staleCode)
}

func TestRehearsalOfCode(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*codeWorld)
		events string
		want   editor.Rehearsal
	}{
		"a live cluster": {func(*codeWorld) {}, "Open ProveAhead", editor.Rehearsal{WithoutEdit: editortest.Replacement, WithEdit: editortest.NoChange}},
		"a file":         {func(w *codeWorld) { w.deps.Azure = nil }, "Open Rehearse", editor.Rehearsal{WithoutEdit: editortest.Replacement, WithEdit: editortest.NoChange}},
		"an accepted edit by hand": {
			func(w *codeWorld) {
				w.code.ByHand, w.opts.Overrides.Codes = true, []finding.Code{finding.CodeNeedsHandEdit}
			},
			"Open ProveAhead", editor.Rehearsal{WithoutEdit: editortest.Replacement},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCodeWorld(t)
			w.opts.Cluster, _ = w.deps.Azure.Cluster(t.Context(), w.id)
			w.opts.Apply, w.opts.Rehearse = false, true
			tc.change(w)
			r, err := Run(t.Context(), w.opts, w.deps)
			if err != nil || r.Findings.Err() != nil || len(r.Rehearsed) != 3 || *r.Code.Rehearsal != tc.want {
				t.Errorf("it ends with %v, %v and %+v", err, r.Findings, r.Code.Rehearsal)
			}
			w.saw(tc.events)
		})
	}
}

func TestAPlainPlanRunsNoProof(t *testing.T) {
	w := newCodeWorld(t)
	w.opts.Apply = false
	if r := w.run(0); r.Code.Proved || r.Code.Diff == "" || r.Code.Warning != "" {
		t.Errorf("the code is %+v", r.Code)
	}
	w.saw("Open")
}

func TestCodeCatchesUpWithNoProof(t *testing.T) {
	t.Run("after the last step", func(t *testing.T) {
		w := newCodeWorld(t)
		w.migrateWithoutCode(0)
		w.code.Unproved = errNoBackend
		w.contains(messages(w.run(3), finding.NotChecked), errNoBackend.Error())
		w.saw("Open ProveAhead prompt Write Prove")
	})
	t.Run("during a step", func(t *testing.T) {
		w := newCodeWorld(t)
		w.migrateWithoutCode(1)
		w.editLive(edits{"provisioningState": `"Updating"`, "networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`})
		w.code.Unproved = errNoBackend
		w.onConfirm = func() { w.azure.EndOperation(w.id) }
		r := w.run(1, finding.NotChecked)
		w.saw("Open ProveAhead Write CheckFiles")
		if w.code.Says.Mode != aks.Overlay || len(r.CodeFindings()) != 1 {
			t.Errorf("the code says %s, and the findings are %v", w.code.Says, r.CodeFindings())
		}
	})
}

func TestARunSaysWhenAzureIsAheadOfTheCode(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*codeWorld, context.CancelFunc)
		stale  bool
		want   string
	}{
		"an edit fails": {func(w *codeWorld, _ context.CancelFunc) { w.after(1, func() { w.failing = []string{"Write"} }) }, true, "is " + staleCode},
		"no answer comes to a write": {func(w *codeWorld, interrupt context.CancelFunc) {
			w.after(1, func() {
				w.setOnRequest(func(req *http.Request, send func()) error {
					if send(); req.Method == http.MethodPut {
						interrupt()
						return context.Canceled
					}
					return nil
				})
			})
		}, true, "may be " + staleCode},
		"a plan of a cluster that has migrated": {func(w *codeWorld, _ context.CancelFunc) { w.migrateWithoutCode(0); w.opts.Apply = false }, true, staleCode},
		"a plan between steps":                  {func(w *codeWorld, _ context.CancelFunc) { w.migrateWithoutCode(2); w.opts.Apply = false }, true, staleCode},
		"the closing plan fails":                {func(w *codeWorld, _ context.CancelFunc) { w.failing = []string{"Prove"} }, false, "until Terraform can plan it"},
		"the closing plan is not empty":         {func(w *codeWorld, _ context.CancelFunc) { w.code.Drifted = true }, false, "Do not apply the Terraform code: its plan is not empty"},
		"a pause before overlay":                {func(w *codeWorld, _ context.CancelFunc) { w.opts.Limits.Steps = 1 }, false, "now plans to undo a step"},
		"a plan between steps that the code has followed": {func(w *codeWorld, _ context.CancelFunc) {
			w.opts.Limits.Steps = 2
			w.run(2, finding.StepsRemain)
			w.opts.Apply = false
		}, false, ""},
		"Azure refuses the first step": {func(w *codeWorld, _ context.CancelFunc) {
			w.azure.Inject(twin.Fault{Method: http.MethodPut, Status: http.StatusBadRequest})
		}, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCodeWorld(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			tc.change(w, interrupt)
			r, _ := w.try(ctx)
			if got := r.Code.Warning; r.Code.Stale != tc.stale || !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
				t.Errorf("stale is %t, and the warning %q", r.Code.Stale, got)
			}
		})
	}
}

func TestWriteTouchesOnlyTheCode(t *testing.T) {
	for name, tc := range map[string]struct {
		change  func(*codeWorld)
		events  string
		warning string
		codes   []finding.Code
	}{
		"ahead of the migration": {func(*codeWorld) {}, "Open CheckFiles Write", tooEarly + ", or merge it where a pipeline applies it: the cluster has not migrated. An apply would start it.", nil},
		"a second time":          {func(w *codeWorld) { w.code.Says = w.final() }, "Open CheckFiles", tooEarly, nil},
		"with a check that cannot run": {
			func(w *codeWorld) { w.refuse("poddisruptionbudgets", http.StatusForbidden) }, "Open CheckFiles Write", tooEarly, []finding.Code{finding.NotChecked},
		},
		"with a blocker":     {func(w *codeWorld) { w.editLive(edits{"powerState.code": `"Stopped"`}) }, "Open", "", []finding.Code{finding.ClusterStopped}},
		"with changed files": {func(w *codeWorld) { w.code.Obstacles = objection() }, "Open CheckFiles", "", []finding.Code{finding.CodeNotQuiet}},
		"with a failed proof": {
			func(w *codeWorld) { w.opts.Rehearse, w.code.Objections = true, objection() }, "Open ProveAhead", "", []finding.Code{finding.CodeNotQuiet},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newCodeWorld(t)
			w.opts.Apply, w.opts.Write = false, true
			tc.change(w)
			got := w.run(0, tc.codes...).Code.Warning
			w.saw(tc.events)
			stored, _ := os.ReadDir(string(w.deps.StateDir))
			if written := tc.warning != ""; !strings.HasPrefix(got, tc.warning) || written != (got != "") || written != (w.code.Says == w.final()) || len(stored) > 0 {
				t.Errorf("the code says %s, the warning is %q, and the state folder holds %v", w.code.Says, got, stored)
			}
		})
	}
}

func TestWriteAfterTheMigrationIsNotEarly(t *testing.T) {
	w := newCodeWorld(t)
	w.migrateWithoutCode(0)
	w.opts.Apply, w.opts.Write = false, true
	if got := w.run(3).Code.Warning; !strings.HasPrefix(got, otherCopy) {
		t.Errorf("the warning is %q", got)
	}
}
