package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// armRequest is an ARM body in a plan, or a pool inside one. Unlike a manifest it comes
// with only part of the live resource: what the code has configured or exported.
type armRequest struct {
	values
	graph      *graph
	kind       aks.Kind
	live, body document
	// configured is the part of live that was sent before, and written the part of body that the code has.
	configured, written jsondoc.Value
	// blind is set if the plan does not hold the resource, so that not even its defaults can be assumed.
	blind   bool
	unknown []jsondoc.Path
	cluster func() aks.Resource
	// attribute returns the one that holds a path of the body.
	attribute func(jsondoc.Path) jsondoc.Path
}

// judge returns the changes that have an impact, with those to the pools inside.
func (a armRequest) judge() []change {
	request := a.request()
	judged := xslices.Map(request.judge(), a.qualify)
	for _, pool := range a.pools() {
		switch {
		case a.form == generic && !pool.live.whole.Exists() && a.configured.GetPath(profilesPath).Len() > 0:
			c := pool.changeTo(jsondoc.Path{"name"})
			c.impact, c.why = aks.Rejected, "A cluster update cannot add a node pool."
			c.remedy = "Declare the node pool as a separate resource."
			judged = append(judged, c)
		case !pool.body.whole.Equal(pool.configured) || len(pool.unknown) > 0:
			judged = append(judged, pool.judge()...)
		}
	}
	return superseded(judged, a.violationsIn(request))
}

// violations returns what Azure refuses in a new resource, and in the pools inside.
func (a armRequest) violations() []change {
	request := Request{Live: absent, Body: func() aks.Resource { return a.identified(a.kind, a.body.whole) }}
	return append(a.violationsIn(request), xslices.FlatMap(a.pools(), armRequest.violations)...)
}

func (a armRequest) violationsIn(request Request) (found []change) {
	if a.kind != aks.KindCluster && a.kind != aks.KindPool {
		return nil
	}
	known := aks.Resource{Doc: without(request.Body().Doc, a.ownUnknown())}
	request.Body, request.Cluster = func() aks.Resource { return known }, a.cluster
	for _, c := range request.violations() {
		if c.kind == a.kind { // A pool inside has a request of its own, which tells it from the others.
			found = append(found, refusing(a.locate(c)))
		}
	}
	return found
}

func without(doc jsondoc.Value, paths []jsondoc.Path) jsondoc.Value {
	for _, path := range paths {
		doc = doc.WithPath(path, jsondoc.Value{})
	}
	return doc
}

func (a armRequest) request() Request {
	unknown := a.ownUnknown()
	live := a.identified(a.kind, aks.Redact(a.kind, a.live.whole))
	r := put{live: live, body: a.body.whole, unknown: unknown}.request()
	r.Cluster = a.cluster
	// What the code never had was left out of every earlier request too.
	r.changes = slices.DeleteFunc(r.changes, func(c change) bool {
		return !c.To.Exists() && !c.unknown && !c.wipes() && !a.configured.GetPath(c.Path).Exists()
	})
	for _, path := range unknown {
		c := a.changeTo(path)
		c.unknown = true
		switch {
		case aks.Dangerous(a.kind, path), aks.ClassOf(a.kind, path) == aks.ReadOnly: // It is there already, or is not sent.
		case a.kind == aks.KindCluster && strings.HasSuffix(strings.ToLower(path[len(path)-1]), "profile"): // Some setting in it may be dangerous.
			r.changes = append(r.changes, c.undecided())
		default:
			r.changes = append(r.changes, c)
		}
	}
	all := slices.Concat(r.changes, a.secrets(), a.defaults(live), a.cleared())
	r.changes = xslices.UniqueBy(all, func(c change) string { return strings.ToLower(c.Path.String()) })
	for i, c := range r.changes {
		r.changes[i] = a.locate(c)
		r.changes[i].deliberate = c.wipes() && a.deliberate(c, func(earlier jsondoc.Value) jsondoc.Value {
			return earlier.At(a.attribute(c.Path))
		})
	}
	return r
}

// ownUnknown returns the unknown paths that no pool inside takes. A list is unknown if any item is.
func (a armRequest) ownUnknown() (paths []jsondoc.Path) {
	for _, path := range a.unknown {
		if path.HasPrefix(profilesPath) && len(path) > len(profilesPath)+1 && path[len(path)-1] != "name" {
			continue
		}
		if i := slices.IndexFunc(path, isIndex); i > 0 {
			path = path[:i]
		}
		paths = append(paths, path)
	}
	return paths
}

// secrets returns the changes to values that a diff passes over, or sees only redacted.
func (a armRequest) secrets() (found []change) {
	for path, leaf := range aks.Redact(a.kind, a.body.whole).Leaves() {
		if aks.IsRedacted(leaf) && !a.body.whole.At(path).Equal(a.live.whole.GetPath(path)) {
			found = append(found, a.changeTo(slices.Clone(path)))
		}
	}
	if a.kind != a.resource.kind {
		return found
	}
	for _, path := range a.writeOnly() {
		c := a.changeTo(path)
		c.sensitive, c.unknown = true, aks.ClassOf(a.kind, path) != aks.Secret
		found = append(found, c)
	}
	return found
}

