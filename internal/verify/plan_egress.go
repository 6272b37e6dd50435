package verify

import (
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
)

// This file guards the NAT gateway of a cluster's subnet. Whatever the cluster's
// outbound type, a gateway takes over from its load balancer as the way out.

// natChanges returns what an entry does to such a gateway, or to its addresses.
func (g *graph) natChanges(r *resource) (found finding.List) {
	changed := func(what string) finding.Finding {
		return r.whole(finding.EgressChanged, aks.InPlace, what+" "+egressChanges)
	}
	switch {
	case r.deletes() && g.egress[r.id.Key()]:
		return finding.List{r.whole(finding.EgressChanged, aks.Replaces, "This resource would be deleted, and a cluster's egress uses it. "+egressChanges)}
	case !r.wired(), !r.writes() && !r.deletes(), r.deletes() && r.owns():
		return nil
	}
	w := g.rewiring(r)
	if w.unforeseenSlots() {
		if g.egress[r.id.Key()] { // A subnet or a network has that finding already.
			found.Add(r.whole(finding.ValueUnknown, aks.Unclassified, "The body of this resource is not known yet, and a cluster's egress uses it."))
		}
		return found
	}
	for _, at := range w.slots() {
		name, loses, gains := w.nameable(at.holder.Name()), len(w.lost(at)) > 0, len(w.gained(at)) > 0
		ofSubnet, ofGateway := at.property == gatewaySlot && g.inUse[at.holder.Key()], g.egress[at.holder.Key()]
		switch {
		case ofSubnet && loses:
			found.Add(changed("The subnet " + name + " would lose its NAT gateway."))
		case ofSubnet && gains:
			found.Add(changed("The subnet " + name + " would get a NAT gateway."))
		case ofGateway && loses:
			found.Add(changed("The NAT gateway " + name + " would lose a public IP or prefix."))
		case ofGateway && r.Type == patchType && len(w.before.attached[at]) == 0:
			found.Add(r.unclassified("This resource replaces addresses of a cluster's NAT gateway, which the plan does not show. " + trafficMayChange))
		case ofGateway && gains:
			found.Add(r.whole(finding.ChangeInPlace, aks.InPlace, "The NAT gateway "+name+" would get a public IP or prefix. "+egressGrows))
		}
	}
	return found
}
