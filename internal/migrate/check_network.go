package migrate

import (
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether the network around the cluster can carry an overlay.

var networkChecks = checks{takesOverlay, []func(*inspection){
	(*inspection).podRange, (*inspection).securityRules, (*inspection).routeTables, (*inspection).names,
	(*inspection).identity, (*inspection).rights,
}}

func (i *inspection) podRange() {
	pods, err := netip.ParsePrefix(i.plan.To.PodCIDR)
	if err != nil || !pods.Addr().Is4() {
		i.add(i.about(finding.PodCIDRTooSmall, "Every private range that is large enough for %d nodes overlaps a range that is in use around the cluster.", peakNodes(i.pools)))
		return
	}
	propose := sync.OnceValue(func() string { return proposal(i.Cluster) })
	report := func(code finding.Code, format string, args ...any) finding.Finding {
		f := finding.New(code, pods.String(), format, args...)
		if better := propose(); better != "" && better != pods.String() {
			f = f.Fix("Pass `--pod-cidr %s`, which is large enough and overlaps no range that akshift knows of.", better)
		}
		return f
	}
	switch room, need := network.Capacity(pods), peakNodes(i.pools); {
	case room < need:
		i.add(report(finding.PodCIDRTooSmall, "At a /24 per node, the pod range has room for %d nodes. The node pools at their maximum size, with surge nodes, have %d.", room, need))
	case room < 2*need:
		i.add(report(finding.PodCIDRTight, "At a /24 per node, the pod range has room for %d nodes. The node pools at their maximum size, with surge nodes, have %d.", room, need))
	}
	for _, reserved := range network.Reserved {
		if pods.Overlaps(reserved) {
			i.add(report(finding.PodCIDRReserved, "The pod range overlaps %s, which AKS reserves.", reserved))
		}
	}
	if !network.Private(pods) {
		i.add(report(finding.PodCIDRPublic, "The pod range is not in private address space."))
	}

	const check = "overlap of the pod range"
	for _, id := range vnetIDs(xslices.Map(i.nodeSubnets(check), aks.Resource.ID)) {
		vnet, _ := i.need(id, check)
		for _, peering := range vnet.Nested("virtualNetworkPeerings") {
			if len(peering.AddressPrefixes()) == 0 {
				i.need(peering.Ref("remoteVirtualNetwork.id"), check)
			}
			if peering.Property("useRemoteGateways").True() {
				i.add(finding.New(finding.PodCIDRBeyondGateway, pods.String(), "The virtual network reaches other networks through the gateway of %s.", peering.Ref("remoteVirtualNetwork.id").Name()))
			}
		}
		if slices.ContainsFunc(vnet.Nested("subnets"), func(s aks.Resource) bool { return s.Name() == "GatewaySubnet" }) {
			i.add(finding.New(finding.PodCIDRBeyondGateway, pods.String(), "%s has a gateway to other networks.", vnet.Name()))
		}
	}
	i.inside(aks.TopicForwarders, "the DNS servers of CoreDNS")
	for _, r := range network.Around(i.Cluster) {
		if !pods.Overlaps(r.Prefix) {
			continue
		}
		f := report(finding.PodCIDROverlap, "The pod range overlaps the %s.", r)
		switch {
		case r.Use.Host():
			f.Message = fmt.Sprintf("The pod range contains %s, the %s of %s, so pods could not reach that address.", r.Prefix.Addr(), r.Use, r.Name)
		case r.Use == network.UseVNet, r.Use == network.UseRoute:
			// AKS checks subnets and not the whole virtual network. A route is only a hint.
			f = f.Soften()
		}
		i.add(f)
	}
}

func (i *inspection) names() {
	const longest = 63
	for _, id := range i.subnetIDs {
		for _, name := range []string{id.Name(), id.Parent().Name(), id.Group()} {
			if len(name) > longest && !id.Within(i.nodeGroup) {
				i.add(finding.New(finding.NameTooLong, name, "This name, in the ID of a node subnet, has %d characters.", len(name)))
			}
		}
	}
}
