package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether the cluster's nodes and features work with an overlay.

var confidentialV2 = lazyregexp.New(`(?i)^Standard_DC\d+s?_v2$`)

var overlayChecks = checks{takesOverlay, []func(*inspection){
	(*inspection).machines, (*inspection).windows, (*inspection).maxPods, (*inspection).features,
	(*inspection).masquerading, (*inspection).ingressController, (*inspection).gatewayForContainers,
}}

func (i *inspection) machines() {
	if pools := poolNames(i.pools, aks.Pool.InAvailabilitySet); pools != "" {
		i.add(i.about(finding.AvailabilitySets, "The nodes of %s are in an availability set.", pools).
			Fix("Move to Virtual Machines node pools first. That causes downtime and cannot be undone. A Basic load balancer also gets a new outbound address, "+
				"and Terraform's azurerm provider does not support the resulting node pools. The move needs Kubernetes 1.27 or later. "+
				"Turn off your own admission webhooks, and KMS if it uses a private key vault, before you run `%s --migrate-vmas-to-vms`", az(i.Cluster, "aks update")))
	}
	if pools := poolNames(i.pools, func(p aks.Pool) bool { return slices.ContainsFunc(p.Sizes(), confidentialV2.MatchString) }); pools != "" {
		i.add(i.about(finding.UnsupportedVMSize, "DCsv2 VMs are used in %s.", pools))
	}
}

// windowsBuild finds the build in a kernel version, 10.0.20348.2340, or in the
// name of an image, AKSWindows-2022-containerd-20348.2340.240401.
var windowsBuild = lazyregexp.New(`\b\d{5}\.\d+`)

func (i *inspection) windows() {
	const oldestBuild = "20348.1668"
	pools := xslices.Filter(i.pools, aks.Pool.Windows)
	if len(pools) == 0 {
		return
	}
	nodes := map[string][]aks.Node{}
	for _, node := range i.known().Nodes {
		nodes[node.Pool] = append(nodes[node.Pool], node)
	}
	for _, pool := range pools {
		image := pool.Property("nodeImageVersion").Text()
		builds := []string{windowsBuild.FindString(image)}
		docker := strings.HasPrefix(image, "AKSWindows-2019-") && !strings.Contains(image, "containerd")
		for _, node := range nodes[pool.Name()] {
			builds, docker = append(builds, windowsBuild.FindString(node.Kernel)), docker || strings.HasPrefix(node.Runtime, "docker")
		}
		switch old := slices.IndexFunc(builds, func(b string) bool { return aks.Older(b, oldestBuild) }); {
		case docker:
			i.add(finding.New(finding.WindowsTooOld, pool.Name(), "The node pool uses the Docker runtime."))
		case old >= 0:
			i.add(finding.New(finding.WindowsTooOld, pool.Name(), "The node pool runs Windows build %s, and overlay needs %s.", builds[old], oldestBuild))
		case strings.Join(builds, "") == "":
			i.skip("the Windows build", "The node image version of a Windows node pool does not include a build number.", readFromAzure)
		}
	}
}

func (i *inspection) maxPods() {
	const overlayDefault, windowsAdvice, low = 250, 110, 110
	maxPods := func(p aks.Pool) int { return p.Property("maxPods").Int() }
	if pools := poolNames(i.pools, func(p aks.Pool) bool { return p.Windows() && maxPods(p) > windowsAdvice }); pools != "" {
		i.add(i.about(finding.MaxPods, "Windows nodes in %s have a maxPods above the %d that AKS recommends.", pools, windowsAdvice))
	}
	if pools := poolNames(i.pools, func(p aks.Pool) bool { return !p.Windows() && maxPods(p) > 0 && maxPods(p) < low }); pools != "" {
		i.add(i.about(finding.MaxPods, "maxPods is below %d in %s, and the migration does not raise it. A new overlay node pool would have %d.", low, pools, overlayDefault))
	}
}

func (i *inspection) features() {
	if i.Addon("aciConnectorLinux") {
		i.add(i.about(finding.VirtualNodes, "The virtual nodes add-on is enabled.").
			Fix("Move the workloads off the virtual nodes first, because disabling the add-on stops their pods. Then run `%s --addons virtual-node`.", az(i.Cluster, "aks disable-addons")))
	}
	if i.plan.From.Mode == aks.NodeSubnet {
		i.add(i.about(finding.SourceAddressChanges, "Pods move from addresses in the virtual network to %s, which hosts outside the cluster cannot reach.", i.plan.To.PodCIDR))
	}
	if !i.DualStack() {
		return
	}
	i.add(i.about(finding.DualStackGap, "The cluster is dual stack. In the move to overlay, IPv6 traffic fails until the last node is reimaged."))
	if i.Property("networkProfile.outboundType").Is("managedNATGateway", "userAssignedNATGateway") {
		i.add(i.about(finding.DualStackUnsupported, "The cluster's outbound traffic uses a NAT gateway.").
			Fix("Unless the gateway is a StandardV2, change the outbound type first. That drops open connections, "+
				"and traffic then leaves from new addresses, which external firewalls must allow: `%s --outbound-type loadBalancer`", az(i.Cluster, "aks update")))
	}
}

func (i *inspection) masquerading() {
	for _, name := range i.inside(aks.TopicMasq, "ip-masq-agent").MasqConfigs {
		if name != "azure-ip-masq-agent-config-reconciled" {
			i.add(finding.New(finding.MasqConfig, "kube-system/"+name, "This ConfigMap configures ip-masq-agent, and is not the ConfigMap that AKS manages.").
				Fix("Save a copy of the ConfigMap, and delete it. Hosts in the ranges that it exempts then see node addresses instead of pod addresses: `%s`",
					kubectl(i.Cluster, "delete", "configmap", "-n", "kube-system", name)))
		}
	}
}

