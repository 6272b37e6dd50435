package terraform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// ProveAhead implements [editor.Editor]. What keeps the proof from running is a finding; the only
// error is that of ctx.
func (e *Editor) ProveAhead(ctx context.Context, stops []editor.Stop) ([]editor.StopPlan, finding.List, error) {
	p := &proof{Editor: e}
	err := p.run(ctx, stops)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if err != nil {
		p.found.Add(finding.New(finding.NotChecked, e.code.Address, "The edit could not be tested with a plan: %v", sentence(err)).
			Fix("Make sure that `%s init` and `%[1]s plan` work in %s, with this cluster's variables and workspace. To continue without this test, pass --allow-unchecked.", e.program.Name(), e.Dir))
	}
	return p.answers, xslices.Unique(p.found), nil
}

// proof is one run of [Editor.ProveAhead].
type proof struct {
	*Editor
	scratch *scratch
	// baseline is the plan of the code without the edit, for the cluster as it is, and current the state
	// that it read.
	baseline *Plan
	current  State
	// scope holds the -target options of each plan, if not all of the code can be planned.
	scope []string
	// planned holds the plans so far, so that none is made twice.
	planned []plannedStage
	answers []editor.StopPlan
	found   finding.List
}

// stage is the code and the state at some point of a migration.
type stage struct {
	edit  []safefile.Change
	patch patch
}

func (s stage) equal(other stage) bool {
	sameValue := func(a, b attribute) bool { return slices.Equal(a.path, b.path) && a.value.Equal(b.value) }
	sameFile := func(a, b safefile.Change) bool { return a.Path == b.Path && slices.Equal(a.New, b.New) }
	return slices.EqualFunc(s.patch, other.patch, sameValue) && slices.EqualFunc(s.edit, other.edit, sameFile)
}

type plannedStage struct {
	stage
	plan *Plan
}

func (p *proof) run(ctx context.Context, stops []editor.Stop) (err error) {
	switch {
	case len(stops) == 0:
		return nil
	case p.unread != nil:
		return fmt.Errorf("the state could not be read: %w", p.unread)
	case p.code.Assumed && p.clusterIsMissing():
		p.found.Add(finding.New(finding.NotChecked, p.code.Address, "The state does not contain %s, and nothing else confirms that %s is that cluster.", p.cluster.Name(), p.code.Address).
			Fix("Select the workspace and backend whose state contains the cluster, or import the cluster first. To continue without testing the edit, pass --allow-unchecked."))
		return nil
	}
	p.Progress.Acting("planning a scratch copy of %s with %s", p.Dir, p.program.Name())
	if p.scratch, err = newScratch(ctx, p.program, p.code); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.scratch.remove()) }()
	if err := p.prepare(ctx, p.scratch); err != nil {
		return err
	}
	if p.isAhead() {
		// What the edit would do must not pass for something that was there before.
		if err := p.scratch.setEdit(p.editAt(stops[len(stops)-1].Settings.As(p.cluster)).Files); err != nil {
			return err
		}
	}
	if err := p.planBaseline(ctx); err != nil {
		return err
	}
	for _, f := range p.importsByHand() {
		p.Progress.Warn("the state does not contain %s: if another state does, select that workspace or backend first", f.Subject)
	}
	p.found.Add(p.dataSourceWarnings()...)
	return p.planStops(ctx, stops)
}

// planBaseline plans all of the code or, failing that, the cluster and its pools. This one plan
// also refreshes the scratch state, and imports into it.
func (p *proof) planBaseline(ctx context.Context) (err error) {
	p.baseline, err = p.planInScope(ctx)
	if whole := err; whole != nil {
		p.scope = p.targets()
		if p.baseline, err = p.planInScope(ctx); err != nil {
			return whole
		}
		p.found.Add(finding.New(finding.NotChecked, p.Dir, "Only the cluster and its node pools were planned, and not the resources that depend on them: %v", sentence(whole)).
			Fix("Make sure that `%s plan` works for all of %s. To continue without planning the other resources, pass --allow-unchecked.", p.program.Name(), p.Dir))
	}
	p.current, err = p.scratch.refreshed(ctx, p.baseline, p.scope)
	return err
}

