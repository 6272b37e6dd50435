package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// traffic is the flows of one direction between each subject and each peer, on each port. Its
// peers are spelled as a fix spells them: pods by label, nodes as places, and all else by address.
//
// Not every rule can be spelled so. A fix keeps what surely is in a rule, and takes out what may be
// in the rules that come first. So it can lose flows, which the check then lists, and cannot add any.
type traffic struct {
	subject selector
	peers
	ports ports
	names []portName
}

func (t traffic) empty() bool {
	return len(t.subject) == 0 || len(t.pods) == 0 && t.block.Empty() && t.places == 0 || len(t.ports)+len(t.names) == 0
}

// atLeast returns traffic that a rule surely matches before the migration.
func (t *topology) atLeast(r *rule) traffic {
	if r.unread != "" {
		return traffic{}
	}
	plain := func(s selector) selector {
		return xslices.Filter(s.and(everyPod), func(t term) bool { return !slices.ContainsFunc(t, requirement.unspeakable) })
	}
	return traffic{plain(r.subject), t.spell(r, plain(r.pods), network.Set.Covers), r.ports, r.names}
}

// atMost returns traffic that has all that a rule may match before the migration.
func (t *topology) atMost(r *rule) traffic {
	plain := func(s selector) selector {
		return selector(xslices.Map(s, func(t term) term { return slices.DeleteFunc(slices.Clone(t), requirement.unspeakable) })).and(everyPod)
	}
	all := traffic{subject: plain(r.subject), peers: t.spell(r, plain(r.pods), network.Set.Overlaps), ports: r.ports}
	for _, name := range r.names {
		all.ports = all.ports.union(name.protocol.all())
	}
	return all
}

// spell adds to a rule's peers the pods and nodes that its block holds, by some measure.
func (t *topology) spell(r *rule, pods selector, holds func(block, addresses network.Set) bool) peers {
	p := peers{pods, r.block.Intersect(t.universe), r.places &^ internet}
	if holds(r.block, t.podRanges[before].Set) {
		p.pods = everyPod
	}
	for _, node := range []place{ownNode, otherNodes, localDNSOnNode} {
		if holds(r.block, t.rangeOf(node, before).Set) && len(t.portsOf(node, r.direction)) > 0 {
			p.places |= 1 << node
		}
	}
	if r.places.has(outside) {
		if p.block = t.universe; !p.pods.all() {
			p.block = t.universe.Minus(t.podRanges[before].Set)
		}
	}
	return p
}

// unspeakable reports whether a fix cannot use the requirement.
func (r requirement) unspeakable() bool {
	return r.substring() || r.hidden() || len(validation.IsQualifiedName(r.key)) > 0 ||
		slices.ContainsFunc(r.values, func(v string) bool { return len(validation.IsValidLabelValue(v)) > 0 })
}

func (t traffic) overlaps(u traffic) bool {
	named := slices.ContainsFunc(t.names, func(n portName) bool { return u.ports.overlaps(n.protocol.all()) })
	return (named || t.ports.overlaps(u.ports)) && (t.places&u.places != 0 || t.block.Overlaps(u.block) || t.pods.overlaps(u.pods)) &&
		t.subject.overlaps(u.subject)
}

// minus returns what is not in u: that of other subjects, with other peers, or on other ports.
func (t traffic) minus(u traffic) (rest []traffic, ok bool) {
	if !t.overlaps(u) {
		return []traffic{t}, true
	}
	bySubject, byPeer, byPort := t, t, t
	var subjectsOK, podsOK bool
	bySubject.subject, subjectsOK = t.subject.without(u.subject, selector.and)
	byPeer.pods, podsOK = t.pods.without(u.pods, selector.and)
	byPeer.block, byPeer.places = t.block.Minus(u.block), t.places&^u.places
	byPort.ports = t.ports.minus(u.ports)
	byPort.names = xslices.Filter(t.names, func(n portName) bool { return !u.ports.overlaps(n.protocol.all()) })
	return slices.DeleteFunc([]traffic{bySubject, byPeer, byPort}, traffic.empty), subjectsOK && podsOK
}

// maxPieces bounds what one rule may be split into.
const maxPieces = 32

// without returns what is in none of some other traffic, unless that takes too many pieces.
func (t traffic) without(all []traffic) (pieces []traffic, ok bool) {
	pieces = slices.DeleteFunc([]traffic{t}, traffic.empty)
	for _, u := range all {
		var next []traffic
		for _, piece := range pieces {
			rest, ok := piece.minus(u)
			if next = append(next, rest...); !ok || len(next) > maxPieces {
				return nil, false
			}
		}
		pieces = next
	}
	return pieces, true
}
