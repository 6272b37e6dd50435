package adopt

import (
	"context"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform"
)

// heldAlready says if the folder's modules or state hold the cluster.
func (j *Job) heldAlready() (finding.List, error) {
	if j.Dir == "" {
		return nil, nil
	}
	found, err := terraform.Held(j.Root, j.Cluster.ID(), j.Imports)
	if j.Apply { // The real plan shows every holder, and the files go again if there is one.
		found = found.Without(finding.NotChecked, finding.ModuleUnread)
	}
	return found, err
}

// stateOfOthers returns the folder's state, if other code there may hold surroundings that are to be imported.
// Code seldom shows which those are. A backend is asked only for a live cluster, and only --apply initialises it.
func (j *Job) stateOfOthers(ctx context.Context, folder terraform.Folder) (terraform.State, error) {
	if !folder.HasOtherCode(j.ID) || !slices.ContainsFunc(surroundings.Of(j.Cluster, j.Include...), surroundings.Item.Pending) {
		return terraform.State{}, nil
	}
	if state, ok := terraform.LocalState(j.Root); ok {
		return state, nil
	}
	state, err := terraform.State{}, azure.ErrOffline
	if j.Apply || j.Azure != nil {
		state, err = j.pullState(ctx)
	}
	if err == nil || j.Apply {
		return state, err
	}
	j.Note(finding.New(finding.NotChecked, j.Dir, "The folder's state could not be read, and may already contain resources that --include imports: %v.", err).
		Fix("Run `terraform init` in the folder, and give the live cluster's name instead of a file. Or pass --allow-unchecked: --apply refuses to import a resource twice."))
	return terraform.State{}, nil
}

// pullState reads the state through the user's program and backend. Only --apply initialises the folder.
func (j *Job) pullState(ctx context.Context) (_ terraform.State, err error) {
	if j.Program, err = j.FindTerraform(); err != nil {
		return terraform.State{}, err
	}
	if j.Program, err = j.Program.For(j.Root); err != nil {
		return terraform.State{}, err
	}
	j.Progress.Acting("reading the state of %s with %s", j.Dir, j.Program.Name())
	if j.Apply {
		if err := j.Program.Init(ctx, j.Dir); err != nil {
			return terraform.State{}, err
		}
	}
	state, err := j.Program.State(ctx, j.Dir)
	if err != nil {
		err = fmt.Errorf("%w\nMake sure that `%s init` and `%[2]s state pull` work in %s", err, j.Program.Name(), j.Dir)
	}
	return state, err
}
