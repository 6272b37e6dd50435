package verify

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// vitalRoutes are routes that some clusters cannot do without.
type vitalRoutes struct {
	what, consequence string
	matches           func(route) bool
	neededBy          func(*aks.Cluster) bool
	// byName is set if the name alone tells such a route. It then shows a cluster that the plan may lack.
	byName bool
	// These are the codes for a route that is changed, one that is deleted, and a table that leaves its subnet.
	changed, deleted, detached finding.Code
	// remedy is for a change to the list of routes, whose attribute it takes.
	remedy string
}

var (
	podRoutes = &vitalRoutes{
		what: "kubenet's pod routes", consequence: "Pods on different nodes would not reach each other.",
		matches:  func(r route) bool { return podRouteName.MatchString(r.name) },
		neededBy: (*aks.Cluster).Kubenet, byName: true,
		changed: finding.WipedByOmission, deleted: finding.ChangeReplaces, detached: finding.PodRoutesDetached,
		remedy: "Declare each of your own routes as a separate resource, and put %s in ignore_changes so that AKS can manage it.",
	}
	defaultRoutes = &vitalRoutes{
		what: "the default route of a userDefinedRouting cluster", consequence: "The cluster's egress traffic would take another path, or stop.",
		matches:  func(r route) bool { return r.prefix == "0.0.0.0/0" || r.prefix == "::/0" },
		neededBy: func(c *aks.Cluster) bool { return c.Property("networkProfile.outboundType").Is("userDefinedRouting") },
		changed:  finding.EgressChanged, deleted: finding.EgressChanged, detached: finding.EgressChanged,
		remedy: "Keep the default route in %s as it is, or first check that the new egress path works.",
	}
	allVitalRoutes = []*vitalRoutes{podRoutes, defaultRoutes}
)

// podRouteName matches the name of a node, or any name that ends in ____ and a pod range without its punctuation.
var podRouteName = lazyregexp.New(`(?i)____[0-9a-f]+$|^aks-[a-z0-9]+-(\d+-vmss[0-9a-z]{6}|\d{6,}-[a-z]*\d+)$`)

func isPodRoute(id aks.ID) bool {
	return spelt(id.Kind()) == kindRoute && podRouteName.MatchString(id.Name())
}

// tablesWith returns the route tables from which a cluster needs such routes, by the keys of their IDs.
func (g *graph) tablesWith(vital *vitalRoutes, resources []*resource) map[string]bool {
	clusters, tables := map[string]bool{}, map[string]bool{}
	for _, r := range resources {
		if r.kind == aks.KindCluster && vital.neededBy(cluster(aks.Resource{Doc: r.live().whole})) {
			clusters[r.cluster.Key()] = true
		}
	}
	for _, r := range xslices.Filter(resources, func(r *resource) bool { return clusters[r.cluster.Key()] }) {
		for _, subnet := range r.refers {
			for _, table := range g.attached[slot{aks.ID(subnet.Key()), tableSlot}] {
				tables[table.Key()] = true
			}
		}
	}
	for table, routes := range g.routes {
		tables[table] = tables[table] || vital.byName && slices.ContainsFunc(routes.all(), vital.matches)
	}
	return tables
}

// withRoutes returns the findings on a change to a network, with what it does to vital routes.
func (g *graph) withRoutes(w rewiring, found finding.List) finding.List {
	var harm finding.List
	for _, vital := range allVitalRoutes {
		guard := routeGuard{vital, w, g.vitalTables[vital], g.routes[w.table().Key()]}
		switch {
		case w.deletes() && w.kind == kindRoute:
			harm.Add(guard.deletion()...)
		case w.deletes():
			if guard.inTable() || len(guard.detachment()) > 0 {
				found[0].Message += " That removes " + vital.what + ". " + vital.consequence
			}
		case w.kind == kindRoute, w.kind == aks.KindRouteTable:
			harm.Add(guard.rewrite()...)
		case !w.unforeseenSlots():
			found.Add(guard.detachment()...)
		}
	}
	if len(harm) == 0 {
		return found
	}
	return append(slices.DeleteFunc(found, func(f finding.Finding) bool {
		return f.Change != nil && (w.kind == kindRoute || strings.HasPrefix(f.Change.Attribute, w.routeList().String()))
	}), harm...)
}

