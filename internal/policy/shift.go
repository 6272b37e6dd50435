package policy

import (
	"encoding/binary"
	"unique"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// shift is a change in what a profile's own policies allow. The other end may deny it all the same.
type shift struct {
	// reasons are for the same change, and each is enough for it.
	reasons   []reason
	peers     *bitset.BitSet
	ports     ports
	addresses network.Set
	// partial is set if the addresses are only some of the peers' range.
	partial bool
	// key is the same for shifts with the same reasons and addresses.
	key unique.Handle[string]
}

func (s *shift) change() Change { return s.reasons[0].change }

// keyOf returns a text that is the same only for the same reasons.
func (c *comparison) keyOf(reasons []reason) unique.Handle[string] {
	return unique.Make(listKey(xslices.Map(reasons, func(r reason) uint {
		if _, known := c.reasonIDs[r]; !known {
			c.reasonIDs[r] = uint(len(c.reasonIDs))
		}
		return c.reasonIDs[r]
	})))
}

// shifts returns those of a profile, joined where they differ in one thing only.
func (c *comparison) shifts(p *profile) (all []*shift) {
	for _, cell := range p.cells {
		for _, change := range changes {
			has := change.allowedIn()
			byPorts := map[string]*shift{}
			for _, b := range c.blame(p, cell, change, c.changed(p, cell, has), OwnNode) {
				key := b.ports.key()
				if byPorts[key] == nil {
					byPorts[key] = &shift{peers: cell.peers, ports: b.ports, addresses: cell.addresses[has]}
					all = append(all, byPorts[key])
				}
				byPorts[key].reasons = append(byPorts[key].reasons, b.reason)
			}
		}
	}
	for _, s := range all {
		s.key = c.keyOf(s.reasons)
	}
	all = join(all, func(s *shift) string { return s.addresses.Key() })
	all = join(all, func(s *shift) string { return setKey(s.peers) })
	for _, s := range all {
		s.partial = !s.addresses.Covers(c.rangeOf(kindOfPeers(s.peers), c.engines[s.change().allowedIn()].when).Set)
		if s.partial {
			s.key = unique.Make(s.key.Value() + "\xff\xff\xff" + s.addresses.Key())
		}
	}
	return all
}

// changed returns the ports that a cell allows in one phase only.
func (c *comparison) changed(p *profile, cell *cell, has phase) ports {
	changed := cell.allowed[has].minus(cell.allowed[has.other()])
	if half, ok := otherHalf[cell.peer]; ok && len(changed) > 0 {
		other := *cell
		other.peer = half
		return changed.intersect(c.engines[has].allowed(p.matched(&other, has), half, p.direction))
	}
	return changed
}

// join unites the peers and addresses of shifts that have the same reasons and ports, and one more thing.
func join(shifts []*shift, same func(*shift) string) (joined []*shift) {
	type key struct {
		reasons     unique.Handle[string]
		kind        place
		ports, same string
	}
	byKey := map[key]*shift{}
	for _, s := range shifts {
		k := key{s.key, kindOfPeers(s.peers), s.ports.key(), same(s)}
		if first := byKey[k]; first != nil {
			first.peers, first.addresses = first.peers.Union(s.peers), first.addresses.Union(s.addresses)
		} else {
			byKey[k], joined = s, append(joined, s)
		}
	}
	return joined
}

// kindOfPeers returns the one place in a set, or firstPod for pods.
func kindOfPeers(peers *bitset.BitSet) place {
	first, _ := peers.NextSet(0)
	return min(first, firstPod)
}

func setKey(set *bitset.BitSet) string {
	last, _ := set.PreviousSet(set.Len() - 1)
	key, _ := binary.Append(nil, binary.LittleEndian, set.Words()[:last/64+1]) // It takes any integers.
	return string(key)
}
