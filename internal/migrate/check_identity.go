package migrate

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether the cluster's identity can do what the steps need.

var roleNames = map[string]string{
	aks.RoleOwner: "Owner", aks.RoleContributor: "Contributor", aks.RoleNetworkContributor: "Network Contributor",
	acrPull: "AcrPull", repositoryReader: "Container Registry Repository Reader",
}

func allowsAll(role string) bool     { return role == aks.RoleOwner || role == aks.RoleContributor }
func writesNetwork(role string) bool { return role == aks.RoleNetworkContributor || allowsAll(role) }

// grantCommand returns the command that gives a managed identity a role.
func grantCommand(principal string, g aks.Grant) string {
	return shell.Join("az", "role", "assignment", "create", "--subscription", g.On.Subscription(), "--assignee-object-id", principal,
		"--assignee-principal-type", "ServicePrincipal", "--role", cmp.Or(roleNames[g.Role], g.Role), "--scope", string(g.On))
}

// servicePrincipal returns the client ID of the cluster's, or "".
func servicePrincipal(c *aks.Cluster) string {
	if client := c.Property("servicePrincipalProfile.clientId"); !c.HasIdentity() && !client.Is("msi") {
		return client.Text()
	}
	return ""
}

// networkScopes returns the user's own subnets and route tables, which the cluster's identity writes to.
func networkScopes(c *aks.Cluster) []aks.ID {
	subnets, related, nodeGroup := c.NodeSubnetIDs(), c.Index(), c.NodeGroupID()
	scopes := slices.Clone(subnets)
	for _, id := range subnets {
		if subnet, _ := related.Find(id); c.Kubenet() {
			scopes = append(scopes, subnet.Ref("routeTable.id"))
		}
	}
	return xslices.UniqueBy(xslices.Filter(scopes, func(id aks.ID) bool { return id != "" && !id.Within(nodeGroup) }), aks.ID.Key)
}

func (i *inspection) identity() {
	if !i.Kubenet() || i.Doc.Get("identity.type").Is("UserAssigned") || i.plan.Takes(ToIdentity) {
		return
	}
	const step = "Create a user-assigned identity, assign it Network Contributor on any subnet and route table that you created, and pass its resource ID with --identity."
	f := i.about(finding.IdentityKind, "The cluster has a system-assigned identity.").Fix(step)
	if !i.HasIdentity() {
		f = i.about(finding.IdentityKind, "The cluster has a service principal. Moving to a managed identity gives the kubelet a new identity, which cannot pull from any registry.").
			Fix(step + " akshift then checks the kubelet's registry roles before the next step. If you change the identity yourself, run --attach-acr again for each registry before any node is reimaged.")
	}
	if !i.ownNetwork() {
		f.Message += " AKS documents the move to overlay only with a user-assigned identity, but clusters on a network that AKS created, like this one, have migrated without one."
		f = f.Soften()
	}
	i.add(f)
}

func (i *inspection) rights() {
	principal := i.PrincipalID()
	if !i.ownNetwork() || principal == "" || i.plan.Takes(ToIdentity) || !i.knows(aks.PartGrants, "role assignments") {
		return
	}
	writable := map[string]bool{}
	for _, g := range i.Grants {
		if writesNetwork(g.Role) {
			writable[g.On.Key()] = true
		}
	}
	for _, scope := range networkScopes(i.Cluster) {
		if !writable[scope.Key()] {
			i.add(finding.New(finding.NetworkRights, scope.Name(), "The cluster's identity has no built-in role with write access to this resource.").
				Fix("Unless a group or a custom role grants the access, run `%s` and wait an hour.", grantCommand(principal, aks.Grant{On: scope, Role: aks.RoleNetworkContributor})))
		}
	}
}

func (i *inspection) servicePrincipal() {
	if client := servicePrincipal(i.Cluster); client != "" {
		i.add(i.about(finding.ServicePrincipalExpiry, "The cluster logs in as the service principal %s.", client).
			Fix("Check that its secret has not expired: `az ad app credential list --id %s`", shell.Quote(client)))
	}
}

