package migrate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether the identity that the kubelet gets in the place of a service principal
// can pull the cluster's images.

// The roles that are for pulling. A registry with attribute-based access takes only those on repositories.
const (
	acrPull          = "7f951dda-4ed3-4680-a7ca-43fe172d538d"
	repositoryReader = "b93aa761-3e63-49ed-ac28-beffa264f7ac"
)

// registryRoles maps each role for registries to the least one that pulls as it does.
var registryRoles = map[string]string{
	acrPull:                                acrPull,
	"8311e382-0749-4cb8-b61a-304f252e45ec": acrPull, // AcrPush
	repositoryReader:                       repositoryReader,
	"2a1e307c-b015-4ebd-883e-5b7698a07328": repositoryReader, // Container Registry Repository Writer
	"2efddaa5-3f1f-4df3-97df-af3f13818f4c": repositoryReader, // Container Registry Repository Contributor
}

// announceRegistries lists, before the cluster leaves its service principal, what the kubelet will need.
func (m *migration) announceRegistries(ctx context.Context) finding.List {
	needs, found := m.registryNeeds(ctx, true)
	what := "akshift found no Azure container registry that the cluster pulls from."
	if len(needs) > 0 {
		what = "Its new identity will need: " + strings.Join(xslices.Map(needs, func(g aks.Grant) string { return roleNames[g.Role] + " on " + string(g.On) }), "; ") + "."
	}
	found.Add(m.about(finding.KubeletIdentityChanges, "The kubelet loses the registry access of the service principal %s. %s", servicePrincipal(m.cluster), what))
	if m.cluster.Addon("ingressApplicationGateway") || m.cluster.Addon("omsagent") || m.cluster.Addon("aciConnectorLinux") {
		found.Add(m.about(finding.KubeletIdentityChanges, "The add-ons get new identities too, and akshift does not assign roles to them.").
			Fix("After the step, give the identities of the ingress, monitoring and virtual node add-ons the roles that the service principal had for them."))
	}
	return found
}

// checkKubelet requires the registry roles of a kubelet that has left a service principal.
func (m *migration) checkKubelet(ctx context.Context) finding.List {
	left := m.journal.leftServicePrincipal()
	// Without its journal, a cluster that already has the identity may have got it in an earlier run.
	perhaps := !m.journal.took(ToIdentity) && m.Goal.Identity != "" && m.cluster.UserIdentity().Equal(m.Goal.Identity) && len(m.remaining) > 0
	if m.Azure == nil || !left && !perhaps {
		return nil
	}
	needs, found := m.registryNeeds(ctx, left)
	if len(needs) == 0 {
		return found
	}
	live, err := m.Azure.Get(ctx, m.cluster.ID())
	kubelet := live.Property("identityProfile.kubeletidentity.objectId").Text()
	if err != nil || kubelet == "" {
		return append(found, m.about(finding.NotChecked, "Azure does not show the kubelet's identity. Not checked: its registry roles."))
	}
	for _, need := range needs {
		pulls := func(role string) bool { return registryRoles[role] != "" || need.Role == acrPull && allowsAll(role) }
		switch held, err := m.holds(ctx, kubelet, need.On, pulls); {
		case err != nil:
			found.Add(m.rolesUnchecked(err, "the kubelet's registry roles"))
		case !held:
			found.Add(finding.New(finding.KubeletRegistryRole, need.On.Name(), "The kubelet's identity has no role that pulls from %s.", need.On).
				Fix("Run `%s`, allow half an hour for the assignment to propagate, and run the same command. If the cluster does not need this registry, pass --accept %s:%s.",
					grantCommand(kubelet, need), finding.KubeletRegistryRole, need.On.Name()))
		}
	}
	return found
}

// urgeRegistryRoles prints their commands while the step runs, in case Azure reimages nodes in it.
// It reports whether there is no more to say.
func (m *migration) urgeRegistryRoles(ctx context.Context) (said bool) {
	found := m.Overrides.Apply(m.checkKubelet(ctx))
	for _, f := range found {
		if f.Code == finding.KubeletRegistryRole && !f.Accepted {
			m.Progress.Warn("%s %s", f.Message, f.Remedy)
		}
	}
	return !found.Contains(finding.NotChecked) || found.Contains(finding.KubeletRegistryRole)
}

