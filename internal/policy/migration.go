package policy

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// Migration is a cluster, and its network before and after.
type Migration struct {
	Cluster  *aks.Cluster
	From, To aks.Network
}

// phase is before or after the migration.
type phase int

const (
	before phase = iota
	after
)

func (p phase) other() phase { return 1 - p }

// addressRange is where pods or nodes have their addresses.
type addressRange struct {
	network.Set
	// unknown is set if the input does not tell, so that this is all that they may be in.
	unknown bool
}

// topology is what the verdicts depend on, besides the objects in the cluster.
type topology struct {
	engines   [2]aks.Engine
	podRanges [2]addressRange
	nodes     addressRange
	// universe holds the cluster's address families, and outside what in them is not the pods' alone.
	universe, outside network.Set
	// localDNS is set if any pool runs it.
	localDNS bool
	// oldCilium is set if AKS has a release for the cluster that knows no port ranges.
	oldCilium bool
	// tunnelled is set if the API server reaches pods through konnectivity-agent.
	tunnelled bool
}

var (
	localDNSAddresses = network.ParseSet("169.254.10.10/31")
	// managedSubnets are those that AKS has given to nodes in a network of its own making.
	managedSubnets = network.ParseSet("10.224.0.0/16", "10.240.0.0/16")
	// uniqueLocal holds IPv6's private addresses.
	uniqueLocal = network.ParseSet("fc00::/7")
)

func (m Migration) topology() *topology {
	c := m.Cluster
	t := &topology{
		engines:   [2]aks.Engine{m.From.Engine, m.To.Engine},
		universe:  network.IPv4,
		localDNS:  slices.ContainsFunc(c.Pools(), aks.Pool.LocalDNS),
		oldCilium: aks.Older(c.Version(), portRangesSince),
		tunnelled: !c.Property("apiServerAccessProfile.enableVnetIntegration").True(),
	}
	if c.DualStack() {
		t.universe = t.universe.Union(network.IPv6)
	}
	t.outside = t.universe
	if t.localDNS {
		t.outside = t.outside.Minus(localDNSAddresses)
	}
	t.nodes = m.subnets(t, c.SubnetOf)
	for when, n := range []aks.Network{m.From, m.To} {
		switch n.Mode {
		case aks.NodeSubnet:
			t.podRanges[when] = t.nodes
		case aks.PodSubnet:
			t.podRanges[when] = m.subnets(t, func(p aks.Pool) aks.ID { return p.Ref("podSubnetID") })
		default:
			t.podRanges[when] = m.podRange(n)
			if !t.podRanges[when].unknown {
				t.outside = t.outside.Minus(t.podRanges[when].Set)
			}
		}
	}
	for _, r := range []*addressRange{&t.nodes, &t.podRanges[before], &t.podRanges[after]} {
		if c.DualStack() && !r.Overlaps(network.IPv6) {
			*r = addressRange{r.Union(uniqueLocal), true}
		}
	}
	return t
}

// Steady reports whether every policy must mean the same afterwards.
func (m Migration) Steady() bool { return m.topology().steady() }

func (t *topology) steady() bool {
	byAddress := t.engines[before] == aks.NPM || t.engines[before] == aks.Calico
	return t.engines[before] == t.engines[after] && (!byAddress || t.podRanges[before].Equal(t.podRanges[after].Set))
}

// OwnCalico reports whether a cluster seems to have a Calico that AKS did not install, and says by
// what signs. The engine is the one that AKS ran before the migration.
func OwnCalico(inside aks.Inside, engine aks.Engine) (signs string, found bool) {
	agent, runs := xslices.Find(inside.Agents, func(c aks.Controller) bool { return c.Kind == aks.CalicoNode })
	switch {
	case engine == aks.Calico:
	case runs:
		return "AKS runs no Calico in this cluster, and yet the cluster has the DaemonSet " + agent.Name + ".", true
	case engine == aks.NoEngine && len(inside.CalicoPolicies) > 0:
		return "AKS runs no policy engine in this cluster, and yet there are policies of Calico's kinds. Unless they are left over from an earlier Calico, the cluster has a self-managed Calico.", true
	}
	return "", false
}

// portRangesSince is the first version of Kubernetes for which AKS has Cilium 1.17.
const portRangesSince = "1.32"

// podRange returns that of kubenet or an overlay. The IPv6 range of a dual stack stays as it is.
func (m Migration) podRange(n aks.Network) addressRange {
	v4 := network.ParseSet(n.PodCIDR).Intersect(network.IPv4)
	if v4.Empty() || v4.Equal(network.IPv4) {
		return m.anyPrivate()
	}
	v6 := network.ParseSet(m.Cluster.Property("networkProfile.podCidrs").Texts()...).Intersect(network.IPv6)
	return addressRange{Set: v4.Union(v6)}
}

// subnets returns the ranges of one subnet for each pool.
func (m Migration) subnets(t *topology, of func(aks.Pool) aks.ID) (all addressRange) {
	related := m.Cluster.Index()
	var ranges []network.Set
	for _, id := range xslices.Unique(xslices.Map(m.Cluster.Pools(), of)) {
		subnet, _ := related.Find(id)
		switch known := network.ParseSet(subnet.AddressPrefixes()...).Intersect(t.universe); {
		case !known.Empty():
			ranges = append(ranges, known)
		case id == "" || id.Within(m.Cluster.NodeGroupID()):
			ranges, all.unknown = append(ranges, managedSubnets), true
		default:
			ranges, all.unknown = append(ranges, m.anyPrivate().Set), true
		}
	}
	if all.Set = all.Union(ranges...); all.Empty() {
		return m.anyPrivate()
	}
	return all
}

// anyPrivate returns the private addresses that the cluster's document gives to nothing.
func (m Migration) anyPrivate() addressRange {
	taken := network.ParseSet(m.From.PodCIDR, m.Cluster.Property("networkProfile.serviceCidr").Text())
	if taken.Covers(network.PrivateSet) {
		taken = network.Set{}
	}
	return addressRange{network.PrivateSet.Minus(taken), true}
}

// rangeOf returns the addresses of a place, or of any pod.
func (t *topology) rangeOf(p place, when phase) addressRange {
	switch p {
	case ownNode, otherNodes:
		return t.nodes
	case localDNSOnNode, localDNSAddress:
		return addressRange{Set: localDNSAddresses}
	case outside:
		return addressRange{Set: t.outside}
	}
	return t.podRanges[when]
}

// portsOf returns the ports on which there can be flows between a pod and a place, or another pod.
func (t *topology) portsOf(p place, d direction) ports {
	dns := t.localDNS && d == egress
	switch {
	case p == ownNode && dns:
		return comparedPorts.minus(dnsPorts)
	case p != localDNSOnNode && p != localDNSAddress:
		return comparedPorts
	case dns:
		return dnsPorts
	}
	return nil
}

// reachesIn reports whether a block holds addresses that pods or nodes have, or will have.
func (t *topology) reachesIn(block network.Set) bool {
	return block.Overlaps(t.podRanges[before].Set) || block.Overlaps(t.podRanges[after].Set) || block.Overlaps(t.nodes.Set) ||
		t.localDNS && block.Overlaps(localDNSAddresses)
}
