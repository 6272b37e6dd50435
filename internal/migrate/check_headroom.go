package migrate

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether every pool can surge and drain at the same time.

// While nodes roll, budgets are spent and surge nodes are counted twice.
var headroomChecks = checks{func(p *Plan) bool { return hasSteps(p) && !p.Underway }, []func(*inspection){
	(*inspection).budgets, (*inspection).nodes, (*inspection).quota, (*inspection).subnetRoom, (*inspection).outboundPorts,
}}

func (i *inspection) budgets() {
	until, _ := time.Parse(time.RFC3339, i.Property("upgradeSettings.overrideSettings.until").Text())
	forced := i.Property("upgradeSettings.overrideSettings.forceUpgrade").True() && time.Now().Before(until)
	setAside := !slices.ContainsFunc(i.pools, func(p aks.Pool) bool { return !p.Property("upgradeSettings.undrainableNodeBehavior").Is("Cordon") })
	for _, budget := range i.inside(aks.TopicBudgets, "disruption budgets").TightBudgets {
		namespace, name, _ := strings.Cut(budget, "/")
		f := finding.New(finding.BudgetBlocksDrain, budget, "This PodDisruptionBudget allows no eviction.").
			Fix("Add a replica, fix the pods that are not ready, or loosen the budget. `%s` shows its status.", kubectl(i.Cluster, "describe", "pdb", "-n", namespace, name))
		switch {
		case forced:
			f.Message += " Forced upgrade is on, so AKS will evict its pods regardless."
			f = f.Soften()
		case setAside:
			f.Message += " AKS will cordon the nodes of its pods and leave them on the old network, and the step will fail."
		}
		i.add(f)
	}
	if pool, ok := xslices.Find(i.pools, aks.Pool.System); ok && xslices.Sum(i.pools, aks.Pool.Count) == 1 {
		command, options := "aks nodepool scale", "--node-count 2"
		if pool.Autoscaled() {
			command, options = "aks nodepool update", "--update-cluster-autoscaler --min-count 2 --max-count "+strconv.Itoa(max(pool.MaxCount(), 2))
		}
		i.add(i.about(finding.BudgetBlocksDrain, "The cluster has one node. On such clusters, the PodDisruptionBudgets of CoreDNS and konnectivity have been known to block the drain.").
			Fix("Add a node first, which is billed until you remove it: `%s -n %s %s`", az(i.Cluster, command), shell.Quote(pool.Name()), options).Soften())
	}
}

func (i *inspection) nodes() {
	inside := i.inside(aks.TopicNodes, "node counts")
	actual := map[string]int{}
	var unready []string
	for _, node := range inside.Nodes {
		if node.Deallocated { // Azure's count leaves it out too.
			continue
		}
		actual[node.Pool]++
		if !node.Ready {
			unready = append(unready, node.Name)
		}
	}
	if len(unready) > 0 {
		i.add(i.about(finding.NodesNotReady, "These nodes are not Ready: %s.", some(unready)).Soften())
	}
	for _, pool := range i.pools {
		// AKS keeps the count of the pools that it scales itself.
		if n := actual[pool.Name()]; len(inside.Nodes) > 0 && n != pool.Count() && !pool.Autoscaled() && !pool.Stopped() {
			f := finding.New(finding.NodeCountDiffers, pool.Name(), "Kubernetes has %d nodes in this node pool, but its count in AKS is %d.", n, pool.Count())
			if n > pool.Count() {
				f = f.Fix("Stop whatever scales the node pool outside AKS, then set its count to the actual number. The node pool then stays at that size: `%s -n %s --node-count %d`",
					az(i.Cluster, "aks nodepool scale"), shell.Quote(pool.Name()), n)
			} else {
				f = f.Fix("Find out why the other nodes are missing. Scaling the node pool down to match may delete healthy VMs.").Soften()
			}
			i.add(f)
		}
	}
	for _, c := range i.inside(aks.TopicControllers, "a self-managed cluster autoscaler").Controllers {
		if c.Kind == aks.Autoscaler {
			i.add(finding.New(finding.NodeCountDiffers, c.Name, "This cluster autoscaler is not run by AKS, and may add nodes that a later step removes.").
				Fix("Scale it to zero until the migration ends.").Soften())
		}
	}
}

// removedImages holds the start of the name of each node image that AKS has removed.
var removedImages = []struct{ prefix, system string }{
	{"AKSUbuntu-1804", "Ubuntu 18.04"},
	{"AKSAzureLinux-V2", "Azure Linux 2.0"},
	{"AKSCBLMariner-V2", "Azure Linux 2.0"},
	{"AKSFlatcar", "Flatcar"},
}

func (i *inspection) images() {
	for _, pool := range i.pools {
		for _, image := range removedImages {
			if pool.Count() > 0 && strings.HasPrefix(pool.Property("nodeImageVersion").Text(), image.prefix) {
				i.add(finding.New(finding.NodeImageRemoved, pool.Name(), "The node pool runs %s.", image.system))
			}
		}
	}
}

func (i *inspection) subnetRoom() {
	for _, subnet := range i.nodeSubnets("free addresses") {
		size := xslices.Sum(network.Prefixes(subnet.AddressPrefixes()...), network.Hosts)
		used, need := 0, 0
		for _, pool := range i.poolsIn[subnet.ID().Key()] {
			each := 1
			if i.plan.From.Mode == aks.NodeSubnet {
				each += pool.Property("maxPods").Int()
			}
			used, need = used+each*pool.Count(), need+each*pool.Surge(pool.Count())
		}
		if used = max(used, subnet.Property("ipConfigurations").Len()); size > 0 && used+need > size {
			i.add(finding.New(finding.SubnetFull, subnet.Name(), "Surge nodes need %d addresses, and at least %d of %d are in use.", need, used, size))
		}
	}
}

func (i *inspection) outboundPorts() {
	const portsPerAddress = 64000
	balancer := i.Property("networkProfile.loadBalancerProfile")
	each := balancer.Get("allocatedOutboundPorts").Int()
	if each == 0 || !i.Property("networkProfile.outboundType").Is("", "loadBalancer") {
		return
	}
	if balancer.Get("outboundIPPrefixes.publicIPPrefixes").Len() > 0 {
		i.add(i.about(finding.OutboundPortsShort, "Each node is allocated %d outbound ports from public IP prefixes, whose size akshift does not read.", each).Soften())
		return
	}
	addresses := max(balancer.Get("managedOutboundIPs.count").Int(), balancer.Get("outboundIPs.publicIPs").Len(), 1)
	if nodes := peakNodes(i.pools); nodes*each > addresses*portsPerAddress {
		need := (nodes*each + portsPerAddress - 1) / portsPerAddress
		f := i.about(finding.OutboundPortsShort, "At the peak, %d nodes need %d ports each, but the outbound IP addresses have %d ports in total.", nodes, each, addresses*portsPerAddress).
			Fix("Increase the number of outbound IP addresses to %d. Traffic then also leaves from the new addresses, which external firewalls must allow.", need)
		// Asking for managed addresses would take the user's own off the load balancer.
		if balancer.Get("outboundIPs.publicIPs").Len() == 0 {
			f.Remedy += " Run `" + az(i.Cluster, "aks update") + " --load-balancer-managed-outbound-ip-count " + strconv.Itoa(need) + "`."
		}
		i.add(f)
	}
}
