package verify

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// graph is how the resources of the plans depend on each other. Its keys are those of IDs.
type graph struct {
	// inUse holds each cluster and its parts, their networks, and all above those.
	inUse map[string]bool
	// groups holds the names of the resource groups among those, in lower case.
	groups map[string]bool
	// referrers holds the clusters and pools that name any other resource, or one below it.
	referrers map[string][]*resource
	owners    map[string]*owner
	// created holds the addresses of the clusters and pools to create.
	created map[creation]string
	// newClusters holds those that each plan creates, and lateReads the plans that look one up during the apply.
	newClusters map[*planFile][]*owner
	lateReads   map[*planFile]bool
	wiring
	// vitalTables holds the route tables from which a cluster needs each sort of route.
	vitalTables map[*vitalRoutes]func() map[string]bool
}

type creation struct {
	plan *planFile
	kind aks.Kind
	name string
}

// owner is the entry that manages an Azure resource.
type owner struct {
	*resource
	patches []*resource
	// live is the resource before the plan, and result as the plan leaves it.
	live   func() document
	result func() aks.Resource
}

func newOwner(r *resource) *owner {
	o := &owner{resource: r, live: sync.OnceValue(r.live)}
	o.result = sync.OnceValue(o.leaves)
	return o
}

func newGraph(resources []*resource) *graph {
	g := &graph{
		inUse: map[string]bool{}, groups: map[string]bool{}, referrers: map[string][]*resource{}, owners: map[string]*owner{},
		created: map[creation]string{}, newClusters: map[*planFile][]*owner{}, lateReads: map[*planFile]bool{},
		vitalTables: map[*vitalRoutes]func() map[string]bool{},
	}
	resources = xslices.Filter(resources, func(r *resource) bool { return r.flaw == "" && !r.deferred })
	for _, r := range resources {
		g.add(r)
	}
	for _, r := range resources {
		if o := g.owners[r.id.Key()]; o != nil && r.form == patch && r.writes() {
			o.patches = append(o.patches, r)
		}
	}
	g.wiring = newWiring(resources)
	g.followWiring(resources)
	for _, vital := range allVitalRoutes {
		g.vitalTables[vital] = sync.OnceValue(func() map[string]bool { return g.tablesWith(vital, resources) })
	}
	g.findCascades(resources)
	return g
}

func (g *graph) add(r *resource) {
	if r.form == unrelated {
		return
	}
	if r.kind != aks.KindFleetMember && r.cluster != "" {
		g.use(r.cluster, r.id)
	}
	for _, id := range r.refers {
		g.refer(r, id)
	}
	if r.does("read") && (r.kind == "" || r.isClusterOrPool()) {
		g.lateReads[r.plan] = true
	}
	if !r.owns() {
		return
	}
	o := newOwner(r)
	if r.id != "" {
		g.owners[r.id.Key()] = o
	}
	if r.does("create") && r.kind == aks.KindCluster {
		g.newClusters[r.plan] = append(g.newClusters[r.plan], o)
	}
	if r.does("create") && !r.does("delete") && r.isClusterOrPool() {
		g.created[creation{r.plan, r.kind, strings.ToLower(r.name)}] = r.Address
	}
}

func (g *graph) use(ids ...aks.ID) {
	for _, id := range ids {
		for ; id.Valid() && !g.inUse[id.Key()]; id = id.Parent() {
			g.inUse[id.Key()] = true
			if above := id.Parent(); above != "" && above.Parent() == "" {
				g.groups[strings.ToLower(id.Name())] = true
			}
		}
	}
}

func (g *graph) refer(r *resource, id aks.ID) {
	switch {
	case g.inUse[id.Key()]:
	case id.Kind() == aks.KindSubnet:
		g.use(id)
	default:
		for more := true; more; more = id.Valid() {
			g.referrers[id.Key()] = append(g.referrers[id.Key()], r)
			id = id.Parent()
		}
	}
}

// concerns reports whether a resource is a cluster, part of one, or a group or network that one uses.
func (g *graph) concerns(r *resource) bool {
	switch {
	case r.form == unrelated, r.form == deployment, r.Mode != managed && r.Mode != invoked:
		return false
	case r.kind == kindRoute:
		return g.inUse[r.id.Parent().Key()]
	case slices.Contains(networkKinds, r.kind):
		return g.inUse[r.id.Key()] || r.isLink() && g.inUse[idIn(parsed(r.Change.After), "subnet_id").Key()]
	case r.form == action:
		return partOfCluster(r.kind)
	}
	return true
}

