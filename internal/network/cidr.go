// Package network reasons about address ranges and security rules as Azure
// does.
package network

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
	"slices"
)

// Reserved are the ranges that AKS refuses for pods.
var Reserved = Prefixes("169.254.0.0/16", "192.0.2.0/24", "172.30.0.0/16", "172.31.0.0/16")

// private are the ranges that AKS supports for pods, in the order in which to
// propose them: companies use 100.64.0.0/10 least.
var private = Prefixes("100.64.0.0/10", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")

// usual is the pod range that AKS chooses by itself.
var usual = netip.MustParsePrefix("10.244.0.0/16")

// nodeBits is the size of the block that each node takes from an overlay.
const nodeBits = 24

// Prefixes returns the IPv4 ranges and addresses among texts.
func Prefixes(texts ...string) (prefixes []netip.Prefix) {
	for _, text := range texts {
		if p, err := ParseRange(text); err == nil && p.Addr().Is4() {
			prefixes = append(prefixes, p)
		}
	}
	return prefixes
}

// Private reports whether p lies in RFC 1918 or RFC 6598 space.
func Private(p netip.Prefix) bool {
	return slices.ContainsFunc(private, func(space netip.Prefix) bool { return space.Bits() <= p.Bits() && space.Contains(p.Addr()) })
}

// Capacity returns how many nodes an overlay with this pod range holds.
func Capacity(p netip.Prefix) int {
	if p.Bits() > nodeBits {
		return 0
	}
	return 1 << (nodeBits - p.Bits())
}

// Hosts returns how many addresses of a subnet can be used. Azure keeps five.
func Hosts(subnet netip.Prefix) int { return max(1<<(32-subnet.Bits())-5, 0) }

// Propose returns a private pod range for this many nodes that overlaps nothing
// reserved or taken. If it can, it leaves room for twice as many, and is no
// smaller than the usual one.
func Propose(nodes int, taken []netip.Prefix) (netip.Prefix, bool) {
	used := SetOf(slices.Concat(taken, Reserved)...).spans()
	free := func(p netip.Prefix) bool {
		next := used.from(addresses(p).lo)
		return len(next) == 0 || next[0].lo > addresses(p).hi
	}
	tightest := nodeBits - bits.Len(uint(max(nodes, 1)-1))
	for size := min(tightest-1, usual.Bits()); size <= tightest; size++ {
		if size == usual.Bits() && free(usual) {
			return usual, true
		}
		for _, space := range private {
			if size < space.Bits() {
				continue
			}
			for all, at := addresses(space), addresses(space).lo; at <= all.hi; at += 1 << (32 - size) {
				if p := netip.PrefixFrom(address(at), size); free(p) {
					return p, true
				}
			}
		}
	}
	return netip.Prefix{}, false
}

func addresses(p netip.Prefix) span {
	first := number(p.Masked().Addr())
	return span{first, first + 1<<(32-p.Bits()) - 1}
}

func number(a netip.Addr) int64 {
	octets := a.As4()
	return int64(binary.BigEndian.Uint32(octets[:]))
}

func address(n int64) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(n))))
}
