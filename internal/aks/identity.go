package aks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Principal is a managed identity that a cluster, or something that runs in it, acts as.
type Principal struct {
	// ObjectID is in lower case, and "" if the identity's document was not read.
	ObjectID string
	// Identity is "" for one that is system-assigned.
	Identity ID
	// User says who acts as it, such as "the kubelet".
	User string
}

// Workloads is the user of an identity that trusts the cluster's OIDC issuer, and that the cluster does not name.
const Workloads = "workloads"

// Principals returns those of the control plane, the kubelet, the add-ons, the extensions and the workloads.
func (c *Cluster) Principals() []Principal {
	all := []Principal{{c.PrincipalID(), c.UserIdentity(), "the control plane"}}
	named := func(identity jsondoc.Value, user string) {
		all = append(all, Principal{identity.Get("objectId").Text(), ID(identity.Get("resourceId").Text()).Canonical(), user})
	}
	named(c.Property("identityProfile.kubeletidentity"), "the kubelet")
	for _, profiles := range []string{"addonProfiles", "ingressProfile"} {
		for name, addon := range c.Property(profiles).Fields() {
			named(addon.Get("identity"), "the add-on "+name)
		}
	}
	for _, pod := range c.Property("podIdentityProfile.userAssignedIdentities").Items() {
		named(pod.Get("identity"), "the pod identity "+pod.Get("name").Text())
	}
	for _, r := range c.All(KindExtension) {
		id := cmp.Or(r.Property("aksAssignedIdentity.principalId").Text(), r.Doc.Get("identity.principalId").Text())
		all = append(all, Principal{ObjectID: id, User: "the extension " + r.Name()})
	}
	for _, credential := range xslices.Filter(c.All(KindFederation), c.TrustedBy) {
		all = append(all, Principal{Identity: credential.ID().Parent(), User: Workloads})
	}

	all = slices.DeleteFunc(all, func(p Principal) bool { return p.ObjectID == "" && !p.Identity.Valid() })
	objectIDs := map[string]string{}
	for _, identity := range c.All(KindIdentity) {
		objectIDs[identity.rawID().Key()] = identity.Property("principalId").Text()
	}
	for i, p := range all {
		if p.ObjectID == "" {
			p.ObjectID = objectIDs[p.Identity.Key()]
		}
		all[i].ObjectID = strings.ToLower(p.ObjectID)
	}
	return xslices.UniqueBy(all, func(p Principal) string { return cmp.Or(p.Identity.Key(), p.ObjectID) })
}

// Identities returns the user-assigned ones among the principals.
func (c *Cluster) Identities() []ID {
	return distinct(xslices.Map(c.Principals(), func(p Principal) ID { return p.Identity }))
}

// TrustedBy reports whether a federated credential names the cluster's OIDC issuer.
func (c *Cluster) TrustedBy(credential Resource) bool {
	return c.Issuer() != "" && plainIssuer(credential.Property("issuer").Text()) == plainIssuer(c.Issuer())
}

// plainIssuer drops what people get wrong when they copy an issuer's URL. Entra ID refuses
// such a credential, but it was meant for this cluster and no other.
func plainIssuer(url string) string { return strings.ToLower(strings.TrimRight(url, "/")) }

// Assignment is a role assignment.
type Assignment struct{ Resource }

// Principal returns the object ID of its holder, in lower case.
func (a Assignment) Principal() string { return strings.ToLower(a.Property("principalId").Text()) }

// Scope returns what the role is on.
func (a Assignment) Scope() ID { return a.ID().Parent() }

// Definition returns the ID of the role's definition.
func (a Assignment) Definition() ID { return a.Ref("roleDefinitionId") }

// RoleName returns the name of an assignment's role, or its GUID if the definition was not read.
func (c *Cluster) RoleName(a Assignment) string {
	guid := a.Definition().Name()
	definition := xslices.First(c.All(KindRoleDefinition), func(r Resource) bool { return strings.EqualFold(r.Name(), guid) })
	return cmp.Or(definition.Property("roleName").Text(), a.Property("roleDefinitionName").Text(), guid)
}
