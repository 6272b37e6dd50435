package migrate

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
)

// stops returns the points at which a run can end, each with the settings of all steps so far.
func (p *Plan) stops() []editor.Stop {
	if len(p.Steps) == 0 {
		return []editor.Stop{{After: "The migration", Settings: p.Settings()}}
	}
	identityStep := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Action == ToIdentity })
	var stops []editor.Stop
	for i, step := range p.Steps {
		settings := p.From.To(step.After)
		if i >= identityStep {
			settings = append(settings, p.identity...)
		}
		stops = append(stops, editor.Stop{After: step.Title, Settings: settings})
	}
	return stops
}

// byHand reports whether the edit is left to the user.
func (m *migration) byHand() bool { return m.Findings.Contains(finding.CodeNeedsHandEdit) }

// handEditAccepted reports whether the user answers for the edit, and so needs no proof of it.
func (m *migration) handEditAccepted() bool {
	return m.byHand() && !slices.Contains(m.Findings.Codes(finding.Blocker), finding.CodeNeedsHandEdit)
}

// wantsProof reports whether a proof was asked for, and could change how the run ends.
func (m *migration) wantsProof() bool {
	others := m.Findings.Without(finding.CodeNeedsHandEdit, finding.OperationRunning)
	switch {
	case m.editor == nil || m.Azure == nil:
		return false
	case m.Rehearse:
		return !others.Has(finding.Blocker)
	}
	return m.Apply && others.Err() == nil && !m.handEditAccepted()
}

// proveAhead has the code planned as each step will leave it, before anything is written.
func (m *migration) proveAhead(ctx context.Context) error {
	if !m.wantsProof() {
		return nil
	}
	stops := m.stops()
	if m.byHand() {
		stops = stops[len(stops)-1:] // Code that akshift does not edit can agree with one stop only.
	}
	plans, found, err := m.editor.ProveAhead(ctx, stops)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		found.Add(finding.New(finding.NotChecked, m.Code.Address, "The edit could not be proved: %v.", err))
	}
	m.Code.Stops = plans
	m.Code.Proved = len(plans) == len(stops) && found.Err() == nil && plans[len(plans)-1].Plan.Empty()
	if m.Rehearse && len(plans) == len(stops) {
		m.Code.Rehearsal = m.rehearsalOf(plans[len(plans)-1])
	}
	m.noteProof(found)
	return nil
}

// rehearsalOf returns the plans of the last stop as those of a rehearsal.
func (m *migration) rehearsalOf(last editor.StopPlan) *editor.Rehearsal {
	switch {
	case m.byHand():
		return &editor.Rehearsal{WithoutEdit: last.Plan}
	case last.WithoutEdit == nil:
		return nil
	}
	return &editor.Rehearsal{WithoutEdit: last.WithoutEdit, WithEdit: last.Plan}
}

// noteProof adds the findings of the proof, and takes away those that it has answered.
func (m *migration) noteProof(found finding.List) {
	if m.Code.Proved {
		m.Findings, m.Code.ManualEdits = m.Findings.Without(finding.CodeNeedsHandEdit), []editor.ManualEdit{}
	}
	// Azure may be ahead of the code already, and then the edit cannot wait for a proof.
	catchingUp := m.Apply && (m.Underway || m.Resumed || m.Idle())
	for _, f := range found {
		switch stands := m.Overrides.Apply(finding.List{f}).Err() != nil; {
		case stands && m.handEditAccepted():
			f = f.Soften()
		case stands && catchingUp && f.Severity == finding.Unchecked:
			m.postponed, f = append(m.postponed, f), f.Soften()
		}
		m.Note(f)
	}
}
