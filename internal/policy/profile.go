package policy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// No pair of endpoints is evaluated by itself. Pods under the same rules share a profile, and the
// peers that those rules do not tell apart share a cell of it.

// profile is pods that have the same rules in one direction, both before and after.
type profile struct {
	direction direction
	pods      []uint
	clauses   [2][]clause
	cells     []*cell
}

// cell is peers that the same clauses of a profile match.
type cell struct {
	peers *bitset.BitSet
	// peer is one of them, and at one of the addresses.
	peer      uint
	addresses [2]network.Set
	at        [2]netip.Addr
	// allowed holds the ports that the profile's own policies allow.
	allowed [2]ports
}

// matched returns the clauses that match a cell.
func (p *profile) matched(c *cell, when phase) []clause {
	return xslices.Filter(p.clauses[when], func(cl clause) bool { return cl.matches(c.peer, c.at[when]) })
}

func (c *comparison) profilesFor(d direction) (all []*profile) {
	byKey := map[string]*profile{}
	for pod := range c.pods.EachSet() {
		key := c.profileKey(pod, d)
		if byKey[key] == nil {
			p := &profile{direction: d, clauses: [2][]clause{c.engines[before].clauses(pod, d), c.engines[after].clauses(pod, d)}}
			for kind := range firstPod + 1 {
				p.cells = append(p.cells, c.cellsOf(p, kind)...)
			}
			byKey[key], all = p, append(all, p)
		}
		byKey[key].pods = append(byKey[key].pods, pod)
	}
	return all
}

func (c *comparison) profileKey(pod uint, d direction) string {
	var key []byte
	for _, e := range c.engines {
		for _, r := range e.rules[d][pod] {
			key = strconv.AppendInt(append(key, ' '), int64(r.id), 10)
			if own := c.endpoints[pod]; d == ingress && len(r.names) > 0 {
				key = fmt.Append(key, own.portsOn(nil, r.names), ";", own.shadowedPorts(r.names))
			}
		}
		key = append(key, '|')
	}
	return string(key)
}

// cellsOf returns a profile's cells for a place, or with firstPod for all pods. Profiles that differ
// only in rules for other peers share them.
func (c *comparison) cellsOf(p *profile, kind place) []*cell {
	if len(c.portsOf(kind, p.direction)) == 0 || c.rangeOf(kind, before).Empty() {
		return nil
	}
	clauses := [2][]clause{deciding(p.clauses[before], kind), deciding(p.clauses[after], kind)}
	key := []byte{byte(p.direction), byte(kind)}
	for _, list := range clauses {
		for _, cl := range list {
			key = append(strconv.AppendInt(key, int64(cl.id), 10), ' ', byte(len(cl.ports)))
			key = append(key, cl.ports.key()...)
		}
		key = append(key, '|')
	}
	if c.cells[string(key)] == nil {
		c.cells[string(key)] = c.split(clauses, p.direction, kind)
	}
	return c.cells[string(key)]
}

// split returns the cells that some clauses make of a place, or of all pods.
func (c *comparison) split(clauses [2][]clause, d direction, kind place) (cells []*cell) {
	pieces := c.pieces(clauses, kind)
	var matched []clause
	for _, addresses := range pieces {
		groups := []*bitset.BitSet{bitset.New(0).Set(kind)}
		if kind == firstPod {
			groups = c.podGroups(clauses, addresses[before], len(pieces) == 1)
		}
		at := [2]netip.Addr{addresses[before].First(), addresses[after].First()}
		var holds [2][]bool
		for when := range clauses {
			holds[when] = xslices.Map(clauses[when], func(cl clause) bool { return cl.byAddress.Test(kind) && cl.block.Contains(at[when]) })
		}
		for _, peers := range groups {
			next := &cell{peers: peers, addresses: addresses, at: at}
			next.peer, _ = peers.NextSet(0)
			for when, e := range c.engines {
				matched = matched[:0]
				for i, cl := range clauses[when] {
					if (holds[when][i] || cl.byLabel.Test(next.peer)) && cl.isAmong(next.peer) {
						matched = append(matched, cl)
					}
				}
				next.allowed[when] = e.allowed(matched, next.peer, d)
			}
			if kind != firstPod || len(next.allowed[before])+len(next.allowed[after]) > 0 {
				cells = append(cells, next)
			}
		}
	}
	return cells
}

// deciding returns the clauses that can match a place, or any pod. Of those that isolate, one for each tier is enough.
func deciding(clauses []clause, kind place) []clause {
	var isolating *tier
	return xslices.Filter(clauses, func(cl clause) bool {
		if cl.action != isolate {
			return cl.byLabel.Test(kind) || kind == firstPod && len(cl.pods) > 0 || cl.byAddress.Test(kind) && !cl.block.Empty()
		}
		first := isolating == nil || *isolating != cl.policy.tier
		isolating = &cl.policy.tier
		return first
	})
}

// pieces splits the addresses of a place by the profile's blocks. If the range stays, so does each
// address. Otherwise any address before goes with any after.
func (c *comparison) pieces(clauses [2][]clause, kind place) (pairs [][2]network.Set) {
	split := func(pieces []network.Set, when phase) []network.Set {
		for _, cl := range clauses[when] {
			if cl.block.Empty() || !cl.byAddress.Test(kind) {
				continue
			}
			for i, piece := range pieces {
				if piece.Overlaps(cl.block) && !cl.block.Covers(piece) {
					pieces = append(pieces, piece.Intersect(cl.block))
					pieces[i] = piece.Minus(cl.block)
				}
			}
		}
		return pieces
	}
	was, will := c.rangeOf(kind, c.engines[before].when).Set, c.rangeOf(kind, c.engines[after].when).Set
	if was.Equal(will) {
		return xslices.Map(split(split([]network.Set{was}, before), after), func(s network.Set) [2]network.Set { return [2]network.Set{s, s} })
	}
	for _, old := range split([]network.Set{was}, before) {
		for _, next := range split([]network.Set{will}, after) {
			pairs = append(pairs, [2]network.Set{old, next})
		}
	}
	return pairs
}

// podGroups splits the pods that may be at some addresses by the profile's selectors.
func (c *comparison) podGroups(clauses [2][]clause, addresses network.Set, wholeRange bool) []*bitset.BitSet {
	there := c.pods.Clone()
	if !wholeRange {
		for pod := range c.pods.EachSet() {
			own := c.endpoints[pod].addresses
			there.SetTo(pod, own.Empty() || own.Overlaps(addresses))
		}
	}
	groups := []*bitset.BitSet{there}
	done := map[*bitset.BitSet]bool{}
	for _, cl := range slices.Concat(clauses[before], clauses[after]) {
		by := cmp.Or(cl.among, cl.byLabel)
		if done[by] || cl.among == nil && (cl.pods.all() || len(cl.pods) == 0) {
			continue
		}
		done[by] = true
		for _, group := range groups {
			if n := group.IntersectionCardinality(by); n > 0 && n < group.Count() {
				groups = append(groups, group.Intersection(by))
				group.InPlaceDifference(by)
			}
		}
	}
	return groups
}
