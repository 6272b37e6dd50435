package policy

import (
	"encoding/binary"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/network"
)

// Change is what happens to a flow.
type Change string

// The changes.
const (
	Cut    Change = "cut"
	Opened Change = "opened"
)

var changes = []Change{Cut, Opened}

// allowedIn returns the phase in which the flow gets through.
func (c Change) allowedIn() phase { return map[Change]phase{Cut: before, Opened: after}[c] }

// reason is why flows change.
type reason struct {
	change Change
	cause  Cause
	rule   *rule
	// guess is set if it rests on something that no source establishes.
	guess bool
	// service is set if the peers are the clients of its load balancer or node port.
	service *service
}

// difference is flows that change for one reason: between each subject and each peer, on each port.
type difference struct {
	reason
	subjects, peers []uint
	ports           ports
	// addresses are the peers' at which they change.
	addresses network.Set
}

// comparison is the flows of a world under two engines.
//
// A flow needs both its source's egress and its destination's ingress. So it is cut if either end
// loses a port that the other end had, and opened if either gains one that the other will have.
type comparison struct {
	*world
	engines  [2]*engine
	byPolicy [2][]*profile
	// portSets holds each set of ports that any cell allows, at the index that portIDs gives. The first is empty.
	portSets []ports
	portIDs  map[string]int
	// admitted holds, by direction and phase, what each cell of pods allows.
	admitted [2][2][]admission

	differences []*difference
	byKey       map[differenceKey]*difference
}

// admission says that some pods allow some peers on a set of ports.
type admission struct {
	pods  []uint
	peers *bitset.BitSet
	ports int
}

type differenceKey struct {
	reason
	peers, ports, addresses string
}

// compare returns the flows that differ between two engines.
func compare(was, will *engine) []*difference {
	c := &comparison{
		world: was.world, engines: [2]*engine{was, will},
		portSets: []ports{nil}, portIDs: map[string]int{"": 0}, byKey: map[differenceKey]*difference{},
	}
	for _, d := range directions {
		c.byPolicy[d] = c.profiles(d)
		for _, p := range c.byPolicy[d] {
			c.admit(p)
		}
	}
	exposed := c.exposures()
	for _, p := range slices.Concat(c.byPolicy[ingress], c.byPolicy[egress]) {
		shifts := c.shifts(p)
		for _, pod := range p.pods {
			var viaService ports
			if p.direction == ingress {
				viaService = c.compareClients(p, pod, exposed[pod])
			}
			c.compareFlows(pod, p.direction, shifts, viaService)
		}
	}
	return c.differences
}

func (c *comparison) admit(p *profile) {
	for _, cell := range p.cells {
		for when, allowed := range cell.allowed {
			if cell.peer >= firstPod && len(allowed) > 0 {
				c.admitted[p.direction][when] = append(c.admitted[p.direction][when], admission{p.pods, cell.peers, c.portID(allowed)})
			}
		}
	}
}

func (c *comparison) portID(p ports) int {
	id, known := c.portIDs[p.key()]
	if !known {
		id, c.portSets = len(c.portSets), append(c.portSets, p)
		c.portIDs[p.key()] = id
	}
	return id
}

// shift is a change in what a profile's own policies allow. The other end may deny it all the same.
type shift struct {
	reason
	peers     *bitset.BitSet
	ports     ports
	addresses network.Set
	// partial is the addresses as text, if they are only some of the peers' range.
	partial string
}

