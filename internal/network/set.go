package network

import (
	"net/netip"
	"slices"
	"sort"
	"strings"

	"go4.org/netipx"

	"github.com/akshift/akshift/internal/xslices"
)

// Set is a set of IPv4 and IPv6 addresses. The zero Set is empty, and no method changes one.
type Set struct {
	// ranges are sorted, and do not touch. A list of threats has thousands, so nothing here is quadratic in them.
	ranges []netipx.IPRange
}

// The addresses of each family, and those of [Private] ranges.
var (
	IPv4       = ParseSet("0.0.0.0/0")
	IPv6       = ParseSet("::/0")
	PrivateSet = SetOf(private...)
)

// SetOf returns the addresses in some ranges.
func SetOf(prefixes ...netip.Prefix) Set { return merge(xslices.Map(prefixes, netipx.RangeOfPrefix)) }

// ParseSet returns the addresses in those of the texts that are a range or an address.
func ParseSet(texts ...string) Set {
	return SetOf(xslices.Map(texts, func(text string) netip.Prefix {
		p, _ := ParseRange(text)
		return p
	})...)
}

// ParseRange reads a range in CIDR notation, or one address.
func ParseRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	p, err := netip.ParsePrefix(text)
	return p.Masked(), err
}

func merge(ranges []netipx.IPRange) Set {
	var b netipx.IPSetBuilder
	for _, r := range ranges {
		b.AddRange(r)
	}
	ips, _ := b.IPSet() // It only reports the invalid ranges that it left out.
	return Set{ips.Ranges()}
}

// Union returns the addresses that are in any of the sets.
func (s Set) Union(others ...Set) Set {
	return merge(append(xslices.FlatMap(others, func(o Set) []netipx.IPRange { return o.ranges }), s.ranges...))
}

// from returns the ranges that end at an address or after it.
func (s Set) from(address netip.Addr) []netipx.IPRange {
	return s.ranges[sort.Search(len(s.ranges), func(i int) bool { return !s.ranges[i].To().Less(address) }):]
}

// Minus returns the addresses that are not in o.
func (s Set) Minus(o Set) (rest Set) {
	if !s.Overlaps(o) {
		return s
	}
	for _, r := range s.ranges {
		for _, hole := range o.from(r.From()) {
			if !r.Overlaps(hole) {
				break
			}
			if r.From().Less(hole.From()) {
				rest.ranges = append(rest.ranges, netipx.IPRangeFrom(r.From(), hole.From().Prev()))
			}
			r = netipx.IPRangeFrom(hole.To().Next(), r.To())
		}
		if r.IsValid() {
			rest.ranges = append(rest.ranges, r)
		}
	}
	return rest
}

// Intersect returns the addresses that are in o too.
func (s Set) Intersect(o Set) Set {
	if len(o.ranges) < len(s.ranges) {
		s, o = o, s
	}
	return s.Minus(s.Minus(o))
}

// Overlaps reports whether the sets share an address.
func (s Set) Overlaps(o Set) bool {
	if len(o.ranges) < len(s.ranges) {
		s, o = o, s
	}
	return slices.ContainsFunc(s.ranges, func(r netipx.IPRange) bool {
		next := o.from(r.From())
		return len(next) > 0 && next[0].Overlaps(r)
	})
}

// Covers reports whether s has every address of o.
func (s Set) Covers(o Set) bool { return o.Minus(s).Empty() }

// Contains reports whether s has an address.
func (s Set) Contains(address netip.Addr) bool {
	next := s.from(address)
	return len(next) > 0 && next[0].Contains(address)
}

// Equal reports whether the sets have the same addresses.
func (s Set) Equal(o Set) bool { return slices.Equal(s.ranges, o.ranges) }

// Empty reports whether s has no address.
func (s Set) Empty() bool { return len(s.ranges) == 0 }

// First returns the lowest address of a set that is not empty.
func (s Set) First() netip.Addr { return s.ranges[0].From() }

// Key is the same only for equal sets, and is quick to make.
func (s Set) Key() string {
	var key []byte
	for _, r := range s.ranges {
		key = append(append(append(key, byte(r.From().BitLen())), r.From().AsSlice()...), r.To().AsSlice()...)
	}
	return string(key)
}

// Block is a range with holes, as in the ipBlock of a NetworkPolicy.
type Block struct {
	CIDR   netip.Prefix   `json:"cidr"`
	Except []netip.Prefix `json:"except,omitempty"`
}

func (b Block) String() string {
	if len(b.Except) == 0 {
		return b.CIDR.String()
	}
	return b.CIDR.String() + " except " + strings.Join(xslices.Map(b.Except, netip.Prefix.String), " and ")
}

// Blocks spells s in few ranges.
func (s Set) Blocks() []Block {
	return xslices.FlatMap([]Set{IPv4, IPv6}, func(family Set) []Block {
		return blocksIn(family.prefixes()[0], s.Intersect(family).prefixes(), family.Minus(s).prefixes())
	})
}

func (s Set) prefixes() []netip.Prefix { return xslices.FlatMap(s.ranges, netipx.IPRange.Prefixes) }

// blocksIn spells the members of a range, which with the holes fill it: as the range except for the holes, or half by half.
func blocksIn(whole netip.Prefix, members, holes []netip.Prefix) []Block {
	if len(members) < 3 {
		return xslices.Map(members, func(p netip.Prefix) Block { return Block{CIDR: p} })
	}
	lower := netip.PrefixFrom(whole.Addr(), whole.Bits()+1)
	upper := netip.PrefixFrom(netipx.PrefixLastIP(lower).Next(), lower.Bits())
	middle := func(all []netip.Prefix) int {
		return sort.Search(len(all), func(i int) bool { return upper.Contains(all[i].Addr()) })
	}
	m, h := middle(members), middle(holes)
	byHalves := slices.Concat(blocksIn(lower, members[:m], holes[:h]), blocksIn(upper, members[m:], holes[h:]))
	if 1+len(holes) < xslices.Sum(byHalves, func(b Block) int { return 1 + len(b.Except) }) {
		return []Block{{whole, holes}}
	}
	return byHalves
}

func (s Set) String() string { return strings.Join(xslices.Map(s.Blocks(), Block.String), ", ") }
