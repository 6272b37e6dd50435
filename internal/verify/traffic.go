package verify

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// What a change does to a cluster's traffic, which its impact does not tell.
const (
	egressChanges    = "The cluster's egress address changes, and open connections drop."
	trafficMayChange = "If the value differs from the live one, open connections may drop."
	egressGrows      = "The cluster gains an egress address, which firewalls must allow."
	ingressPauses    = "Incoming traffic is disrupted for a while."
)

// trafficEffects rests on egress-outboundtype.md, configure-load-balancer-standard.md,
// upgrade-basic-load-balancer-on-aks.md and availability-sets-on-aks.md.
var trafficEffects = []struct {
	kind     aks.Kind
	property string
	effect   func(change) string
}{
	{aks.KindCluster, "networkProfile.outboundType", newEgress},
	{aks.KindCluster, "networkProfile.loadBalancerSku", newEgress},
	{aks.KindCluster, "networkProfile.*.outboundIPs", listedAddresses},
	{aks.KindCluster, "networkProfile.*.outboundIPPrefixes", listedAddresses},
	{aks.KindCluster, "networkProfile.loadBalancerProfile.managedOutboundIPs", countedAddresses},
	{aks.KindCluster, "networkProfile.natGatewayProfile.managedOutboundIPProfile", countedAddresses},
	{aks.KindCluster, "networkProfile.loadBalancerProfile.backendPoolType", func(change) string { return ingressPauses }},
	{aks.KindPool, "type", newEgress}, // It leaves an availability set, and with that the Basic load balancer.
	{aks.KindSubnet, "natGateway", newEgress},
}

// withTraffic returns c with what it does to the cluster's traffic, if Azure would make it.
func withTraffic(c change) change {
	if c.impact == aks.Rejected || c.impact == aks.Unclassified && c.code != "" {
		return c
	}
	for _, row := range trafficEffects {
		switch {
		case row.kind != c.kind || !c.Path.HasPrefix(jsondoc.Split("properties."+row.property)):
		case c.unknown:
			return c.noting(trafficMayChange)
		default:
			return c.noting(row.effect(c))
		}
	}
	return c
}

func newEgress(change) string { return egressChanges }

// listedAddresses is for the owner's own addresses. The first ones take the place of those that AKS made.
func listedAddresses(c change) string {
	lost := func(address jsondoc.Value) bool { return !slices.ContainsFunc(c.To.Items(), address.Equal) }
	if c.From.Len() == 0 || slices.ContainsFunc(c.From.Items(), lost) {
		return egressChanges
	}
	return egressGrows
}

// countedAddresses is for those that AKS makes. The first ones for IPv4 take the place of the owner's.
func countedAddresses(c change) string {
	if c.To.Int() < c.From.Int() || c.From.IsZero() && strings.EqualFold(c.Path[len(c.Path)-1], "count") {
		return egressChanges
	}
	return egressGrows
}
