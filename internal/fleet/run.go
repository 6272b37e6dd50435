package fleet

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/codemap"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says which clusters to migrate, and in what order.
type Options struct {
	Clusters []Selected
	// Unread is the part of the selection that could not be read.
	Unread []Gap
	// Migration is what each cluster gets, but for its Cluster.
	Migration migrate.Options
	// Code says where the clusters' code is. It is nil if none was given.
	Code codemap.Locations
	// WaveTag and Waves are the tag, and its values in order, that group clusters into waves.
	WaveTag  string
	Waves    []string
	Parallel int
}

// Deps is what the migration of a fleet works with.
type Deps struct {
	// Azure may be nil unless the migration is applied.
	Azure *azure.Client
	// Migration returns what one cluster's migration works with, but for Present and Confirm.
	Migration func(*Member) migrate.Deps
	Progress  Progress
	// Confirm is shown the plan and its warnings, and returns an error to prevent the first write.
	Confirm func(context.Context, Result, finding.List) error
}

// Progress is told how the waves are going. Leave may be called from several goroutines.
type Progress interface {
	ui.Progress
	// Schedule comes before the first wave.
	Schedule([]*Member)
	Leave(*Member)
}

// rollout is the state of one [Run].
type rollout struct {
	opts Options
	Deps
	Result
	// halted is set once a cluster has stopped the run. Those beside it then start no further step.
	halted atomic.Bool
	// folders holds a lock for each folder of code.
	folders map[string]*sync.Mutex
}

// Run checks every cluster and, as far as the options ask, rehearses and migrates those that are
// ready, in waves, or only edits their code. Each of these is [migrate.Run]. The first failure stops new work.
func Run(ctx context.Context, opts Options, deps Deps) (Result, error) {
	r := &rollout{opts: opts, Deps: deps, Result: Result{Unread: opts.Unread, Warnings: finding.List{}, apply: opts.Migration.Apply}}
	r.folders = map[string]*sync.Mutex{}
	for _, c := range opts.Clusters {
		m := &Member{ID: c.ID(), Selected: c, Steps: []migrate.Step{}, Applied: []migrate.Action{}, History: []migrate.Entry{}, Findings: finding.List{}}
		m.location = resolve(opts.Code[c.ID().Key()])
		r.Members, r.folders[m.folder()] = append(r.Members, m), new(sync.Mutex)
	}
	err := r.run(ctx)
	return r.Result, err
}

func (r *rollout) run(ctx context.Context) error {
	r.Progress.Acting("checking %s", ui.Count(len(r.Members), "cluster"))
	Each(r.Members, func(m *Member) { r.check(ctx, m) })
	if err := ctx.Err(); err != nil {
		return err
	}
	waves := r.arrange()
	r.Warnings = r.warnings(r.opts, time.Now())
	mayStart := func() bool { return len(waves) > 0 && r.Stuck() == nil && !r.Incomplete() }
	if r.opts.Migration.Rehearse && mayStart() {
		r.inWaves(ctx, waves, r.rehearse)
	}
	if r.opts.Migration.Write {
		r.writeEdits(ctx, (*Member).hasCode)
	}
	if r.apply { // These edits reach no cluster until the user commits them, so they need no consent.
		r.writeEdits(ctx, func(m *Member) bool { return m.Manifests.Writable() })
	}
	if !r.apply || !mayStart() || r.Holding() != nil {
		return ctx.Err()
	}
	warnings := slices.Clip(r.Warnings)
	if r.opts.Code == nil {
		warnings.Add(finding.New(finding.CodeNotGiven, everyCluster, "None of --terraform, --manifests and --code was given, so no code is edited."))
	}
	if err := r.Confirm(ctx, r.Result, warnings); err != nil {
		return err
	}
	r.inWaves(ctx, waves, r.migrate)
	return nil
}

// arrange puts the members that are ready into waves, and all of them in that order.
func (r *rollout) arrange() []wave {
	ready := xslices.Filter(r.Members, func(m *Member) bool { return m.State == Ready })
	waves := arrange(ready, r.opts.WaveTag, r.opts.Waves)
	var ordered []*Member
	for _, w := range waves {
		for _, m := range w.members {
			m.Wave, ordered = w.name, append(ordered, m)
		}
	}
	r.Members = slices.Concat(ordered, xslices.Filter(r.Members, func(m *Member) bool { return m.Wave == "" }))
	return waves
}

func (r *rollout) inWaves(ctx context.Context, waves []wave, work func(context.Context, *Member) (goOn bool)) {
	r.Progress.Schedule(r.Scheduled())
	dispatch(ctx, waves, r.opts.Parallel, func(m *Member) bool {
		goOn := work(ctx, m)
		r.halted.CompareAndSwap(false, !goOn)
		return goOn
	})
	r.Progress.Status()
}

// check plans a member's migration. A file can name a cluster to change, but only Azure says how
// it is now.
func (r *rollout) check(ctx context.Context, m *Member) {
	if r.apply && !m.Live {
		c, err := r.Azure.Cluster(ctx, m.ID)
		if err != nil {
			m.fail(err)
			return
		}
		m.Selected = Selected{c, true}
	}
	opts := r.options(m.Cluster)
	opts.Prove = r.opts.Migration.Rehearse            // The proof of an edit by hand decides whether the cluster is ready.
	_, _ = r.attempt(ctx, m, opts, stopBeforeWriting) // The member has the outcome.
}

