package release

import (
	"cmp"
	"context"
	"errors"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform"
)

// Terraform is the [Planner] that puts removed blocks in the place of the cluster's resources.
func Terraform(ctx context.Context, j *Job) (func(context.Context) error, error) {
	t := &terraformJob{Job: j}
	state, unread := t.readState(ctx)
	plan, found, err := t.program.PlanRelease(j.Root, j.Cluster.ID(), state)
	if err != nil {
		return nil, err
	}
	if unread != nil && found.Contains(finding.NothingToRelease) {
		found = finding.List{finding.New(finding.NotChecked, j.Root.Dir, "The code does not declare the cluster, but the state may still contain it, and could not be read: %v.", unread).
			Fix("Run the same command where Terraform can read the state. With --apply, akshift runs `init` first.")}
	}
	j.Terraform, j.Holds, t.unread = plan, !plan.Empty(), unread
	j.Note(found...)
	return t.letGo, nil
}

type terraformJob struct {
	*Job
	program terraform.Program
	// unread says why the state is not known.
	unread error
}

// readState initialises the folder, and starts terragrunt, only under --apply.
func (j *terraformJob) readState(ctx context.Context) (state terraform.State, err error) {
	if j.program, err = j.FindTerraform(); err != nil {
		return state, err
	}
	if j.Root.IsUnit() && !j.Apply {
		return state, errors.New("akshift runs terragrunt only with --apply")
	}
	if j.program, err = j.program.For(j.Root); err != nil {
		return state, err
	}
	if j.Apply {
		j.program.WarnOfHooks(j.Progress, j.Root.Dir)
		if err := j.program.Init(ctx, j.Root.Dir); err != nil {
			return state, err
		}
	}
	return j.program.State(ctx, j.Root.Dir)
}

// letGo edits the code, and has the state forget the cluster.
func (j *terraformJob) letGo(ctx context.Context) error {
	unlock, err := j.StateDir.Lock(j.ID)
	if err != nil {
		return err
	}
	defer unlock()
	paths, err := j.Terraform.Edit()
	for _, path := range paths {
		j.Progress.Done("edited %s", path)
	}
	// References that remain stop only the plan: mending them needs the edit.
	if err := cmp.Or(err, j.Findings.Err()); err != nil {
		return err
	}
	switch {
	case j.unread != nil:
		j.Note(finding.New(finding.ReleasePending, j.Root.Dir, "The state was not read: %v.", j.unread))
		return nil
	case !j.Terraform.InState():
		j.Released = true
		return nil
	}
	j.Progress.Acting("planning with %s in %s", j.program.Name(), j.Root.Dir)
	released, found, err := j.Terraform.Forget(ctx, j.program, j.backUp)
	j.Released = released
	return j.Check(found, err)
}

func (j *terraformJob) backUp(state []byte) (string, error) {
	path, err := j.StateDir.BackUp(j.ID, state)
	if err == nil {
		j.Progress.Done("backed up the state to %s", path)
	}
	return path, err
}
