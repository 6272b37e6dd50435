package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
)

// carryOut takes the plan's steps until one of the limits, and closes the journal after the last.
func (m *migration) carryOut(ctx context.Context) error {
	if m.Pace.Timeout > 0 {
		m.deadline = time.Now().Add(m.Pace.Timeout)
	}
	m.runner = m.newRunner()
	if err := m.runner.Open(m.cluster, m.Plan, m.journal); err != nil {
		return err
	}
	m.journal = m.runner.Journal

	err := m.takeSteps(ctx)
	m.Progress.Status()
	switch {
	case err == nil:
		m.journal.CodeUnproved = m.Code != nil
		return m.runner.Finish()
	case errors.Is(err, azure.ErrUnfinished):
		m.azureState = working
		m.Note(m.about(finding.OperationRunning, "akshift stopped, but Azure continues any step that it has accepted (%v).", err))
		return finding.ErrUndecided
	case finding.Failure(err) != nil && ctx.Err() != nil:
		return m.pause("The run was interrupted")
	case finding.Failure(err) != nil && m.timedOut():
		return m.pause("--timeout has passed")
	}
	return err
}

// takeSteps is the runbook. Gates come before the first write and after each, and between a gate
// and a write the cluster is checked again.
func (m *migration) takeSteps(ctx context.Context) error {
	if err := m.catchUp(ctx); err != nil {
		return err
	}
	for len(m.remaining) > 0 {
		if err := m.takeNext(ctx); err != nil {
			return err
		}
		if err := m.passGatesAfterStep(ctx); err != nil {
			return err
		}
	}
	m.Arrived = true
	return m.Check(m.checkKubelet(ctx), nil)
}

// catchUp waits for the operation that is under way, and passes the gates that an earlier run left.
// An operation that the journal does not know may be a step from another machine, so gates follow it too.
func (m *migration) catchUp(ctx context.Context) error {
	if m.Underway {
		if err := m.inAzure(ctx, m.runner.Attach); err != nil {
			return err
		}
	}
	if last := m.journal.lastDone(); last != nil && last.Passed.IsZero() && !m.mending() {
		return m.passGatesAfterStep(ctx)
	}
	return nil
}

// mending reports whether the next step finishes one that failed. No gate comes before that, since
// the failure leaves the workloads unhealthy.
func (m *migration) mending() bool {
	return len(m.remaining) > 0 && m.remaining[0].Action == Reconcile && m.journal.Begun()
}

// takeNext takes the next step. If the cluster moves between the gates and the write, it starts over from the gates.
func (m *migration) takeNext(ctx context.Context) error {
	const tries = 8
	for range tries {
		err := m.tryNext(ctx)
		if m.gated = false; !errors.Is(err, errMoved) || errors.Is(err, azure.ErrUnfinished) {
			return err
		}
	}
	return fmt.Errorf("%s keeps changing: find out what else updates the cluster, then run the same command", m.cluster.Name())
}

func (m *migration) tryNext(ctx context.Context) error {
	if err := m.withinLimits(); err != nil {
		return err
	}
	if err := m.passGatesBeforeStep(ctx); err != nil {
		return err
	}
	step, err := m.lookAgain(ctx)
	if err != nil {
		return err
	}
	if err := m.withinLimits(); err != nil {
		return err
	}
	if err := m.checkCode(ctx); err != nil {
		return err
	}
	m.warnOfOverrun(step)
	if err := m.inAzure(ctx, func(ctx context.Context) (finding.List, error) { return m.runner.Take(ctx, m.cluster, step) }); err != nil {
		return err
	}
	m.remaining = m.remaining[1:]
	return nil
}

// inAzure sends or follows an operation until the timeout, and notes how that ended.
func (m *migration) inAzure(ctx context.Context, operate func(context.Context) (finding.List, error)) error {
	ctx, cancel := m.untilTimeout(ctx)
	defer cancel()
	found, err := operate(ctx)
	m.Note(found...)
	switch {
	case found.Contains(finding.StepFailed):
		m.azureState = broken
	case err == nil && !found.Contains(finding.StepRefused):
		m.azureState = atRest
	}
	return cmp.Or(err, found.Err())
}

func (m *migration) untilTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if m.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, m.deadline)
}

func (m *migration) timedOut() bool { return !m.deadline.IsZero() && !time.Now().Before(m.deadline) }

// withinLimits pauses the run if no further step may start.
func (m *migration) withinLimits() error {
	if why := m.limitReached(); why != "" {
		return m.pause(why)
	}
	return nil
}

// limitReached says why no further step may start, if that is so.
func (m *migration) limitReached() string {
	switch {
	case m.Limits.Steps > 0 && m.taken >= m.Limits.Steps:
		return "--steps allows " + ui.Count(m.Limits.Steps, "step")
	case m.Limits.passed(time.Now()):
		return "--not-after " + m.Limits.NotAfter.Format(time.RFC3339) + " has passed"
	case m.timedOut():
		return "--timeout has passed"
	case m.Halted != nil && m.Halted():
		return "Another cluster has stopped the run"
	}
	return ""
}

// pause ends the run between two steps.
func (m *migration) pause(why string) error {
	left := "the health gates after the last step"
	if len(m.remaining) > 0 {
		left = ui.Count(len(m.remaining), "step")
	}
	m.Note(m.about(finding.StepsRemain, "%s. Still to do: %s.", why, left))
	return finding.ErrUndecided
}

func (m *migration) warnOfOverrun(step Step) {
	if end := time.Now().Add(step.Duration.Max()); m.Limits.passed(end) {
		m.Progress.Warn("%s takes %s, and may run past --not-after", step.Title, step.Duration)
	}
}