// defaults returns the dangerous settings that are given Azure's default, where the live value may be another.
func (a armRequest) defaults(live aks.Resource) (found []change) {
	if !a.blind {
		return nil
	}
	for _, d := range aks.Diff(a.kind, live.Doc, a.body.whole) {
		if !d.From.Exists() && aks.Dangerous(a.kind, d.Path) {
			found = append(found, a.changeTo(d.Path))
		}
	}
	return found
}

// cleared returns the properties of a network that a patch sets to null or to an empty list. azapi
// sends those as they are, and so they clear a live value that the plan may not show.
func (a armRequest) cleared() (found []change) {
	if a.form != patch || !slices.Contains(networkKinds, a.kind) {
		return nil
	}
	earlier := embedded(a.before.Field("body")).Get("properties")
	for name, v := range a.written.Get("properties").Fields() {
		empty := !v.Exists() || v.Equal(jsondoc.Array())
		if empty && (!earlier.Has(name) || !earlier.Field(name).Equal(v)) {
			c := a.changeTo(jsondoc.Path{"properties", name})
			c.why = "This change clears the live value, which the plan may not show."
			found = append(found, c)
		}
	}
	return found
}

func (a armRequest) changeTo(path jsondoc.Path) change {
	return a.locate(change{Change: aks.Change{Path: path, From: a.live.whole.GetPath(path), To: a.body.whole.GetPath(path)}, kind: a.kind})
}

// locate gives a change its origin in the plan.
func (a armRequest) locate(c change) change {
	told := c.Path
	if a.kind == aks.KindCluster && aks.InNetwork(told) { // The finding describes the whole network.
		told = told[:2]
	}
	c.sensitive = c.sensitive || a.live.hides(told) || a.body.hides(told) || c.holdsSecret()
	named := c.Path
	if collection, inside := xslices.Find(aks.Collections(a.kind), named.HasPrefix); inside && c.sensitive {
		named = collection // Its keys are as sensitive as its values.
	}
	c.subject = a.subject
	_, c.attribute = key(a.attribute(named))
	return c
}

// qualify corrects a verdict that takes a live value for unset, when the plan only does not show it.
func (a armRequest) qualify(c change) change {
	network := a.kind == aks.KindCluster && aks.InNetwork(c.Path) && !aks.InPodRange(c.Path)
	unseen := !c.From.Exists()
	if network {
		unseen = !a.live.whole.Get("properties.networkProfile.networkPlugin").Exists()
	}
	switch {
	case !unseen || !c.impact.AtLeast(aks.Reimages):
	case a.blind || c.impact == aks.Rejected:
		c.impact, c.code = aks.Unclassified, finding.ValueUnknown
		c.why = "The plan does not show the live value, and changing it would be disruptive."
		c.remedy = "Compare the value with the live one. To make plans show the live value, add it to response_export_values."
	default:
		return c.noting("The plan does not show whether Azure has this value already.")
	}
	return c
}

// pools returns a request for each pool that the code has in a cluster's body.
func (a armRequest) pools() (pools []armRequest) {
	if a.kind != aks.KindCluster {
		return nil
	}
	live, body := a.live.pools(), a.body.pools()
	configured, written := document{whole: a.configured}.pools(), document{whole: a.written}.pools()
	for i, profile := range a.written.GetPath(profilesPath).Items() {
		name, at := profile.Get("name").Text(), profilesPath.Join(strconv.Itoa(i))
		if name == "" {
			continue
		}
		pool := armRequest{
			values: a.values, graph: a.graph, kind: aks.KindPool, live: live(name), body: body(name),
			configured: configured(name).whole, written: written(name).whole,
			cluster: func() aks.Resource { return a.identified(aks.KindCluster, a.body.whole) },
			attribute: func(path jsondoc.Path) jsondoc.Path {
				if path[0] == "properties" {
					path = path[1:]
				}
				return a.attribute(at.Join(path...))
			},
		}
		if !a.does("create") || a.form == patch {
			pool.cluster = a.graph.clusterFor(a.resource)
		}
		if !pool.live.whole.Exists() && a.id != "" {
			pool.live = a.graph.state(aks.KindPool, a.id.Child("agentPools", name))
		}
		if a.form == patch {
			pool.body = pool.live.merge(pool.body)
		}
		pool.blind = a.blind || !pool.live.whole.Exists()
		for _, path := range a.unknown {
			if path.HasPrefix(at) && len(path) > len(at) {
				pool.unknown = append(pool.unknown, jsondoc.Path{"properties"}.Join(path[len(at):]...))
			}
		}
		pools = append(pools, pool)
	}
	return pools
}
