package policy

import (
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// analysis is the flows that a migration changes.
type analysis struct {
	*world
	// own are the user's policies, without an earlier fix for them, and was the engine before with those.
	own []*policy
	was *engine
	// differences are those that are known, and doubts those that depend on something that is not.
	differences, doubts []*difference
	// undeclared are those of policies that only open a port's number on pods that declare no port of its name.
	undeclared []*difference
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
	a := &analysis{world: w, own: xslices.Filter(w.policies, func(p *policy) bool { return !p.fix })}
	a.was = w.engine(w.engines[before], before, a.own)
	undeclared := func(d *difference) bool { return d.cause == NamedPort && d.change == Opened && d.peers[0] >= firstPod }
	all, differs := compare(a.was, w.engine(w.engines[after], after, w.policies)), map[*policy]bool{}
	for _, d := range all {
		differs[d.rule.policy] = differs[d.rule.policy] || !w.undecided(d) && !undeclared(d)
	}
	for _, d := range all {
		switch {
		case w.undecided(d):
			a.doubts = append(a.doubts, d)
		case differs[d.rule.policy]:
			a.differences = append(a.differences, d)
		default:
			a.undeclared = append(a.undeclared, d)
		}
	}
	return a, nil
}
