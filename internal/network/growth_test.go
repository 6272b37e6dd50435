package network

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
)

func inbound(access, protocol string, sources []string, ports ...string) string {
	return fmt.Sprintf(`"access": %q, "direction": "Inbound", "protocol": %q, "sourcePortRange": "*", "destinationAddressPrefix": "*",
		"sourceAddressPrefixes": %s, "destinationPortRanges": %s`, access, protocol, jsondoc.Strings(sources...), jsondoc.Strings(ports...))
}

// scattered returns a rule for some random hosts, and for ranges of ports that include one of its own.
func scattered(random *rand.Rand, access string, i, hosts int) string {
	sources := make([]string, hosts)
	for j := range sources {
		sources[j] = fmt.Sprintf("10.0.%d.%d", random.IntN(256), random.IntN(256))
	}
	first := 5000 + random.IntN(60000)
	return inbound(access, "Tcp", sources, fmt.Sprint(1+i), fmt.Sprintf("%d-%d", first, first+50), "443")
}

func BenchmarkGrowthSecurityRules(b *testing.B) {
	everyone := []string{"*"}
	denyAll := inbound("Deny", "*", everyone, "*")
	for _, tc := range []struct {
		name  string
		usual int
		// rules returns them in order of priority, and how many of them deny a packet.
		rules func(random *rand.Rand, n int) (rules []string, denying int)
	}{
		{"allows, then a denial of all", 100, func(random *rand.Rand, n int) (rules []string, _ int) {
			for i := range n {
				rules = append(rules, scattered(random, "Allow", i, 4))
			}
			return append(rules, denyAll), 1
		}},
		{"allows and denials in turn", 100, func(random *rand.Rand, n int) (rules []string, _ int) {
			for i := range n {
				rules = append(rules, scattered(random, []string{"Allow", "Deny"}[i%2], i, 4))
			}
			return rules, n / 2
		}},
		{"denials that wide allows hide", 100, func(random *rand.Rand, n int) (rules []string, _ int) {
			for i := range n / 2 {
				rules = append(rules, scattered(random, "Allow", i, 4))
			}
			rules = append(rules, inbound("Allow", "Tcp", everyone, "1-30000"), inbound("Allow", "Tcp", everyone, "30001-65535"))
			for i := range n / 2 {
				rules = append(rules, scattered(random, "Deny", i, 4))
			}
			return append(rules, denyAll), 1
		}},
		{"allows that only together hide a denial", 100, func(_ *rand.Rand, n int) (rules []string, _ int) {
			for port := 1; port <= n; port++ {
				rules = append(rules, inbound("Allow", "*", everyone, fmt.Sprint(port)))
			}
			return append(rules, inbound("Deny", "*", everyone, fmt.Sprint("1-", n)), denyAll), 1
		}},
		{"prefixes in a rule", 40, func(random *rand.Rand, n int) (rules []string, _ int) {
			for i := range 10 {
				rules = append(rules, scattered(random, []string{"Allow", "Deny"}[i%2], i, n))
			}
			return rules, 5
		}},
		{"port ranges in a rule", 200, func(_ *rand.Rand, n int) ([]string, int) {
			ports := testenv.Numbered(n, "1#0-1#5")
			return []string{inbound("Allow", "*", everyone, ports...), inbound("Deny", "Tcp", everyone, ports...), denyAll}, 1
		}},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, n int) func() {
			b.Helper()
			rules, want := tc.rules(rand.New(rand.NewPCG(1, 2)), n)
			for i, rule := range rules {
				rules[i] = fmt.Sprintf(`{"name": "r%d", "properties": {"priority": %[1]d, %s}}`, firstPriority+i, rule)
			}
			text, nodes := `{"properties": {"securityRules": [`+strings.Join(rules, ",")+`]}}`, SetOf(netip.MustParsePrefix("10.0.0.0/16"))
			return func() {
				if got := ReadSecurityRules(aks.Resource{Doc: jsondoc.MustParse(text)}, Inbound, nil).Denials(nodes, nodes); len(got) != want {
					b.Fatalf("%d rules deny, want %d", len(got), want)
				}
			}
		})
	}
}
