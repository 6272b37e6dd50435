package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// operations holds what a POST to a cluster or a pool does, by its name in lower case.
// The sources are the specification of the API, certificate-rotation.md and node-disruption-policy.md.
var operations = map[string]struct {
	impact aks.Impact
	what   string
}{
	"start":                        {aks.InPlace, "This action starts the cluster."},
	"stop":                         {aks.Reimages, "This action stops the control plane and every node."},
	"upgradenodeimageversion":      {aks.Reimages, "This action upgrades the node pool to the latest node image, which reimages nodes."},
	"rotateclustercertificates":    {aks.Rebuilds, "This action recreates every node, scale set and disk, with up to 30 minutes of downtime."},
	"resetserviceprincipalprofile": {aks.Reimages, "This action resets the service principal, which reimages nodes."},
}

// action judges an azapi_resource_action or an action block. A replacement may send two requests.
func (g *graph) action(r *resource) verdict {
	v := r.values()
	if r.Mode != managed && r.Mode != invoked {
		return g.query(v)
	}
	result := aside("This action sends no request in this plan.")
	if r.does("delete") && v.before.Field("when").Is("destroy") {
		result = g.operation(r, v.before, jsondoc.Value{})
	}
	if r.writes() && !v.after.Field("when").Is("destroy") {
		if next := g.operation(r, v.after, v.unknown); len(result.findings) == 0 {
			result = next
		} else {
			result.findings.Add(next.findings...)
		}
	}
	return result
}

// query judges an action that is a data source. Its method is GET or POST, and one that is not known yet is the default.
func (g *graph) query(v values) verdict {
	result := g.operation(v.resource, v.after, v.unknown.Without("method"))
	if len(result.findings) == 0 {
		return result
	}
	return judged(v.unclassified("This is a data source, and its request may change a cluster each time that Terraform reads it.").
		Fix("Make it a resource, which sends its request once."))
}

func (g *graph) operation(r *resource, config, unknown jsondoc.Value) verdict {
	if r.Type != actionType {
		inCluster := func(id aks.ID) bool { return clusterOf(id) != "" }
		if strings.HasPrefix(string(r.Type), "azurerm_kubernetes_") || slices.ContainsFunc(idsIn(config), inCluster) {
			return judged(r.unclassified("This action targets a cluster, and akshift does not know " + string(r.Type) + "."))
		}
		return aside("This action does not refer to a cluster.")
	}
	kind, id := azapiTarget(config)
	name, method := strings.ToLower(config.Field("action").Text()), strings.ToUpper(cmp.Or(config.Field("method").Text(), "POST"))
	known := !unknown.Field("action").True() && !unknown.Field("method").True()
	if child := id.Child(name); method != "POST" && child.Valid() { // Such as routes/default, on a table.
		kind, id, name = spelt(child.Kind()), child, ""
	}
	switch op, listed := operations[name]; {
	case kind != "" && !partOfCluster(kind) && !g.inNetwork(kind, id) && !strings.Contains(name, "managedclusters/"):
		return aside("This action targets neither a cluster nor a resource that a cluster uses.")
	case !known:
	case method == "GET", method == "HEAD", method == "POST" && strings.HasPrefix(name[strings.LastIndex(name, "/")+1:], "list"):
		return aside(onlyReads)
	case method == "DELETE" && name == "":
		return judged(r.whole(outcomes[aks.Replaces].code, aks.Replaces, "This action deletes the resource."+g.lossOf(id)).Fix("Remove the action."))
	case method == "POST" && listed && partOfCluster(kind):
		return judged(r.whole(outcomes[op.impact].code, op.impact, op.what).Fix("If that is not intended, remove the action."))
	}
	return judged(r.unclassified("This action sends a request to a cluster, or to a resource that a cluster uses, " +
		"and akshift does not know the request's impact."))
}

// inNetwork reports whether a resource is a group that a cluster uses, or a part of a cluster's network.
func (g *graph) inNetwork(kind aks.Kind, id aks.ID) bool {
	if kind == kindRoute {
		return g.inUse[id.Parent().Key()] || isPodRoute(id)
	}
	return slices.Contains(networkKinds, kind) && g.inUse[id.Key()] || g.egress[id.Key()]
}

// lossOf returns a sentence on what the deletion of a route or of a way out does to a cluster's traffic, or "".
func (g *graph) lossOf(id aks.ID) string {
	switch table := id.Parent().Key(); {
	case g.egress[id.Key()]:
		return " " + egressChanges
	case isPodRoute(id):
		return " " + podRoutes.consequence
	case defaultRoutes.matches(g.routes[table].named(id.Name())) && g.vitalTables[defaultRoutes]()[table]:
		return " " + defaultRoutes.consequence
	}
	return ""
}
