package finding

const (
	overlayConcepts = aksDocs + "concepts-network-azure-cni-overlay"
	cniOverview     = aksDocs + "concepts-network-cni-overview"
	anotherRange    = "Choose another range with --pod-cidr."
)

// Codes about the move to overlay.
var (
	PodSubnet = final("pod-subnet", Blocker, Rule{
		Title:  "A cluster with a pod subnet cannot move to overlay",
		Reason: "AKS can move only kubenet and node subnet clusters to overlay. Pod subnets are not being retired.",
		Remedy: "Keep the current network, pass --to cilium, or move the workloads to a new cluster.",
		Source: updateCNI,
	})
	PodCIDRTooSmall = define("pod-cidr-too-small", Blocker, Rule{
		Title:  "The pod range is too small",
		Reason: "Each node takes a /24 from the pod range. akshift counts autoscaled node pools at their maximum size, and adds the surge nodes.",
		Remedy: anotherRange, Source: overlayConcepts,
	})
	PodCIDRTight = define("pod-cidr-tight", Warning, Rule{
		Title:  "The pod range leaves little room to grow",
		Reason: "The range could not hold twice as many nodes as the cluster can have now. Later you can expand the range only to a larger one that contains it, and only on a cluster with Linux nodes and IPv4.",
		Remedy: anotherRange, Source: aksDocs + "azure-cni-overlay-pod-expand",
	})
	PodCIDROverlap = define("pod-cidr-overlap", Blocker, Rule{
		Title: "The pod range overlaps another address range",
		Reason: "AKS refuses a pod range that overlaps the service range or a subnet. " +
			"Pods also cannot reach a host whose address is in the pod range, such as a host in a peered network, a DNS server, a proxy or a firewall. akshift does not resolve a proxy's host name. " +
			"An overlap with only the virtual network's address space, or with a route, is a warning.",
		Remedy: anotherRange, Source: overlayConcepts,
	})
	PodCIDRReserved = define("pod-cidr-reserved", Blocker, Rule{
		Title:  "The pod range overlaps a range that AKS reserves",
		Reason: "AKS reserves 169.254.0.0/16, 192.0.2.0/24, 172.30.0.0/16 and 172.31.0.0/16. A pod range that contains a reserved range, such as 172.16.0.0/12, is refused too.",
		Remedy: anotherRange, Source: cniOverview,
	})
	PodCIDRPublic = define("pod-cidr-public", Warning, Rule{
		Title:  "The pod range is public address space",
		Reason: "AKS accepts a public pod range but does not support it, and pods cannot reach the internet hosts that have those addresses.",
		Remedy: anotherRange, Source: overlayConcepts,
	})
	PodCIDRBeyondGateway = define("pod-cidr-beyond-gateway", Info, Rule{
		Title:  "The cluster can reach networks whose address ranges akshift cannot see",
		Reason: "Address ranges behind a VPN or ExpressRoute gateway are not in any Azure resource that akshift reads.",
		Remedy: "Check that no range behind the gateway overlaps the pod range.",
		Source: overlayConcepts,
	})
	NSGDenies = define("nsg-denies", Blocker, Rule{
		Title: "A network security group (NSG) rule denies traffic inside the cluster",
		Reason: "The NSG of a node subnet applies to pod addresses too, and AKS does not edit its rules. All ports and protocols must be open from node to node, from node to pod and from pod to pod. " +
			"akshift evaluates IPv4 only.",
		Remedy: "Add a rule that allows this traffic, with a lower priority number than the deny rule.",
		Source: overlayConcepts,
	})
	RouteTableShared = define("route-table-shared", Blocker, Rule{
		Title:  "Another subnet uses kubenet's route table",
		Reason: "AKS detaches or empties the route table, and migrations have failed when another subnet was still attached to it. The other subnet also loses its routes to pods.",
		Remedy: "Give the other subnet its own route table, with the same routes and the same setting for gateway route propagation. " +
			"Without a route table the subnet loses those routes, such as a route to a firewall.",
		Source: "https://github.com/MicrosoftDocs/azure-aks-docs/issues/334",
	})
	RouteTableDeleted = define("route-table-deleted", Warning, Rule{
		Title:  "Custom routes will be deleted with the route table that AKS created",
		Reason: "The move to overlay deletes a route table that AKS created. From a route table that you created, it deletes only the routes to pods.",
		Remedy: "Prepare your own route table with the custom routes, and attach it to the subnet as soon as the step ends.",
		Source: updateCNI,
	})
	NameTooLong = define("name-too-long", Blocker, Rule{
		Title:  "A name in the node subnet's ID is too long",
		Reason: "The names of the subnet, its virtual network and their resource group become node labels, which are limited to 63 characters.",
		Remedy: "Move the workloads to node pools or a cluster in a network with shorter names.",
		Source: overlayConcepts,
	})
	IdentityKind = define("identity-kind", Blocker, Rule{
		Title: "Leaving kubenet needs a user-assigned managed identity",
		Reason: "The move to overlay detaches kubenet's route table, which AKS documents only for a cluster with a user-assigned managed identity. If AKS created the network, this finding is a warning. " +
			"After a change of identity, the old identity stays in use for some hours.",
		Remedy: "Create a user-assigned managed identity, and pass its resource ID with --identity.",
		Source: updateCNI,
	})
	NetworkRights = define("network-rights", Warning, Rule{
		Title:  "The cluster's identity may lack permissions on its network",
		Reason: "The identity needs the Network Contributor role on the node subnet, and on a route table that you created. akshift does not see permissions that come from a group or a custom role.",
		Remedy: "Assign the role, and wait an hour for the assignment to propagate.",
		Source: cniOverview,
	})
	AvailabilitySets = define("availability-sets", Blocker, Rule{
		Title:  "Overlay does not work with availability sets",
		Reason: "AKS does not move a cluster to overlay while its nodes are in an availability set. Support for availability sets ended on 2025-09-30.",
		Remedy: "Move to Virtual Machines node pools first. That move causes downtime, and cannot be undone. " +
			"It needs Kubernetes 1.27 or later. Before it, turn off your own admission webhooks, and KMS if it uses a private key vault.",
		Source: aksDocs + "availability-sets-on-aks",
	})
	UnsupportedVMSize = define("unsupported-vm-size", Blocker, Rule{
		Title:  "Overlay does not work on DCsv2 VMs",
		Reason: "AKS lists the DCsv2 series among the limitations of overlay.",
		Remedy: "Replace the node pool with a node pool of another VM size, such as DCasv5.",
		Source: overlayConcepts,
	})
	WindowsTooOld = define("windows-too-old", Blocker, Rule{
		Title:  "A Windows node pool is too old for overlay",
		Reason: "Overlay does not work with the Docker runtime. Before build 20348.1668, Windows applies source NAT incorrectly to host-network pods.",
		Remedy: "Upgrade the node pool's node image, or replace the node pool with one on Windows Server 2022 or later.",
		Source: updateCNI,
	})
	MaxPods = define("max-pods", Warning, Rule{
		Title:  "A node pool keeps its maxPods limit",
		Reason: "maxPods cannot be changed after a node pool is created, and the move to overlay does not change it.",
		Remedy: "If the limit matters, replace the node pool after the migration.",
		Source: overlayConcepts,
	})
	VirtualNodes = define("virtual-nodes", Blocker, Rule{
		Title:  "Virtual nodes do not work with overlay",
		Reason: "Virtual nodes need pods to have addresses in the virtual network.",
		Remedy: "Move the workloads off the virtual nodes, then disable the add-on.",
		Source: overlayConcepts,
	})
	SourceAddressChanges = define("source-address-changes", Warning, Rule{
		Title:  "Hosts outside the cluster stop seeing pod addresses",
		Reason: "Hosts outside the cluster will see the node's address as the source of pod traffic, and can no longer connect to a pod directly.",
		Remedy: "Reach pods through Services, and check for firewall rules that name pod addresses.",
		Source: overlayConcepts,
	})
	DualStackGap = define("dual-stack-gap", Warning, Rule{
		Title:  "IPv6 traffic fails until the last node is reimaged",
		Reason: "Reimaged nodes and nodes that are not yet reimaged do not route IPv6 to each other.",
		Remedy: "Plan for the outage.",
		Source: "https://github.com/Azure/AKS/issues/5120",
	})
	DualStackUnsupported = define("dual-stack-unsupported", Blocker, Rule{
		Title:  "A dual-stack overlay does not support this feature",
		Reason: "A dual-stack overlay does not support NPM, Calico or a Standard NAT gateway.",
		Remedy: "Use Cilium for network policy, and a load balancer for outbound traffic. Outbound traffic then leaves from different addresses.",
		Source: aksDocs + "azure-cni-overlay",
	})
	MasqConfig = define("ip-masq-config", Blocker, Rule{
		Title:  "The cluster has its own ip-masq-agent configuration",
		Reason: "AKS refuses the move to overlay while this configuration exists. Ranges that are exempt from source NAT would become unreachable, because hosts outside the cluster cannot reply to an overlay address.",
		Remedy: "Check that nothing relies on the ranges in the ConfigMap, then delete the ConfigMap.",
		Source: updateCNI,
	})
	AGIC = define("agic", Blocker, Rule{
		Title: "The Application Gateway ingress controller would stop working",
		Reason: "With overlay, the controller must be version 1.9.1 or later, and run in the Azure public cloud. " +
			"Its gateway must be the only one in a delegated subnet of size /24 or smaller, in the nodes' virtual network.",
		Remedy: "First move the gateway to its own delegated subnet of size /24 or smaller, in the nodes' virtual network.",
		Source: azureDocs + "application-gateway/ingress-controller-overview",
	})
	GatewayForContainers = define("gateway-for-containers", Blocker, Rule{
		Title: "Application Gateway for Containers would stop working",
		Reason: "With overlay, the ALB controller must be version 1.7.9 or later, and the gateway's subnet must be exactly a /24 in the nodes' virtual network. " +
			"Even then, traffic is interrupted for some minutes.",
		Remedy: "First move the gateway to a delegated /24 subnet in the nodes' virtual network.",
		Source: azureDocs + "application-gateway/for-containers/container-networking",
	})
)
