package adopt

import (
	"context"
	"errors"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Edit is what --address changes in the user's code.
type Edit struct {
	*terraform.Adoption
	// Edited lists the files that the run has left changed.
	Edited []string `json:"edited"`
	// Backup is the path of the copy of the state that --apply made.
	Backup string `json:"backup,omitempty"`
}

// intoAddress returns the edit of the user's own code.
func (j *Job) intoAddress(ctx context.Context) (Code, error) {
	address, err := source.ParseAddress(j.Address)
	if err != nil {
		return Code{}, err
	}
	adoption, found, err := terraform.EditorOptions{
		Root: j.Root, Dir: j.Dir, FindProgram: j.FindTerraform, Progress: j.Progress,
		Live: j.Azure != nil, WillRehearse: j.Rehearse, WillApply: j.Apply,
	}.Adopt(ctx, j.Cluster, address, j.Include, j.Overrides)
	if err != nil {
		return Code{}, err
	}
	j.Edit, j.Imports = &Edit{Adoption: adoption, Edited: []string{}}, adoption.Imports
	j.Settings = Settings{adoption.Managed, xslices.Filter(adoption.Settings, func(s azurerm.Setting) bool { return !s.Managed() })}

	e := &editing{Job: j, pending: adoption.Pending}
	if err := e.addSurroundings(ctx); err != nil {
		return Code{}, err
	}
	for _, f := range found {
		if j.Apply && slices.Contains(planSettles, f.Code) || j.Rehearse && f.Code == finding.CodeValueUnknown {
			e.doubts.Add(f)
		} else {
			j.Note(f)
		}
	}
	if j.Findings.Err() != nil {
		e.noteRest()
	}
	return Code{Files: e.around.Files, Rehearse: e.rehearse, Edit: e.write, ApplyFolder: e.apply}, nil
}

// planSettles lists what akshift could not tell from the code, and a plan of the whole folder does.
var planSettles = []finding.Code{finding.CodeValueUnknown, finding.NotChecked, finding.ModuleUnread}

// editing is an adoption into the user's code, with the findings that are not to stop it yet.
type editing struct {
	*Job
	// doubts are those that a plan will settle, and pending those that hold once the edit is written.
	doubts, pending finding.List
	// around is the new code for the surroundings that the user's does not declare, and folder what it goes into.
	around *terraform.Code
	folder terraform.Folder
}

func (e *editing) addSurroundings(ctx context.Context) (err error) {
	e.around, e.Surroundings = new(terraform.Code), e.Edit.Surroundings
	if len(e.Imports) == 0 || !slices.ContainsFunc(e.Surroundings, surroundings.Item.Pending) {
		return nil
	}
	if e.folder, err = terraform.ReadFolder(e.Dir); err != nil {
		return err
	}
	state, err := e.stateOfOthers(ctx, e.folder)
	if err != nil {
		return err
	}
	e.around = e.Edit.GenerateSurroundings(e.folder, state)
	e.Surroundings, e.Imports = e.around.Surroundings, slices.Concat(e.Imports, e.around.Imports)
	e.Settings.add(e.around.Settings)
	e.Note(e.around.Findings...)
	return nil
}

func (e *editing) noteRest() {
	e.Note(append(e.doubts, e.pending...)...)
	e.doubts, e.pending = nil, nil
}

func (e *editing) rehearse(ctx context.Context) error {
	summary, found, err := e.Edit.Rehearse(ctx)
	if err == nil && len(found) == 0 && len(e.around.Files) > 0 {
		var more terraform.Summary
		more, found, err = e.Program.Rehearse(ctx, e.Cluster, e.around, e.folder)
		summary.Imports, summary.Changes = append(summary.Imports, more.Imports...), append(summary.Changes, more.Changes...)
	}
	if summary.Changes != nil {
		e.Rehearsal = &summary
	}
	if err = e.Check(found, err); err != nil {
		e.noteRest()
	}
	return err
}

func (e *editing) write() error {
	if err := safefile.Apply(e.Edit.Files...); err != nil {
		return err
	}
	for _, file := range e.Edit.Files {
		e.Edit.Edited = append(e.Edit.Edited, file.Path)
		e.Progress.Done("wrote %s", file.Path)
	}
	if !e.Apply {
		e.Note(e.pending...)
	}
	return nil
}

// apply applies the plan of the folder, if all that it does is to import. Otherwise it takes the edit back.
func (e *editing) apply(ctx context.Context) (err error) {
	unlock, err := e.StateDir.Lock(e.ID)
	if err != nil {
		return e.takeBack(err)
	}
	defer unlock()
	e.Progress.Acting("planning with %s in %s", e.Program.Name(), e.Dir)
	plan, summary, found, err := e.Edit.Plan(ctx)
	if err != nil {
		return e.takeBack(err)
	}
	defer func() { err = errors.Join(err, plan.Discard()) }()
	e.Plan = &summary
	if err := e.Check(found, nil); err != nil {
		e.noteRest()
		return e.takeBack(err)
	}
	if len(summary.Imports) == 0 {
		e.Progress.Done("everything is already in the state")
		return nil
	}
	e.Progress.Done("planned: %s", summary)
	if err := e.Confirm(ctx, e.Result); err != nil {
		return e.takeBack(err)
	}
	if before := e.Edit.State().Raw; len(before) > 0 {
		if e.Edit.Backup, err = e.StateDir.BackUp(e.ID, before); err != nil {
			return e.takeBack(err)
		}
	}
	// From here on the edit stays. Code without it would destroy whatever the state has got.
	if err := plan.Apply(ctx); err != nil {
		return err
	}
	e.Applied = true
	e.Progress.Done("imported %s", ui.Count(len(summary.Imports), "resource"))
	return nil
}

// takeBack undoes the edit, and returns the error that called for that.
func (e *editing) takeBack(cause error) error {
	if err := safefile.Revert(e.Edit.Files...); err != nil {
		return errors.Join(finding.Failure(cause), err)
	}
	e.Edit.Edited = []string{}
	if len(e.Edit.Files) > 0 && !errors.Is(cause, finding.ErrUnsafe) { // Run says so after a blocker.
		e.Progress.Warn("restored the original files in %s", e.Dir)
	}
	return cause
}
