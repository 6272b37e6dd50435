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
func (in *inventory) listedParts(c *aks.Cluster) []aks.Part {
	parts := []aks.Part{aks.PartPools}
	if len(c.Related) == 0 {
		return parts
	}
	for _, r := range c.Related {
		if part := forms[r.Kind()].part; part != "" && in.entries[in.byID[r.Key()]].listed {
			parts = append(parts, part)
		}
	}
	if _, ok := c.Find(c.ID().GroupID()); ok {
		parts = append(parts, aks.PartGroup)
	}
	if in.hasNetwork(c) {
		parts = append(parts, aks.PartNetwork)
	}
	return slices.Compact(slices.Sorted(slices.Values(parts)))
}

// hasNetwork reports whether c has every subnet that it uses, each with its
// virtual network, route table and network security group.
func (in *inventory) hasNetwork(c *aks.Cluster) bool {
	subnets := c.SubnetIDs()
	if !slices.ContainsFunc(c.Pools(), func(p aks.Pool) bool { return p.Ref("vnetSubnetID") != "" }) {
		made := madeSubnets(c)
		if len(made) == 0 {
			return false
		}
		subnets = append(subnets, made...)
	}
	related := byID(c.Related)
	missing := func(id aks.ID) bool { return !related[id.Key()].Doc.Exists() }
	return len(subnets) > 0 && !slices.ContainsFunc(subnets, func(id aks.ID) bool {
		subnet, ok := in.subnetsOf(related[id.Parent().Key()])[id.Key()]
		return !ok || slices.ContainsFunc(subnet.Attachments(), missing)
	})
}

// subnetsOf returns the subnets of a virtual network by key. Many clusters may ask for one network's.
func (in *inventory) subnetsOf(vnet aks.Resource) map[string]aks.Resource {
	key := vnet.Key()
	if _, indexed := in.subnets[key]; !indexed {
		in.subnets[key] = byID(vnet.Nested("subnets"))
	}
	return in.subnets[key]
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
				Fix("Run akshift from a network that can reach the API server, with a --context that is allowed to list objects in all namespaces."))
		}
	}
	return found
}
