package migrate

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// This check asks what else goes with kubenet's route table.

func (i *inspection) routeTables() {
	const check = "route tables"
	if !i.Kubenet() {
		return
	}
	subnets := i.nodeSubnets(check)
	tables := xslices.UniqueBy(xslices.Map(subnets, func(s aks.Resource) aks.ID { return s.Ref("routeTable.id") }), aks.ID.Key)
	ours, users := sets.New(xslices.Map(i.subnetIDs, aks.ID.Key)...), map[string][]aks.Resource{}
	for _, subnet := range i.neighbours() {
		table := subnet.Ref("routeTable.id").Key()
		users[table] = append(users[table], subnet)
	}
	for _, id := range tables {
		if id == "" {
			continue
		}
		table, _ := i.need(id, check)
		if id.Within(i.nodeGroup) {
			if routes := xslices.Map(network.OwnRoutes(i.Cluster, table), func(r aks.Resource) string { return r.Doc.Get("name").Text() }); len(routes) > 0 {
				i.add(finding.New(finding.RouteTableDeleted, id.Name(), "AKS deletes this route table, including these custom routes: %s.", some(routes)))
			}
		}
		for _, other := range xslices.Unique(xslices.Map(append(users[id.Key()], table.Nested("subnets")...), aks.Resource.ID)) {
			if !ours.Has(other.Key()) {
				i.sharedTable(id, other)
			}
		}
	}
}

// sharedTable reports a subnet that shares the nodes' table. It offers to detach the table only
// if both were read, and the subnet is seen to lose nothing else by that.
func (i *inspection) sharedTable(tableID, subnetID aks.ID) {
	table, tableRead := i.related.Find(tableID)
	subnet, subnetRead := i.related.Find(subnetID)
	f := finding.New(finding.RouteTableShared, tableID.Name(), "The subnet %s also uses this route table, and loses its routes to pods in the move to overlay.", subnetID.Name())
	switch losses := i.lossesWithout(table, subnet); {
	case len(losses) > 0:
		f.Message += " Without the route table, the subnet would also lose " + strings.Join(losses, "; ") + "."
	case tableRead && subnetRead:
		f = f.Fix("Detach the route table from that subnet; the table has no other routes. The subnet's hosts then cannot reach or reply to pod addresses: "+
			"`az network vnet subnet update --ids %s --remove routeTable`", shell.Quote(subnetID))
	}
	i.add(f)
}

// lossesWithout says what a subnet has from a table, besides a way to the cluster's pods.
func (i *inspection) lossesWithout(table, subnet aks.Resource) (losses []string) {
	for _, route := range network.OwnRoutes(i.Cluster, table) {
		losses = append(losses, fmt.Sprintf("its route %s, for %s to %s", route.Doc.Get("name").Text(), route.Property("addressPrefix").Text(),
			cmp.Or(route.Property("nextHopIpAddress").Text(), route.Property("nextHopType").Text())))
	}
	if table.Property("disableBgpRoutePropagation").True() {
		losses = append(losses, "the setting that disables gateway route propagation")
	}
	if len(gatewaysIn(subnet)) > 0 || i.namedByAGIC(subnet) {
		losses = append(losses, "its application gateway's routes to pods, and so all ingress through the gateway, until the move has ended")
	}
	ranges := network.Prefixes(subnet.AddressPrefixes()...)
	hops := network.Prefixes(table.Property("routes").Pluck("properties.nextHopIpAddress")...)
	if slices.ContainsFunc(hops, func(hop netip.Prefix) bool { return slices.ContainsFunc(ranges, hop.Overlaps) }) {
		losses = append(losses, "the routes to its own hosts, which may be the nodes of another cluster")
	}
	return losses
}
