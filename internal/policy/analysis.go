package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// analysis is the flows that a migration changes.
type analysis struct {
	*world
	was *engine
	// differences are those that are known, and open those that depend on a range that is not.
	differences, open []*difference
}

// readStored reads what a cluster's API server said.
func readStored(t *topology, stored *aks.Inventory) *inventory {
	objects := xslices.Map(stored.Objects, func(v jsondoc.Value) kube.Object { return kube.Object{Value: v} })
	inv := read(t, manifest.Of(objects...), stored.Workloads)
	inv.complete = len(stored.Unread) == 0
	return inv
}

func analyse(inv *inventory) (*analysis, error) {
	w, err := newWorld(inv)
	if err != nil {
		return nil, err
	}
	a := &analysis{world: w, was: w.engine(w.engines[before], before, w.policies)}
	for _, d := range compare(a.was, w.engine(w.engines[after], after, w.policies)) {
		if w.undecided(d) {
			a.open = append(a.open, d)
		} else {
			a.differences = append(a.differences, d)
		}
	}
	return a, nil
}

// caveats returns what could not be compared, and what rests on nothing but a guess.
func (a *analysis) caveats() (found finding.List) {
	if a.steady() {
		return nil
	}
	found.Add(a.unread...)
	open := xslices.UniqueBy(a.open, func(d *difference) *policy { return d.rule.policy })
	slices.SortFunc(open, func(a, b *difference) int { return byRule(a.rule, b.rule) })
	for _, d := range open {
		field := d.rule.blockField
		if field == nil {
			field = d.rule.field
		}
		found.Add(d.rule.policy.finding(finding.NotChecked, field, "Flows change if pods or nodes have addresses in %s, and the input does not say where they have them.",
			ui.Shorten(d.addresses.String(), 80)).Fix("Read the cluster from Azure, or from a file made by `akshift snapshot`."))
	}
	if a.engines[after] == aks.Cilium {
		found.Add(slices.Concat(xslices.FlatMap(a.policies, a.unknownNames), xslices.FlatMap(a.policies, a.onHostNetwork))...)
	}
	return found
}

// unknownNames reports egress to a port's name that no workload of the input has, while one of the cluster may.
func (a *analysis) unknownNames(p *policy) (found finding.List) {
	for _, r := range p.rules {
		unknown := xslices.Filter(r.names, func(n portName) bool { _, known := a.agreed[n]; return !known })
		if r.direction == egress && len(unknown) > 0 && !a.complete {
			found.Add(p.finding(finding.NotChecked, r.field, "Cilium skips the port %s if pods give that name several numbers, and no workload in the input has it.", unknown[0].name).
				Fix("Replace the name with its number. Or compare the cluster itself, by giving no PATH."))
		}
	}
	return found
}

func (a *analysis) onHostNetwork(p *policy) finding.List {
	selected := xslices.Filter(a.onHost, func(e *endpoint) bool {
		return slices.ContainsFunc(p.rules, func(r *rule) bool { return r.subject.matches(e.labels) })
	})
	if len(selected) == 0 || p.isFix() {
		return nil
	}
	names := xslices.Unique(xslices.Map(selected, func(e *endpoint) string { return e.name }))
	return finding.List{p.finding(finding.PolicyHostNetwork, specField, "Cilium will not apply it to %s, on the host's network. That it does not apply today either is a guess.",
		ui.Some(names, namesShown, " and %d more"))}
}

// byPolicy splits flows that are in the order of their policies.
func byPolicy(flows []Flow) (groups [][]Flow) {
	for i, f := range flows {
		if i == 0 || flows[i-1].Policy != f.Policy {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], f)
	}
	return groups
}

// explain says in a few sentences what happens to some flows, and why.
func explain(flows []Flow) string {
	what := xslices.Unique(xslices.Map(flows, func(f Flow) Change { return f.Change }))
	slices.Sort(what)
	sentences := []string{"Flows are " + xslices.Join(what, " and ")}
	if broken := xslices.Unique(xslices.FlatMap(flows, func(f Flow) []string { return f.Breaks })); len(broken) > 0 {
		sentences[0] += ", which breaks " + ui.Some(broken, namesShown, " and %d more")
	}
	for _, f := range flows {
		sentences = append(sentences, explanations[f.Cause].why)
	}
	for _, f := range flows {
		if f.Guess != "" {
			sentences = append(sentences, "It is a guess "+f.Guess)
		}
	}
	return strings.Join(xslices.Unique(sentences), ". ") + "."
}

// remedy says what to do about the flows of one policy. The rest are those that the fix leaves.
func remedy(flows, rest []Flow, fixed string) string {
	if len(rest) == 0 && fixed != "" {
		return fixed
	}
	if len(rest) == 0 {
		rest = flows
	}
	remedies := xslices.Map(rest, func(f Flow) string { return cmp.Or(explanations[f.Cause].remedy, explanations[CalicoKind].remedy) })
	return strings.Join(xslices.Unique(remedies), " ")
}
