package network

import (
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"

	"github.com/akshift/akshift/internal/xslices"
)

// Set is a set of IPv4 and IPv6 addresses. The zero Set is empty, and no method changes one.
type Set struct{ ips netipx.IPSet }

// SetOf returns the addresses in some ranges.
func SetOf(ranges ...netip.Prefix) Set {
	return build(func(b *netipx.IPSetBuilder) {
		for _, p := range ranges {
			b.AddPrefix(p)
		}
	})
}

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

func build(fill func(*netipx.IPSetBuilder)) Set {
	var b netipx.IPSetBuilder
	fill(&b)
	ips, _ := b.IPSet() // It only reports the invalid ranges that it left out.
	return Set{*ips}
}

// Union returns the addresses that are in any of the sets.
func (s Set) Union(others ...Set) Set {
	return build(func(b *netipx.IPSetBuilder) {
		b.AddSet(&s.ips)
		for _, o := range others {
			b.AddSet(&o.ips)
		}
	})
}

// Minus returns the addresses that are not in o.
func (s Set) Minus(o Set) Set {
	if !s.Overlaps(o) {
		return s
	}
	return build(func(b *netipx.IPSetBuilder) { b.AddSet(&s.ips); b.RemoveSet(&o.ips) })
}

// Intersect returns the addresses that are in o too.
func (s Set) Intersect(o Set) Set { return s.Minus(s.Minus(o)) }

// Overlaps reports whether the sets share an address.
func (s Set) Overlaps(o Set) bool { return s.ips.Overlaps(&o.ips) }

// Covers reports whether s has every address of o.
func (s Set) Covers(o Set) bool { return o.Minus(s).Empty() }

// Contains reports whether s has an address.
func (s Set) Contains(address netip.Addr) bool { return s.ips.Contains(address) }

// Equal reports whether the sets have the same addresses.
func (s Set) Equal(o Set) bool { return s.ips.Equal(&o.ips) }

// Empty reports whether s has no address.
func (s Set) Empty() bool { return s.Equal(Set{}) }

// First returns the lowest address of a set that is not empty.
func (s Set) First() netip.Addr { return s.ips.Ranges()[0].From() }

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
func (s Set) Blocks() []Block { return xslices.FlatMap([]Set{IPv4, IPv6}, s.blocksIn) }

func (s Set) blocksIn(within Set) []Block {
	part := s.Intersect(within)
	ranges := part.ips.Prefixes()
	plain := xslices.Map(ranges, func(p netip.Prefix) Block { return Block{CIDR: p} })
	if len(ranges) < 3 {
		return plain
	}
	hull := ranges[0]
	for !hull.Contains(ranges[len(ranges)-1].Addr()) {
		hull = netip.PrefixFrom(hull.Addr(), hull.Bits()-1).Masked()
	}
	holes := SetOf(hull).Minus(part)
	withHoles := []Block{{hull, holes.ips.Prefixes()}}
	lower := SetOf(netip.PrefixFrom(hull.Addr(), hull.Bits()+1))
	byHalves := slices.Concat(part.blocksIn(lower), part.blocksIn(SetOf(hull).Minus(lower)))
	if size(withHoles) < size(byHalves) {
		return withHoles
	}
	return byHalves
}

// size counts the ranges that it takes to write blocks.
func size(blocks []Block) int {
	return xslices.Sum(blocks, func(b Block) int { return 1 + len(b.Except) })
}

func (s Set) String() string { return strings.Join(xslices.Map(s.Blocks(), Block.String), ", ") }

// The addresses of each family, and those of [Private] ranges.
var IPv4, IPv6, PrivateSet = ParseSet("0.0.0.0/0"), ParseSet("::/0"), SetOf(private...)
