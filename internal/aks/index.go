package aks

import "slices"

// Index finds the related resources of a cluster as [Cluster.Find] does, in constant time.
type Index map[string]Resource

// Index returns the related resources as they are now.
func (c *Cluster) Index() Index {
	index := make(Index, len(c.Related))
	var vnets, subnets []Resource
	for _, r := range slices.Backward(c.Related) { // The first with an ID wins.
		switch id := r.ID(); id.Kind() {
		case KindSubnet:
			subnets = append(subnets, r)
		case KindVNet:
			vnets, index[id.Key()] = append(vnets, r), r
		default:
			index[id.Key()] = r
		}
	}
	for _, subnet := range subnets {
		if _, nested := index.Find(subnet.ID().Parent()); !nested {
			index[subnet.ID().Key()] = subnet
		}
	}
	for _, vnet := range vnets {
		parent := vnet.ID()
		for _, subnet := range slices.Backward(vnet.Nested("subnets")) {
			if id := subnet.ID(); id.Within(parent) {
				index[id.Key()] = subnet
			}
		}
	}
	return index
}

// Find returns the resource with this ID. It finds a subnet inside its virtual network too.
func (x Index) Find(id ID) (Resource, bool) {
	r, found := x[id.Key()]
	return r, found
}
