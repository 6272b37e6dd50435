// Package policy works out which connections a migration cuts or opens, and writes the policies
// that keep them. It compares flows, and does not match patterns: who may reach whom on which
// port, under the engine before and under the one after.
package policy

import (
	"context"
	"io"
	"path/filepath"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/ui"
)

// Options says what to compare.
type Options struct {
	Migration
	// Obstacles says why there is no such migration, if there is none.
	Obstacles finding.List
	// Engine, if set, is taken to be the one before, whatever the cluster has.
	Engine aks.Engine
	// Paths are manifests. With none, the objects are the cluster's own.
	Paths []string
	// Namespace is that of the objects in them that name none.
	Namespace string
	// Dir is where to write the fix, or "". Force allows overwriting what differs there.
	Dir       string
	Force     bool
	Overrides finding.Overrides
}

// Deps is what a run needs from its caller.
type Deps struct {
	// Inspect sets the cluster's Inside, if there is a way to its API server.
	Inspect  func(context.Context, *aks.Cluster)
	Stdin    io.Reader
	Progress ui.Progress
}

// Result is the flows that differ.
type Result struct {
	Cluster aks.ID      `json:"cluster"`
	From    aks.Network `json:"from"`
	To      aks.Network `json:"to"`
	// Compared is set if there were policies, and their flows were compared.
	Compared bool `json:"compared"`
	// Steady is set if the migration keeps all that policies depend on.
	Steady   bool       `json:"steady"`
	Read     Read       `json:"read"`
	SetAside []SetAside `json:"setAside"`
	// Assumptions are what the comparison took for granted, and the input cannot show.
	Assumptions []string `json:"assumptions"`
	Flows       []Flow   `json:"flows"`
	// Endpoints describes each name that the flows use.
	Endpoints []Endpoint `json:"endpoints"`
	// Fix is nil if none is needed, or none could be made.
	Fix *Fix `json:"fix,omitempty"`
	// Dir is where the fix was written.
	Dir string `json:"dir,omitempty"`
	finding.Collector

	// toWrite is the fix for the folder. An empty one is not reported, and only clears what is there.
	toWrite *Fix
}

// Read counts what the comparison rests on.
type Read struct {
	// FromFiles is set if the objects are from manifests, and not the cluster's own.
	FromFiles bool `json:"fromFiles"`
	Policies  int  `json:"policies"`
	Workloads int  `json:"workloads"`
	Services  int  `json:"services"`
	StandIns  int  `json:"standIns"`
	// Namespaces names each that has a policy or a workload.
	Namespaces []string `json:"namespaces"`
}

// Run compares the flows, and writes the fix if there is a folder for it. It changes nothing in the cluster.
func Run(ctx context.Context, o Options, deps Deps) (*Result, error) {
	r := &Result{
		Cluster: o.Cluster.ID(), Read: Read{FromFiles: len(o.Paths) > 0, Namespaces: []string{}},
		SetAside: []SetAside{}, Assumptions: []string{}, Flows: []Flow{}, Endpoints: []Endpoint{}, Collector: o.Overrides.Collector(),
	}
	if len(o.Obstacles) > 0 {
		r.From, r.To = o.From, o.To
		r.Note(o.Obstacles...)
		return r, nil
	}
	load := r.readCluster
	if r.Read.FromFiles {
		load = r.readFiles
	}
	inv, err := load(ctx, o, deps)
	if err != nil || inv == nil {
		return r, err
	}
	// The comparison only computes, so an interruption need not wait for it.
	compared := make(chan error, 1)
	go func() { compared <- r.compare(inv, o.Dir) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err = <-compared:
	}
	if o.Engine != "" && o.From.Mode == aks.Overlay {
		r.Assumptions = append(r.Assumptions, "Under "+o.Engine.Title()+", pods had their current address range. If they were on the node subnet, pass a snapshot from that time.")
	}
	if err == nil && r.toWrite != nil && o.Dir != "" {
		err = r.write(o, inv, deps.Progress)
	}
	return r, err
}

func (r *Result) write(o Options, inv *inventory, progress ui.Progress) error {
	files := r.toWrite.filesFor(func(name string) bool { return safefile.IsFile(filepath.Join(o.Dir, name)) })
	if len(files) == 0 {
		return nil
	}
	for _, f := range files {
		if err := inv.checkReplaceable(filepath.Join(o.Dir, f.Name)); err != nil {
			return err
		}
	}
	batch, err := safefile.Prepare(o.Dir, files, o.Force)
	if err == nil {
		err = batch.Commit(progress.Done)
	}
	if err == nil {
		r.Dir = o.Dir
	}
	return err
}

func some(names []string) string { return ui.Some(names, 8, " and %d more") }