// routeList returns the attribute that holds a table's routes.
func (r *resource) routeList() jsondoc.Path {
	if r.hasBody() {
		return jsondoc.Path{"body", "properties", "routes"}
	}
	return jsondoc.Path{"route"}
}

// routeGuard judges what one entry does to one sort of vital routes.
type routeGuard struct {
	*vitalRoutes
	rewiring
	tables func() map[string]bool
	// shown holds the routes of the entry's table that the plan shows.
	shown routeSet
}

// inTable reports whether a cluster needs such routes from the entry's table.
func (g routeGuard) inTable() bool { return g.tables()[g.table().Key()] }

func (g routeGuard) vital(r route) bool { return g.matches(r) && (g.byName || g.inTable()) }

func (g routeGuard) deletion() finding.List {
	if !slices.ContainsFunc(g.before.routes, g.vital) {
		return nil
	}
	f := g.whole(g.deleted, aks.Replaces, "This route would be deleted. That removes "+g.what+". "+g.consequence)
	return finding.List{f.Fix("To stop managing it without deleting it, use a removed block with destroy = false.")}
}

func (g routeGuard) detachment() (found finding.List) {
	for _, at := range g.slots() {
		if at.property == tableSlot && slices.ContainsFunc(g.lost(at), func(table aks.ID) bool { return g.tables()[table.Key()] }) {
			message := "The subnet " + g.nameable(at.holder.Name()) + " would lose the route table that contains " + g.what + ". "
			found.Add(g.whole(g.detached, aks.InPlace, message+g.consequence))
		}
	}
	return found
}

// rewrite judges an update of a route, or of a table.
func (g routeGuard) rewrite() finding.List {
	kept := map[route]bool{}
	for _, r := range g.after.routes {
		kept[g.identity(r)] = true
	}
	changed := xslices.Filter(g.before.routes, func(r route) bool { return !kept[g.identity(r)] })
	lost, list := xslices.Filter(changed, g.vital), g.routeList()
	hidden := func() bool { return g.inTable() && !slices.ContainsFunc(g.shown.all(), g.matches) }
	var f finding.Finding
	switch {
	case len(lost) > 0 && g.unforeseen(list):
		f = g.whole(finding.ValueUnknown, aks.Unclassified, "The routes are not known until the apply. They currently include "+g.what+".")
	case len(lost) > 0:
		names := ui.Some(xslices.Map(lost, route.label), 3, " and more")
		f = g.whole(g.changed, aks.InPlace, "This update would remove or change "+g.what+": "+names+". "+g.consequence)
	case g.overwrites && hidden():
		f = g.unclassified("This update sends the whole route table, and so may remove " + g.what + ", which the plan does not show.")
	case !g.byName && slices.ContainsFunc(changed, func(r route) bool { return r.prefix == "" }) && hidden():
		f = g.unclassified("This update may change " + g.what + ", which the plan does not show.")
	default:
		return nil
	}
	if g.kind == kindRoute {
		return finding.List{f.Fix("Leave the route as it is.")}
	}
	f.Change.Attribute = list.String()
	return finding.List{f.Fix(g.remedy, list)}
}

// identity returns what must stay the same in a route.
func (g routeGuard) identity(r route) route {
	if !g.byName {
		r.name = ""
	}
	return route{name: strings.ToLower(r.name), prefix: r.prefix, hopType: strings.ToLower(r.hopType), hop: r.hop}
}

func (r route) label() string {
	if r.sensitive {
		return unnamed
	}
	return r.name
}