func (i *inspection) controllers(kind aks.ControllerKind) []aks.Controller {
	all := i.inside(aks.TopicControllers, "ingress controllers").Controllers
	return xslices.Filter(all, func(c aks.Controller) bool { return c.Kind == kind })
}

func delegatedTo(subnet aks.Resource, service string) bool {
	return slices.ContainsFunc(subnet.Nested("delegations"), func(d aks.Resource) bool { return d.Property("serviceName").Is(service) })
}

// neighbours returns all the subnets of the nodes' virtual networks.
func (i *inspection) neighbours() []aks.Resource {
	return xslices.FlatMap(vnetIDs(i.subnetIDs), func(id aks.ID) []aks.Resource {
		vnet, _ := i.related.Find(id)
		return vnet.Nested("subnets")
	})
}

const agicConfig = "addonProfiles.ingressApplicationGateway.config"

// namedByAGIC reports whether the ingress add-on's settings put its gateway in a subnet.
func (i *inspection) namedByAGIC(subnet aks.Resource) bool {
	config := i.Property(agicConfig)
	return config.Has("subnetId") && config.Get("subnetId").Is(string(subnet.ID())) || slices.Contains(subnet.AddressPrefixes(), config.Get("subnetCIDR").Text())
}

func gatewaysIn(subnet aks.Resource) []aks.Resource {
	return subnet.Nested("applicationGatewayIPConfigurations")
}

func (i *inspection) ingressController() {
	const oldest, delegation = "1.9.1", "Microsoft.Network/applicationGateways"
	controllers := i.controllers(aks.AGIC)
	for _, c := range controllers {
		if aks.Older(c.Version, oldest) {
			i.add(finding.New(finding.AGIC, c.Name, "The ingress controller is version %s, and overlay needs %s.", c.Version, oldest).Fix("Upgrade the controller first."))
		}
	}
	if len(controllers) == 0 && !i.Addon("ingressApplicationGateway") {
		return
	}
	if i.Cloud() != "public" {
		i.add(i.about(finding.AGIC, "The ingress controller does not support overlay in %s.", i.Location()).Fix("Move to another ingress controller first."))
	}

	config := i.Property(agicConfig)
	gateway := aks.ID(cmp.Or(config.Get("effectiveApplicationGatewayId").Text(), config.Get("applicationGatewayId").Text()))
	subnets := slices.DeleteFunc(i.neighbours(), func(s aks.Resource) bool {
		return !i.namedByAGIC(s) &&
			!slices.ContainsFunc(gatewaysIn(s), func(g aks.Resource) bool { return gateway == "" || g.ID().Within(gateway) })
	})
	if len(subnets) == 0 {
		const check = "the application gateway's subnet"
		if nodes := i.nodeSubnets(check); len(nodes) > 0 {
			if vnet, ok := i.need(nodes[0].ID().Parent(), check); ok {
				i.add(i.about(finding.AGIC, "The application gateway is not in a subnet of %s. It must be in the nodes' virtual network.", vnet.Name()))
			}
		}
	}
	for _, subnet := range subnets {
		if p := network.Prefixes(subnet.AddressPrefixes()...); len(p) > 0 && p[0].Bits() < 24 {
			i.add(finding.New(finding.AGIC, subnet.Name(), "The gateway's subnet is %s, larger than a /24.", p[0]))
		}
		if n := len(gatewaysIn(subnet)); n > 1 {
			i.add(finding.New(finding.AGIC, subnet.Name(), "The subnet has %d application gateways, and overlay allows only one.", n))
		}
		if !delegatedTo(subnet, delegation) {
			i.add(finding.New(finding.AGIC, subnet.Name(), "The gateway's subnet is not delegated to %s.", delegation).
				Fix("Delegate the subnet. That replaces any other delegation, and reserves the subnet for application gateways: `az network vnet subnet update --ids %s --delegations %s`", shell.Quote(subnet.ID()), delegation))
		}
	}
}

func (i *inspection) gatewayForContainers() {
	const oldest = "1.7.9"
	controllers := i.controllers(aks.ALB)
	if len(controllers) == 0 {
		return
	}
	neighbours := i.neighbours()
	subnets := xslices.Filter(neighbours, func(s aks.Resource) bool { return delegatedTo(s, "Microsoft.ServiceNetworking/trafficControllers") })
	for _, c := range controllers {
		if aks.Older(c.Version, oldest) {
			i.add(finding.New(finding.GatewayForContainers, c.Name, "The ALB controller is version %s, and overlay needs %s.", c.Version, oldest).Fix("Upgrade the controller first."))
		}
		if len(subnets) == 0 && len(neighbours) > 0 {
			i.add(finding.New(finding.GatewayForContainers, c.Name, "No subnet of the nodes' virtual network is delegated to Application Gateway for Containers."))
		}
		i.add(finding.New(finding.GatewayForContainers, c.Name, "Traffic through the gateway is interrupted for some minutes during the move to overlay.").Fix("Plan for the outage.").Soften())
		for _, subnet := range subnets {
			if p := network.Prefixes(subnet.AddressPrefixes()...); len(p) != 1 || p[0].Bits() != 24 {
				i.add(finding.New(finding.GatewayForContainers, subnet.Name(), "The gateway's subnet is %s, and must be exactly a /24.", strings.Join(subnet.AddressPrefixes(), ", ")))
			}
		}
	}
}
