package network

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
)

func TestProposalFitsAndOverlapsNothing(t *testing.T) {
	anyPrivate := rapid.Custom(func(t *rapid.T) netip.Prefix {
		space := rapid.SampledFrom(private).Draw(t, "space")
		at := rapid.Int64Range(addresses(space).lo, addresses(space).hi).Draw(t, "address")
		return netip.PrefixFrom(address(at), rapid.IntRange(space.Bits(), 28).Draw(t, "bits")).Masked()
	})
	testenv.Property(t, func(t *rapid.T) {
		nodes, taken := rapid.IntRange(0, 6000).Draw(t, "nodes"), rapid.SliceOfN(anyPrivate, 0, 8).Draw(t, "taken")
		p, ok := Propose(nodes, taken)
		untouched := !slices.ContainsFunc(taken, private[0].Overlaps) || !slices.ContainsFunc(taken, private[1].Overlaps)
		switch {
		case !ok && untouched:
			t.Fatal("nothing was proposed, though a whole space is free")
		case ok && (Capacity(p) < nodes || !Private(p) || p != p.Masked() || slices.ContainsFunc(slices.Concat(taken, Reserved), p.Overlaps)):
			t.Fatalf("%s was proposed", p)
		}
	})
}

func TestCapacity(t *testing.T) {
	for cidr, want := range map[string]int{"10.244.0.0/16": 256, "10.0.0.0/24": 1, "10.0.0.0/25": 0, "100.64.0.0/10": 16384} {
		if got := Capacity(netip.MustParsePrefix(cidr)); got != want {
			t.Errorf("%s holds %d nodes, want %d", cidr, got, want)
		}
	}
}

// testRule is a security rule that can also judge one packet the plain way.
type testRule struct {
	priority            int
	access, direction   string
	protocol            string
	sources, dests      []string
	firstPort, lastPort int
}

func (r testRule) json() string {
	ports := fmt.Sprintf("%d-%d", r.firstPort, r.lastPort)
	if r.firstPort == 0 {
		ports = "*"
	}
	return fmt.Sprintf(`{"name": "rule%d", "properties": {"priority": %[1]d, "access": %q, "direction": %q, "protocol": %q,
		"sourceAddressPrefixes": %s, "destinationAddressPrefixes": %s, "sourcePortRange": "*", "destinationPortRange": %q}}`,
		r.priority, r.access, r.direction, r.protocol, jsondoc.Strings(r.sources...), jsondoc.Strings(r.dests...), ports)
}

func (r testRule) matches(from, to netip.Addr, protocol string, port int) bool {
	holds := func(texts []string, a netip.Addr) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			p, err := netip.ParsePrefix(text)
			return text == "*" || text == "VirtualNetwork" || text == a.String() || err == nil && p.Contains(a)
		})
	}
	return r.direction == "Inbound" && holds(r.sources, from) && holds(r.dests, to) && (r.protocol == "*" || r.protocol == protocol) &&
		(r.firstPort == 0 || r.firstPort <= port && port <= r.lastPort)
}

func TestDenialsAgreeWithJudgingEachPacket(t *testing.T) {
	from, to := netip.MustParsePrefix("10.0.0.0/30"), netip.MustParsePrefix("10.0.0.4/30")
	places := rapid.SliceOfN(rapid.SampledFrom([]string{
		"*", "VirtualNetwork", "Internet", "Storage", "10.0.0.0/29", "10.0.0.0/31", "10.0.0.2/31", "10.0.0.4/30", "10.0.0.1", "10.0.0.6", "fd00::/8",
	}), 1, 3)
	testenv.Property(t, func(t *rapid.T) {
		var rules []testRule
		var listed []string
		for i := range rapid.IntRange(0, 12).Draw(t, "rules") {
			first := rapid.IntRange(0, 4).Draw(t, "port")
			rules = append(rules, testRule{
				100 + i, rapid.SampledFrom([]string{"Allow", "Deny"}).Draw(t, "access"),
				rapid.SampledFrom([]string{"Inbound", "Inbound", "Outbound"}).Draw(t, "direction"),
				rapid.SampledFrom([]string{"*", "Tcp", "Udp"}).Draw(t, "protocol"),
				places.Draw(t, "sources"), places.Draw(t, "destinations"), first, rapid.IntRange(first, 4).Draw(t, "last port"),
			})
			listed = slices.Insert(listed, 0, rules[i].json())
		}

		var want []int
		deciding := map[string]int{}
		for a := from.Addr(); from.Contains(a); a = a.Next() {
			for b := to.Addr(); to.Contains(b); b = b.Next() {
				for _, protocol := range protocols {
					for port := 1; port <= 5; port++ {
						i := slices.IndexFunc(rules, func(r testRule) bool { return r.matches(a, b, protocol, port) })
						if i >= 0 && rules[i].access == "Deny" {
							want = append(want, rules[i].priority)
							name := strings.ToUpper(protocol)
							if name == "TCP" || name == "UDP" {
								name += fmt.Sprint(" port ", port)
							}
							deciding[fmt.Sprintf("%s from %s to %s", name, a, b)] = rules[i].priority
						}
					}
				}
			}
		}
		slices.Sort(want)

		var got []int
		nsg := aks.Resource{Doc: jsondoc.MustParse(`{"properties": {"securityRules": [` + strings.Join(listed, ",") + `]}}`)}
		for _, d := range ReadSecurityRules(nsg, Inbound, nil).Denials(SetOf(from), SetOf(to)) {
			got = append(got, d.Priority)
			if deciding[d.Example] != d.Priority {
				t.Fatalf("rule %d is said to deny %s, which rule %d decides", d.Priority, d.Example, deciding[d.Example])
			}
		}
		if want = slices.Compact(want); !slices.Equal(got, want) {
			t.Fatalf("the denying rules are %v, want %v", got, want)
		}
	})
}

func TestApplicationSecurityGroups(t *testing.T) {
	nsg := aks.Resource{Doc: jsondoc.MustParse(`{"properties": {"securityRules": [
		{"name": "allow", "properties": {"priority": 100, "access": "Allow", "direction": "Inbound", "protocol": "*", "sourcePortRange": "*",
			"destinationPortRange": "*", "sourceApplicationSecurityGroups": [{"id": "/NODES"}], "destinationAddressPrefix": "*"}},
		{"name": "deny", "properties": {"priority": 200, "access": "Deny", "direction": "Inbound", "protocol": "*", "sourcePortRange": "*",
			"destinationPortRange": "*", "sourceAddressPrefix": "*", "destinationAddressPrefix": "*"}}]}}`)}
	subnet := netip.MustParsePrefix("10.0.0.0/24")
	for name, tc := range map[string]struct {
		groups  [][]aks.ID
		denials int
	}{
		"every pool is a member": {[][]aks.ID{{"/nodes"}, {"/other", "/nodes"}}, 0},
		"one pool is not":        {[][]aks.ID{{"/nodes"}, nil}, 1},
		"pods":                   {nil, 1},
	} {
		if got := ReadSecurityRules(nsg, Inbound, []Nodes{{subnet, tc.groups}}).Denials(SetOf(subnet), SetOf(subnet)); len(got) != tc.denials {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