func (r *rollout) rehearse(ctx context.Context, m *Member) bool {
	opts := r.options(m.Cluster)
	opts.Rehearse, opts.EarlierProof = true, m.Migration.ProofAhead
	result, err := r.attempt(ctx, m, opts, stopBeforeWriting)
	return result.Ready && r.end(m, Rehearsed, result, err)
}

// migrate checks a member and proves its edit again when its turn has come, which may be hours later,
// and holds it to the steps that were confirmed. One that is no longer ready is left alone, but no
// wave follows a canary that was.
func (r *rollout) migrate(ctx context.Context, m *Member) bool {
	c, err := r.Azure.Cluster(ctx, m.ID)
	if err != nil {
		m.fail(err)
		return false
	}
	opts := r.options(c)
	opts.Consented = new(m.Migration.Consent)
	result, err := r.attempt(ctx, m, opts, func(context.Context) error {
		if m.State == NotNeeded {
			return stopBeforeWriting(ctx)
		}
		return nil
	})
	switch {
	case result.Ready && m.State != NotNeeded:
		return r.end(m, Migrated, result, err)
	case m.Findings.Contains(finding.PlanDiffers):
		r.Progress.Warn("%s now needs different steps than you confirmed, so no other cluster is started", m.ID.Short())
		return false
	case m.State != Failed && m.Wave == Canary:
		r.Progress.Warn("the canary %s is now %s, so no other cluster is started: run the same command to pick another canary", m.ID.Short(), m.State)
		return false
	}
	return m.State != Failed && !m.begun
}

// stopBeforeWriting is the confirmation of a run that only checks or rehearses. Under --apply it
// has taken the cluster's lock, which shows that no other run is at work.
func stopBeforeWriting(context.Context) error { return finding.ErrUndecided }

// options returns those of one cluster's migration, with no rehearsal and no edit ahead of the steps.
func (r *rollout) options(c *aks.Cluster) migrate.Options {
	opts := r.opts.Migration
	opts.Cluster, opts.Rehearse, opts.Write, opts.OwnFailuresOnly = c, false, false, true
	return opts
}

// attempt runs a member's migration as far as confirm lets it, and notes its plan in the member.
func (r *rollout) attempt(ctx context.Context, m *Member, opts migrate.Options, confirm func(context.Context) error) (migrate.Result, error) {
	deps := r.Migration(m)
	deps.Present, deps.Confirm, deps.Halted = m.planned, confirm, r.halted.Load
	unlock := lockOnOpen(&deps, r.folders[m.folder()])
	result, err := migrate.Run(ctx, opts, deps)
	unlock()
	m.Code, m.Manifests = cmp.Or(result.Code, m.Code), cmp.Or(result.Manifests, m.Manifests)
	if result.Manifests != nil && err == nil {
		m.Findings = result.Findings // They now say which commit remains.
	}
	if result.Plan != nil {
		if !result.Resumed && !result.Started {
			result.Stop = nil
		}
		m.Migration, m.History, m.Stop = result, result.History, result.Stop
	}
	if err != nil && !result.Ready {
		m.fail(err)
	}
	return result, err
}

func (m *Member) planned(plan migrate.Result) {
	m.State, m.Steps, m.Findings = stateOf(plan.Plan, plan.Findings), plan.Steps, plan.Findings
	unfinished := plan.Code != nil && plan.Code.Unfinished
	m.codeOnly = plan.Idle() && !plan.Resumed && (unfinished || plan.Code != nil && plan.Code.Needed())
	if plan.Ready && (!plan.Idle() || plan.Resumed || m.codeOnly) {
		m.State = Ready
	}
	if m.State == NotNeeded && plan.Manifests.Unfinished() {
		m.State = Committing
	}
	// With no journal the update may be anyone's, so the cluster goes first only to be waited for.
	m.begun, m.paused = plan.Resumed || unfinished || plan.Underway && len(plan.Steps) == 0, plan.Paused && len(plan.Steps) > 0
}

func (m *Member) fail(err error) { m.State, m.Error = Failed, err.Error() }

// end records how the work on a member ended, and reports whether other clusters may start.
func (r *rollout) end(m *Member, wanted State, result migrate.Result, err error) (goOn bool) {
	m.State, m.Applied, m.Findings = wanted, result.Applied, result.Findings
	m.begun = m.begun || len(result.Applied) > 0
	switch {
	case err != nil:
		m.fail(err)
	case m.Findings.Has(finding.Blocker):
		m.State = Failed
	case wanted == Migrated && m.Findings.Contains(finding.OperationRunning):
		m.State = Running
	case wanted == Migrated && m.Manifests.At(migrate.StageSkip): // The first commit was taken back.
		m.State = Unchecked
	case m.Findings.Contains(finding.StepsRemain) && m.begun:
		m.State = Paused
	case m.Findings.Contains(finding.StepsRemain):
		m.State = Ready
	case result.Obstacle() != nil:
		m.State = Unchecked
	}
	// Each cluster gets its --steps. Any other pause is for want of time.
	limit := r.opts.Migration.Limits.Steps
	goOn = m.State == wanted || m.State == Paused && result.Paused && limit > 0 && len(result.Applied) >= limit
	if m.State == Migrated && m.Manifests.Unfinished() {
		m.State = Committing
	}
	if goOn {
		r.Progress.Done("%s: %s", m.ID.Short(), m.State)
	} else {
		r.Progress.Warn("%s: %s, so no other cluster is started", m.ID.Short(), m.State)
	}
	r.Progress.Leave(m)
	return goOn
}
