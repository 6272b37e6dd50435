package network_test

import (
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/testenv"
)

func TestASetIsSpelledAsAPersonWould(t *testing.T) {
	for want, set := range map[string]network.Set{
		"":                                    network.ParseSet("nonsense"),
		"10.0.0.0/23, 192.0.2.7/32, fd00::/8": network.ParseSet("10.0.1.9/24", "fd00::/8", "192.0.2.7", "10.0.0.0/24"),
		"0.0.0.0/0 except 10.0.0.0/8 and 169.254.169.254/32": network.IPv4.Minus(network.ParseSet("169.254.169.254", "10.0.0.0/8")),
		"10.0.0.0/8 except 10.1.2.0/24, 192.168.0.0/16":      network.ParseSet("10.0.0.0/8", "192.168.0.0/16").Minus(network.ParseSet("10.1.2.0/24")),
	} {
		if got := set.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBlocksHoldJustTheSet(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		ranges := rapid.SliceOf(rapid.Custom(func(t *rapid.T) netip.Prefix {
			return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 0, 0, rapid.Byte().Draw(t, "last")}), rapid.IntRange(24, 32).Draw(t, "bits")).Masked()
		}))
		set := network.SetOf(ranges.Draw(t, "in")...).Minus(network.SetOf(ranges.Draw(t, "out")...))
		var spelled network.Set
		for _, b := range set.Blocks() {
			spelled = spelled.Union(network.SetOf(b.CIDR).Minus(network.SetOf(b.Except...)))
		}
		if !spelled.Equal(set) {
			t.Fatalf("%s is not %s", spelled, set)
		}
	})
}

func TestSetsAgreeWithTheirAddresses(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		// The last addresses of a family have no next one.
		address := func(last byte) netip.Addr { return netip.AddrFrom4([4]byte{255, 255, 255, last}) }
		ranges := rapid.SliceOf(rapid.Custom(func(t *rapid.T) netip.Prefix {
			return netip.PrefixFrom(address(rapid.Byte().Draw(t, "last")), rapid.IntRange(25, 32).Draw(t, "bits")).Masked()
		}))
		as, bs := ranges.Draw(t, "a"), ranges.Draw(t, "b")
		a, b := network.SetOf(as...).Union(network.IPv6), network.SetOf(bs...)
		shared := false
		for last := range 256 {
			at := address(byte(last))
			holds := func(p netip.Prefix) bool { return p.Contains(at) }
			inA, inB := slices.ContainsFunc(as, holds), slices.ContainsFunc(bs, holds)
			shared = shared || inA && inB
			if a.Minus(b).Contains(at) != (inA && !inB) || a.Intersect(b).Contains(at) != (inA && inB) || a.Union(b).Contains(at) != (inA || inB) {
				t.Fatalf("%s and %s are wrong at %s", a, b, at)
			}
		}
		if a.Overlaps(b) != shared || !a.Minus(b).Covers(network.IPv6) {
			t.Fatalf("%s and %s overlap: %t", a, b, !shared)
		}
	})
}
