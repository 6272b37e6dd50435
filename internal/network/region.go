package network

import (
	"cmp"
	"slices"
	"sort"
)

// span is the numbers from lo to hi. It is empty if hi is less than lo.
type span struct{ lo, hi int64 }

// spans is a set of numbers: spans that are sorted, not empty, and do not touch.
type spans []span

// spansOf returns the numbers in any of the spans.
func spansOf(all ...span) (set spans) {
	for _, s := range slices.SortedFunc(slices.Values(all), func(a, b span) int { return cmp.Compare(a.lo, b.lo) }) {
		switch last := len(set) - 1; {
		case s.hi < s.lo:
		case last >= 0 && s.lo <= set[last].hi+1:
			set[last].hi = max(set[last].hi, s.hi)
		default:
			set = append(set, s)
		}
	}
	return set
}

// from returns the spans that end at n or after it.
func (s spans) from(n int64) spans {
	return s[sort.Search(len(s), func(i int) bool { return s[i].hi >= n }):]
}

// intersect returns the numbers that are in both sets. The result may be one of them.
func (s spans) intersect(t spans) (both spans) {
	if len(t) < len(s) {
		s, t = t, s
	}
	if len(s) == 1 && s[0].lo <= t[0].lo && t[len(t)-1].hi <= s[0].hi {
		return t
	}
	for _, a := range s {
		for _, b := range t.from(a.lo) {
			if b.lo > a.hi {
				break
			}
			both = append(both, span{max(a.lo, b.lo), min(a.hi, b.hi)})
		}
	}
	return both
}

// minus returns the numbers that are not in holes. The result may share the end of s.
func (s spans) minus(holes spans) (rest spans) {
	for i, a := range s {
		if holes = holes.from(a.lo); len(holes) == 0 {
			if rest == nil {
				return s[i:]
			}
			return append(rest, s[i:]...)
		}
		for _, hole := range holes {
			if hole.lo > a.hi {
				break
			}
			if a.lo < hole.lo {
				rest = append(rest, span{a.lo, hole.lo - 1})
			}
			a.lo = hole.hi + 1
		}
		if a.lo <= a.hi {
			rest = append(rest, a)
		}
	}
	return rest
}

// The dimensions of a packet.
const (
	source = iota
	destination
	protocol
	sourcePort
	destinationPort
	dimensions
)

// packet has a number in each dimension.
type packet [dimensions]int64

// region is the packets that lie, in each dimension, within a set.
type region [dimensions]spans

func (r region) empty() bool {
	return slices.ContainsFunc(r[:], func(s spans) bool { return len(s) == 0 })
}

// first returns the lowest packet of a region that is not empty.
func (r region) first() (p packet) {
	for dim, set := range r {
		p[dim] = set[0].lo
	}
	return p
}

// size returns about how many packets there are.
func (r region) size() float64 {
	size := 1.0
	for _, set := range r {
		var count int64
		for _, s := range set {
			count += s.hi - s.lo + 1
		}
		size *= float64(count)
	}
	return size
}

func (r region) intersect(other region) region {
	for dim := range r {
		r[dim] = r[dim].intersect(other[dim])
	}
	return r
}

// minus returns the packets that are not in an overlapping region, as disjoint regions.
func (r region) minus(other region) (rest []region) {
	for dim := range r {
		outside := r
		if outside[dim] = r[dim].minus(other[dim]); len(outside[dim]) > 0 {
			rest, r[dim] = append(rest, outside), r[dim].intersect(other[dim])
		}
	}
	return rest
}
