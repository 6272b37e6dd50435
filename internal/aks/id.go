package aks

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// Kind is an Azure resource type, in the letter case that Azure documents.
type Kind string

// The kinds of resource that akshift reads.
const (
	KindCluster        Kind = "Microsoft.ContainerService/managedClusters"
	KindPool           Kind = KindCluster + "/agentPools"
	KindMaintenance    Kind = KindCluster + "/maintenanceConfigurations"
	KindTrustedAccess  Kind = KindCluster + "/trustedAccessRoleBindings"
	KindExtension      Kind = "Microsoft.KubernetesConfiguration/extensions"
	KindFleet          Kind = "Microsoft.ContainerService/fleets"
	KindFleetMember    Kind = KindFleet + "/members"
	KindGroup          Kind = "Microsoft.Resources/resourceGroups"
	KindLock           Kind = "Microsoft.Authorization/locks"
	KindRoleAssignment Kind = "Microsoft.Authorization/roleAssignments"
	KindRoleDefinition Kind = "Microsoft.Authorization/roleDefinitions"
	KindIdentity       Kind = "Microsoft.ManagedIdentity/userAssignedIdentities"
	KindFederation     Kind = KindIdentity + "/federatedIdentityCredentials"
	KindRegistry       Kind = "Microsoft.ContainerRegistry/registries"
	KindTags           Kind = "Microsoft.Resources/tags"
	KindUsage          Kind = "Microsoft.Compute/locations/usages"
	KindVNet           Kind = "Microsoft.Network/virtualNetworks"
	KindSubnet         Kind = KindVNet + "/subnets"
	KindPeering        Kind = KindVNet + "/virtualNetworkPeerings"
	KindRouteTable     Kind = "Microsoft.Network/routeTables"
	KindNSG            Kind = "Microsoft.Network/networkSecurityGroups"

	KindDiagnostics    Kind = "Microsoft.Insights/diagnosticSettings"
	KindDCR            Kind = "Microsoft.Insights/dataCollectionRules"
	KindDCRAssociation Kind = "Microsoft.Insights/dataCollectionRuleAssociations"
	KindFlux           Kind = "Microsoft.KubernetesConfiguration/fluxConfigurations"
	KindPrivateZone    Kind = "Microsoft.Network/privateDnsZones"
	KindZoneSOA        Kind = KindPrivateZone + "/SOA"
	KindPublicIP       Kind = "Microsoft.Network/publicIPAddresses"
	KindPublicIPPrefix Kind = "Microsoft.Network/publicIPPrefixes"
)

// spellings maps each fixed word of an ID, as it is and in lower case, to its
// documented form. Besides the kinds above it covers those that a cluster can refer to.
var spellings = func() map[string]string {
	words := map[string]string{}
	for _, kind := range []Kind{
		"subscriptions/providers",
		KindPool, KindMaintenance, KindTrustedAccess, KindExtension, KindFleetMember,
		KindGroup, KindLock, KindRoleAssignment, KindRoleDefinition, KindFederation, KindRegistry, KindTags, KindSubnet, KindPeering, KindRouteTable, KindNSG,
		KindDiagnostics, KindDCR, KindDCRAssociation, KindFlux, KindZoneSOA, KindPublicIP, KindPublicIPPrefix,
		"Microsoft.Compute/capacityReservationGroups",
		"Microsoft.Compute/diskEncryptionSets",
		"Microsoft.Compute/hostGroups",
		"Microsoft.Compute/proximityPlacementGroups",
		"Microsoft.ContainerService/snapshots",
		"Microsoft.EventHub/namespaces/authorizationRules",
		"Microsoft.Insights/dataCollectionEndpoints",
		"Microsoft.KeyVault/vaults",
		"Microsoft.Monitor/accounts",
		"Microsoft.Network/applicationGateways",
		"Microsoft.Network/applicationSecurityGroups",
		"Microsoft.Network/ddosProtectionPlans",
		"Microsoft.Network/dnsZones",
		"Microsoft.Network/natGateways",
		"Microsoft.Network/networkManagers/ipamPools",
		"Microsoft.Network/serviceEndpointPolicies",
		"Microsoft.OperationalInsights/workspaces",
		"Microsoft.Storage/storageAccounts",
	} {
		for word := range strings.SplitSeq(string(kind), "/") {
			words[strings.ToLower(word)], words[word] = word, word
		}
	}
	return words
}()

// ID is an Azure resource ID: pairs of a fixed word and a name, starting with
// /subscriptions/. Azure ignores letter case in IDs and does not preserve it,
// so compare them with [ID.Equal] and index them by [ID.Key].
type ID string

// SubscriptionID returns the ID of a subscription.
func SubscriptionID(subscription string) ID { return ID("/subscriptions").Child(subscription) }

// GroupID returns the ID of a resource group.
func GroupID(subscription, group string) ID {
	return ID("/subscriptions/"+subscription).Child("resourceGroups", group)
}

// ClusterID returns the ID of a cluster.
func ClusterID(subscription, group, name string) ID {
	return GroupID(subscription, group).Child("providers", string(KindCluster), name)
}

// Valid reports whether id has the form of a resource ID.
func (id ID) Valid() bool {
	const start = "/subscriptions/"
	if len(id) < len(start) || !strings.EqualFold(string(id[:len(start)]), start) {
		return false
	}
	n := 0
	for rest, more := string(id[1:]), true; more; n++ {
		var step string
		if step, rest, more = cutStep(rest); step == "" || step == "." || step == ".." {
			return false
		}
	}
	return n%2 == 0
}

