package surroundings

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
)

func (l *lister) identities() {
	for _, p := range l.principals {
		if p.Identity == "" {
			continue
		}
		item := l.add(aks.PartIdentities, p.Identity, fmt.Sprintf("identity %s, of %s", p.Identity.Name(), p.User), l.foreignIdentity(p))
		if p.ObjectID == "" {
			item.Reason = "The identity could not be read, so its role assignments are not known."
		}
		for _, r := range l.credentials[p.Identity.Key()] {
			var foreign string
			if !l.TrustedBy(r) {
				foreign = "Trusts an OIDC issuer other than the cluster's."
			}
			description := fmt.Sprintf("federated credential %s/%s, for %s", p.Identity.Name(), r.Name(), r.Property("subject").Text())
			id := p.Identity.Child(path.Base(string(aks.KindFederation)), r.Name())
			l.add(aks.PartIdentities, id, description, foreign).Name = p.Identity.Name() + " " + r.Name()
		}
	}
}

func (l *lister) foreignIdentity(p aks.Principal) string {
	foreign := l.foreign(p.Identity)
	if foreign == "" && slices.ContainsFunc(l.credentials[p.Identity.Key()], func(r aks.Resource) bool { return !l.TrustedBy(r) }) {
		return "Also trusts another OIDC issuer, so another cluster or a pipeline uses it."
	}
	return foreign
}

func (l *lister) access() {
	first, holders := len(l.items), map[string]aks.Principal{}
	for _, p := range slices.Backward(l.principals) {
		holders[p.ObjectID] = p
	}
	roles := &aks.Cluster{Related: l.All(aks.KindRoleDefinition)} // So that each name is a short search.
	for _, r := range l.All(aks.KindRoleAssignment) {
		a := aks.Assignment{Resource: r}
		p, role := holders[a.Principal()], roles.RoleName(a)
		description := fmt.Sprintf("role assignment %s on %s, to %s", role, l.scope(a.Scope()), holder(a, p))
		l.add(aks.PartAccess, a.ID(), description, l.foreignAssignment(a, p)).Name = l.assignmentName(a, role, p)
	}
	slices.SortStableFunc(l.items[first:], func(a, b Item) int { return cmp.Compare(a.Description, b.Description) })
}

// assignmentName has the role, the scope and the holder, which no two assignments have in common.
func (l *lister) assignmentName(a aks.Assignment, role string, p aks.Principal) string {
	scope, who := a.Scope().Name(), strings.TrimPrefix(holder(a, p), "the ")
	switch {
	case a.Scope().Equal(l.ID()):
		scope = ""
	case a.Scope().Group() == "":
		scope = fmt.Sprintf("subscription %.8s", scope)
	}
	if p.User == "" {
		who = fmt.Sprintf("%.8s", a.Principal())
	}
	return strings.TrimPrefix(role, "Azure Kubernetes Service ") + " " + scope + " " + who
}

// foreignAssignment gives an assignment to the cluster that it is on, and any other to its holder.
func (l *lister) foreignAssignment(a aks.Assignment, p aks.Principal) string {
	switch on := a.Scope().Enclosing(aks.KindCluster); {
	case on.Equal(l.ID()):
		return ""
	case on != "":
		return "Scoped to " + on.Short() + ", and adopted with that cluster."
	case a.Scope().Within(l.NodeGroupID()) && p.User != aks.Workloads:
		return "Scoped to the node resource group, where AKS assigns the roles that it needs."
	case p.Identity != "" && !p.Identity.Within(l.NodeGroupID()) && l.foreignIdentity(p) != "":
		return "May be needed by others that share the identity " + p.Identity.Name() + "."
	}
	return ""
}

// scope names what a role is on.
func (l *lister) scope(id aks.ID) string {
	switch kind := id.Kind(); {
	case id.Equal(l.ID()):
		return "the cluster"
	case id.Within(l.ID()):
		return "the cluster's " + string(id[len(l.ID())+1:])
	case id.Group() == "":
		return "subscription " + id.Subscription()
	case kind == aks.KindGroup:
		return "resource group " + id.Name()
	case aks.SharedKinds[kind] != "":
		return aks.SharedKinds[kind] + " " + id.Name()
	}
	steps := strings.Split(string(id), "/")
	return strings.Join(steps[min(len(steps)-2, 7):], "/") // From the resource's type on.
}

func holder(a aks.Assignment, p aks.Principal) string {
	switch {
	case p.User == aks.Workloads:
		return p.Identity.Name()
	case p.User != "":
		return p.User
	}
	kind := strings.ToLower(strings.Replace(a.Property("principalType").Text(), "Principal", " principal", 1))
	return cmp.Or(kind, "principal") + " " + a.Principal()
}
