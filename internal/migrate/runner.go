package migrate

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
)

// Runner sends the steps of one cluster to Azure, and keeps its journal. Its caller holds the lock.
type Runner struct {
	Updater azure.Updater
	// Save stores the journal.
	Save func(*Journal) error
	// Displayed, if not nil, is called as soon as Azure displays other settings,
	// which is when code that describes the cluster must change.
	Displayed func(aks.Changes) error
	// Allowed, if not nil, is asked before each try of a write. If it says no, the step ends as if the cluster had moved.
	Allowed func() bool
	// Started and Ended, if not nil, are called around each step.
	Started func(step Step, since time.Time)
	Ended   func(Step)

	// Journal is set by [Runner.Open].
	Journal *Journal
	cluster *aks.Cluster
}

// Open starts the journal of a plan, or takes up the earlier one, and brings the code into step.
func (r *Runner) Open(c *aks.Cluster, plan *Plan, earlier *Journal) error {
	r.cluster, r.Journal = c, &Journal{
		Version: journalVersion, Cluster: c.ID(), UID: c.UID(),
		To: plan.goal.To, EngineBefore: plan.engineBefore, Engine: plan.To.Engine, PodCIDR: plan.To.PodCIDR,
	}
	if earlier.Unfinished() {
		r.Journal.Health, r.Journal.Entries = earlier.Health, slices.Clone(earlier.Entries)
	}
	// A step may have ended while nobody watched, or someone else may have finished one that failed.
	if last := r.Journal.latest(); last != nil && last.State != EntryDone && !plan.Underway {
		last.State, last.Operation = EntryFailed, ""
		if last.settings().ShownBy(c) && len(failed(c)) == 0 {
			last.State = EntryDone
		}
	}
	return r.display(plan.Settings().As(c))
}

// Finish closes the journal after the last gates. Until then, the same command tries
// them again, and no wave goes on past the cluster.
func (r *Runner) Finish() error {
	if !r.Journal.Begun() {
		return nil
	}
	r.Journal.Finished = true
	return r.Save(r.Journal)
}

// Attach waits for the operation that was under way as the runner was opened. It returns as
// [Runner.Take] does.
func (r *Runner) Attach(ctx context.Context) (finding.List, error) {
	c := r.cluster
	step := NewStep(c, Reconcile, c.Network(), "")
	step.Title = "Wait for the operation that is under way"
	open := r.Journal.open()
	if !r.Journal.running(c) {
		open = r.begin(step)
		open.Foreign = true
	}
	step.Action, step.Settings = open.Action, open.settings()
	r.started(step, open.Started)
	after, err := r.Updater.Follow(ctx, c.ID(), azure.Operation{URL: open.Operation}, step.shown())
	return r.end(step, open, errors.Join(err, r.displayIfUndone(step, after)))
}

// Take sends a step to a cluster that is still as it was checked, and waits for it.
//
// A step that ends badly is a finding. An error wraps [azure.ErrUnfinished] if
// Azure may still be working.
func (r *Runner) Take(ctx context.Context, checked *aks.Cluster, step Step) (finding.List, error) {
	entry := r.begin(step)
	r.started(step, entry.Started)
	waited := false
	update := azure.Update{
		Waiting: func() { waited = true },
		Edit:    step.Settings.Differing().Apply,
		Shown:   step.shown(),
		Expect: func(live *aks.Cluster) error {
			if waited || !unmoved(checked, live) || !step.Settings.Reversed().ShownBy(live) || r.Allowed != nil && !r.Allowed() {
				return errMoved
			}
			return nil
		},
		Sending: func() error { return r.Save(r.Journal) },
		Accepted: func(operation string) error {
			entry.State, entry.Operation = EntryAccepted, operation
			return errors.Join(r.display(step.Settings), r.Save(r.Journal))
		},
	}
	before, after, err := r.Updater.Apply(ctx, checked.ID(), update)
	if entry.State == EntrySending && !errors.Is(err, azure.ErrUnfinished) {
		return r.withdraw(step, err)
	}
	findings, err := r.end(step, entry, errors.Join(err, r.displayIfUndone(step, after)))
	if after != nil {
		findings.Add(sideEffects(step, before, after)...)
	}
	return findings, err
}

