package network

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Direction is that of a security rule.
type Direction string

// The directions.
const (
	Inbound  Direction = "Inbound"
	Outbound Direction = "Outbound"
)

// Nodes is an address range that nodes are in.
type Nodes struct {
	Range netip.Prefix
	// Groups holds, for each node pool in the range, its application security groups.
	Groups [][]aks.ID
}

// Denial is a rule that denies some packets, and one of them.
type Denial struct {
	Rule     string
	Priority int
	// Ahead is the nearest free priority that comes before the rule, or 0 if there is none.
	Ahead   int
	Example string
}

const firstPriority = 100

var protocols = []string{"Tcp", "Udp", "Icmp", "Esp", "Ah"}

var (
	anyAddress  = spans{addresses(netip.MustParsePrefix("0.0.0.0/0"))}
	anyPort     = spans{{1, 65535}}
	anyProtocol = spans{{0, int64(len(protocols) - 1)}}
)

// SecurityRules are those of a network security group for one direction.
type SecurityRules struct {
	// rules are in order of priority.
	rules []*securityRule
	// classifier has the widest rule first, since that one leaves the least to search.
	classifier *classifier
}

type securityRule struct {
	name            string
	priority, ahead int
	denies          bool
	packets         region
	size            float64
	// bit is its place in the classifier.
	bit uint
}

// ReadSecurityRules returns the rules of a network security group. The nodes are all that can be
// in an application security group: pods are in none.
func ReadSecurityRules(nsg aks.Resource, direction Direction, nodes []Nodes) SecurityRules {
	var rules []*securityRule
	for _, r := range nsg.Nested("securityRules") {
		if rule := r.Property(""); rule.Get("direction").Is(string(direction)) {
			packets := coverage(rule, nodes)
			rules = append(rules, &securityRule{
				name: r.Doc.Get("name").Text(), priority: rule.Get("priority").Int(), denies: rule.Get("access").Is("Deny"), packets: packets, size: packets.size(),
			})
		}
	}
	slices.SortStableFunc(rules, func(a, b *securityRule) int { return cmp.Compare(a.priority, b.priority) })
	for i, rule := range rules {
		if i > 0 && rules[i-1].priority >= rule.priority-1 {
			rule.ahead = rules[i-1].ahead
		} else if rule.priority > firstPriority {
			rule.ahead = rule.priority - 1
		}
	}

	// A rule after the last denial changes nothing.
	for len(rules) > 0 && !rules[len(rules)-1].denies {
		rules = rules[:len(rules)-1]
	}
	bySize := slices.SortedFunc(slices.Values(rules), func(a, b *securityRule) int { return cmp.Compare(b.size, a.size) })
	regions := make([]region, len(bySize))
	for i, rule := range bySize {
		rule.bit, regions[i] = uint(i), rule.packets
	}
	return SecurityRules{rules, newClassifier(regions)}
}

// Denials returns the rules that deny any packet between two sets of addresses in a virtual
// network, to which an overlay's pod range belongs. Each packet meets the rules in order of
// priority, and the first that matches decides. Azure's default rules come last, and allow all
// traffic inside a virtual network.
func (s SecurityRules) Denials(from, to Set) (denials []Denial) {
	if len(s.rules) == 0 {
		return nil
	}
	traffic := region{from.spans(), to.spans(), anyProtocol, anyPort, anyPort}
	earlier := bitset.New(uint(len(s.rules)))
	for _, rule := range s.rules {
		if rule.denies {
			if p, reached := s.classifier.uncovered(rule.packets.intersect(traffic), earlier); reached {
				denials = append(denials, Denial{rule.name, rule.priority, rule.ahead, p.String()})
			}
		}
		earlier.Set(rule.bit)
	}
	return denials
}

// spans returns the IPv4 addresses of s as numbers.
func (s Set) spans() spans {
	all := make(spans, 0, len(s.ranges))
	for _, r := range s.ranges {
		if r.From().Is4() {
			all = append(all, span{number(r.From()), number(r.To())})
		}
	}
	return all
}

func (p packet) String() string {
	text := strings.ToUpper(protocols[p[protocol]])
	if p[protocol] <= 1 {
		text += fmt.Sprintf(" port %d", p[destinationPort])
	}
	return fmt.Sprintf("%s from %s to %s", text, address(p[source]), address(p[destination]))
}

// coverage returns the packets that a rule matches.
func coverage(rule jsondoc.Value, nodes []Nodes) region {
	r := region{
		source: addressSpans(rule, "source", nodes), destination: addressSpans(rule, "destination", nodes),
		sourcePort: portSpans(rule, "source"), destinationPort: portSpans(rule, "destination"),
		protocol: anyProtocol,
	}
	if i := int64(slices.IndexFunc(protocols, func(name string) bool { return rule.Get("protocol").Is(name) })); i >= 0 {
		r[protocol] = spans{{i, i}}
	}
	return r
}

// oneOrMany returns a field that a rule has in a singular and a plural form.
func oneOrMany(rule jsondoc.Value, one, many string) []string {
	return append(rule.Get(many).Texts(), strings.Fields(rule.Get(one).Text())...)
}

func addressSpans(rule jsondoc.Value, side string, nodes []Nodes) spans {
	texts := oneOrMany(rule, side+"AddressPrefix", side+"AddressPrefixes")
	// Every other service tag stands for addresses outside the virtual network.
	if slices.ContainsFunc(texts, func(text string) bool { return jsondoc.String(text).Is("*", "Any", "VirtualNetwork") }) {
		return anyAddress
	}
	ranges := Prefixes(texts...)
	if groups := rule.Get(side + "ApplicationSecurityGroups").Pluck("id"); len(groups) > 0 {
		for _, n := range nodes {
			// Which addresses the members have is not known, so assume the worse.
			if members := n.members(groups); members > 0 && (members == len(n.Groups) || rule.Get("access").Is("Deny")) {
				ranges = append(ranges, n.Range)
			}
		}
	}
	return spansOf(xslices.Map(ranges, addresses)...)
}

// members counts the node pools that are in any of some application security groups.
func (n Nodes) members(groups []string) int {
	return len(xslices.Filter(n.Groups, func(own []aks.ID) bool {
		return slices.ContainsFunc(groups, func(id string) bool { return slices.ContainsFunc(own, aks.ID(id).Equal) })
	}))
}

func portSpans(rule jsondoc.Value, side string) spans {
	var all []span
	for _, text := range oneOrMany(rule, side+"PortRange", side+"PortRanges") {
		if text == "*" {
			return anyPort
		}
		first, last, _ := strings.Cut(text, "-")
		lo, _ := strconv.ParseInt(first, 10, 32)
		hi, _ := strconv.ParseInt(cmp.Or(last, first), 10, 32)
		all = append(all, span{lo, hi})
	}
	return spansOf(all...)
}
