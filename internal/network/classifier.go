package network

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// classifier finds the regions that contain a packet, by the bit vector method: each dimension is
// cut wherever a region starts or ends, and each interval has one bit for each region.
type classifier struct {
	regions []region
	axes    [dimensions]axis
}

// axis has the first number of each interval of a dimension, and the regions that contain it.
type axis struct {
	starts  []int64
	regions []*bitset.BitSet
}

func newClassifier(regions []region) *classifier {
	type edge struct {
		at     int64
		region uint
	}
	c := &classifier{regions: regions}
	for dim := range dimensions {
		var edges []edge
		for i, r := range regions {
			for _, s := range r[dim] {
				edges = append(edges, edge{s.lo, uint(i)}, edge{s.hi + 1, uint(i)})
			}
		}
		slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
		a, open := &c.axes[dim], bitset.New(uint(len(regions)))
		for i, e := range edges {
			if open.Flip(e.region); i+1 == len(edges) || edges[i+1].at != e.at {
				a.starts, a.regions = append(a.starts, e.at), append(a.regions, open.Clone())
			}
		}
	}
	return c
}

// containing returns the first of some regions that contains a packet.
func (c *classifier) containing(p packet, among *bitset.BitSet) (region, bool) {
	matches := among.Clone()
	for dim, a := range c.axes {
		next, _ := slices.BinarySearch(a.starts, p[dim]+1)
		if next == 0 {
			return region{}, false
		}
		matches.InPlaceIntersection(a.regions[next-1])
	}
	if i, found := matches.NextSet(0); found {
		return c.regions[i], true
	}
	return region{}, false
}

// uncovered returns a packet of r that none of some regions contains, if there is one. It tries the
// lowest packet, and subtracts only a region that contains that packet, so the others cost nothing.
func (c *classifier) uncovered(r region, among *bitset.BitSet) (packet, bool) {
	if r.empty() {
		return packet{}, false
	}
	for rest := []region{r}; len(rest) > 0; {
		r, rest = rest[len(rest)-1], rest[:len(rest)-1]
		cover, covered := c.containing(r.first(), among)
		if !covered {
			return r.first(), true
		}
		rest = append(rest, r.minus(cover)...)
	}
	return packet{}, false
}
