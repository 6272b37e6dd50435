package terraform

import (
	"context"
	"errors"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Prove makes a real plan of the cluster and its pools, with an import block for what the state
// lacks. If the plan is empty, it refreshes those resources in the state.
func (e *Editor) Prove(ctx context.Context) (proof editor.Proof, found finding.List, err error) {
	e.Progress.Acting("planning the cluster and its node pools with %s in %s", e.program.Name(), e.Dir)
	p, dir := e.program.withVarFiles(e.code.Root.VarFiles), e.code.Root.Dir
	if e.state, err = p.State(ctx, dir); err != nil {
		return proof, nil, err
	}
	var outcome Outcome
	if found = e.importsByHand(); len(found) > 0 {
		outcome, err = e.planInScratch(ctx, nil)
	} else if proof.ImportFile, err = e.addImports(dir); err == nil {
		outcome, err = e.planCluster(ctx, p, dir)
	}
	if proof.Plan = outcome; err != nil {
		return editor.Proof{ImportFile: proof.ImportFile}, found, err
	}
	if !outcome.Empty() {
		return proof, append(found, finding.New(finding.CodeNotQuiet, e.code.Address, "The plan shows %s.", outcome)), nil
	}
	proof.Backup, err = e.refresh(ctx, p, dir)
	return proof, found, err
}

// planCluster plans the cluster and its pools alone, or all of the code if Terraform insists.
func (e *Editor) planCluster(ctx context.Context, p Program, dir string, args ...string) (Outcome, error) {
	outcome, err := e.plan(ctx, p, dir, append(e.targets(), args...))
	if hasPendingMove(err) {
		return e.plan(ctx, p, dir, args)
	}
	return outcome, err
}

func (e *Editor) plan(ctx context.Context, p Program, dir string, args []string) (Outcome, error) {
	plan, err := p.planUntilStopped(ctx, dir, args...)
	if err != nil {
		return Outcome{}, err
	}
	return e.outcomeOf(plan), plan.Discard()
}

// hasPendingMove reports whether a plan failed because its targets leave out a moved block.
func hasPendingMove(err error) bool {
	return err != nil && strings.Contains(err.Error(), "Moved resource instances excluded by targeting")
}

// planInScratch is [Editor.planCluster] with an edit and the import blocks kept out of the user's folder.
func (e *Editor) planInScratch(ctx context.Context, edit []safefile.Change) (_ Outcome, err error) {
	s, err := newScratch(ctx, e.program, e.code)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	if err := s.setEdit(edit); err != nil {
		return Outcome{}, err
	}
	if err := e.prepare(ctx, s); err != nil {
		return Outcome{}, err
	}
	return e.planCluster(ctx, s.program, s.dir, "-lock=false")
}

// prepare gives a scratch the user's state, and import blocks for what that lacks.
func (e *Editor) prepare(ctx context.Context, s *scratch) error {
	if _, err := e.addImports(s.dir); err != nil {
		return err
	}
	if err := s.init(ctx); err != nil {
		return err
	}
	return s.setState(ctx, e.state.doc)
}

// refresh brings the cluster and its pools up to date in the state, if they have drifted. It
// backs the state up first, and returns the path of that copy.
func (e *Editor) refresh(ctx context.Context, p Program, dir string) (backup string, err error) {
	ours := e.state.of(e.cluster.ID())
	if len(ours) == 0 {
		return "", nil
	}
	plan, err := p.Plan(ctx, dir, append(xslices.Map(ours, held.target), "-refresh-only")...)
	if hasPendingMove(err) {
		e.Progress.Warn("the state was not refreshed, because that would also apply the moved blocks in %s: your next apply does both", e.Dir)
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, plan.Discard()) }()
	if len(plan.content.ResourceDrift) == 0 {
		return "", nil
	}
	if backup, err = e.StateDir.BackUp(e.cluster.ID(), e.state.Raw); err != nil {
		return "", err
	}
	return backup, plan.Apply(ctx)
}
