package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// target is the one cluster that the user asked about. Its Cluster is nil for a whole repository.
type target struct {
	*aks.Cluster
	description
}

// unjudged returns why an object that was compared with no cluster can be set aside, or else
// the findings that say why it cannot.
func (v *verification) unjudged(s *survey, e *entry, t target) (reason string, found finding.List) {
	var others []string
	for _, m := range e.resources {
		if aso.KindOf(m.ASO()) == nil || aso.KindOf(m.ASO()) == aso.Group {
			continue
		}
		if f, unread := v.unreadCluster(m); unread && len(f) == 0 {
			return "This object's cluster could not be read.", nil
		} else if unread {
			return "", f
		}
		found.Add(s.attribute(m, t)...)
		others = append(others, m.Cluster().Short())
	}
	ofCAPZ := slices.ContainsFunc(capz.Types, e.IsA)
	switch {
	case len(found) > 0:
		return "", found
	case len(others) > 0:
		return "This object belongs to another cluster, " + others[0] + ".", nil
	case e.IsA(capz.LegacyPool):
		return "", append(capz.UnknownFields(e.Object), e.Finding(finding.ValueUnknown, "metadata.name", "Nothing in the manifests links this object "+
			"to a control plane, so it is not known which cluster the node pool %s belongs to.",
			cmp.Or(e.Get("spec.name").Text(), e.Name())).Fix("Verify this object together with its MachinePool, its Cluster and their control plane, "+
			"in the same namespace."))
	case e.IsA(capz.ControlPlane), e.IsA(capz.Pool):
		return "", finding.List{e.Finding(finding.InputUnread, capz.Resources, "%s contains no cluster or node pool.", capz.Resources).Fix("Correct the field.")}
	case ofCAPZ:
		return s.unjudgedCAPI(e)
	case len(e.resources) > 0:
		return "akshift checks this kind only if it is a cluster's resource group, or if a cluster would lose the resource.", nil
	case e.Kind() == "":
		return "This document is not a Kubernetes object.", nil
	}
	return "This kind does not describe an AKS cluster.", nil
}

// unjudgedCAPI is [verification.unjudged] for an object that only ties others together.
func (s *survey) unjudgedCAPI(e *entry) (reason string, found finding.List) {
	for _, ref := range capz.References(e.Object) {
		kind, name := ref.Get("kind").Text(), ref.Get("name").Text()
		if i := slices.IndexFunc(capz.Types, func(typ kube.Type) bool { return typ.Kind == kind }); i >= 0 && !s.Find(capz.Types[i], name, e.Object).Exists() {
			return "", finding.List{e.Finding(finding.ValueUnknown, "spec", "This object refers to the %s %s, which is not in the manifests.", kind, name).
				Fix("Verify the two objects together, in the same namespace.")}
		}
	}
	return "This object has no settings for any cluster that was checked.", nil
}

