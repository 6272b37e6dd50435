package verify

import (
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// This file holds what the other objects of the same manifests make of an object's cluster.

// family is a cluster with the objects for it and for its children.
type family struct {
	cluster  *aks.Cluster
	siblings []capz.Resource
	// live holds the cluster's resources, and described the siblings, by the keys of their IDs.
	live      map[string]aks.Resource
	described map[string][]capz.Resource
	// wantedCluster returns the cluster as the manifests leave it, but for its pools, and wantedPools those, new ones too.
	wantedCluster func() aks.Resource
	wantedPools   func() []aks.Pool
}

func newFamily(c *aks.Cluster, siblings []capz.Resource) *family {
	f := &family{cluster: c, siblings: siblings, live: map[string]aks.Resource{}, described: byID(siblings)}
	for _, r := range slices.Backward(slices.Concat(c.WithPools(), c.Related)) { // The first of two wins.
		f.live[r.ID().Key()] = r
	}
	f.wantedCluster, f.wantedPools = sync.OnceValue(f.clusterAfter), sync.OnceValue(f.poolsAfter)
	return f
}

func byID(objects []capz.Resource) map[string][]capz.Resource {
	all := map[string][]capz.Resource{}
	for _, m := range objects {
		all[m.ID.Key()] = append(all[m.ID.Key()], m)
	}
	return all
}

// wanted returns a resource as an object leaves it. A resource that does not exist yet is absent.
func wanted(m capz.Resource, live aks.Resource) aks.Resource {
	body := aso.KindOf(m.ASO()).Request(m.ASO()).Body
	if !live.Doc.Exists() {
		return aks.Resource{Doc: body}.WithID(m.ID)
	}
	return put{live: live, body: body}.request().Body()
}

func (f *family) clusterAfter() aks.Resource {
	if objects := f.described[f.cluster.ID().Key()]; len(objects) > 0 {
		return wanted(objects[0], f.cluster.Resource)
	}
	return f.cluster.Resource
}

func (f *family) poolsAfter() []aks.Pool {
	pools, index := f.cluster.Pools(), map[string]int{}
	for i, p := range slices.Backward(pools) {
		index[p.ID().Key()] = i
	}
	for _, m := range slices.Concat(f.siblings, xslices.FlatMap(f.siblings, inline)) {
		if m.ID.Kind() != aks.KindPool {
			continue
		}
		i, exists := index[m.ID.Key()]
		if !exists {
			i, pools = len(pools), append(pools, aks.Pool{})
			index[m.ID.Key()] = i
		}
		pools[i].Resource = wanted(m, pools[i].Resource)
	}
	return pools
}

// otherSystemPool reports whether the manifests leave the cluster a system pool besides the object's own.
func (o object) otherSystemPool() bool {
	return slices.ContainsFunc(o.wantedPools(), func(p aks.Pool) bool {
		// A pool whose object gives no mode is undecided by itself.
		live := aks.Pool{Resource: o.live[p.ID().Key()]}
		return !p.ID().Equal(o.ID) && (p.System() || !p.Property("mode").Exists() && live.System())
	})
}

// amongPools returns a cluster's request with the wanted pools on both sides of it. Then it
// answers only for what the cluster's own change does to them, as each pool has a request too.
func (o object) amongPools(r Request) Request {
	if o.ID.Kind() != aks.KindCluster {
		return r
	}
	profiles := jsondoc.Array(xslices.Map(o.wantedPools(), func(p aks.Pool) jsondoc.Value {
		return p.Property("").With("name", jsondoc.String(p.Name()))
	})...)
	among := func(cluster aks.Resource) func() aks.Resource {
		cluster.Doc = cluster.Doc.With("properties.agentPoolProfiles", profiles)
		return func() aks.Resource { return cluster }
	}
	return Request{Live: among(r.Live()), Body: among(r.Body())}
}