// Key returns the form of id to use as a map key.
func (id ID) Key() string { return strings.ToLower(string(id)) }

// Equal reports whether the two IDs name one resource.
func (id ID) Equal(other ID) bool {
	// IDs that differ mostly do so in their names, after a long common start.
	return id == other || strings.EqualFold(id.Name(), other.Name()) && strings.EqualFold(string(id), string(other))
}

// Compare orders IDs as their keys.
func (id ID) Compare(other ID) int {
	common := 0
	for common < min(len(id), len(other)) && id[common] == other[common] && id[common] < utf8.RuneSelf {
		common++
	}
	a, b := id[common:], other[common:]
	for a != "" && b != "" {
		x, m := utf8.DecodeRuneInString(string(a))
		y, n := utf8.DecodeRuneInString(string(b))
		if order := cmp.Compare(unicode.ToLower(x), unicode.ToLower(y)); order != 0 {
			return order
		}
		a, b = a[m:], b[n:]
	}
	return cmp.Compare(len(a), len(b))
}

// Within reports whether id is scope, or lies below it.
func (id ID) Within(scope ID) bool {
	n := len(scope)
	return n > 0 && len(id) >= n && id[:n].Equal(scope) && (len(id) == n || id[n] == '/')
}

// Subscription returns the subscription's GUID.
func (id ID) Subscription() string { return id.after("subscriptions") }

// Group returns the name of the resource group, if there is one.
func (id ID) Group() string { return id.after("resourceGroups") }

// GroupID returns the ID of the resource group.
func (id ID) GroupID() ID { return GroupID(id.Subscription(), id.Group()) }

// Name returns the resource's own name.
func (id ID) Name() string { return string(id[strings.LastIndexByte(string(id), '/')+1:]) }

// Short returns group/name, as the command line takes it.
func (id ID) Short() string { return id.Group() + "/" + id.Name() }

// Child returns the ID that continues id with the steps.
func (id ID) Child(steps ...string) ID { return id + "/" + ID(strings.Join(steps, "/")) }

// Parent returns what the resource is part of or attached to: the VNet of a
// subnet, the cluster of an extension, the resource group of a cluster.
func (id ID) Parent() ID {
	if !strings.HasPrefix(string(id), "/") {
		id = "/" + id
	}
	parent := id.up().up()
	if strings.EqualFold(parent.up().Name(), "providers") {
		return parent.up().up()
	}
	return parent
}

// up returns id without its last step.
func (id ID) up() ID { return id[:max(strings.LastIndexByte(string(id), '/'), 0)] }

// Enclosing returns the resource of a kind that id is, or lies below, or else "".
func (id ID) Enclosing(kind Kind) ID {
	for id != "" && id.Kind() != kind {
		id = id.Parent()
	}
	return id
}

// Kind returns the type of the resource, or "" if id does not tell.
func (id ID) Kind() Kind {
	kind, valid, i := make([]byte, 0, 128), id.Valid(), 0
	for word, name := range id.pairs() {
		if valid {
			word, name = canonical(word, name)
		}
		switch i++; {
		case word == "providers":
			kind = append(kind[:0], name...)
		case word == "resourceGroups" && i == 2:
			kind = append(kind[:0], KindGroup...)
		case len(kind) > 0:
			kind = append(append(kind, '/'), word...)
		}
	}
	return Kind(kind)
}

// Canonical returns id with its fixed words as Azure documents them, and its
// names untouched. AKS answers with "resourcegroups", which Terraform rejects.
func (id ID) Canonical() ID {
	if !id.Valid() {
		return id
	}
	spelled := make([]byte, 0, 256)
	for word, name := range id.pairs() {
		word, name = canonical(word, name)
		spelled = append(append(spelled, '/'), word...)
		spelled = append(append(spelled, '/'), name...)
	}
	if string(spelled) == string(id) {
		return id
	}
	return ID(spelled)
}

// canonical spells one pair of an ID. The name of a provider is a fixed word too.
func canonical(word, name string) (string, string) {
	if word = spelling(word); word == "providers" {
		name = spelling(name)
	}
	return word, name
}

func spelling(word string) string {
	switch word {
	case "subscriptions", "resourceGroups", "providers": // Every ID has these.
		return word
	}
	if spelled, known := spellings[word]; known {
		return spelled
	}
	return cmp.Or(spellings[strings.ToLower(word)], word)
}

// pairs yields each fixed word of id with the name that follows it.
func (id ID) pairs() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := strings.TrimPrefix(string(id), "/"); ; {
			word, after, paired := cutStep(rest)
			name, after, _ := cutStep(after)
			if !paired || !yield(word, name) {
				return
			}
			rest = after
		}
	}
}

// cutStep is [strings.Cut] at a slash.
func cutStep(path string) (step, rest string, found bool) {
	if i := strings.IndexByte(path, '/'); i >= 0 { //nolint:modernize // Cut is slower.
		return path[:i], path[i+1:], true
	}
	return path, "", false
}

func (id ID) after(wanted string) string {
	for word, name := range id.pairs() {
		if strings.EqualFold(word, wanted) {
			return name
		}
	}
	return ""
}

// SubscriptionID returns the ID of the subscription.
func (id ID) SubscriptionID() ID { return SubscriptionID(id.Subscription()) }

var unsafeInName = lazyregexp.New(`[^a-z0-9_-]`)

// Slug returns a name for a file that belongs to the resource, and to no other.
func (id ID) Slug() string {
	sum := sha256.Sum256([]byte(id.Key()))
	return fmt.Sprintf("%s-%x", unsafeInName.ReplaceAllString(strings.ToLower(id.Name()), "_"), sum[:6])
}
