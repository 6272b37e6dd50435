package azure

import (
	"errors"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// access starts the reads of the role assignments that are on a cluster, or that some principals hold.
func (s *survey) access(c *aks.Cluster, principals []aks.Principal) {
	holders := xslices.Filter(xslices.Map(principals, func(p aks.Principal) string { return p.ObjectID }), objectID.MatchString)
	in := func(scope aks.ID) read {
		return s.assignmentsIn(scope).each(definitionOf).picking(func(r aks.Resource) bool {
			return r.ID().Within(c.ID()) || slices.Contains(holders, aks.Assignment{Resource: r}.Principal())
		})
	}
	home := c.ID().SubscriptionID()
	if !c.HasIdentity() {
		s.fail(in(c.ID()), errors.New("the cluster's JSON does not include the object ID of its service principal, so its role assignments could not be looked up"))
	}
	s.running.Go(func() {
		if _, err := s.find(in(home)); err != nil { // The login may still read where the cluster and its network are.
			for _, id := range append(c.SubnetIDs(), c.ID().GroupID()) {
				s.start(in(id).neededIf(false))
			}
		}
		s.run(in(home))
	})
	if len(holders) == 0 {
		return
	}
	s.running.Go(func() {
		// A registry or a DNS zone is often in another subscription, which only the Graph can search for.
		query := "authorizationresources | where type =~ '" + string(aks.KindRoleAssignment) +
			"' and tostring(properties.principalId) in~ ('" + strings.Join(holders, "', '") + "')"
		found, err := s.client.askGraph(s.ctx, query)
		if err != nil {
			s.fail(list(aks.PartAccess, home, "Microsoft.ResourceGraph/resources"), err)
		}
		for _, id := range slices.Concat(c.SubnetIDs(), c.OutboundIDs(), []aks.ID{c.PrivateZoneID()}) {
			found = append(found, id.Subscription())
		}
		for _, subscription := range xslices.Unique(found) {
			if other := aks.SubscriptionID(subscription); other.Valid() && !other.Equal(home) {
				s.start(in(other))
			}
		}
	})
}

// objectID keeps anything else out of a query.
var objectID = lazyregexp.New(`^[0-9a-f-]+$`)

// assignmentsIn returns the read of the role assignments at, above and below a scope, but for
// those above its subscription, which have no resource ID that akshift can hold.
func (s *survey) assignmentsIn(scope aks.ID) read {
	r := list(aks.PartAccess, scope, aks.KindRoleAssignment)
	r.instead = func() ([]aks.Resource, error) {
		all, err := s.client.assignments(s.lasting, scope, "")
		return xslices.Filter(all, func(a aks.Resource) bool { return a.ID().Valid() }), err
	}
	return r
}

// definitionOf reads the definition of an assignment's role, for its name.
func definitionOf(assignment aks.Resource) []read {
	guid := aks.Assignment{Resource: assignment}.Definition().Name()
	id := assignment.ID().SubscriptionID().Child("providers", string(aks.KindRoleDefinition), guid)
	return []read{get(aks.PartAccess, id).picking(everything).neededIf(false)}
}