// shifts returns those of a profile, with the peers and addresses of one reason together.
func (c *comparison) shifts(p *profile) (all []*shift) {
	type key struct {
		reason
		kind        place
		ports, rest string
	}
	merge := func(shifts []*shift, rest func(*shift) string) (merged []*shift) {
		byKey := map[key]*shift{}
		for _, s := range shifts {
			k := key{s.reason, kindOfPeers(s.peers), s.ports.key(), rest(s)}
			if first := byKey[k]; first != nil {
				first.peers, first.addresses = first.peers.Union(s.peers), first.addresses.Union(s.addresses)
			} else {
				byKey[k], merged = s, append(merged, s)
			}
		}
		return merged
	}
	for _, cell := range p.cells {
		for _, change := range changes {
			has := change.allowedIn()
			changed := cell.allowed[has].minus(cell.allowed[has.other()])
			if half, ok := otherHalf[cell.peer]; ok && len(changed) > 0 {
				other := *cell
				other.peer = half
				changed = changed.intersect(c.engines[has].allowed(p.matched(&other, has), half, p.direction))
			}
			for _, b := range c.blame(p, cell, change, changed) {
				all = append(all, &shift{reason: b.reason, peers: cell.peers, ports: b.ports, addresses: cell.addresses[has]})
			}
		}
	}
	all = merge(all, func(s *shift) string { return s.addresses.First().String() })
	all = merge(all, func(s *shift) string { return listKey(s.peers.AppendTo(nil)) })
	for _, s := range all {
		if !s.addresses.Covers(c.rangeOf(kindOfPeers(s.peers), c.engines[s.change.allowedIn()].when).Set) {
			s.partial = s.addresses.String()
		}
	}
	return all
}

// kindOfPeers returns the one place in a set, or firstPod for pods.
func kindOfPeers(peers *bitset.BitSet) place {
	first, _ := peers.NextSet(0)
	return min(first, firstPod)
}

// compareFlows records what a pod's shifts come to, given what the other end allows. Nodes and outside
// addresses that could reach some ports through a Service gain nothing by being allowed on them.
func (c *comparison) compareFlows(pod uint, d direction, shifts []*shift, viaService ports) {
	var otherEnd [2][]int
	for _, s := range shifts {
		has := s.change.allowedIn()
		if kind := kindOfPeers(s.peers); kind != firstPod {
			changed := s.ports
			if s.change == Opened {
				changed = changed.minus(viaService)
			}
			c.record(s, pod, []uint{kind}, changed)
			continue
		}
		if otherEnd[has] == nil {
			otherEnd[has] = c.allowing(pod, d.opposite(), has)
		}
		// Peers that allow different ports may still lose or gain the same ones.
		changedFor, peersFor := make([]int, len(c.portSets)), map[int][]uint{}
		var order []int
		for peer := range s.peers.EachSet() {
			id := otherEnd[has][peer]
			if changedFor[id] == 0 {
				changedFor[id] = 1 + c.portID(s.ports.intersect(c.portSets[id]))
			}
			if changed := changedFor[id] - 1; changed != 0 {
				if peersFor[changed] == nil {
					order = append(order, changed)
				}
				peersFor[changed] = append(peersFor[changed], peer)
			}
		}
		for _, changed := range order {
			c.record(s, pod, peersFor[changed], c.portSets[changed])
		}
	}
}

// allowing returns, for each endpoint, the ports on which its own policies allow a pod at any of its addresses.
func (c *comparison) allowing(pod uint, d direction, when phase) []int {
	ids := make([]int, len(c.endpoints))
	for _, a := range c.admitted[d][when] {
		if !a.peers.Test(pod) {
			continue
		}
		for _, other := range a.pods {
			if earlier := ids[other]; earlier != 0 && earlier != a.ports {
				ids[other] = c.portID(c.portSets[earlier].union(c.portSets[a.ports]))
			} else {
				ids[other] = a.ports
			}
		}
	}
	return ids
}

func (c *comparison) record(s *shift, subject uint, peers []uint, changed ports) {
	if len(changed) == 0 {
		return
	}
	key := differenceKey{s.reason, listKey(peers), changed.key(), s.partial}
	d := c.byKey[key]
	if d == nil {
		d = &difference{reason: s.reason, peers: peers, ports: changed}
		if s.partial != "" || peers[0] == outside {
			d.addresses = s.addresses
		}
		c.byKey[key], c.differences = d, append(c.differences, d)
	}
	if n := len(d.subjects); n == 0 || d.subjects[n-1] != subject {
		d.subjects = append(d.subjects, subject)
	}
}

func listKey(list []uint) string {
	key := make([]byte, 0, 2*len(list))
	for _, i := range list {
		key = binary.AppendUvarint(key, uint64(i))
	}
	return string(key)
}

// undecided reports whether a difference is only at some of the addresses that pods or nodes may have.
func (w *world) undecided(d *difference) bool {
	return !d.addresses.Empty() && w.rangeOf(min(d.peers[0], firstPod), d.change.allowedIn()).unknown
}
