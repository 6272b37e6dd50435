package aks

import (
	"cmp"
	"slices"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

var surroundingKinds = []Kind{
	KindIdentity, KindFederation, KindRoleAssignment, KindDiagnostics, KindDCRAssociation, KindFlux,
	KindPrivateZone, KindPublicIP, KindPublicIPPrefix,
}

// SharedKinds holds the names of the kinds that a cluster refers to and that serve many, so that
// it never owns one.
var SharedKinds = map[Kind]string{
	KindRegistry:                                 "container registry",
	KindPrivateZone:                              "private DNS zone",
	"Microsoft.Compute/diskEncryptionSets":       "disk encryption set",
	"Microsoft.EventHub/namespaces":              "Event Hubs namespace",
	"Microsoft.Insights/dataCollectionEndpoints": "data collection endpoint",
	"Microsoft.KeyVault/vaults":                  "key vault",
	"Microsoft.Monitor/accounts":                 "Azure Monitor workspace",
	"Microsoft.Network/applicationGateways":      "application gateway",
	"Microsoft.Network/dnsZones":                 "DNS zone",
	"Microsoft.Network/natGateways":              "NAT gateway",
	"Microsoft.OperationalInsights/workspaces":   "Log Analytics workspace",
	"Microsoft.Storage/storageAccounts":          "storage account",
}

// PrivateZoneID returns the private DNS zone that a private cluster was given, or "".
func (c *Cluster) PrivateZoneID() ID {
	return cmp.Or(distinct([]ID{c.Ref("apiServerAccessProfile.privateDNSZone")})...)
}

// OutboundIDs returns the public addresses and prefixes through which the cluster's traffic leaves.
func (c *Cluster) OutboundIDs() (ids []ID) {
	for _, profile := range []string{"loadBalancerProfile", "natGatewayProfile"} {
		ids = appendIDs(ids, c.Property("networkProfile").Get(profile))
	}
	return distinct(ids)
}

// appendIDs appends the resource IDs that are anywhere in v.
func appendIDs(ids []ID, v jsondoc.Value) []ID {
	if id := ID(v.Text()); id.Valid() {
		return append(ids, id.Canonical())
	}
	for _, child := range v.Children() {
		ids = appendIDs(ids, child)
	}
	return ids
}

// SharedWith returns something else that uses a resource, or "" if nothing is known to.
func (c *Cluster) SharedWith(id ID) ID {
	return xslices.First(c.Shares, func(s Share) bool { return s.Resource.Equal(id) }).With
}

// AddUser notes which resources a cluster or a data collection rule association uses, so that other
// clusters know that they share them. [Catalog.Add] does so too, and keeps the document.
func (k *Catalog) AddUser(r Resource) {
	if k.IgnoreShares {
		return
	}
	switch r.Kind() {
	case KindCluster:
		k.addUser(r.ID(), (&Cluster{Resource: r}).uses()...)
	case KindDCRAssociation:
		k.addUser(r.ID().Parent(), distinct([]ID{r.Ref("dataCollectionRuleId")})...)
	}
}

func (k *Catalog) addUser(user ID, used ...ID) {
	if k.users == nil {
		k.users = map[string][]ID{}
	}
	for _, id := range used {
		// Two users are enough to name another to each, and the first in order do not depend on which came first.
		key := id.Key()
		users := distinct(append(k.users[key], user))
		k.users[key] = users[:min(len(users), 2)]
	}
}

// NoteShares tells clusters that were read apart what they share with each other.
func NoteShares(clusters []*Cluster) {
	var k Catalog
	for _, c := range clusters {
		k.addUser(c.ID(), c.uses()...)
	}
	for _, c := range clusters {
		c.Shares = xslices.UniqueBy(slices.Concat(c.Shares, k.shares(c)), func(s Share) string { return s.Resource.Key() })
	}
}

// uses returns the resources that a cluster names, and that others can too.
func (c *Cluster) uses() []ID {
	return distinct(slices.Concat(
		[]ID{c.ID().GroupID(), c.PrivateZoneID()}, xslices.Map(c.SubnetIDs(), ID.Parent), c.Identities(), c.OutboundIDs(),
		xslices.Map(c.All(KindDCR), Resource.ID),
	))
}

// shares returns another user of each resource that the cluster uses, where there is one.
func (k *Catalog) shares(c *Cluster) (shares []Share) {
	if len(k.users) == 0 {
		return nil
	}
	for _, id := range c.uses() {
		if other, ok := xslices.Find(k.users[id.Key()], func(user ID) bool { return !user.Equal(c.ID()) }); ok {
			shares = append(shares, Share{id, other})
		}
	}
	return shares
}

// surround adds to a cluster its monitoring, Flux configurations, DNS zone, addresses and
// identities, and the roles that those have or that are on the cluster.
func (g gathering) surround(c *Cluster) {
	g.take(g.owned(c.ID(), KindDiagnostics, KindDCRAssociation, KindFlux)...)
	for _, association := range g.owned(c.ID(), KindDCRAssociation) {
		g.takeByID(association.Ref("dataCollectionRuleId"))
	}
	g.takeByID(append(c.OutboundIDs(), c.PrivateZoneID())...)

	// Each step shows more of the principals.
	g.take(g.owned(ID(plainIssuer(c.Issuer())), KindFederation)...)
	c.Related = g.sorted()
	for _, id := range c.Identities() {
		g.takeByID(id)
		g.take(g.owned(id, KindFederation)...)
	}
	c.Related = g.sorted()
	assignments := g.owned(c.ID(), KindRoleAssignment)
	for _, p := range c.Principals() {
		assignments = append(assignments, g.owned(ID(p.ObjectID), KindRoleAssignment)...)
	}
	for _, r := range assignments {
		g.take(r)
		g.take(g.owned(ID(Assignment{r}.Definition().Name()), KindRoleDefinition)...)
	}
	c.Related = g.sorted()
}

// take collects resources without their locks, which bear on no change to the cluster.
func (g gathering) take(resources ...Resource) {
	for _, r := range resources {
		g.found[r.ID().Key()] = r
	}
}

func (g gathering) takeByID(ids ...ID) {
	for _, id := range ids {
		if r, ok := g.byID[id.Key()]; ok {
			g.take(r)
		}
	}
}