// checkIdentity asks Azure about the identity that a plan moves to, or that a step has led to.
func (m *migration) checkIdentity(ctx context.Context, plan *Plan) finding.List {
	wanted, has := plan.goal.Identity, m.cluster.UserIdentity()
	switch {
	case plan.Takes(ToIdentity) && servicePrincipal(m.cluster) != "":
		return append(m.checkNewIdentity(ctx, wanted), m.announceRegistries(ctx)...)
	case plan.Takes(ToIdentity):
		return m.checkNewIdentity(ctx, wanted)
	case wanted != "" && has != "" && !has.Equal(wanted):
		return finding.List{m.about(finding.IdentityKept, "The cluster already has the user-assigned identity %s, so --identity has no effect.", has)}
	case plan.Underway || plan.Takes(Reconcile):
		return nil
	}
	return m.checkKubelet(ctx)
}

// checkNewIdentity requires that it can write to the cluster's network, and should have any other
// role that the old one has.
func (m *migration) checkNewIdentity(ctx context.Context, id aks.ID) (found finding.List) {
	const what = "the roles of the new identity"
	if m.Azure == nil {
		return finding.List{m.rolesUnchecked(azure.ErrOffline, what)}
	}
	identity, err := m.Azure.Get(ctx, id)
	switch {
	case azure.Answered(err, http.StatusNotFound):
		return finding.List{finding.New(finding.IdentityNotFound, id.Name(), "The identity %s was not found in Azure.", id)}
	case err != nil:
		return finding.List{m.rolesUnchecked(err, what)}
	}
	principal, network := identity.Property("principalId").Text(), networkScopes(m.cluster)
	require := func(need aks.Grant, suffices func(string) bool, why string) (f finding.Finding, lacks bool) {
		held, err := m.holds(ctx, principal, need.On, suffices)
		if err != nil {
			return m.rolesUnchecked(err, what), true
		}
		return finding.New(finding.IdentityRoles, need.On.Name(), "%s lacks the role %s on this resource, which %s.", id.Name(), cmp.Or(roleNames[need.Role], need.Role), why).
			Fix("Unless a group or a custom role grants the access, run `%s` and wait an hour.", grantCommand(principal, need)), !held
	}
	for _, scope := range network {
		if f, lacks := require(aks.Grant{On: scope, Role: aks.RoleNetworkContributor}, writesNetwork, "nodes need in order to join the cluster"); lacks {
			found.Add(f)
		}
	}
	old, err := m.rolesOutsideNodeGroup(ctx)
	if err != nil {
		found.Add(m.rolesUnchecked(err, "the roles of the old identity"))
	}
	for _, had := range old {
		if had.Role == aks.RoleNetworkContributor && slices.ContainsFunc(network, had.On.Equal) {
			continue
		}
		if f, lacks := require(had.Grant, func(role string) bool { return role == had.Role || allowsAll(role) }, "the old identity has"); lacks {
			found.Add(f.Soften())
		}
	}
	return xslices.Unique(found)
}

// rolesOutsideNodeGroup returns those of the cluster's managed identity that AKS does not grant by itself.
func (m *migration) rolesOutsideNodeGroup(ctx context.Context) ([]azure.Role, error) {
	principal := m.cluster.PrincipalID()
	if principal == "" {
		return nil, nil
	}
	roles, err := m.Azure.RolesIn(ctx, m.cluster.ID().SubscriptionID())
	return xslices.Filter(roles, func(r azure.Role) bool {
		return strings.EqualFold(r.Principal, principal) && r.On.Valid() && !r.On.Within(m.cluster.NodeGroupID())
	}), err
}

// holds reports whether a principal has a role that suffices on a resource, or above it.
func (m *migration) holds(ctx context.Context, principal string, on aks.ID, suffices func(role string) bool) (bool, error) {
	roles, err := m.Azure.RolesOn(ctx, on)
	return slices.ContainsFunc(roles, func(r azure.Role) bool { return strings.EqualFold(r.Principal, principal) && suffices(r.Role) }), err
}

func (m *migration) rolesUnchecked(err error, what string) finding.Finding {
	return m.about(finding.NotChecked, "Not checked: %s, because %s.", what, strings.TrimRight(fmt.Sprint(err), ".")).
		Fix("Read the cluster from Azure, with the Reader role on its identities, network and registries. To continue without this check, pass --allow-unchecked.")
}