// planInScope plans the scratch. It takes a plan that prevent_destroy stops only if that is at the
// cluster or a pool, as the plan then says all that matters.
func (p *proof) planInScope(ctx context.Context, args ...string) (*Plan, error) {
	plan, err := p.scratch.plan(ctx, append(args, p.scope...)...)
	if err == nil && plan.stopped != nil && !slices.ContainsFunc(p.outcomeOf(plan).Changes, Change.destroys) {
		return nil, plan.stopped
	}
	return plan, err
}

func (p *proof) planStops(ctx context.Context, stops []editor.Stop) (err error) {
	stages := make([]stage, len(stops))
	for i, stop := range stops {
		edit := p.editAt(stop.Settings)
		if stages[i].edit = edit.Files; edit.Makeshift && !p.previewed.Makeshift {
			paths := xslices.Map(edit.Files, func(c safefile.Change) string { return c.Path })
			p.found.Add(finding.New(finding.CodeInterimEdit, p.code.Address, "After %q, akshift temporarily changes defaults or conditionals in %s.", stop.After, strings.Join(paths, ", ")))
		}
		if stages[i].patch, err = p.current.patchFor(p.cluster, stop.Settings); err != nil {
			return err
		}
	}
	if p.baseline.stopped == nil {
		p.planned = []plannedStage{{stage{edit: p.scratch.edit}, p.baseline}}
	}
	for i, stop := range stops {
		p.Progress.Acting("planning the code as it will be after: %s", stop.After)
		plan, err := p.planStage(ctx, stages[i])
		if failed, ok := errors.AsType[*planError](err); ok && ctx.Err() == nil {
			p.found.Add(finding.New(finding.CodeDoesNotPlan, p.code.Address, "The plan succeeds now, but fails after %q: %v", stop.After, sentence(failed)))
			continue
		}
		if err != nil {
			return err
		}
		outcome, found := p.judge(stop.After, plan, stages[i:])
		p.answers = append(p.answers, editor.StopPlan{After: stop.After, Plan: outcome})
		p.found.Add(found...)
	}
	if p.WillRehearse && len(p.answers) == len(stops) {
		p.planWithoutEdit(ctx, stages[len(stages)-1].patch)
	}
	return nil
}

// planWithoutEdit shows what the edit is for. It proves nothing, so its failure is no finding.
func (p *proof) planWithoutEdit(ctx context.Context, final patch) {
	plan, err := p.planStage(ctx, stage{patch: final})
	if err != nil {
		p.Progress.Warn("without the edit, the plan fails after the migration: %v", err)
		return
	}
	p.answers[len(p.answers)-1].WithoutEdit = p.outcomeAt(plan, final)
}

// planError is the failure of a plan itself, and not of what leads up to it.
type planError struct{ error }

// planStage returns a plan that is known to start from the patched state.
func (p *proof) planStage(ctx context.Context, s stage) (*Plan, error) {
	if known, ok := xslices.Find(p.planned, func(other plannedStage) bool { return s.equal(other.stage) }); ok {
		return known.plan, p.checkStart(known.plan, s.patch)
	}
	if err := p.scratch.setEdit(s.edit); err != nil {
		return nil, err
	}
	if err := p.scratch.setState(ctx, p.current.patched(p.cluster.ID(), s.patch)); err != nil {
		return nil, err
	}
	plan, err := p.planInScope(ctx, "-refresh=false")
	if err != nil {
		return nil, &planError{err}
	}
	p.planned = append(p.planned, plannedStage{s, plan})
	return plan, p.checkStart(plan, s.patch)
}

// sentence returns the text of an error on one line, to end a sentence with. What Terraform repeats is there once.
func sentence(err error) string {
	paragraphs := xslices.Map(strings.Split(err.Error(), "Error: "), func(text string) string { return strings.Join(strings.Fields(text), " ") })
	return strings.TrimRight(strings.TrimSpace(strings.Join(xslices.Unique(paragraphs), " Error: ")), ".") + "."
}
