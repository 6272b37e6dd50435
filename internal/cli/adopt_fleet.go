package cli

import (
	"context"
	"io"
	"slices"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// runFleet adopts each selected cluster into a folder of its own.
func (o *adoptCommand) runFleet(ctx context.Context, args []string, opts adopt.Options) error {
	clusters, gaps, err := o.source.toWrite(ctx, args, opts.Dir)
	if err != nil {
		return err
	}
	aks.NoteShares(xslices.Map(clusters, func(c fleet.Selected) *aks.Cluster { return c.Cluster }))
	if o.to.Route == nil {
		return o.runEach(ctx, clusters, gaps, opts)
	}
	o.Err.Status("checking the manifests of " + ui.Count(len(clusters), "cluster"))
	members := xslices.Map(clusters, func(c fleet.Selected) adopt.Member { return adopt.Member{Cluster: c.Cluster, Deps: o.quietDeps(c)} })
	outcomes, found, err := adopt.OperatorFleet(ctx, opts, members)
	o.Err.Status()
	if err != nil {
		return err
	}
	result := batch{Unread: gaps, Findings: found}
	result.Clusters = xslices.Map(outcomes, adoptedItem)
	unverified := slices.ContainsFunc(outcomes, func(c adopt.Outcome) bool { return c.Path != "" && !c.LiveVerified })
	return result.report(o.app, o.output, func() { o.viewTree(result, !unverified) })
}

// runEach writes code for each cluster by itself. What several use is imported with the first.
func (o *adoptCommand) runEach(ctx context.Context, clusters []fleet.Selected, gaps []fleet.Gap, opts adopt.Options) error {
	opts.Imported = map[string]aks.ID{}
	items, err := o.source.writeEach(ctx, clusters, opts.Dir, "", func(c fleet.Selected, dir string) batchItem {
		opts.Cluster, opts.Dir, opts.Root.Dir = c.Cluster, dir, dir
		result, err := adopt.Run(ctx, opts, o.quietDeps(c))
		return adoptedItem(adopt.Outcome{ID: c.ID(), Path: dir, Findings: result.Findings, Surroundings: result.Surroundings, Err: err})
	})
	if err != nil {
		return err
	}
	return batch{Clusters: items, Unread: gaps}.report(o.app, o.output, func() {})
}

func (o *adoptCommand) quietDeps(c fleet.Selected) adopt.Deps {
	return o.deps(o.source.sourceOf(c), ui.NewWriter(io.Discard))
}

func adoptedItem(c adopt.Outcome) batchItem {
	item := newBatchItem(c.ID, c.Path, c.Findings, c.Err)
	if item.Path != "" {
		item.Surroundings = c.Surroundings
	}
	return item
}

// aboutFiles lists the warnings to read before a commit. The table has only the codes of the others.
var aboutFiles = []finding.Code{finding.ManagerNotAsked, finding.SharedObjectLeftOut, finding.EditsOverwritten, finding.CountNeedsSkip, finding.SurroundingsNotAdded}

// viewTree follows the table of a fleet's manifests.
func (o *adoptCommand) viewTree(result batch, liveVerified bool) {
	shown := xslices.Filter(result.clusterFindings(), func(f finding.Finding) bool {
		return f.Severity == finding.Blocker || f.Severity == finding.Unchecked || slices.Contains(aboutFiles, f.Code)
	})
	o.Out.Findings(o.accept.Apply(xslices.Unique(append(shown, result.Findings...))))
	written := xslices.Filter(result.Clusters, func(item batchItem) bool { return item.Path != "" })
	switch {
	case len(written) == 0:
		o.Out.Heading("Nothing was written.")
	case o.operator.Manage && !liveVerified:
		o.Out.Heading("Next: commit %s. The operator starts writing to Azure once the manifests are applied.", o.opts.Dir)
		o.Out.Prose("", notLiveVerified)
	case o.operator.Manage:
		o.Out.Heading("Next: commit %s. The operator starts writing to Azure once the manifests are applied, and the clusters stay unchanged.", o.opts.Dir)
	default:
		o.nextForTree(o.Out)
	}
}

// nextForTree says what follows the first stage in the folder of a fleet.
func (o *adoptCommand) nextForTree(w *ui.Writer) {
	if o.to.Route.WritesAtOnce() {
		w.Heading("Next: review %s. CAPZ writes to Azure as soon as the manifests are applied.", o.opts.Dir)
		return
	}
	w.Heading("Next: review %s and commit it. Once the objects are ready, run the same command with --manage.", o.opts.Dir)
}