// attribute returns no finding if a resource is surely about another cluster than the target.
func (s *survey) attribute(m capz.Resource, t target) finding.List {
	id := m.Cluster()
	doubt := func(field, format string, args ...any) finding.List {
		return finding.List{m.Finding(finding.ValueUnknown, field, format, args...).
			Fix("If the object is meant for this cluster, correct its Azure name and its owner, or verify it together with that owner.")}
	}
	switch {
	case !m.Get("spec.owner").Exists() && !id.Valid():
		return finding.List{m.Finding(finding.ManifestRefused, "spec", "This object has no spec.owner, which ASO requires.").Fix("Set spec.owner.")}
	case manifest.Variable.MatchString(string(id)):
		if t.Cluster != nil && id.Valid() && (!mayBe(id.Name(), t.Name()) || s.Certain(m.Object) && !mayBe(id.Group(), t.ID().Group())) {
			return nil
		}
		names := xslices.Unique(variableCheck{}.in(jsondoc.String(id)))
		return finding.List{m.Source().Finding(finding.VariableUnset, "metadata.name", "Because of the unsubstituted variable %s, "+
			"it is not known which cluster this object belongs to.", strings.Join(names, " and "))}
	case m.Get("spec.owner.group").Exists() && !m.Get("spec.owner.group").Is(aso.ContainerService), id.Valid() && id.Kind() != aks.KindCluster && aso.KindOf(m.ASO()) == aso.Extension:
		return nil // An extension may be on a cluster of Azure Arc.
	case !id.Valid() || id.Kind() != aks.KindCluster:
		return doubt("spec.owner", "The owner is neither a name nor a valid resource ID, so it is not known which cluster this object belongs to.")
	case t.Cluster == nil:
		return doubt("spec.owner", "This object describes %s, which is not the cluster that was read under that name.", id.Short())
	case id.Group() == unknown:
		return doubt("spec.owner.name", "The owner %s is not in the manifests, so it is not known whether the owner is this cluster.", id.Name())
	case m.ID.Equal(id) && strings.EqualFold(id.Name(), t.Name()) && !s.Certain(m.Object):
		return doubt("spec.owner.name", "The owner %s is not in the manifests, so it is not known whether the owner is this cluster's resource group.", id.Group())
	case !m.ID.Equal(id) && t.has(t.ID()) && s.Owner(m.Object).Exists() && s.Certain(m.Object):
		return nil // Any doubt is about the object of its own cluster.
	}
	return t.lookalike(m, doubt)
}

// lookalike finds that a resource of another cluster was probably meant for the target.
func (t target) lookalike(m capz.Resource, doubt func(field, format string, args ...any) finding.List) finding.List {
	id := m.Cluster()
	sameName, sameGroup := strings.EqualFold(id.Name(), t.Name()), strings.EqualFold(id.Group(), t.ID().Group())
	subscription := id.Subscription()
	switch isCluster := m.ID.Equal(id); {
	case m.Legacy() && isCluster && len(t.own) == 0 && (sameName || sameGroup):
		meant := aks.ClusterID(strings.Replace(subscription, unknown, t.ID().Subscription(), 1), id.Group(), id.Name())
		return finding.List{m.By.Finding(finding.LegacyMismatch, "metadata.name", "CAPZ uses the object's name as the cluster's name in Azure, "+
			"so it would create a new cluster: %s.", meant).
			Fix("Name the object %s, with resourceGroupName %s and subscriptionID %s.", t.Name(), t.ID().Group(), t.ID().Subscription())}
	case subscription != unknown && placeholder(subscription) && !strings.EqualFold(subscription, t.ID().Subscription()):
		return doubt("spec.owner", "The subscription %s is a placeholder, so it is not known which cluster this object belongs to.", subscription)
	case t.has(t.ID()) && (isCluster || !sameName || !sameGroup || m.Legacy()):
		return nil
	case sameName && sameGroup:
		return doubt("spec.owner", "This object describes %s in the subscription %s, so it was not compared with this cluster.", id.Short(), subscription)
	case sameName && (isCluster || !m.Legacy()), isCluster && m.Name() == aso.KubeName(t.Name()):
		return doubt("spec.azureName", "This object describes %s, so it was not compared with this cluster.", id.Short())
	}
	return nil
}

// unreadCluster reports whether the cluster of a resource could not be read. It gives the finding only once for each.
func (v *verification) unreadCluster(m capz.Resource) (_ finding.List, unread bool) {
	ref := strings.ToLower(refOf(m))
	err, unread := v.unreadClusters[ref]
	if err == nil {
		return nil, unread
	}
	v.unreadClusters[ref] = nil
	name, at := strings.TrimPrefix(m.Cluster().Short(), unknown+"/"), m.Source().Place(nil)
	return finding.List{finding.New(finding.ClusterUnread, name, "The cluster could not be read: %v.", err).At(at.File, at.Line)}, true
}
