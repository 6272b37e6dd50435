package snapshot

import (
	"maps"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// listedParts returns, sorted, the parts of c that the input shows in full.
// Erring towards too few is safe: generated code leaves those parts alone.
func listedParts(c *aks.Cluster, cameInList func(aks.Resource) bool) []aks.Part {
	parts := []aks.Part{aks.PartPools}
	for _, r := range c.Related {
		if part := forms[r.Kind()].part; part != "" && cameInList(r) {
			parts = append(parts, part)
		}
	}
	if _, ok := c.Find(c.ID().GroupID()); ok {
		parts = append(parts, aks.PartGroup)
	}
	if hasNetwork(c) {
		parts = append(parts, aks.PartNetwork)
	}
	return slices.Compact(slices.Sorted(slices.Values(parts)))
}

// hasNetwork reports whether c has every subnet that it uses, each with its
// virtual network, route table and network security group.
func hasNetwork(c *aks.Cluster) bool {
	if len(c.Related) == 0 {
		return false
	}
	subnets := c.SubnetIDs()
	if !slices.ContainsFunc(c.Pools(), func(p aks.Pool) bool { return p.Ref("vnetSubnetID") != "" }) {
		made := madeSubnets(c)
		if len(made) == 0 {
			return false
		}
		subnets = append(subnets, made...)
	}
	missing := func(id aks.ID) bool {
		_, ok := c.Find(id)
		return !ok
	}
	return len(subnets) > 0 && !slices.ContainsFunc(subnets, func(id aks.ID) bool {
		subnet, ok := c.Find(id)
		return !ok || missing(id.Parent()) || slices.ContainsFunc(subnet.Attachments(), missing)
	})
}

// madeSubnets returns the subnets of the network that AKS made for c.
func madeSubnets(c *aks.Cluster) []aks.ID {
	made := xslices.Filter(c.All(aks.KindVNet), func(vnet aks.Resource) bool { return vnet.ID().Within(c.NodeGroupID()) })
	return xslices.FlatMap(made, func(vnet aks.Resource) []aks.ID { return xslices.Map(vnet.Nested("subnets"), aks.Resource.ID) })
}

// Unread returns a finding for each part that a snapshot of c lacks. It is never nil.
func Unread(c *aks.Cluster) finding.List {
	found := finding.List(xslices.Map(c.Unread, func(u aks.Unread) finding.Finding {
		return finding.New(finding.PartUnread, c.Name(), "Reading %s failed: %s.", u.Part, u.Reason).
			Fix("The read needs %s on %s.", u.Permission, u.Scope)
	}))
	if c.Inside != nil {
		for _, reason := range slices.Compact(slices.Sorted(maps.Values(c.Inside.Unread))) {
			found.Add(finding.New(finding.PartUnread, c.Name(), "Reading from Kubernetes failed: %s.", reason).
				Fix("Run where the API server can be reached, with a --context that may list objects in all namespaces."))
		}
	}
	return found
}
