package migrate

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// This check asks whether the network security groups of the nodes let an overlay's traffic through.

// hosts is some address ranges, one by one and as a set.
type hosts struct {
	ranges []netip.Prefix
	set    network.Set
}

func hostsIn(ranges ...netip.Prefix) hosts { return hosts{ranges, network.SetOf(ranges...)} }

// firewall is the rules of a network security group for one direction.
type firewall struct {
	network.SecurityRules
	nsg       aks.ID
	direction network.Direction
}

func (i *inspection) securityRules() {
	const check = "security rules"
	podRange, err := netip.ParsePrefix(i.plan.To.PodCIDR)
	if err != nil || !podRange.Addr().Is4() {
		return
	}
	subnets := i.nodeSubnets(check)
	guarded := xslices.Filter(subnets, func(subnet aks.Resource) bool { return subnet.Ref("networkSecurityGroup.id") != "" })
	if len(guarded) == 0 {
		return
	}
	nodes := xslices.FlatMap(subnets, i.nodesIn)
	all, pods := hostsIn(xslices.Map(nodes, func(n network.Nodes) netip.Prefix { return n.Range })...), hostsIn(podRange)
	ranges := slices.Compact(slices.Sorted(slices.Values(append(xslices.Map(all.ranges, netip.Prefix.String), podRange.String()))))
	read := map[string][2]firewall{}
	for _, subnet := range guarded {
		id := subnet.Ref("networkSecurityGroup.id")
		both, known := read[id.Key()]
		if !known {
			nsg, _ := i.need(id, check)
			for n, direction := range []network.Direction{network.Inbound, network.Outbound} {
				both[n] = firewall{network.ReadSecurityRules(nsg, direction, nodes), nsg.ID(), direction}
			}
			read[id.Key()] = both
		}
		here := hostsIn(network.Prefixes(subnet.AddressPrefixes()...)...)
		i.findings.Add(both[0].denials(all, here, pods, ranges)...)
		i.findings.Add(both[1].denials(here, all, pods, ranges)...)
	}
}

func (i *inspection) nodesIn(subnet aks.Resource) []network.Nodes {
	groups := xslices.Map(i.poolsIn[subnet.ID().Key()], func(pool aks.Pool) []aks.ID {
		return xslices.Map(pool.Property("networkProfile.applicationSecurityGroups").Texts(), func(id string) aks.ID { return aks.ID(id) })
	})
	ranges := network.Prefixes(subnet.AddressPrefixes()...)
	return xslices.Map(ranges, func(p netip.Prefix) network.Nodes { return network.Nodes{Range: p, Groups: groups} })
}

// denials reports, once each, the rules that deny traffic from node to node, from node to pod, or
// from pod to pod. The ranges are all of the cluster's.
func (w firewall) denials(senders, receivers, pods hosts, ranges []string) (found finding.List) {
	seen := map[string]bool{}
	report := func(from, to netip.Prefix) {
		for _, d := range w.Denials(network.SetOf(from), network.SetOf(to)) {
			if !seen[d.Rule] {
				seen[d.Rule] = true
				found.Add(finding.New(finding.NSGDenies, w.nsg.Name(), "The %s rule %s (priority %d) denies traffic from %s to %s, such as %s.",
					strings.ToLower(string(w.direction)), d.Rule, d.Priority, from, to, d.Example).Fix("%s", w.allowCommand(d.Ahead, ranges)))
			}
		}
	}
	// Pairs of ranges are tried only until each rule that denies anything has one to name.
	denying := slices.Concat(w.Denials(senders.set, receivers.set), w.Denials(senders.set, pods.set))
	expected := len(xslices.UniqueBy(denying, func(d network.Denial) string { return d.Rule }))
	for _, from := range senders.ranges {
		if len(found) == expected {
			break
		}
		for _, to := range slices.Concat(receivers.ranges, pods.ranges) {
			if len(found) < expected {
				report(from, to)
			}
		}
	}
	report(pods.ranges[0], pods.ranges[0])
	return found
}

// allowCommand says how to allow all traffic between the ranges at a priority, which is 0 if none is free.
func (w firewall) allowCommand(priority int, ranges []string) string {
	if priority == 0 {
		return "No lower priority number is free. Give the deny rule a higher number, and allow all traffic between " + strings.Join(ranges, ", ") + " in a rule before it."
	}
	return "Allow the cluster's traffic in a rule before the deny rule. That opens every port between these ranges, wherever the NSG is attached: `" + shell.Join(slices.Concat(
		[]string{
			"az", "network", "nsg", "rule", "create", "--subscription", w.nsg.Subscription(), "-g", w.nsg.Group(), "--nsg-name", w.nsg.Name(),
			"-n", "allow-aks-overlay-" + strings.ToLower(string(w.direction)), "--priority", strconv.Itoa(priority),
			"--direction", string(w.direction), "--access", "Allow", "--protocol", "*", "--destination-port-ranges", "*", "--source-address-prefixes",
		},
		ranges, []string{"--destination-address-prefixes"}, ranges)...) + "`"
}
