// Package drift is the procedure of sync: it finds how code differs from its cluster, and makes the
// code agree. It never writes to Azure.
package drift

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says what to do for one cluster.
type Options struct {
	Cluster *aks.Cluster
	// Only names the drift to edit. With none, all is.
	Only                   []string
	Write, Rehearse, Apply bool
	Overrides              finding.Overrides
}

// Deps is what a run works with.
type Deps struct {
	// Open finds the code. If there is none, it returns a finding and no editor.
	Open     func(context.Context, *aks.Cluster) (editor.Syncer, finding.List, error)
	StateDir statedir.Dir
	Progress ui.Progress
	// Present shows the drift and the edit, before anything is proved or written.
	Present func(Result)
	Confirm func(context.Context) error
}

// Result is what a run found and did.
type Result struct {
	ID aks.ID `json:"cluster"`
	// Comparison is of the code as it was found.
	editor.Comparison
	// Rehearsal is the plan of a copy of the code with the edit.
	Rehearsal editor.Plan `json:"rehearsal,omitempty"`
	Edited    []string    `json:"edited"`
	// Remaining is the drift of the code as the run leaves it. The findings are about that code too.
	Remaining []editor.Drift `json:"remaining"`
	Proof     *editor.Proof  `json:"proof,omitempty"`
	finding.Collector
}

// Run compares, and then rehearses, writes and proves as far as the options say.
func Run(ctx context.Context, o Options, deps Deps) (Result, error) {
	r := Result{ID: o.Cluster.ID(), Edited: []string{}, Collector: o.Overrides.Collector()}
	r.Comparison = editor.Comparison{Drift: []editor.Drift{}, LeftAlone: []editor.LeftAlone{}}
	r.Remaining = r.Drift
	if o.Apply {
		unlock, err := deps.StateDir.Lock(r.ID)
		if err != nil {
			return r, err
		}
		defer unlock()
	}
	code, found, err := deps.Open(ctx, o.Cluster)
	if r.Note(found...); code == nil || err != nil {
		return r, err
	}
	compared, open, err := o.compare(code)
	if err != nil {
		return r, err
	}
	r.Comparison = compared
	o.warnOfUnused(deps.Progress, r.Drift)
	deps.Present(r)

	err = r.act(ctx, o, deps, code)
	if len(r.Edited) > 0 && err == nil {
		// The files themselves are the evidence that the drift is gone.
		compared, open, err = o.compare(code)
	}
	plan := r.Rehearsal
	if o.Apply && err == nil {
		plan, err = r.prove(ctx, code)
	}
	if plan != nil && plan.Empty() { // The real tool knows the values that akshift does not.
		open = open.Without(finding.CodeValueUnknown)
	}
	r.Remaining = compared.Drift
	r.NoteNew(slices.Concat(open, xslices.Map(r.Remaining, findingOf))...)
	return r, err
}

func (r *Result) prove(ctx context.Context, code editor.Syncer) (editor.Plan, error) {
	proof, found, err := code.Prove(ctx)
	if r.NoteNew(found...); proof.Plan != nil {
		r.Proof = &proof
	}
	return proof.Plan, err
}

func (o Options) compare(code editor.Syncer) (editor.Comparison, finding.List, error) {
	busy := o.busy()
	c, found, err := code.Compare(func(d editor.Drift) bool {
		return !o.mustWait(busy, d) && (len(o.Only) == 0 || slices.ContainsFunc(o.Only, func(path string) bool { return selects(path, d) }))
	})
	c.Drift, c.LeftAlone = append([]editor.Drift{}, c.Drift...), append([]editor.LeftAlone{}, c.LeftAlone...)
	for i, d := range c.Drift {
		if d.Fix == editor.NotSelected && o.mustWait(busy, d) {
			c.Drift[i].Fix, c.Drift[i].Why = editor.ByHand, "An Azure operation is in progress. Run the same command when it has finished."
		}
	}
	return c, append(found, xslices.Map(busy, changing)...), err
}

// busy returns the cluster and those of its children that Azure is working on.
func (o Options) busy() []aks.Resource {
	return xslices.Filter(append(o.Cluster.WithPools(), o.Cluster.Related...), func(r aks.Resource) bool {
		return r.Busy() && r.ID().Within(o.Cluster.ID())
	})
}

func changing(r aks.Resource) finding.Finding {
	return finding.New(finding.ClusterChanging, r.Name(), "Its provisioning state is %s.", r.State())
}

// mustWait reports whether a drift may come of an operation that is under way.
func (o Options) mustWait(busy []aks.Resource, d editor.Drift) bool {
	return slices.ContainsFunc(busy, func(r aks.Resource) bool {
		return (r.Kind() == aks.KindCluster || strings.EqualFold(r.Name(), d.Name)) && !o.Overrides.Accepts(changing(r))
	})
}

// act rehearses the edit and writes it.
func (r *Result) act(ctx context.Context, o Options, deps Deps, code editor.Syncer) error {
	if o.Rehearse {
		plan, found, err := code.RehearseSync(ctx)
		if r.Note(found...); err != nil {
			return err
		}
		r.Rehearsal = plan
	}
	if o.Apply {
		if err := deps.Confirm(ctx); err != nil {
			return err
		}
	}
	if !o.Write && !o.Apply {
		return nil
	}
	if err := safefile.Apply(r.Files...); err != nil {
		return err
	}
	for _, file := range r.Files {
		r.Edited = append(r.Edited, file.Path)
		deps.Progress.Done("edited %s", file.Path)
	}
	return nil
}

// selects reports whether a path of --only names a drift: its attribute or property, its resource or
// child, or an attribute after one of those two.
func selects(path string, d editor.Drift) bool {
	for _, holder := range []string{d.Resource, d.Name} {
		if rest, ok := strings.CutPrefix(strings.ToLower(path)+".", strings.ToLower(holder)+"."); ok && holder != "" {
			if rest = strings.TrimSuffix(rest, "."); rest == "" || finding.Names(rest, d.Attribute) || finding.Names(rest, d.Property) {
				return true
			}
		}
	}
	return finding.Names(path, d.Attribute) || finding.Names(strings.TrimPrefix(path, "properties."), d.Property)
}

func (o Options) warnOfUnused(progress ui.Progress, drift []editor.Drift) {
	for _, path := range o.Only {
		if len(drift) > 0 && !slices.ContainsFunc(drift, func(d editor.Drift) bool { return selects(path, d) }) {
			names := xslices.Unique(xslices.Map(drift, func(d editor.Drift) string { return cmp.Or(d.Attribute, d.Resource) }))
			progress.Warn("--only %s matches no drift; the drift is in %s", path, ui.Some(names, 6, " and %d more"))
		}
	}
}

// Codes are those of the findings that stand for a drift.
var Codes = []finding.Code{finding.Drift, finding.DriftHarmful}

func findingOf(d editor.Drift) finding.Finding {
	if d.Harmful {
		return d.Finding(finding.DriftHarmful)
	}
	return d.Finding(finding.Drift)
}