// registryNeeds returns the roles that the kubelet needs: on the registries that pods pull from
// and, if asked, wherever the old service principal may have one.
func (m *migration) registryNeeds(ctx context.Context, ofOldPrincipal bool) (needs []aks.Grant, unchecked finding.List) {
	if m.Azure == nil {
		return nil, finding.List{m.rolesUnchecked(azure.ErrOffline, "the registry roles of the service principal")}
	}
	if m.needs != nil {
		return m.needs, nil
	}
	needs, err := m.registriesInUse(ctx)
	if err != nil {
		unchecked.Add(m.rolesUnchecked(err, "which registries the pods pull from"))
	}
	if ofOldPrincipal {
		held, err := m.applicationRoles(ctx, needs)
		if needs = append(needs, held...); err != nil {
			unchecked.Add(m.rolesUnchecked(err, "the registry roles of the service principal"))
		}
	}
	if needs = xslices.UniqueBy(needs, func(g aks.Grant) string { return g.On.Key() }); len(unchecked) == 0 {
		m.needs = needs
	}
	return needs, unchecked
}

// azureRegistry matches an image in Azure Container Registry. A login server may add a hash to the registry's name.
var azureRegistry = lazyregexp.New(`^([a-z0-9]+)(?:-[a-z0-9]+)?\.(?:[a-z0-9]+\.)*azurecr\.(?:io|cn|us)/`)

// registriesInUse returns the roles that pull the images of the cluster's pods.
func (m *migration) registriesInUse(ctx context.Context) (needs []aks.Grant, _ error) {
	if m.inside == nil {
		return nil, errNoAPIServer
	}
	pods, err := m.inside.List(ctx, kube.Pod, "")
	if err != nil {
		return nil, errors.New(kube.Reason(err))
	}
	var names []string
	for _, pod := range pods {
		for _, image := range append(pod.Get("spec.containers").Pluck("image"), pod.Get("spec.initContainers").Pluck("image")...) {
			if match := azureRegistry.FindStringSubmatch(strings.ToLower(image)); match != nil {
				names = append(names, match[1])
			}
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	missing := sets.New(names...)
	// A subscription that cannot be read matters only if a registry is left over.
	others, _ := m.Azure.VisibleSubscriptions(ctx)
	for _, subscription := range xslices.Unique(append([]string{m.cluster.ID().Subscription()}, others...)) {
		registries, _ := m.Azure.List(ctx, aks.SubscriptionID(subscription), aks.KindRegistry)
		for _, registry := range registries {
			if name := strings.ToLower(registry.Name()); missing.Has(name) {
				missing, needs = missing.Delete(name), append(needs, aks.Grant{On: registry.ID(), Role: pullRole(registry)})
			}
		}
		if len(missing) == 0 {
			return needs, nil
		}
	}
	return needs, fmt.Errorf("no subscription that the login can read has these registries: %s", some(sets.List(missing)))
}

func pullRole(registry aks.Resource) string {
	if registry.Property("roleAssignmentMode").Is("AbacRepositoryPermissions") {
		return repositoryReader
	}
	return acrPull
}

// applicationRoles returns the registry roles that may be the old service principal's.
//
// The cluster names it by its client ID, and a role names its holder by an object ID, which only
// Entra ID connects. So each holder counts that is no person and no managed identity, unless some
// of them can pull from a registry in use: then only those do.
func (m *migration) applicationRoles(ctx context.Context, inUse []aks.Grant) ([]aks.Grant, error) {
	subscriptions := xslices.Map(inUse, func(g aks.Grant) aks.ID { return g.On.SubscriptionID() })
	var roles []azure.Role
	managed := map[string]bool{}
	for _, subscription := range xslices.UniqueBy(append(subscriptions, m.cluster.ID().SubscriptionID()), aks.ID.Key) {
		all, err := m.Azure.RolesIn(ctx, subscription)
		if err != nil {
			return nil, err
		}
		roles = append(roles, all...)
		identities, _ := m.Azure.List(ctx, subscription, aks.KindIdentity) // Without them, more holders count.
		for _, identity := range identities {
			managed[strings.ToLower(identity.Property("principalId").Text())] = true
		}
	}
	roles = xslices.Filter(roles, func(r azure.Role) bool {
		return registryRoles[r.Role] != "" && r.On.Valid() && !r.Personal && !managed[r.Principal]
	})
	pullers, scopes := map[string]bool{}, map[string]bool{}
	for _, g := range inUse {
		for id := g.On; id != ""; id = id.Parent() {
			scopes[id.Key()] = true
		}
	}
	for _, r := range roles {
		if scopes[r.On.Key()] {
			pullers[r.Principal] = true
		}
	}
	roles = xslices.Filter(roles, func(r azure.Role) bool { return len(pullers) == 0 || pullers[r.Principal] })
	return xslices.Map(roles, func(r azure.Role) aks.Grant { return aks.Grant{On: r.On, Role: registryRoles[r.Role]} }), nil
}
