package azure

import (
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// maxIdentities bounds the search for federated credentials, which costs a request for each identity.
const maxIdentities = 250

func nothing(aks.Resource) bool    { return false }
func everything(aks.Resource) bool { return true }

// attachedTo returns the reads of surroundings that need only the cluster's ID. The lists of its
// subscription are asked for now, and picked from later.
func (s *survey) attachedTo(id aks.ID) []read {
	home := id.SubscriptionID()
	return []read{
		list(aks.PartFlux, id, aks.KindFlux),
		list(aks.PartMonitoring, id, aks.KindDiagnostics),
		list(aks.PartMonitoring, id, aks.KindDCRAssociation).each(s.aroundAssociation),
		list(aks.PartIdentities, home, aks.KindIdentity).picking(nothing).neededIf(false),
		s.assignmentsIn(home).picking(nothing).neededIf(false),
		s.clustersIn(home, nothing),
	}
}

// surround reads the rest of the surroundings, once the cluster's document is in.
func (s *survey) surround(id aks.ID) {
	s.run(list(aks.PartExtensions, id, aks.KindExtension)) // An extension may have an identity.
	c := s.cluster(id)
	for part, ids := range map[aks.Part][]aks.ID{
		aks.PartDNS: {c.PrivateZoneID()}, aks.PartOutbound: c.OutboundIDs(), aks.PartIdentities: c.Identities(),
	} {
		for _, id := range ids {
			if id.Valid() && !id.Within(c.NodeGroupID()) { // What AKS made is never adopted.
				s.start(get(part, id))
			}
		}
	}
	s.start(xslices.Map(c.Identities(), credentialsOf)...)
	known := c.Principals()
	s.access(c, known)
	if c.Issuer() == "" {
		return
	}
	s.runAll(xslices.Map(s.candidates(c), credentialsOf)...)
	s.access(c, xslices.Filter(s.cluster(id).Principals(), func(p aks.Principal) bool { return !slices.Contains(known, p) }))
}

func credentialsOf(identity aks.ID) read {
	return list(aks.PartIdentities, identity, aks.KindFederation).picking(everything)
}

// candidates returns the identities of the subscription that may trust the cluster's issuer. No API
// finds a federated credential by its issuer.
func (s *survey) candidates(c *aks.Cluster) []aks.ID {
	home := c.ID().SubscriptionID()
	nodeGroups := map[string]bool{}
	s.run(s.clustersIn(home, func(other aks.Resource) bool {
		nodeGroups[(&aks.Cluster{Resource: other}).NodeGroupID().Key()] = !other.ID().Equal(c.ID())
		return false
	}))
	own := c.Identities()
	identities := list(aks.PartIdentities, home, aks.KindIdentity).picking(func(r aks.Resource) bool {
		return !nodeGroups[r.ID().GroupID().Key()] && !slices.ContainsFunc(own, r.ID().Equal)
	})
	ids := xslices.Map(s.run(identities), aks.Resource.ID)
	if len(ids) <= maxIdentities {
		return ids
	}
	s.fail(identities, fmt.Errorf("the subscription has %d managed identities, too many to search for federated credentials, so only those in the resource group %s were searched",
		len(ids), c.ID().Group()))
	ids = xslices.Filter(ids, func(id aks.ID) bool { return id.Within(c.ID().GroupID()) })
	return ids[:min(len(ids), maxIdentities)]
}

// clustersIn returns the read of a subscription's clusters, for what else they use. It keeps none of them.
func (s *survey) clustersIn(subscription aks.ID, visit func(aks.Resource) bool) read {
	return list(aks.PartShares, subscription, aks.KindCluster).picking(func(other aks.Resource) bool {
		s.addUser(other)
		return visit(other)
	})
}

// aroundAssociation reads a data collection rule, and what else is associated with it.
func (s *survey) aroundAssociation(association aks.Resource) []read {
	rule := association.Ref("dataCollectionRuleId")
	if !rule.Valid() {
		return nil
	}
	users := list(aks.PartShares, rule, aks.KindDCRAssociation).picking(func(other aks.Resource) bool {
		s.addUser(other)
		return false
	})
	users.instead = func() ([]aks.Resource, error) {
		items, err := s.client.items(s.lasting, rule, aks.KindDCR, "associations", "")
		return xslices.Map(items, func(item jsondoc.Value) aks.Resource { return aks.Resource{Doc: item} }), err
	}
	return []read{get(aks.PartMonitoring, rule), users}
}

func (s *survey) addUser(r aks.Resource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalog.AddUser(r)
}
