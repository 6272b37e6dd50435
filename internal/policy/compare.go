package policy

import (
	"encoding/binary"
	"maps"
	"slices"
	"unique"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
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
func (c Change) allowedIn() phase {
	if c == Cut {
		return before
	}
	return after
}

// reason is why flows change.
type reason struct {
	change Change
	cause  Cause
	rule   *rule
	// guess is set if it rests on something that no source establishes.
	guess bool
	// service is set if the peers are the clients of its load balancer or node port.
	service *service
	// unknownPort is set if it depends on the number that a stand-in was given for a name.
	unknownPort bool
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
	profiles [2][]*profile
	// cells remembers those that some clauses make.
	cells map[string][]*cell
	// portSets holds each set of ports that any cell allows, at the index that portIDs gives. The first is empty.
	portSets []ports
	portIDs  map[string]int
	// admitted holds, by direction and phase, what each cell of pods allows.
	admitted [2][2]admissions

	reasonIDs map[reason]uint
	records   []*record
	byKey     map[recordKey]*record
}

// admission says that some pods allow some peers on a set of ports.
type admission struct {
	pods  []uint
	peers *bitset.BitSet
	ports int
}

// admissions has those with few peers by each of them, and the others in one list.
type admissions struct {
	byPeer map[uint][]admission
	wide   []admission
}

const fewPeers = 32

func (all *admissions) add(a admission) {
	if a.peers.Count() > fewPeers {
		all.wide = append(all.wide, a)
		return
	}
	if all.byPeer == nil {
		all.byPeer = map[uint][]admission{}
	}
	for peer := range a.peers.EachSet() {
		all.byPeer[peer] = append(all.byPeer[peer], a)
	}
}

// record is the subjects for which a shift has one outcome.
type record struct {
	*shift
	outcome  outcome
	subjects []uint
}

type recordKey struct{ shift, outcome unique.Handle[string] }

// compare returns the flows that differ between two engines.
func compare(was, will *engine) []*difference {
	c := &comparison{
		world: was.world, engines: [2]*engine{was, will},
		cells: map[string][]*cell{}, portSets: []ports{nil}, portIDs: map[string]int{"": 0}, reasonIDs: map[reason]uint{}, byKey: map[recordKey]*record{},
	}
	for _, d := range directions {
		c.profiles[d] = c.profilesFor(d)
		for _, p := range c.profiles[d] {
			c.admit(p)
		}
	}
	exposed := c.exposures()
	for _, p := range slices.Concat(c.profiles[ingress], c.profiles[egress]) {
		shifts := c.shifts(p)
		for _, pod := range p.pods {
			var viaService ports
			if p.direction == ingress {
				viaService = c.compareClients(p, pod, exposed[pod])
			}
			c.compareFlows(pod, p.direction, shifts, viaService)
		}
	}
	return xslices.FlatMap(c.records, (*record).differences)
}

func (r *record) differences() []*difference {
	return xslices.Map(r.reasons, func(why reason) *difference {
		d := &difference{reason: why, subjects: r.subjects, peers: r.outcome.peers, ports: r.outcome.ports}
		if r.partial || d.peers[0] == outside {
			d.addresses = r.addresses
		}
		return d
	})
}

func (c *comparison) admit(p *profile) {
	for _, cell := range p.cells {
		for when, allowed := range cell.allowed {
			if cell.peer >= firstPod && len(allowed) > 0 {
				c.admitted[p.direction][when].add(admission{p.pods, cell.peers, c.portID(allowed)})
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

// compareFlows records what a pod's shifts come to, given what the other end allows. Nodes and outside
// addresses that could reach some ports through a Service gain nothing by being allowed on them.
func (c *comparison) compareFlows(pod uint, d direction, shifts []*shift, viaService ports) {
	var otherEnd [2][]int
	for _, s := range shifts {
		has := s.change().allowedIn()
		if kind := kindOfPeers(s.peers); kind != firstPod {
			changed := s.ports
			if s.change() == Opened {
				changed = changed.minus(viaService)
			}
			c.record(s, pod, outcomeOf([]uint{kind}, changed))
			continue
		}
		if otherEnd[has] == nil {
			otherEnd[has] = c.allowing(pod, d.opposite(), has)
		}
		for _, o := range c.outcomes(s, otherEnd[has]) {
			c.record(s, pod, o)
		}
	}
}

// outcome is peers for which the same ports change.
type outcome struct {
	peers []uint
	ports ports
	key   unique.Handle[string]
}

func outcomeOf(peers []uint, changed ports) outcome {
	return outcome{peers, changed, unique.Make(changed.key() + "|" + listKey(peers))}
}

// outcomes groups the peers of a shift by what is left of its ports, given the ID of those that each allows.
func (c *comparison) outcomes(s *shift, allowed []int) []outcome {
	peersFor, changedFor := map[int][]uint{}, map[int]int{}
	// Most peers allow what the one before them does.
	last, changed, run := -1, 0, []uint(nil)
	for peer := range s.peers.EachSet() {
		if id := allowed[peer]; id != last {
			if _, known := changedFor[id]; !known {
				changedFor[id] = c.portID(s.ports.intersect(c.portSets[id]))
			}
			peersFor[changed] = run
			last, changed = id, changedFor[id]
			run = peersFor[changed]
		}
		run = append(run, peer)
	}
	peersFor[changed] = run
	delete(peersFor, 0)
	return xslices.Map(slices.Sorted(maps.Keys(peersFor)), func(id int) outcome { return outcomeOf(peersFor[id], c.portSets[id]) })
}

// allowing returns, for each endpoint, the ports on which its own policies allow a pod at any of its addresses.
func (c *comparison) allowing(pod uint, d direction, when phase) []int {
	ids := make([]int, len(c.endpoints))
	add := func(a admission) {
		for _, other := range a.pods {
			if earlier := ids[other]; earlier != 0 && earlier != a.ports {
				ids[other] = c.portID(c.portSets[earlier].union(c.portSets[a.ports]))
			} else {
				ids[other] = a.ports
			}
		}
	}
	for _, a := range c.admitted[d][when].byPeer[pod] {
		add(a)
	}
	for _, a := range c.admitted[d][when].wide {
		if a.peers.Test(pod) {
			add(a)
		}
	}
	return ids
}

func (c *comparison) record(s *shift, subject uint, o outcome) {
	if len(o.ports) == 0 {
		return
	}
	key := recordKey{s.key, o.key}
	r := c.byKey[key]
	if r == nil {
		r = &record{shift: s, outcome: o}
		c.byKey[key], c.records = r, append(c.records, r)
	}
	if n := len(r.subjects); n == 0 || r.subjects[n-1] != subject {
		r.subjects = append(r.subjects, subject)
	}
}

func listKey(list []uint) string {
	key := make([]byte, 0, 2*len(list))
	for _, i := range list {
		key = binary.AppendUvarint(key, uint64(i))
	}
	return string(key)
}

// undecided reports whether a difference is only at some of the addresses that pods or nodes may have,
// or only for some numbers of a port.
func (w *world) undecided(d *difference) bool {
	return d.unknownPort || !d.addresses.Empty() && w.rangeOf(min(d.peers[0], firstPod), d.change.allowedIn()).unknown
}
