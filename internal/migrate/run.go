package migrate

import (
	"context"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says what to do with one cluster.
type Options struct {
	Cluster *aks.Cluster
	Goal    Goal
	// OwnFailuresOnly limits [Goal.Reconcile] to a cluster whose migration akshift began.
	OwnFailuresOnly bool
	Rehearse, Apply bool
	// Write makes the whole edit of the code and nothing else. It does not go with Apply.
	Write bool
	// Prove asks for the proof of a rehearsal, without its steps.
	Prove bool
	// EarlierProof, if not nil, is from a run on the same cluster and code, and is not made again.
	EarlierProof *ProofAhead
	Overrides    finding.Overrides
	Pace         poll.Pace
	Gates        Gates
	Limits       Limits
	// Approved, if not nil, holds the only steps that may be taken.
	Approved *SavedPlan
	// Consented, if not nil, is from the result of an earlier plan that the user has confirmed.
	Consented *Consent
}

// Deps is what a migration works with.
type Deps struct {
	// Azure is nil if the cluster was read from a file.
	Azure *azure.Client
	// Inspect sets a cluster's Inside. It returns nil if the API server cannot be reached.
	Inspect func(context.Context, *aks.Cluster) *kube.Client
	// OpenEditor is nil if there is no code to keep in step. If the code lacks the cluster, it
	// returns a finding and no editor.
	OpenEditor func(context.Context, *aks.Cluster) (editor.Editor, finding.List, error)
	// Shell runs a command of the user's with more KEY=VALUE in its environment, and returns what it printed.
	Shell    func(ctx context.Context, command string, env []string) (string, error)
	StateDir statedir.Dir
	Progress Progress
	// Present is shown the plan and its findings.
	Present func(Result)
	// Confirm comes before the first write, and returns an error to prevent it.
	Confirm func(context.Context) error
	// Halted, if not nil, reports whether a failure elsewhere forbids further steps.
	Halted func() bool
}

// Result is the JSON of migrate.
type Result struct {
	*Plan
	// Code is set for Terraform, and Manifests for those.
	Code        *CodeResult      `json:"terraform,omitempty"`
	Manifests   *ManifestsResult `json:"manifests,omitempty"`
	GateSummary GateSummary      `json:"gates"`
	// Duration is that of all the plan's steps.
	Duration Estimate `json:"duration"`
	// Rehearsed and Applied list the steps that ended well.
	Rehearsed []Action `json:"rehearsed"`
	Applied   []Action `json:"applied"`
	// Arrived is set if the cluster has the network that was asked for.
	Arrived bool `json:"arrived"`
	// History holds the steps that Azure has had, in this run and in earlier ones.
	History []Entry `json:"history"`
	// Stop is set if a run with Apply has left the migration unfinished.
	Stop *Stop `json:"stop,omitempty"`
	// Began and Ended are the times of a run with Apply.
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	finding.Collector

	// Consent is what the user gives who confirms the plan.
	Consent Consent `json:"-"`
	// Ready is set if the plan that was presented had work to do, and nothing in its way.
	Ready bool `json:"-"`
	// Resumed is set if an earlier run began a step, and Started if this one did.
	Resumed, Started bool `json:"-"`
	// Paused is set if the migration stands between two steps, with its gates passed.
	Paused bool `json:"-"`
	// ProofAhead is nil if none was tried.
	ProofAhead *ProofAhead `json:"-"`

	// aboutCode holds the findings that came from the editor.
	aboutCode finding.List
}

// Obstacle returns an error if a finding forbids going on. That Azure is still working does
// not, as a run waits for it, and nor does a commit that remains.
func (r Result) Obstacle() error {
	return r.Findings.Without(finding.OperationRunning, finding.CommitPending).Err()
}

// migration is the state of one [Run].
type migration struct {
	Options
	Deps
	Result

	// cluster is as it was last read.
	cluster *aks.Cluster
	journal *Journal
	inside  *kube.Client
	editor  editor.Editor
	// manifests is the same editor if the code is those, and code the result of either kind.
	manifests editor.Operated
	code      *CodeResult
	runner    *Runner
	// codeDiffers is set while the code is known to lack something that Azure displays, and
	// codeIsFinal once it says where the migration ends, whatever Azure displays.
	codeDiffers, codeIsFinal bool
	// postponed holds the reasons why no proof was made, while they stop only the next write to Azure.
	postponed finding.List
	// remaining holds the plan's steps that are not done.
	remaining []Step
	// planFailed is set if the closing plan of the code could not be made.
	planFailed bool
	// taken counts the steps of its own that this run has seen end well.
	taken int
	// displayed and azureState are what Azure last showed.
	displayed  aks.Network
	azureState azureState
	// gated is set while the gates after the last step are fresh, and engineSeen if they last saw its pods on every node.
	gated, engineSeen bool
	// deadline is when the timeout passes, or zero.
	deadline time.Time
	// needs holds the kubelet's registry roles, once they are known in full.
	needs []aks.Grant
}

// Run plans the migration of a cluster and, as far as the options ask, carries it out. A finding
// that stops it is in the result, and is no error.
func Run(ctx context.Context, opts Options, deps Deps) (Result, error) {
	m := &migration{Options: opts, Deps: deps}
	m.Result = Result{GateSummary: opts.Gates.Summary(), Rehearsed: []Action{}, Applied: []Action{}, History: []Entry{}, Collector: opts.Overrides.Collector()}
	m.see(opts.Cluster)
	if opts.Apply {
		unlock, err := deps.StateDir.Lock(opts.Cluster.ID())
		if err != nil {
			return Result{}, err
		}
		defer unlock()
		m.Began = time.Now().UTC()
	}
	err := m.run(ctx)
	// A migration that ended earlier is no part of a new one's history.
	if m.runner != nil || m.Resumed || m.Plan != nil && m.Idle() {
		m.History = m.journal.history()
	}
	if opts.Apply && m.Plan != nil {
		m.Ended, m.Paused = time.Now().UTC(), m.journal.paused()
		if !m.Arrived && !m.Manifests.At(StageSkip) || m.journal.Begun() {
			m.Stop = m.stop()
			m.warnIfUnenforced()
		}
	}
	m.warnOfCode()
	if finding.Failure(err) == nil || m.Started {
		m.guide()
	}
	return m.Result, finding.Failure(err)
}

func (m *migration) run(ctx context.Context) error {
	if err := m.plan(ctx); err != nil {
		return err
	}
	if err := m.previewEdit(ctx); err != nil {
		return err
	}
	if err := m.findStage(ctx); err != nil {
		return err
	}
	if err := m.proveAhead(ctx); err != nil {
		return err
	}
	m.Ready = m.Obstacle() == nil && (!m.Idle() || m.Resumed || m.Code != nil || m.Manifests.Writable())
	m.Present(m.Result)
	if err := m.rehearse(ctx); err != nil {
		return err
	}
	if m.awaitsCommit() {
		return m.offerCommit(ctx)
	}
	if m.Write {
		return m.writeWholeEdit()
	}
	if err := m.Obstacle(); err != nil || !m.Apply || !m.Ready {
		return err
	}
	if err := m.Confirm(ctx); err != nil {
		return err
	}
	m.Findings = m.Findings.Without(finding.OperationRunning) // The run waits for it.
	if err := m.carryOut(ctx); err != nil {
		return err
	}
	if m.manifests != nil {
		return m.commitAfterAzure(ctx)
	}
	return m.proveEdit(ctx)
}

func (m *migration) journalPath() string {
	return m.StateDir.Path(m.cluster.ID(), ".journal.json")
}

// about starts a finding about the cluster.
func (m *migration) about(code finding.Code, format string, args ...any) finding.Finding {
	return finding.New(code, m.cluster.Name(), format, args...)
}

// plan looks inside the cluster, reads the journal and runs the checks.
func (m *migration) plan(ctx context.Context) (err error) {
	c := m.cluster
	m.inside = m.Inspect(ctx, c)
	if m.Azure != nil {
		if m.journal, err = LoadJournal(m.journalPath(), c); err != nil {
			return err
		}
	}
	m.makePlan()
	m.Resumed, m.Paused = m.journal.Begun(), m.journal.paused()
	m.remaining, m.Consent, m.Duration = m.Steps, Consent{approve(c, m.Plan), c}, m.Gates.Duration(m.Steps)
	found := slices.Concat(m.checkApproval(), m.Preflight, m.checkIdentity(ctx, m.Plan), m.previewHealth(ctx), m.checkSchedule(time.Now()), m.checkLogin())
	m.Note(xslices.Unique(found)...)
	m.Arrived = m.Idle() && m.From == m.To && m.Findings.Verdict() == finding.Safe
	if m.Idle() && m.Resumed && !m.Paused && !m.Apply {
		m.Note(m.about(finding.StepsRemain, "The last step has not passed its health gates.").Fix("Run the same command with --apply, which runs the health gates again."))
	}
	return ctx.Err()
}

// rehearse takes the steps in a twin. With no live cluster to prove the code by, it has the code
// planned against that twin.
func (m *migration) rehearse(ctx context.Context) error {
	if !m.Rehearse || m.Findings.Has(finding.Blocker) {
		return nil
	}
	server, found, err := rehearse(ctx, m.cluster, m.Plan, func(step Step) {
		m.Rehearsed = append(m.Rehearsed, step.Action)
		m.Progress.Done("rehearsed: %s", step.Title)
	})
	if err != nil {
		return err
	}
	defer server.Close()
	m.Note(found...)
	if m.editor == nil || m.Azure != nil || m.code.Rehearsal != nil || found.Has(finding.Blocker) {
		return nil
	}
	rehearsal, found, err := m.editor.Rehearse(ctx, server)
	if rehearsal.WithoutEdit != nil {
		m.code.Rehearsal = &rehearsal
	}
	m.noteOfCode(found...)
	return err
}
