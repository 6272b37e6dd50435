package aks

import (
	"maps"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Catalog is a heap of ARM documents, from files or from Azure, out of which
// clusters are put together. The zero Catalog is empty and ready to use. It is
// not safe for concurrent use.
type Catalog struct {
	// IgnoreShares leaves [Cluster.Shares] empty. Only adoption needs it, and it costs more than the rest.
	IgnoreShares bool

	byID map[string]Resource
	// byOwner holds the keys of byID in the order in which they came, so that a
	// cluster is assembled without a scan.
	byOwner map[ownership][]string
	// users holds what uses each resource that several may, by its key.
	users map[string][]ID
	// kinds are those that it holds, so that the others are not looked for.
	kinds map[Kind]bool
	// networks holds what has been gathered of each virtual network, which many clusters may share.
	networks map[string]network
}

// ownership stands for the resources of one kind that belong to one resource.
type ownership struct {
	owner string
	kind  Kind
}

// Add puts resources in the catalog, without their nulls and secrets. A later
// document takes the place of an earlier one with the same ID.
func (k *Catalog) Add(resources ...Resource) {
	if k.byID == nil {
		k.byID, k.byOwner, k.kinds = map[string]Resource{}, map[ownership][]string{}, map[Kind]bool{}
	}
	k.networks = nil
	for _, r := range resources {
		id := r.ID()
		key, kind := id.Key(), id.Kind()
		if _, seen := k.byID[key]; !seen {
			for _, owner := range owners(r, id, kind) {
				at := ownership{owner.Key(), kind}
				k.byOwner[at] = append(k.byOwner[at], key)
			}
			k.AddUser(r)
			k.kinds[kind] = true
		}
		k.byID[key] = Resource{Redact(kind, r.Doc)}
	}
}

// owners returns what a resource is looked up by: mostly an ID, but also a GUID or an issuer.
func owners(r Resource, id ID, kind Kind) []ID {
	switch kind {
	case KindCluster:
		return nil
	case KindFleetMember:
		return []ID{r.Ref("clusterResourceId")}
	case KindFederation:
		return []ID{id.Parent(), ID(plainIssuer(r.Property("issuer").Text()))}
	case KindRoleAssignment:
		return []ID{id.Enclosing(KindCluster), ID(Assignment{r}.Principal())}
	case KindRoleDefinition:
		return []ID{ID(id.Name())}
	}
	return []ID{id.Parent()}
}

// Cluster assembles the cluster with this ID: its pools folded into its
// document, and beside it all that belongs to it or that it uses. The caller
// fills in Listed and Unread. It returns nil if there is no such document.
func (k *Catalog) Cluster(id ID) *Cluster {
	r, ok := k.byID[id.Key()]
	if !ok {
		return nil
	}
	pools := xslices.Map(k.owned(id, KindPool), func(pool Resource) Pool { return Pool{pool} })
	c := &Cluster{Resource: r.WithPool(pools...), Related: []Resource{}}
	if len(k.kinds) > 1 {
		k.relate(c, id)
	}
	c.Shares = k.shares(c)
	return c
}

// relate gives a cluster its related resources.
func (k *Catalog) relate(c *Cluster, id ID) {
	g := gathering{k, map[string]Resource{}}
	g.keep(k.owned(id, KindMaintenance, KindExtension, KindTrustedAccess, KindFleetMember)...)
	g.follow(id.GroupID(), c.NodeGroupID())
	g.locks(id)
	for _, vnet := range distinct(xslices.Map(c.SubnetIDs(), ID.Parent)) {
		g.network(vnet)
	}
	for _, made := range k.owned(c.NodeGroupID(), KindVNet, KindRouteTable, KindNSG) {
		if made.Kind() == KindVNet {
			g.network(made.ID())
		} else {
			g.keep(made)
		}
	}
	c.Related = g.sorted()
	if slices.ContainsFunc(surroundingKinds, k.holds) {
		g.surround(c)
	}
}

func (k *Catalog) holds(kind Kind) bool { return k.kinds[kind] }

// owned returns the resources of the given kinds that belong to owner.
func (k *Catalog) owned(owner ID, kinds ...Kind) []Resource {
	if owner == "" || !slices.ContainsFunc(kinds, k.holds) {
		return nil
	}
	keys := xslices.FlatMap(kinds, func(kind Kind) []string { return k.byOwner[ownership{owner.Key(), kind}] })
	return xslices.Map(keys, func(key string) Resource { return k.byID[key] })
}

// gathering collects the resources related to one cluster.
type gathering struct {
	*Catalog
	found map[string]Resource
}

func (g gathering) sorted() []Resource {
	return xslices.Map(slices.Sorted(maps.Keys(g.found)), func(key string) Resource { return g.found[key] })
}

// keep collects resources, each with the locks that apply to it.
func (g gathering) keep(resources ...Resource) {
	for _, r := range resources {
		g.found[r.ID().Key()] = r
		g.locks(r.ID())
	}
}

// follow collects those of the IDs that the catalog has, and the locks of all.
func (g gathering) follow(ids ...ID) {
	for _, id := range ids {
		g.locks(id)
		if r, ok := g.byID[id.Key()]; ok {
			g.keep(r)
		}
	}
}

// locks collects the locks on a resource and on every scope above it.
func (g gathering) locks(scope ID) {
	for ; scope != "" && g.holds(KindLock); scope = scope.Parent() {
		for _, lock := range g.owned(scope, KindLock) {
			g.found[lock.ID().Key()] = lock
		}
	}
}

// network is a virtual network with what its subnets are attached to, and its peers, by key.
type network struct{ own, peers map[string]Resource }

// network collects one.
func (g gathering) network(id ID) {
	n, gathered := g.networks[id.Key()]
	if !gathered {
		if g.networks == nil {
			g.networks = map[string]network{}
		}
		n = g.gatherNetwork(id)
		g.networks[id.Key()] = n
	}
	maps.Copy(g.found, n.own)
	for key, peer := range n.peers {
		if _, have := g.found[key]; !have {
			g.found[key] = peer
		}
	}
}

// gatherNetwork folds subnets and peerings that came as documents of their own
// into the network's document. They stand alone if that is missing.
func (k *Catalog) gatherNetwork(id ID) network {
	g, peers := gathering{k, map[string]Resource{}}, map[string]Resource{}
	subnets, peerings := g.owned(id, KindSubnet), g.owned(id, KindPeering)
	if vnet, ok := g.byID[id.Key()]; ok {
		vnet = vnet.WithNested("subnets", subnets...).WithNested("virtualNetworkPeerings", peerings...)
		subnets, peerings = vnet.Nested("subnets"), vnet.Nested("virtualNetworkPeerings")
		g.keep(vnet)
	} else {
		g.keep(slices.Concat(subnets, peerings)...)
	}
	for _, subnet := range subnets {
		g.locks(subnet.ID())
		g.follow(subnet.Attachments()...)
	}
	for _, peering := range peerings {
		if peer := peering.Ref("remoteVirtualNetwork.id"); k.Has(peer) {
			peers[peer.Key()] = k.byID[peer.Key()]
		}
	}
	return network{g.found, peers}
}

// WithNested returns r with children in an array property, each in the place
// of the item with its ID, or else at the end.
func (r Resource) WithNested(path string, children ...Resource) Resource {
	return r.withItems(path, "id", xslices.Map(children, func(child Resource) jsondoc.Value { return child.Doc }))
}

// withItems puts each of some items in an array property: in the place of the first whose field
// has the same text in any letter case, or else at the end.
func (r Resource) withItems(path, field string, some []jsondoc.Value) Resource {
	if len(some) == 0 {
		return r
	}
	key := func(item jsondoc.Value) string { return strings.ToLower(item.Get(field).Text()) }
	items, places := slices.Clone(r.Property(path).Items()), map[string]int{}
	for i, item := range slices.Backward(items) {
		places[key(item)] = i
	}
	for _, item := range some {
		if i, found := places[key(item)]; found {
			items[i] = item
		} else {
			places[key(item)], items = len(items), append(items, item)
		}
	}
	return Resource{r.Doc.With("properties."+path, jsondoc.Array(items...))}
}

// Has reports whether the catalog holds a document.
func (k *Catalog) Has(id ID) bool { return k.byID[id.Key()].Doc.Exists() }
