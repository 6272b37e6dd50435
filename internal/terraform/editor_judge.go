package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// clusterIn returns the cluster's resource in a plan, or nil.
func (p *proof) clusterIn(plan *Plan) *tfjson.ResourceChange {
	id := p.cluster.ID()
	return xslices.First(plan.content.ResourceChanges, func(r *tfjson.ResourceChange) bool { return manages(r, id) && idBefore(r).Equal(id) })
}

// checkStart returns an error unless a plan starts from the patched cluster, and has all of its
// pools. An empty plan of anything else would pass for a proof.
func (p *proof) checkStart(plan *Plan, want patch) error {
	cluster := p.clusterIn(plan)
	if cluster == nil {
		return fmt.Errorf("the plan does not include %s", p.code.Address)
	}
	if lost := want.lostIn(jsondoc.From(cluster.Change.Before)); len(lost) > 0 {
		return fmt.Errorf("the plan does not start from the migrated cluster: its prior state lacks the new %s", strings.Join(lost, ", "))
	}
	for _, h := range p.current.of(p.cluster.ID()) {
		planned := slices.ContainsFunc(plan.content.ResourceChanges, func(r *tfjson.ResourceChange) bool { return idBefore(r).Equal(h.ID) })
		if !planned && plan.stopped == nil {
			return fmt.Errorf("the plan does not include %s", h.Address)
		}
	}
	return nil
}

// outcomeAt returns what a plan in the scratch would do in the user's own folder.
func (p *proof) outcomeAt(plan *Plan, applied patch) Outcome {
	o := p.outcomeOf(plan)
	o.Imports = p.baseline.Summary().Imports
	o.Changes = slices.DeleteFunc(o.Changes, func(c Change) bool {
		return plan.updatesOnly(c, func(path string, before, after jsondoc.Value) bool {
			// azapi keeps only what the code sets, and the patch has set all.
			unset := !after.Exists() && strings.HasPrefix(path, "body.") && applied.covers(path)
			return unset || p.differsByMirror(before, after)
		})
	})
	return o
}

// differsByMirror reports whether two values differ only in that one has the copy's absolute path
// where the other has the original's.
func (p *proof) differsByMirror(before, after jsondoc.Value) bool {
	original := safefile.RealPath(p.code.Repository)
	unmirrored := strings.ReplaceAll(after.Text(), filepath.ToSlash(p.scratch.path(original)), filepath.ToSlash(original))
	return unmirrored != after.Text() && unmirrored == before.Text()
}

// updatesOnly reports whether a change is an update in place, and each value that it changes is
// known and allowed.
func (p *Plan) updatesOnly(c Change, allowed func(path string, before, after jsondoc.Value) bool) bool {
	if c.Action != "update" || len(c.Attributes) == 0 {
		return false
	}
	r := xslices.First(p.content.ResourceChanges, func(r *tfjson.ResourceChange) bool { return r.Address == c.Address })
	for path, unknown := range jsondoc.From(r.Change.AfterUnknown).Leaves() {
		if unknown.True() && path[0] != "output" { // That is azapi's copy of Azure's answer.
			return false
		}
	}
	before, after := jsondoc.From(r.Change.Before), jsondoc.From(r.Change.After)
	return !slices.ContainsFunc(c.Attributes, func(path string) bool { return !allowed(path, before.Get(path), after.Get(path)) })
}

// judge returns what a plan means at a stop. The stages are that stop's and those after it.
func (p *proof) judge(after string, plan *Plan, stages []stage) (Outcome, finding.List) {
	outcome := p.outcomeAt(plan, stages[0].patch)
	var found finding.List
	switch {
	case outcome.Empty():
	case len(stages) > 1 && p.onlyMigrates(plan, outcome, stages):
		found.Add(finding.New(finding.CodeAhead, p.code.Address, "After %q, the plan shows %s.", after, outcome))
	default:
		found.Add(p.disagreement(after, outcome))
	}
	// A baseline that changes the cluster is of code that is ahead or behind, and excuses nothing.
	var before []Change
	if p.outcomeAt(p.baseline, nil).Empty() {
		before = p.baseline.Summary().Changes
	}
	for _, c := range plan.Summary().Changes {
		listed := func(other Change) bool { return other.Address == c.Address && other.destroys() }
		// What depends on a cluster that is replaced goes with it, and needs no finding of its own.
		explained := slices.ContainsFunc(outcome.Changes, Change.destroys) || slices.ContainsFunc(before, listed)
		if c.destroys() && !explained && !strings.HasPrefix(c.Address, "output.") {
			found.Add(finding.New(finding.CodeDestroys, c.Address, "After the migration, the plan shows %s. The plan before the migration does not.", c))
		}
	}
	return outcome, found
}

// onlyMigrates reports whether all that a plan does is to give the cluster values that the steps to
// come will give it.
func (p *proof) onlyMigrates(plan *Plan, outcome Outcome, stages []stage) bool {
	migrated := xslices.FlatMap(stages, func(s stage) patch { return s.patch })
	final := stages[len(stages)-1].patch.applyTo(jsondoc.From(p.clusterIn(p.baseline).Change.Before))
	return !outcome.Stopped && len(outcome.Changes) == 1 && outcome.Changes[0].Address == p.clusterIn(plan).Address &&
		plan.updatesOnly(outcome.Changes[0], func(path string, _, after jsondoc.Value) bool {
			return migrated.covers(path) && after.Equal(final.Get(path))
		})
}

// disagreement returns the blocker for a plan that changes the cluster or a pool. It says which of
// the changes are not the edit's doing.
func (p *proof) disagreement(after string, outcome Outcome) finding.Finding {
	today := p.outcomeAt(p.baseline, nil).Changes
	old := xslices.Filter(outcome.Changes, func(c Change) bool {
		return slices.ContainsFunc(today, func(other Change) bool { return other.String() == c.String() })
	})
	if len(old) == len(outcome.Changes) && len(old) > 0 {
		return finding.New(finding.CodeNotQuiet, p.code.Address, "The plan shows %s. This drift existed before the edit.", outcome).
			Fix("Resolve the drift between the code and the cluster before you migrate.")
	}
	f := finding.New(finding.CodeNotQuiet, p.code.Address, "After %q, the plan shows %s.", after, outcome)
	if len(today) > 0 {
		f.Message += fmt.Sprintf(" Before the edit it showed %s.", Outcome{Summary: Summary{Changes: today}})
	}
	return f.Fix("Edit the code to match the migrated cluster, then run the same command again.")
}

// dataSourceWarnings names the data sources that read the cluster. They read it as it is now,
// whatever the state says.
func (p *proof) dataSourceWarnings() (found finding.List) {
	for _, r := range p.current.doc.Get("resources").Items() {
		readsCluster := func(id string) bool { return p.cluster.ID().Equal(aks.ID(id)) }
		if r.Get("mode").Is("data") && slices.ContainsFunc(r.Get("instances").Pluck("attributes.id"), readsCluster) {
			address := strings.TrimPrefix(r.Get("module").Text()+".data."+r.Get("type").Text()+"."+r.Get("name").Text(), ".")
			found.Add(finding.New(finding.CodeReadsCluster, address, "In the trial plans, this data source returns the network and identity that %s has before the migration.", p.cluster.Name()))
		}
	}
	return found
}
