package policy

import (
	"net/netip"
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

func (c *comparison) profiles(d direction) (all []*profile) {
	byKey := map[string]*profile{}
	for pod := range c.pods.EachSet() {
		key := c.profileKey(pod, d)
		if byKey[key] == nil {
			p := &profile{direction: d, clauses: [2][]clause{c.engines[before].clauses(pod, d), c.engines[after].clauses(pod, d)}}
			for kind := range firstPod + 1 {
				c.addCells(p, kind)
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
			if d == ingress {
				key = append(key, c.endpoints[pod].portsOn(nil, r.names).String()...)
			}
		}
		key = append(key, '|')
	}
	return string(key)
}

// addCells adds those of a place, or with firstPod those of all pods.
func (c *comparison) addCells(p *profile, kind place) {
	if len(c.portsOf(kind, p.direction)) == 0 {
		return
	}
	pieces := c.pieces(p, kind)
	for _, addresses := range pieces {
		groups := []*bitset.BitSet{bitset.New(0).Set(kind)}
		if kind == firstPod {
			groups = c.podGroups(p, addresses[before], len(pieces) == 1)
		}
		for _, peers := range groups {
			next := &cell{peers: peers, addresses: addresses, at: [2]netip.Addr{addresses[before].First(), addresses[after].First()}}
			next.peer, _ = peers.NextSet(0)
			for when, e := range c.engines {
				next.allowed[when] = e.allowed(p.matched(next, phase(when)), next.peer, p.direction)
			}
			if kind != firstPod || len(next.allowed[before])+len(next.allowed[after]) > 0 {
				p.cells = append(p.cells, next)
			}
		}
	}
}

// pieces splits the addresses of a place by the profile's blocks. If the range stays, so does each
// address. Otherwise any address before goes with any after.
func (c *comparison) pieces(p *profile, kind place) (pairs [][2]network.Set) {
	split := func(pieces []network.Set, when phase) []network.Set {
		for _, cl := range p.clauses[when] {
			if cl.block.Empty() || !cl.byAddress.Test(kind) {
				continue
			}
			pieces = xslices.FlatMap(pieces, func(piece network.Set) []network.Set {
				if rest := piece.Minus(cl.block); !rest.Empty() && !rest.Equal(piece) {
					return []network.Set{piece.Minus(rest), rest}
				}
				return []network.Set{piece}
			})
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
func (c *comparison) podGroups(p *profile, addresses network.Set, wholeRange bool) []*bitset.BitSet {
	there := c.pods.Clone()
	if !wholeRange {
		for pod := range c.pods.EachSet() {
			own := c.endpoints[pod].addresses
			there.SetTo(pod, own.Empty() || own.Overlaps(addresses))
		}
	}
	groups := []*bitset.BitSet{there}
	split := func(by *bitset.BitSet) {
		for _, group := range groups {
			if n := group.IntersectionCardinality(by); n > 0 && n < group.Count() {
				groups = append(groups, group.Intersection(by))
				group.InPlaceDifference(by)
			}
		}
	}
	for _, clauses := range p.clauses {
		for _, cl := range clauses {
			if cl.among != nil {
				split(cl.among)
			} else if !cl.pods.all() {
				split(cl.byLabel)
			}
		}
	}
	return groups
}
