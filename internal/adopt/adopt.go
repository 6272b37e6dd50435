// Package adopt writes code that takes a running cluster over and changes nothing, and hands that
// code to the tool that will manage the cluster.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/ui"
)

// Options says what to adopt, and how far to go.
type Options struct {
	Cluster *aks.Cluster
	// To is the target's name, and Generate its way to make code.
	To       string
	Generate Generator
	// Dir is the folder to write into, if any. Name is the cluster's name in the code.
	Dir, Name              string
	Force, Rehearse, Apply bool
	// Group and Network take the resource group and the network along.
	Group, Network bool
	// Include lists the parts of the cluster's surroundings to take along. All adds the group and the
	// network, where the target can hold them and no other cluster is known to use them.
	Include   []aks.Part
	All       bool
	Overrides finding.Overrides

	// Imported, if not nil, holds by key the cluster whose code imports a resource. Each run adds to it.
	Imported map[string]aks.ID
	// Root is Dir, with the variables that Terraform plans it with.
	Root source.Root
	// Address is a resource of the code in Dir to adopt the cluster into. ReplaceModule is a call of
	// Azure/aks/azurerm there, which plain resources are to replace.
	Address, ReplaceModule string

	Operator operator.Options
	// AskManagement has the management cluster say what it serves, even if nothing is applied.
	AskManagement bool
}

// Deps is what an adoption works with.
type Deps struct {
	// Azure is nil if the cluster was read from a file.
	Azure          *azure.Client
	FindTerraform  func() (terraform.Program, error)
	OpenManagement func() (*operator.ManagementCluster, error)
	StateDir       statedir.Dir
	Progress       ui.Progress
	// Confirm is shown what is about to be applied, and returns an error to prevent that.
	Confirm func(context.Context, Result) error
}

// Result is the JSON of adopt.
type Result struct {
	ID     aks.ID `json:"cluster"`
	Target string `json:"target"`
	// Files is empty if there is a blocker.
	Files   []safefile.Text `json:"files"`
	Applied bool            `json:"applied"`
	// Surroundings says of each resource around the cluster whether it is adopted.
	Surroundings []surroundings.Item `json:"surroundings"`
	finding.Collector

	// A target may add one of these.
	*TerraformResult
	*OperatorResult
}

// Job is one [Run], as a target sees it.
type Job struct {
	Options
	Deps
	Result
}

// Generator returns a target's code for the cluster, and notes its findings in the job. It must
// report each setting that the code leaves out.
type Generator func(context.Context, *Job) (Code, error)

// Code is a target's files, and what else it can do. Each function may be nil.
type Code struct {
	Files []safefile.File
	// Supersedes is set if the folder holds an earlier stage of the files, which may be overwritten.
	Supersedes bool
	// Rehearse tries the code against a twin.
	Rehearse func(context.Context) error
	// Apply hands the code to its tool before any file is written. ApplyFolder does so afterwards,
	// for a tool that reads the folder.
	Apply, ApplyFolder func(context.Context) error
	// Edit changes the user's own files, just before the others are written.
	Edit func() error
	// Describe adds to the result what holds only if the files are kept.
	Describe func()
}

// Run adopts a cluster. A finding that stops it is in the result, and is no error. After a
// blocker, no file is left behind.
func Run(ctx context.Context, opts Options, deps Deps) (Result, error) {
	result := Result{ID: opts.Cluster.ID(), Target: opts.To, Files: safefile.Texts(), Collector: opts.Overrides.Collector()}
	job := &Job{opts, deps, result}
	err := job.run(ctx)
	return job.Result, finding.Failure(err)
}

func (j *Job) run(ctx context.Context) error {
	code, err := j.Generate(ctx, j)
	if j.Surroundings == nil { // The target adopts none of them.
		j.Surroundings = surroundings.Of(j.Cluster)
	}
	if err != nil || j.Findings.Err() != nil {
		return err
	}
	j.Note(surroundings.Findings(j.Cluster, j.Surroundings)...)
	if j.Apply && code.Apply == nil && code.ApplyFolder == nil {
		return fmt.Errorf("akshift can write code for %s, but cannot apply it: remove --apply", j.To)
	}
	output, err := safefile.Prepare(j.Dir, code.Files, j.Force || code.Supersedes)
	if err != nil {
		return err
	}
	if err := when(ctx, j.Rehearse, code.Rehearse); err != nil {
		return err
	}
	if err := when(ctx, j.Apply, code.Apply); err != nil {
		return err
	}
	if code.Edit != nil {
		if err := code.Edit(); err != nil {
			return err
		}
	}
	j.Files = safefile.Texts(code.Files...)
	if code.Describe != nil {
		code.Describe()
	}
	if err := output.Commit(j.Progress.Done); err != nil {
		return err
	}
	err = when(ctx, j.Apply, code.ApplyFolder)
	if errors.Is(err, finding.ErrUnsafe) {
		return cmp.Or(j.undo(output), err)
	}
	return err
}

// when takes an action if it was asked for, and the target has it.
func when(ctx context.Context, asked bool, action func(context.Context) error) error {
	if !asked || action == nil {
		return nil
	}
	return action(ctx)
}

func (j *Job) undo(output *safefile.Batch) error {
	j.Files = safefile.Texts()
	if err := output.Undo(); err != nil {
		return err
	}
	j.Progress.Warn("restored %s to its previous contents", j.Dir)
	return nil
}
