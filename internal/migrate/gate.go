package migrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/health"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/xslices"
)

// RecoveryTime is how long the workloads have to be healthy again, and a command to end.
const RecoveryTime = 15 * time.Minute

// Gates are what the user asks of each step, besides healthy workloads.
type Gates struct {
	// Commands must each exit with 0.
	Commands []string
	// Soak is how long all gates must hold after a step.
	Soak time.Duration
	// Recovery, if not zero, is the workloads' time in the place of [RecoveryTime].
	Recovery time.Duration
}

// GateSummary is [Gates] as they are shown and stored.
type GateSummary struct {
	Commands    []string `json:"commands"`
	SoakSeconds float64  `json:"soakSeconds"`
}

// Summary returns the gates with no secret that akshift can tell in a command.
func (g Gates) Summary() GateSummary {
	return GateSummary{xslices.Map(g.Commands, aks.RedactCommand), g.Soak.Seconds()}
}

// Soak returns how long all gates must hold.
func (s GateSummary) Soak() time.Duration { return time.Duration(s.SoakSeconds * float64(time.Second)) }

// checkpoint is a place in the run at which the gates must pass.
type checkpoint struct {
	// phase is "before" or "after" the step.
	phase string
	step  Action
	soak  time.Duration
}

func (p checkpoint) String() string { return p.phase + " the step " + string(p.step) }

// passGatesBeforeStep passes them unless the last step has just done so. Before the first write of
// a migration, it takes the record that they go by.
func (m *migration) passGatesBeforeStep(ctx context.Context) error {
	at := checkpoint{phase: "before", step: m.remaining[0].Action}
	switch {
	case m.gated, m.mending():
		return nil
	case m.journal.Begun():
		_, err := m.passGates(ctx, at)
		return err
	}
	if err := m.Check(m.runCommands(ctx, at)); err != nil {
		return err
	}
	return m.recordHealth(ctx)
}

// passGatesAfterStep passes those of the last step that is done, and records how that went.
func (m *migration) passGatesAfterStep(ctx context.Context) error {
	m.Arrived = len(m.remaining) == 0
	entry := m.journal.lastDone()
	waived, err := m.passGates(ctx, checkpoint{"after", entry.Action, m.Gates.Soak})
	entry.Gates = &m.GateSummary
	switch {
	case err == nil:
		entry.Passed, entry.Waived, m.gated = time.Now().UTC(), waived, true
	case m.Findings.Has(finding.Blocker):
		m.NoteNew(m.checkKubelet(ctx)...) // That may be why.
		entry.Stops = append(entry.Stops, GateStop{time.Now().UTC(), m.Findings.Codes(finding.Blocker)})
	}
	return cmp.Or(m.runner.Save(m.journal), err)
}

// passGates waits until the workloads are healthy, and then until they and the user's commands
// have held for the soak time. A workload that falters starts that time anew. It returns the
// findings that would have stopped the run, had they not been accepted.
func (m *migration) passGates(ctx context.Context, at checkpoint) (waived []finding.Code, _ error) {
	w := gateWait{migration: m, at: at, limit: time.Now().Add(cmp.Or(m.Gates.Recovery, RecoveryTime))}
	for {
		if done, err := w.look(ctx); done || err != nil {
			m.Progress.Status()
			return w.waived, err
		}
		pause := m.Pace.Interval
		if !m.deadline.IsZero() {
			pause = min(pause, time.Until(m.deadline))
		}
		if err := poll.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// gateWait is the state of one call of [migration.passGates].
type gateWait struct {
	*migration
	at checkpoint
	// limit is when the workloads must be healthy at the latest.
	limit time.Time
	// held is since when all gates hold, or zero, and soaked is set once they ever did.
	held   time.Time
	soaked bool
	// doubts counts the looks in a row that found only what waiting seldom mends.
	doubts int
	// said is the last line of progress.
	said   string
	waived []finding.Code
}

const soakCutShort = "--timeout has passed before the end of --soak"

// look tries all gates once.
func (w *gateWait) look(ctx context.Context) (done bool, _ error) {
	if changed := w.refresh(ctx); len(changed) > 0 {
		return true, w.Check(changed, nil)
	}
	now, found := w.checkHealth(ctx)
	if err := ctx.Err(); err != nil {
		return true, err
	}
	open := w.Overrides.Apply(found)
	if w.worthWaiting(open, now) {
		w.held = time.Time{}
		w.say("waiting for %s", some(awaited(open)))
		return false, nil
	}
	if open.Err() != nil {
		w.NoteNew(found...)
		return true, open.Err()
	}

	failures, err := w.runCommands(ctx, w.at)
	if len(failures) > 0 && w.timedOut() && !w.held.IsZero() { // The timeout has cut short a command that had passed.
		return true, w.pause(soakCutShort)
	}
	if w.Note(failures...); err != nil || len(failures) > 0 {
		return true, cmp.Or(err, failures.Err())
	}
	if w.held.IsZero() {
		w.held = time.Now()
	}
	switch {
	case time.Since(w.held) >= w.at.soak:
		w.pass(now, open)
		return true, nil
	case w.timedOut():
		return true, w.pause(soakCutShort)
	case !w.soaked:
		w.soaked, w.limit = true, w.limit.Add(w.at.soak)
	}
	w.say("the health gates must keep passing for %s", w.at.soak)
	return false, nil
}

// worthWaiting reports whether another look may find better.
func (w *gateWait) worthWaiting(open finding.List, now *health.Record) bool {
	// What was read before may be away for a moment only, so it gets more looks even if it may go unchecked.
	away := slices.ContainsFunc(health.Kinds, func(kind health.Kind) bool { return w.journal.Health.Knows(kind) && !now.Knows(kind) })
	unhealthy := len(now.Unhealthy()) > 0 && open.Has(finding.Unchecked)
	switch {
	case w.timedOut() || time.Now().After(w.limit):
		return false
	case open.Without(finding.PodsOutsideOverlay).Has(finding.Blocker):
		w.doubts = 0
		return true
	case away || unhealthy || open.Has(finding.Blocker):
		w.doubts++
		return w.doubts < fewLooks
	}
	w.doubts = 0
	return false
}

// pass notes what did not stop the run, and claims no more than was seen.
func (w *gateWait) pass(now *health.Record, open finding.List) {
	w.NoteNew(open...)
	w.journal.Health = w.journal.Health.Extended(now)
	accepted := xslices.Filter(open, func(f finding.Finding) bool {
		return f.Accepted && (f.Severity == finding.Blocker || f.Severity == finding.Unchecked)
	})
	if w.waived = xslices.Unique(xslices.Map(accepted, func(f finding.Finding) finding.Code { return f.Code })); len(w.waived) > 0 {
		w.Progress.Warn("the health gates pass %s only because you accepted %s", w.at, xslices.Join(w.waived, ", "))
		return
	}
	w.Progress.Done("the health gates pass %s: everything that was healthy is still healthy", w.at)
}

func (w *gateWait) say(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); line != w.said {
		w.said = line
		w.Progress.Gate(line)
	}
}

// awaited names what findings are about, or else what was not read.
func awaited(open finding.List) []string {
	blockers := xslices.Filter(open, func(f finding.Finding) bool { return f.Severity == finding.Blocker && !f.Accepted })
	if len(blockers) == 0 {
		return []string{"the health of the workloads to be known"}
	}
	return xslices.Unique(xslices.Map(blockers, func(f finding.Finding) string { return f.Subject }))
}
