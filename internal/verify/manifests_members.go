package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
)

// This file holds the checks of a cluster's objects that are not about one request.

// conflict returns what it means that two objects stand for one resource.
func conflict(m, other member) finding.List {
	sameName := manifest.NameOf(m.ASO()) == manifest.NameOf(other.ASO())
	switch {
	case sameName && m.Equal(other.Value), m.ID.Kind() == aks.KindGroup && m.Policy == aso.Skip && other.Policy == aso.Skip:
		return nil
	case sameName && m.entry.deployment.Name != other.entry.deployment.Name:
		return finding.List{m.Finding(finding.ValueUnknown, "metadata.name", "%s and %s each have a version of this object, "+
			"and it is not known which is applied to this cluster.",
			other.entry.deployment.Name, m.entry.deployment.Name).Fix("Pass only the path of the version that is applied.")}
	}
	return finding.List{m.Finding(finding.AlreadyClaimed, "metadata.name", "%s also describes %s.", describe(other.Resource), m.ID.Name()).Fix("Keep only one of the two objects.")}
}

func describe(m capz.Resource) string {
	name := m.Source().Ref().String()
	if at := m.Place(jsondoc.Split("metadata.name")); at.File != "" {
		return fmt.Sprintf("%s, at %s:%d,", name, at.File, at.Line)
	}
	return name
}

// policyFindings says what an object's policy lets happen.
func policyFindings(m capz.Resource, namespace manifest.Object) (found finding.List) {
	if m.Legacy() {
		return nil
	}
	at := m.Object
	if at.Annotation(aso.PolicyAnnotation) == "" {
		at = namespace
	}
	place := at.Place(jsondoc.Path{"metadata", "annotations", aso.PolicyAnnotation})
	if text := at.Annotation(aso.PolicyAnnotation); text != "" && aso.Policy(text) != m.Policy {
		found.Add(finding.New(finding.PolicyMisspelt, at.Kind()+" "+at.Name(), "The reconcile policy is %q.", text).At(place.File, place.Line))
	}
	for key := range m.Get("metadata.annotations").Fields() {
		if key != aso.PolicyAnnotation && strings.Contains(key, "serviceoperator") && strings.HasSuffix(strings.ToLower(key), "policy") && m.Policy == aso.Manage {
			found.Add(m.Finding(finding.PolicyMisspelt, "metadata.annotations", "The operator does not read the annotation %s.", key).Fix("Write %s.", aso.PolicyAnnotation))
		}
	}
	switch {
	case m.Policy != aso.Manage:
	case m.ID.Kind() == aks.KindGroup && m.Owned:
		found.Add(m.Finding(finding.GroupDeleted, "metadata.name", "CAPZ owns this object, and its reconcile policy is manage, "+
			"so deleting the Cluster object deletes everything in %s.", m.ID.Name()))
	case m.ID.Kind() == aks.KindGroup, m.ID.Kind() == aks.KindCluster, m.ID.Kind() == aks.KindPool:
		found.Add(m.Finding(finding.DeletedWithObject, "metadata.name", "The reconcile policy is manage, so deleting this object deletes %s in Azure.", m.ID.Name()))
	}
	return found
}

// forOwnGroup returns findings with only a warning that a resource group or network goes with the
// Cluster, if CAPZ made it for this cluster alone. That is so if the cluster goes too, CAPZ has not
// adopted it, and nothing that belongs to others is known to be in the group.
func (s *survey) forOwnGroup(found finding.List, c *aks.Cluster, d description) finding.List {
	if !found.Contains(finding.GroupDeleted) {
		return found
	}
	i := slices.IndexFunc(d.own, func(m member) bool { return m.ID.Equal(c.ID()) })
	if i < 0 || !d.own[i].By.Exists() || d.own[i].Policy != aso.Manage {
		return found
	}
	foreign := func(r aks.Resource) bool {
		id := r.ID()
		described := slices.ContainsFunc(d.used, func(m member) bool { return id.Within(m.ID) })
		tagged := r.OwnedByCAPZ(s.ClusterName(d.own[i].By))
		return id.Parent().Equal(c.ID().GroupID()) && id.Kind() != aks.KindRoleAssignment && !described && !tagged
	}
	if slices.ContainsFunc(c.Related, foreign) || s.tenants[aso.KubeName(c.ID().Group())].Len() > 1 {
		return found
	}
	for i, f := range found {
		if f.Code == finding.GroupDeleted {
			found[i] = f.Soften()
		}
	}
	return found
}

// withoutFirstCount returns the findings about a member that is deployed already. CAPZ sends
// the count of an autoscaled pool only until its object has a status.
func withoutFirstCount(found finding.List, m member) finding.List {
	if !m.Owned || !m.Get("spec.enableAutoScaling").True() {
		return found
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Change != nil && f.Change.Attribute == "count" })
}

// missingPools finds the live pools that no object stands for, but for those that are known to be
// removed. Unless it is certain that they had none before, they may be deleted.
func (v *verification) missingPools(c *aks.Cluster, d, before description, removed map[string]bool) (found finding.List) {
	certain := v.base.complete(before)
	at, described := d.own[0], map[string]bool{}
	for _, m := range d.own {
		if m.ID.Equal(c.ID()) {
			at = m
			for _, name := range m.Get("spec.agentPoolProfiles").Pluck("name") {
				described[strings.ToLower(name)] = true
			}
		} else if m.ID.Kind() == aks.KindPool {
			described[strings.ToLower(m.ID.Name())] = true
		}
	}
	for _, pool := range c.Pools() {
		f := at.Source().Finding(finding.PoolMissing, "metadata.name", "The manifests have no object for the node pool %s.", pool.Name())
		switch {
		case described[strings.ToLower(pool.Name())], removed[pool.ID().Key()], len(described) == 0 && !at.ID.Equal(c.ID()):
		case certain, len(described) == 0, pool.Property("mode").Is("ManagedSystem"):
			found.Add(f.Soften().Fix("To manage the node pool, add an object for it. `akshift adopt` writes one for each node pool."))
		case v.base.given:
			found.Add(f.Fix("The base does not show all of this cluster's earlier objects. " +
				"Pass a --base that does, or accept this finding with --accept if the node pool never had an object."))
		default:
			found.Add(f)
		}
	}
	return found
}

// detachments finds what the object of a cluster's subnet takes off it, as a subnet is sent whole.
func detachments(m member, c *aks.Cluster) (found finding.List) {
	live, _ := c.Find(m.ID)
	for _, part := range []string{"routeTable", "natGateway", "networkSecurityGroup"} {
		if id := live.Ref(part + ".id"); m.Kind() == aso.Subnet.Name && m.Policy != aso.Skip && id != "" && !m.Get("spec."+part).Exists() {
			found.Add(m.Finding(finding.WipedByOmission, "spec."+part, "The object omits %s, so %s would be detached from the nodes' subnet.", part, id.Name()).
				Fix("Set spec.%s.reference.armId to %s.", part, id))
		}
	}
	return found
}