// forNewCluster reports whether r belongs to a cluster that its plan creates. Nothing
// else leaves the ID of a cluster unknown, but a data source that is read during the apply.
func (g *graph) forNewCluster(r *resource) bool {
	return r.id == "" && r.cluster == "" && len(g.newClusters[r.plan]) > 0 && !g.lateReads[r.plan] && !parsed(r.Change.AfterUnknown).IsZero()
}

// clusterFor returns the cluster of a pool as the plan leaves it, or nil if the plan does not hold it.
func (g *graph) clusterFor(r *resource) func() aks.Resource {
	o := g.owners[r.cluster.Key()]
	if created := g.newClusters[r.plan]; len(created) == 1 && g.forNewCluster(r) {
		o = created[0]
	}
	if o == nil || o.form == opaque || o.does("delete") && !o.does("create") {
		return nil
	}
	return o.result
}

// state returns a live resource, as far as the entry that manages it or its cluster shows.
func (g *graph) state(kind aks.Kind, id aks.ID) document {
	if o := g.owners[id.Key()]; o != nil {
		return o.live()
	}
	if o := g.owners[clusterOf(id).Key()]; o != nil && kind == aks.KindPool {
		return o.live().pools()(id.Name())
	}
	return document{}
}

// live returns the resource before the change, as far as the entry shows it.
func (r *resource) live() document {
	switch r.form {
	case typed:
		return r.prior().apply(func(attributes jsondoc.Value) jsondoc.Value { return azurerm.Document(r.Type, attributes).Doc })
	case generic, patch:
		return r.armState()
	}
	return document{}
}

// prior returns the attributes before the change.
func (r *resource) prior() document {
	return concealed(parsed(r.Change.Before), parsed(r.Change.BeforeSensitive))
}

// leaves returns a cluster after the change and its patches, without what is not known yet.
func (o *owner) leaves() aks.Resource {
	const wanted, running = "properties.kubernetesVersion", "properties.currentKubernetesVersion"
	live, doc := o.live().whole, azurerm.Document(o.Type, parsed(o.Change.After)).Doc
	if o.form == generic {
		doc = o.values().body().whole.With(running, live.Get(running))
	}
	for _, p := range o.patches {
		v := p.values()
		doc = without(merged(doc, v.body().whole), v.unknownPaths())
	}
	if !doc.Get(wanted).Equal(live.Get(wanted)) {
		doc = doc.Without(running)
	}
	return o.identified(aks.KindCluster, doc)
}

// identified gives a document the ID that tells its kind. A new resource gets a placeholder.
func (r *resource) identified(kind aks.Kind, doc jsondoc.Value) aks.Resource {
	id := r.id
	if id == "" || kind != r.kind {
		id = cmp.Or(r.cluster, aks.ClusterID("new", "new", "new"))
		if kind == aks.KindPool {
			id = id.Child("agentPools", cmp.Or(doc.Get("name").Text(), r.name, "new"))
		}
	}
	return aks.Resource{Doc: doc.WithField("id", jsondoc.String(id))}
}

// findCascades gives each deletion that follows from another to the outermost of those.
func (g *graph) findCascades(resources []*resource) {
	deleted := map[string]*resource{}
	for _, r := range resources {
		if r.does("delete") && r.owns() && r.id != "" {
			deleted[r.id.Key()] = r
		}
	}
	for _, r := range resources {
		if !r.does("delete") || !r.owns() && !r.isLink() && g.referrers[r.id.Key()] == nil {
			continue
		}
		// A cause that gets only a warning must not stand for a deletion that does harm.
		if cause := r.cause(deleted); cause != nil && (g.concerns(cause) || !g.concerns(r) && g.referrers[r.id.Key()] == nil) {
			r.cascades, cause.dependents = true, append(cause.dependents, r.subject)
		}
	}
}

// cause returns the outermost resource whose deletion deletes r, or nil.
func (r *resource) cause(deleted map[string]*resource) (cause *resource) {
	above := r.id.Parent()
	switch {
	case r.isLink():
		above = r.id
	case r.kind == aks.KindFleetMember:
		above = r.cluster
	}
	for ; above != ""; above = above.Parent() {
		cause = cmp.Or(deleted[above.Key()], cause)
	}
	return cause
}