// shown returns the test of whether a cluster displays the step, or nil if it changes no setting.
func (s Step) shown() func(*aks.Cluster) bool {
	if !changesSettings(s) {
		return nil
	}
	return s.Settings.ShownBy
}

// withdraw takes a step that Azure never had out of the journal.
func (r *Runner) withdraw(step Step, cause error) (finding.List, error) {
	r.Journal.dropLatest()
	name := r.cluster.Name()
	var found finding.List
	if failure, ok := errors.AsType[*azure.FailedError](cause); ok {
		found.Add(finding.New(finding.StepFailed, name, "%s was not sent: %s.", step.Title, failure.Reason))
	}
	if refusal, ok := errors.AsType[*azure.Error](cause); ok && (refusal.Status == http.StatusBadRequest || refusal.Code == "ScopeLocked") {
		found.Add(finding.New(finding.StepRefused, name, "%s: %s.", step.Title, refusal))
		if step.Action == ToOverlay {
			r.Journal.PodCIDR = "" // The range may be why.
		}
	}
	if len(found) > 0 {
		cause = nil
	}
	return found, errors.Join(cause, r.Save(r.Journal))
}

// displayIfUndone takes the code back if Azure has taken the step back. The cluster may be nil.
func (r *Runner) displayIfUndone(step Step, after *aks.Cluster) error {
	if after == nil || step.Settings.ShownBy(after) {
		return nil
	}
	return r.display(step.Settings.As(after))
}

func (r *Runner) begin(step Step) *Entry {
	entry := Entry{Action: step.Action, Title: step.Title, Settings: step.Settings, After: step.After, State: EntrySending, Started: time.Now().UTC()}
	r.Journal.Entries = append(r.Journal.Entries, entry)
	return r.Journal.open()
}

// end records how a step that Azure had has ended, if that is known.
func (r *Runner) end(step Step, entry *Entry, err error) (finding.List, error) {
	failure, hasFailed := errors.AsType[*azure.FailedError](err)
	name := r.cluster.Name()
	var found finding.List
	switch {
	case err == nil:
		entry.State = EntryDone
		if r.Ended != nil {
			r.Ended(step)
		}
	case errors.Is(err, azure.ErrUnfinished):
		return nil, err
	case hasFailed:
		found.Add(finding.New(finding.StepFailed, name, "%s: %s.", step.Title, failure.Reason))
	case errors.Is(err, azure.ErrIgnored):
		found.Add(finding.New(finding.ChangeIgnored, name, "%s: the cluster does not show %s.", step.Title, outcome(step.After, step.Settings)))
	default:
		return nil, err
	}
	entry.Operation, entry.Ended = "", time.Now().UTC()
	if err != nil {
		entry.State, entry.Error = EntryFailed, err.Error()
	}
	return found, r.Save(r.Journal)
}

func (r *Runner) started(step Step, since time.Time) {
	if r.Started != nil {
		r.Started(step, since)
	}
}

func (r *Runner) display(shown aks.Changes) error {
	if r.Displayed == nil {
		return nil
	}
	return r.Displayed(shown)
}

// sideEffects reports settings outside the step's own that had a value and now
// have another.
func sideEffects(step Step, before, after *aks.Cluster) finding.List {
	now := map[string]aks.Resource{}
	for _, r := range (&aks.Cluster{Resource: after.Redacted()}).WithPools() {
		now[r.ID().Key()] = r
	}
	var found finding.List
	for _, old := range (&aks.Cluster{Resource: before.Redacted()}).WithPools() {
		current, exists := now[old.ID().Key()]
		if !exists {
			continue
		}
		for _, d := range aks.Diff(old.Kind(), old.Doc, current.Doc) {
			scaled := d.Property() == "count" && aks.Pool{Resource: old}.Autoscaled()
			own := aks.InNetwork(d.Path) || slices.ContainsFunc(step.Settings, func(s aks.Change) bool { return d.Path.HasPrefix(s.Path) })
			own = own || step.Action == ToIdentity && strings.HasPrefix(d.Property(), "servicePrincipalProfile")
			if !d.From.IsZero() && !scaled && !own {
				found.Add(finding.New(finding.OtherSettingMoved, old.Name(), "%s changed from %s to %s.", d.Property(), d.From, d.To))
			}
		}
	}
	return found
}
