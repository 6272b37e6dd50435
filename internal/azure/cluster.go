package azure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
)

// Cluster reads a cluster and the resources around it, with no secret left in them. It
// fails only if the cluster itself cannot be read, or ctx ends: any other part
// is recorded as unread.
//
// Each read starts as soon as its address is known, which makes three rounds:
//
//  1. the cluster, its children, its resource group, and the fleets;
//  2. the networks that the cluster names or AKS made, and the fleets' members;
//  3. what those networks are attached to and peered with.
//
// The locks of a resource group are read with the first resource in it, and the
// surroundings, if the client is to read them, beside all this.
func (c *Client) Cluster(ctx context.Context, id aks.ID) (*aks.Cluster, error) {
	if id.Kind() != aks.KindCluster {
		return nil, fmt.Errorf("%s is not the ID of a cluster", id)
	}
	s := &survey{lasting: ctx, client: c, parts: parts}
	ctx, cancel := context.WithCancel(ctx)
	s.ctx = ctx
	defer s.running.Wait()
	defer cancel()

	pools := list(aks.PartPools, id, aks.KindPool)
	s.start(
		pools,
		list(aks.PartMaintenance, id, aks.KindMaintenance),
		list(aks.PartExtensions, id, aks.KindExtension),
		list(aks.PartTrustedAccess, id, aks.KindTrustedAccess),
		get(aks.PartGroup, id.GroupID()),
		locks(id),
		list(aks.PartFleet, id.SubscriptionID(), aks.KindFleet).each(func(fleet aks.Resource) []read {
			return []read{list(aks.PartFleet, fleet.ID(), aks.KindFleetMember)}
		}),
	)
	if c.surroundings {
		s.parts = slices.Sorted(slices.Values(slices.Concat(parts, aks.Surroundings)))
		s.start(s.attachedTo(id)...)
	}
	r, err := c.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	s.add(r)
	s.run(pools) // A pool may name a subnet.
	s.namedBy(s.cluster(r.ID()))
	if c.surroundings {
		s.surround(r.ID())
	}

	s.running.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s.cluster(r.ID()), nil
}

// namedBy starts the reads whose addresses are in the cluster's document.
func (s *survey) namedBy(c *aks.Cluster) {
	n := network{nodeGroup: c.NodeGroupID(), inUse: c.SubnetIDs(), grants: s.grantsTo(c.PrincipalID())}
	s.start(append(n.named(), s.quota(c))...)
	if n.nodeGroup == "" {
		s.fail(list(aks.PartNetwork, c.ID(), aks.KindVNet), errors.New("the cluster has no nodeResourceGroup"))
		return
	}
	s.start(n.made()...)
	s.start(get(aks.PartGroup, n.nodeGroup).neededIf(false), locks(n.nodeGroup))
}

// locks reads the locks of the resource group that id is in. Azure lists those
// on the group, those inside it and those that it inherits.
func locks(id aks.ID) read { return list(aks.PartLocks, id.GroupID(), aks.KindLock) }
