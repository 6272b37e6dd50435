package operator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Release is the objects to delete so that an operator lets go of a cluster.
type Release struct {
	// CAPI holds the objects of Cluster API, and ASO those of the operator, each in
	// the order of deletion.
	CAPI, ASO []kube.Object
	Findings  finding.List

	*ManagementCluster
	from    *Route
	cluster aks.ID
}

// Empty reports whether there is nothing to let go of.
func (r *Release) Empty() bool { return len(r.CAPI)+len(r.ASO) == 0 }

// routeOf returns the route by which an ASO object is managed.
func routeOf(m capz.Resource) *Route {
	switch kind := capzOwner(m.ASO()); {
	case m.Legacy(), strings.HasPrefix(kind, "AzureManaged"):
		return Legacy
	case m.By.Exists(), kind != "":
		return CAPZ
	}
	return ASO
}

// PlanRelease finds what manages a cluster by a route, in one namespace or in all.
// It writes nothing.
func (m *ManagementCluster) PlanRelease(ctx context.Context, c *aks.Cluster, from *Route, namespace string) (*Release, error) {
	graph, err := m.inventory(ctx, namespace)
	if err != nil {
		return nil, err
	}
	r := &Release{ManagementCluster: m, from: from, cluster: c.ID()}
	var namespaces []string
	var elsewhere *Route
	expanded, index := graph.Expand(c), graph.Index()
	for _, o := range expanded {
		switch route := routeOf(o); {
		case o.ID.Kind() != aks.KindCluster && (from.capi || route.capi), !aso.Concerns(o.ASO(), o.ID, c.ID()):
		case route != from && (o.By.Exists() || from.capi):
			elsewhere = cmp.Or(elsewhere, route)
			if !from.capi { // Its objects would come back.
				r.Findings.Add(finding.New(finding.ReleaseByHand, o.Source().Ref().String(), "Cluster API manages the cluster through this object.").Fix("Pass --from %s.", route))
			}
		case o.By.Exists():
			namespaces = append(namespaces, o.Namespace())
			r.CAPI = append(r.CAPI, xslices.Map(index.Family(o.By), func(m manifest.Object) kube.Object { return m.Object })...)
		default:
			namespaces = append(namespaces, o.Namespace())
		}
	}
	for _, o := range graph.All(capz.Cluster) {
		if from.legacy && len(r.CAPI) == 0 && c.ID().Equal(aks.ID(o.Annotation(releasing))) {
			r.CAPI = append(r.CAPI, o.Object)
		}
	}
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		objects, err := m.everything(ctx, namespace)
		if err != nil {
			return nil, err
		}
		r.gather(c, objects, expanded)
	}
	r.order()
	if r.Empty() && len(r.Findings) == 0 {
		f := finding.New(finding.NothingToRelease, c.Name(), "No object in %s manages the cluster with %s.", m.Context, from)
		if elsewhere != nil {
			f = finding.New(finding.ReleaseByHand, c.Name(), "The cluster is managed with %s.", elsewhere).Fix("Pass --from %s.", elsewhere)
		}
		r.Findings.Add(f)
	}
	r.checkTopology()
	r.checkAppliers(ctx)
	return r, nil
}

// gather adds the ASO objects of a namespace that stand for the cluster, or that
// Kubernetes would delete with those.
func (r *Release) gather(c *aks.Cluster, objects []kube.Object, expanded []capz.Resource) {
	idOf := aso.IDs(objects, c.ID())
	ours := func(o kube.Object) bool { return aso.Concerns(o, idOf(o), c.ID()) }
	embedded := func(o kube.Object) bool {
		return slices.ContainsFunc(r.CAPI, o.OwnedBy) || slices.ContainsFunc(expanded, func(m capz.Resource) bool {
			return sameObject(m.ASO(), o) && slices.ContainsFunc(r.CAPI, func(by kube.Object) bool { return sameObject(by, m.By.Object) })
		})
	}
	var taken []kube.Object
	var others []string
	rest := slices.Clone(objects)
	for n := -1; n < len(taken); {
		n = len(taken)
		rest = slices.DeleteFunc(rest, func(o kube.Object) bool {
			asked := ours(o) || embedded(o)
			if !asked && !slices.ContainsFunc(taken, o.OwnedBy) {
				return false
			}
			if taken = append(taken, o); !asked {
				others = append(others, o.Kind()+" "+o.Name())
			}
			return true
		})
	}
	// The group's object goes too, if it only observes and serves nothing else.
	for _, o := range rest {
		served := func(other kube.Object) bool { return serves(o, other) }
		if aso.KindOf(o) == aso.Group && capzOwner(o) == "" && aso.PolicyOf(o, kube.Object{}) == aso.Skip &&
			idOf(o).Equal(c.ID().GroupID()) && !slices.ContainsFunc(rest, served) {
			taken = append(taken, o)
		}
	}
	if len(others) > 0 {
		r.Findings.Add(finding.New(finding.ReleaseTakesOthers, c.Name(), "The cluster's objects own these other objects: %s.", strings.Join(others, ", ")))
	}
	r.ASO = append(r.ASO, taken...)
}

// order puts the objects in the route's order, and ASO's children before their owners.
func (r *Release) order() {
	kinds := slices.Concat(r.from.deletionOrder, []string{aso.Cluster.Name, aso.Group.Name})
	for _, objects := range [][]kube.Object{r.CAPI, r.ASO} {
		slices.SortStableFunc(objects, func(a, b kube.Object) int { return slices.Index(kinds, a.Kind()) - slices.Index(kinds, b.Kind()) })
	}
}
