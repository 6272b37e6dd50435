package migrate

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
)

// ProofAhead is the editor's answer for the stops of a plan.
type ProofAhead struct {
	plans []editor.StopPlan
	found finding.List
}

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
	case m.Manifests.At(StageNetwork): // The objects may be off skip, so the edit can free other changes that Azure now refuses.
		return m.Manifests.Writable()
	case m.manifests != nil: // Harm is best known before the first commit. On skip it need not stop a migration half way.
		return len(m.Steps) > 0 && (!m.Resumed || m.rehearsing())
	case m.editor == nil || m.Azure == nil:
		return false
	case m.Idle() && !m.code.Needed() && !m.Rehearse:
		return false // Nothing is written, and the closing plan tells the rest.
	case m.rehearsing():
		return !others.Has(finding.Blocker)
	}
	return m.Apply && others.Err() == nil && !m.handEditAccepted()
}

func (m *migration) rehearsing() bool { return m.Rehearse || m.Prove }

// proveAhead has the code planned as each step will leave it, before anything is written.
func (m *migration) proveAhead(ctx context.Context) error {
	if !m.wantsProof() {
		return nil
	}
	stops := m.stops()
	if m.byHand() {
		stops = stops[len(stops)-1:] // Code that akshift does not edit can agree with one stop only.
	}
	proof := m.askEditor(ctx, stops)
	if err := ctx.Err(); err != nil {
		return err
	}
	m.ProofAhead, m.code.Stops = proof, proof.plans
	if len(proof.plans) == len(stops) {
		last := proof.plans[len(stops)-1]
		m.code.Proved = proof.found.Err() == nil && last.Plan.Empty()
		if m.rehearsing() {
			m.code.Rehearsal = m.rehearsalOf(last)
		}
		if m.byHand() && last.Plan.Empty() && m.Overrides.Apply(proof.found).Err() == nil {
			m.takeHandEditAsMade()
		}
	}
	m.noteProof(proof.found)
	return nil
}

// askEditor returns the proof. An error is a check that could not run.
func (m *migration) askEditor(ctx context.Context, stops []editor.Stop) *ProofAhead {
	if m.EarlierProof != nil {
		return m.EarlierProof
	}
	plans, found, err := m.editor.ProveAhead(ctx, stops)
	if err != nil {
		found.Add(finding.New(finding.NotChecked, m.code.Address, "The edit could not be tested: %v.", err))
	}
	return &ProofAhead{plans, found}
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

// takeHandEditAsMade drops the findings that a proof of the code as it is has answered.
func (m *migration) takeHandEditAsMade() {
	m.Findings, m.code.ManualEdits = m.Findings.Without(finding.CodeNeedsHandEdit), []editor.ManualEdit{}
	m.codeDiffers, m.codeIsFinal = false, true
}

// noteProof adds the findings of the proof. Those that are not to stop the run here become warnings.
func (m *migration) noteProof(found finding.List) {
	// Azure may be ahead of the code already, and then the edit cannot wait for a proof.
	catchingUp := m.Apply && (m.Underway || m.Resumed || m.Idle())
	for _, f := range found {
		switch stands := m.Overrides.Apply(finding.List{f}).Err() != nil; {
		case stands && m.handEditAccepted():
			f = f.Soften()
		case stands && catchingUp && f.Severity == finding.Unchecked:
			m.postponed, f = append(m.postponed, f), f.Soften()
		}
		m.noteOfCode(f)
	}
}

// proveEdit plans the code against the live cluster, and has the journal say so if that passes.
func (m *migration) proveEdit(ctx context.Context) error {
	if m.editor == nil {
		return nil
	}
	proof, found, err := m.editor.Prove(ctx)
	if m.planFailed = err != nil; err == nil {
		m.code.Proof = &proof
		m.codeDiffers = m.codeDiffers && !proof.Plan.Empty()
	}
	m.noteOfCode(found...)
	if err := m.Check(nil, err); err != nil {
		return err
	}
	m.code.Unfinished = false
	// A run that had no step to take has stored no journal of its own.
	stored, err := LoadJournal(m.journalPath(), m.cluster)
	if err != nil || stored == nil || !stored.CodeUnproved {
		return err
	}
	stored.CodeUnproved = false
	return stored.Save(m.journalPath())
}
