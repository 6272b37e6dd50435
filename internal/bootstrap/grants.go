package bootstrap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// Grant is a role for the operator.
type Grant struct {
	Scope aks.ID `json:"scope"`
	Role  string `json:"role"`
}

// DefaultRole is the narrowest built-in role that covers a cluster, its extensions, and
// the network and identities beside it.
const DefaultRole = "Contributor"

// usingRoles holds the role that lets the operator name a resource of a kind in a request.
var usingRoles = map[aks.Kind]string{
	aks.KindSubnet:         "Network Contributor",
	aks.KindPublicIP:       "Network Contributor",
	aks.KindPublicIPPrefix: "Network Contributor",
	aks.KindIdentity:       "Managed Identity Operator",
}

// uses returns the resources that a cluster names, but for those that AKS made.
func uses(c *aks.Cluster) (ids []aks.ID) {
	for path, v := range c.Doc.Leaves() {
		for _, id := range []aks.ID{aks.ID(v.Text()), aks.ID(path[min(2, len(path)-1)])} { // An identity is a key.
			if id = id.Canonical(); id.Valid() && !id.Within(c.NodeGroupID()) && !slices.ContainsFunc(ids, id.Equal) &&
				(aks.ClassOf(aks.KindCluster, path) == aks.Setting || path[0] == "identity") {
				ids = append(ids, id)
			}
		}
	}
	return append(ids, xslices.Map(c.All(aks.KindFleetMember), func(m aks.Resource) aks.ID { return m.ID().Parent() })...)
}

// Scopes returns where the operator is to have roles.
func (in *Install) Scopes() []aks.ID {
	return xslices.Map(in.Grants, func(g Grant) aks.ID { return g.Scope })
}

func (in *Install) grants() (grants []Grant) {
	add := func(scope aks.ID, role string) {
		if !covers(grants, scope) {
			grants = append(grants, Grant{scope, role})
		}
	}
	role := cmp.Or(in.Role, DefaultRole)
	switch {
	case in.Subscription:
		add(in.Cluster.ID().SubscriptionID(), role)
	case len(in.For) == 0:
		add(in.Cluster.ID().GroupID(), role)
	}
	for _, c := range in.For {
		add(c.ID().GroupID(), role)
	}
	for _, c := range in.For {
		for _, id := range uses(c) {
			if role := usingRoles[id.Kind()]; role != "" {
				add(id, role)
			}
		}
	}
	if !in.Subscription && in.observable(grants) == "" {
		add(in.Cluster.ID().GroupID(), reader)
	}
	return grants
}

// reader is for the proof alone, when every other role is in another subscription.
const reader = "Reader"

// observable returns a group for the proof to read, or "". The operator's own
// credential reaches only the cluster's subscription.
func (in *Install) observable(grants []Grant) aks.ID {
	home := in.Cluster.ID().SubscriptionID()
	return xslices.First(grants, func(g Grant) bool { return g.Scope.Kind() == aks.KindGroup && g.Scope.Within(home) }).Scope
}

func covers(grants []Grant, id aks.ID) bool {
	return slices.ContainsFunc(grants, func(g Grant) bool { return id.Within(g.Scope) })
}

func (g Grant) String() string { return g.Role + " on " + g.Where() }

// Where names the scope in a sentence.
func (g Grant) Where() string {
	switch kind := g.Scope.Kind(); kind {
	case "":
		return "the subscription " + g.Scope.Name()
	case aks.KindGroup:
		return "the resource group " + g.Scope.Name()
	}
	return g.Scope.Short()
}

// rights says what the grants allow, and what they leave out.
func (in *Install) rights() (found finding.List) {
	for _, g := range in.Grants {
		var allows string
		switch kind := g.Scope.Kind(); {
		case kind != "" && kind != aks.KindGroup:
			continue
		case g.Role == "Owner":
			allows = "create, change and delete anything in that scope, and assign roles"
		case g.Role == reader:
			allows = "read everything in that scope"
		case g.Role != DefaultRole:
			allows = "do everything that this role allows in that scope"
		case kind == "":
			allows = "create, change and delete any resource group and everything in it, but cannot assign roles"
		default:
			allows = "create, change and delete anything in the resource group, and the resource group itself, but cannot assign roles"
		}
		f := finding.New(finding.OperatorRights, in.Identity.Name(), "As %s on %s, ASO can %s.", g.Role, g.Where(), allows)
		if g.Scope.Kind() == "" {
			f = f.Soften()
		}
		found.Add(f)
	}
	for _, c := range in.For {
		left := xslices.Map(slices.DeleteFunc(uses(c), func(id aks.ID) bool { return covers(in.Grants, id) }), aks.ID.Short)
		if len(left) > 0 {
			found.Add(finding.New(finding.RightsNotGranted, c.Name(), "ASO gets no role on these resources, which the cluster references: %s.", strings.Join(left, ", ")))
		}
		if !c.ID().Within(in.Cluster.ID().SubscriptionID()) {
			found.Add(finding.New(finding.CredentialMissing, c.Name(), "This cluster is in a different subscription from ASO's global credential.").Soften().
				Fix("Create a Secret with this cluster's AZURE_SUBSCRIPTION_ID and with ASO's AZURE_TENANT_ID and AZURE_CLIENT_ID, and pass its name to `akshift adopt --credential-secret`."))
		}
	}
	return found
}
