package capz

import (
	"cmp"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Index is a [Graph] arranged for following its references.
type Index struct {
	aso.Resolver
	graph   Graph
	objects manifest.Index
	// referrers holds each Cluster and MachinePool under the names that it refers to, with no group.
	referrers manifest.Index
	// controlPlanes holds those of the legacy API under the names of their Clusters.
	controlPlanes manifest.Index
	// adopted holds each ManagedCluster that CAPZ is to adopt under the name of its owner.
	adopted manifest.Index
	// families holds the objects of Cluster API and CAPZ under the names of their Clusters.
	families map[manifest.Name]Graph
}

// Index returns that of the objects.
func (g Graph) Index() *Index {
	x := &Index{
		Resolver: aso.NewResolver(xslices.FlatMap(g, Contents)), graph: g, objects: manifest.IndexOf(g),
		referrers: manifest.Index{}, controlPlanes: manifest.Index{}, adopted: manifest.Index{}, families: map[manifest.Name]Graph{},
	}
	for _, o := range g {
		for _, ref := range References(o) {
			x.referrers.Add(manifest.Name{Kind: ref.Get("kind").Text(), Namespace: o.Namespace(), Name: ref.Get("name").Text()}, o)
		}
		if aso.KindOf(o.Object) == aso.Cluster && adopted(o) {
			x.adopted.Add(manifest.Name{Namespace: o.Namespace(), Name: o.Get("spec.owner.name").Text()}, o)
		}
	}
	for _, o := range g.All(Types...) {
		cluster := manifest.Name{Namespace: o.Namespace(), Name: x.ClusterName(o)}
		x.families[cluster] = append(x.families[cluster], o)
		if o.IsA(LegacyControlPlane) && cluster.Name != "" {
			x.controlPlanes.Add(cluster, o)
		}
	}
	return x
}

// Contents returns the objects that an object of the AzureASOManaged API embeds, and any other object itself.
func Contents(o manifest.Object) []manifest.Object {
	if !embeds(o) {
		return []manifest.Object{o}
	}
	return xslices.Map(o.Embedded(Resources), func(inner manifest.Object) manifest.Object {
		inner.Object = inner.In(o.Namespace())
		return inner
	})
}

func embeds(o manifest.Object) bool {
	return o.IsA(Infrastructure) || o.IsA(ControlPlane) || o.IsA(Pool)
}

// References returns those of a Cluster or a MachinePool to the provider's objects.
func References(o manifest.Object) []jsondoc.Value {
	switch {
	case o.IsA(Cluster):
		return []jsondoc.Value{o.Get(controlPlaneRef), o.Get(infrastructureRef)}
	case o.IsA(MachinePool):
		return []jsondoc.Value{o.Get(poolRef)}
	}
	return nil
}

// Find returns the object of a type that a name means to another object, or an absent one.
func (x *Index) Find(typ kube.Type, name string, from manifest.Object) manifest.Object {
	return x.objects.Find(manifest.Name{Group: typ.Group(), Kind: typ.Kind, Namespace: from.Namespace(), Name: name}, from)
}

// Namespace returns the Namespace of an object, or an absent one.
func (x *Index) Namespace(o manifest.Object) manifest.Object {
	return x.objects.Find(manifest.Name{Kind: kube.Namespace.Kind, Name: o.Namespace()}, o)
}

// referrer returns the Cluster or the MachinePool that refers to an object, or an absent one.
func (x *Index) referrer(o manifest.Object) manifest.Object {
	return x.referrers.Find(manifest.Name{Kind: o.Kind(), Namespace: o.Namespace(), Name: o.Name()}, o)
}

// ClusterName returns the name of the Cluster that an object belongs to, or "".
func (x *Index) ClusterName(o manifest.Object) string {
	referrer := x.referrer(o)
	switch {
	case o.IsA(Cluster):
		return o.Name()
	case referrer.IsA(Cluster):
		return referrer.Name()
	}
	return cmp.Or(referrer.Get("spec.clusterName").Text(), o.Get("spec.clusterName").Text(), o.Label(ClusterLabel))
}

// Family returns o with the other objects that make up its Cluster.
func (x *Index) Family(o manifest.Object) Graph {
	name := x.ClusterName(o)
	return xslices.Filter(x.families[manifest.Name{Namespace: o.Namespace(), Name: name}], func(other manifest.Object) bool {
		return name != "" || other.Ref() == o.Ref()
	})
}

// controlPlane returns that of a pool of the legacy API, or an absent one.
func (x *Index) controlPlane(pool manifest.Object) manifest.Object {
	return x.controlPlanes.Find(manifest.Name{Namespace: pool.Namespace(), Name: x.ClusterName(pool)}, pool)
}

// Owners returns the objects, of those at hand, whose deletion deletes a resource's object.
func (x *Index) Owners(m Resource) []manifest.Object {
	all := []manifest.Object{x.Namespace(m.Object)}
	if m.By.Exists() {
		all = append(all, m.By, x.referrer(m.By), x.Find(Cluster, x.ClusterName(m.By), m.By))
	}
	if m.By.IsA(LegacyPool) {
		all = append(all, x.controlPlane(m.By))
	}
	for owner := x.Owner(m.Object); owner.Exists(); owner = x.Owner(owner) {
		all = append(all, owner)
	}
	return xslices.Filter(all, manifest.Object.Exists)
}
