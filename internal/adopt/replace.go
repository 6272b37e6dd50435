package adopt

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/xslices"
)

// Replacement is what takes the place of a call of Azure/aks/azurerm.
type Replacement struct {
	*terraform.Replacement
	// Backup is the path of the copy of the state that --apply made.
	Backup string `json:"backup,omitempty"`
}

// replaceModule returns plain resources, and the user's files without the call.
func (j *Job) replaceModule(ctx context.Context) (Code, error) {
	if j.Root.IsUnit() {
		return Code{}, fmt.Errorf("%s is a Terragrunt unit, and --replace-module edits only a plain root module", j.Dir)
	}
	call, err := j.Root.ModuleCall(j.ReplaceModule)
	if err != nil {
		return Code{}, err
	}
	state, err := j.pullState(ctx)
	if err != nil {
		return Code{}, fmt.Errorf("the state could not be read, and akshift needs it to list the module's resources: %w", err)
	}
	r, found, err := terraform.Replace(j.Cluster, terraform.ReplaceOptions{Root: j.Root, Call: call, Name: j.Name, State: state})
	if err != nil {
		return Code{}, err
	}
	j.Replacement, j.Surroundings = &Replacement{Replacement: r}, r.Surroundings()
	j.Imports = append([]terraform.Import{}, r.Code.Imports...)
	j.Settings.add(r.Code.Settings)
	if r.Done() {
		return Code{ApplyFolder: func(context.Context) error { return nil }}, nil
	}
	j.Note(found...)
	if err := j.Check(j.Program.CheckRemoved(ctx, j.Dir)); err != nil {
		return Code{}, err
	}
	return j.replacementCode(r)
}

func (j *Job) replacementCode(r *terraform.Replacement) (Code, error) {
	// The user's files are there to be edited. The new ones overwrite nothing without --force.
	if _, err := safefile.Prepare(j.Dir, r.Code.Files, j.Force); err != nil {
		return Code{}, err
	}
	edited := xslices.Map(r.Edits, func(c safefile.Change) safefile.File { return safefile.File{Name: filepath.Base(c.Path), Data: c.New} })
	files := slices.Concat(r.Code.Files, edited)
	written, err := safefile.Prepare(j.Dir, files, true)
	return Code{
		Files: files, Supersedes: true,
		Rehearse:    j.rehearseReplacement,
		ApplyFolder: func(ctx context.Context) error { return j.applyReplacement(ctx, written) },
		// The user's files may hold secrets, so the result has only their diff.
		Describe: func() { j.Files = safefile.Texts(r.Code.Files...) },
	}, err
}

func (j *Job) rehearseReplacement(ctx context.Context) error {
	against := "a local simulator of " + j.Cluster.Name()
	if j.Azure != nil {
		against = "Azure"
	}
	j.Progress.Acting("planning a scratch copy of %s and its state with %s against %s", j.Dir, j.Program.Name(), against)
	summary, found, err := j.Replacement.Rehearse(ctx, j.Program, j.Azure != nil)
	if err != nil {
		return fmt.Errorf("the plan of the code without the module failed, so nothing was written: %w", err)
	}
	j.Rehearsal = &summary
	return j.Check(found, nil)
}

// applyReplacement applies the plan of the folder, if it holds only what the replacement lists.
func (j *Job) applyReplacement(ctx context.Context, written *safefile.Batch) (err error) {
	j.Progress.Acting("planning with %s in %s", j.Program.Name(), j.Dir)
	plan, err := j.Replacement.Plan(ctx, j.Program)
	if err != nil {
		return errors.Join(err, j.undo(written))
	}
	defer func() { err = errors.Join(err, plan.Discard()) }()
	var found finding.List
	j.Plan = new(terraform.Summary)
	*j.Plan, found = j.Replacement.Judge(plan)
	j.NoteNew(found...)
	if err := j.Findings.Err(); err != nil {
		return err
	}
	if err := j.Confirm(ctx, j.Result); err != nil {
		return err
	}

	unlock, err := j.StateDir.Lock(j.ID)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := j.Program.State(ctx, j.Dir)
	if err != nil {
		return err
	}
	if j.Replacement.Backup, err = j.StateDir.BackUp(j.ID, state.Raw); err != nil {
		return err
	}
	j.Progress.Done("backed up the state to %s", j.Replacement.Backup)
	if err := plan.Apply(ctx); err != nil {
		return err
	}
	j.Applied = true
	j.Progress.Done("applied the plan")
	return nil
}
