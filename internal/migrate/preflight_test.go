package migrate

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
)

// scene is a cluster and a goal. It starts as kubenet with Calico, bound for Cilium.
type scene struct {
	*testing.T
	c    *aks.Cluster
	goal Goal
}

// change alters a scene.
type change func(*scene)

func all(changes ...change) change {
	return func(s *scene) {
		for _, c := range changes {
			c(s)
		}
	}
}

func from(mode aks.Mode, engine aks.Engine) change {
	return func(s *scene) { s.c = starting(s.T, mode, engine, nil) }
}

func with(e edits) change            { return func(s *scene) { s.c = testenv.Edit(s.c, e) } }
func set(path, json string) change   { return with(edits{path: json}) }
func to(goal Goal) change            { return func(s *scene) { s.goal = goal } }
func pods(cidr string) change        { return func(s *scene) { s.goal.PodCIDR = netip.MustParsePrefix(cidr) } }
func inside(facts aks.Inside) change { return func(s *scene) { s.c.Inside = &facts } }
func summarized(p aks.Policy) change { return inside(aks.Inside{Policies: []aks.Policy{p}}) }

func related(name, path, json string) change {
	return func(s *scene) { s.c = testenv.EditRelated(s, s.c, name, edits{path: json}) }
}

func without(name string) change {
	return func(s *scene) {
		s.c.Related = slices.DeleteFunc(s.c.Related, func(r aks.Resource) bool { return r.Name() == name })
	}
}

func lock(level string, on func(*aks.Cluster) aks.ID) change {
	return func(s *scene) {
		r := edits{"level": `"` + level + `"`}.On(aks.Resource{}).WithID(on(s.c).Child("providers", string(aks.KindLock), "keep"))
		s.c.Related = append(s.c.Related, r)
	}
}

func controller(kind aks.ControllerKind, version string) change {
	return inside(aks.Inside{Controllers: []aks.Controller{{Kind: kind, Name: "ns/name", Version: version}}})
}

// madeByAKS moves the network into the node resource group.
func madeByAKS(s *scene) {
	move := func(r aks.Resource) aks.Resource {
		return aks.Resource{Doc: jsondoc.MustParse(strings.ReplaceAll(r.Doc.String(), "rg-payments-network", "rg-payments-prod-nodes"))}
	}
	s.c.Resource = move(s.c.Resource)
	for i, r := range s.c.Related {
		s.c.Related[i] = move(r)
	}
}

const (
	vnet, nsg, table = "vnet-payments-prod", "nsg-payments-aks", "rt-payments-aks"
	networkGroup     = "/subscriptions/36f675cc-81e7-4ef5-a8e2-5d940ed90475/resourceGroups/rg-payments-network/providers/Microsoft.Network/"
)

func gatewaySubnet(prefix, delegation string) change {
	return all(
		related(vnet, "subnets.1.properties.addressPrefix", `"`+prefix+`"`),
		related(vnet, "subnets.1.properties.delegations", `[{"properties": {"serviceName": "`+delegation+`"}}]`),
	)
}

func agic(prefix, delegation string) change {
	return all(gatewaySubnet(prefix, delegation), set("addonProfiles.ingressApplicationGateway",
		`{"enabled": true, "config": {"subnetId": "`+networkGroup+`virtualNetworks/`+vnet+`/subnets/snet-private-endpoints"}}`))
}

func longName(n int) change {
	return set("agentPoolProfiles.1.vnetSubnetID", `"`+networkGroup+"virtualNetworks/v/subnets/"+strings.Repeat("s", n)+`"`)
}

func everyPool(path, json string) change {
	return func(s *scene) {
		for i := range s.c.Pools() {
			set(fmt.Sprintf("agentPoolProfiles.%d.%s", i, path), json)(s)
		}
	}
}

// machines makes the second pool a Virtual Machines pool, with a node of each size.
func machines(sizes ...string) change {
	return with(edits{
		"agentPoolProfiles.1.vmSize":                    "null",
		"agentPoolProfiles.1.virtualMachineNodesStatus": `[{"count": 1, "size": "` + strings.Join(sizes, `"}, {"count": 1, "size": "`) + `"}]`,
	})
}

// quota adds a family with 50 vCPUs to spare.
func quota(family string) change {
	return func(s *scene) { s.c.Quotas = append(s.c.Quotas, aks.Quota{Name: family, Used: 50, Limit: 100}) }
}

func nodes(pool string, n int, ready bool) change {
	return func(s *scene) {
		s.c.Inside = &aks.Inside{Nodes: slices.DeleteFunc(slices.Clone(s.c.Inside.Nodes), func(node aks.Node) bool { return node.Pool == pool })}
		s.c.Inside.Nodes = append(s.c.Inside.Nodes, slices.Repeat([]aks.Node{{Name: "n", Pool: pool, Ready: ready}}, n)...)
	}
}

func extraNode(node aks.Node) change {
	return func(s *scene) { s.c.Inside.Nodes = append(s.c.Inside.Nodes, node) }
}

func agent(kind aks.ControllerKind) change {
	return func(s *scene) { s.c.Inside.Agents = []aks.Controller{{Kind: kind, Name: "ns/name"}} }
}

func forbidden(topic aks.Topic) change {
	return inside(aks.Inside{Unread: map[aks.Topic]string{topic: "forbidden"}})
}

func unasked(topic aks.Topic) change { return inside(aks.Inside{Unasked: []aks.Topic{topic}}) }

func dnsServer(address string) change {
	return related(vnet, "dhcpOptions.dnsServers", `["`+address+`"]`)
}

// cacheIn has the nodes pull AKS's images through a registry in a resource group.
func cacheIn(group string) change {
	return func(s *scene) {
		registry := aks.GroupID(s.c.ID().Subscription(), group).Child("providers", "Microsoft.ContainerRegistry/registries", "cache")
		set("bootstrapProfile", fmt.Sprintf(`{"artifactSource": "Cache", "containerRegistryId": %q}`, registry))(s)
	}
}

func offline(s *scene)  { s.c.Inside = nil }
func mirrored(s *scene) { s.c.Inside.Mirrors = []string{"mirror.test"} }
func isolated(s *scene) { s.c.Inside.Policies = []aks.Policy{{Name: "shop/deny", Ingress: true}} }

var (
	nothing        = all()
	toOverlay      = to(Goal{To: Overlay})
	lastStepLeft   = all(from(aks.Overlay, aks.NoEngine), toOverlay)
	calicoRemnants = inside(aks.Inside{Remnants: []string{"operator.tigera.io"}})
	nodeSubnet     = all(from(aks.NodeSubnet, aks.NoEngine), to(Goal{To: Overlay, Engine: aks.NoEngine}))
	windowsNodes   = all(nodeSubnet, with(windows))
	systemAssigned = set("/identity", `{"type": "SystemAssigned"}`)
	tightBudget    = inside(aks.Inside{TightBudgets: []string{"shop/db"}})
	duringWindow   = set("nodeDisruptionProfile.nodeDisruptionPolicy", `"AllowDuringMaintenanceWindow"`)
	osWindow       = "aksManagedNodeOSUpgradeSchedule"
	gatewayRole    = "Microsoft.Network/applicationGateways"
	containersRole = "Microsoft.ServiceNetworking/trafficControllers"
	routeTable     = func(*aks.Cluster) aks.ID { return networkGroup + "routeTables/" + table }
	clusterItself  = func(c *aks.Cluster) aks.ID { return c.ID() }
	balancer       = func(ports int) change {
		return with(edits{"networkProfile.outboundType": `"loadBalancer"`, "networkProfile.loadBalancerProfile.allocatedOutboundPorts": fmt.Sprint(ports)})
	}
)

const blocker, unchecked, warning, info = finding.Blocker, finding.Unchecked, finding.Warning, finding.Info

// cases pairs, for each check, a scene where it fires with one where it must not.
var cases = []struct {
	code             finding.Code
	severity         finding.Severity
	fires, lookAlike change
}{
	{finding.OperationRunning, unchecked, all(from(aks.Overlay, aks.Cilium), set("provisioningState", `"Updating"`)), from(aks.Overlay, aks.Cilium)},
	{finding.OperationRunning, unchecked, all(from(aks.Overlay, aks.Cilium), set("agentPoolProfiles.1.provisioningState", `"Upgrading"`)), set("provisioningState", `"Updating"`)},
	{finding.ClusterBusy, blocker, set("agentPoolProfiles.1.provisioningState", `"Scaling"`), all(from(aks.Kubenet, aks.NoEngine), set("provisioningState", `"Updating"`))},
	{finding.ClusterFailed, blocker, all(from(aks.Overlay, aks.Cilium), set("agentPoolProfiles.1.provisioningState", `"Failed"`)), from(aks.Overlay, aks.Cilium)},
	{finding.ClusterFailed, blocker, set("provisioningState", `"Canceled"`), all(set("provisioningState", `"Canceled"`), to(Goal{To: Cilium, Reconcile: true}))},
	{finding.ClusterStopped, blocker, set("powerState.code", `"Stopped"`), all(from(aks.Overlay, aks.Cilium), set("powerState.code", `"Stopped"`))},
	{finding.ClusterStopped, blocker, set("agentPoolProfiles.2.powerState.code", `"Stopped"`), set("agentPoolProfiles.2.count", "0")},
	{finding.ManagedElsewhere, blocker, set("/tags", `{"`+aks.CAPZOwnerTag+`x": "owned"}`), set("/tags", `{"`+aks.CAPZOwnerTag+`x": "shared"}`)},
	{finding.ManagedElsewhere, blocker, inside(aks.Inside{Managers: []string{"ns/name"}}), nothing},
	{
		finding.ManagedElsewhere, blocker, inside(aks.Inside{Claims: []aks.Claim{{Object: "ns/name", AppliedBy: "Flux", Skip: true, ByHand: true}}}),
		inside(aks.Inside{Claims: []aks.Claim{{Object: "ns/name", AppliedBy: "Flux", Skip: true}}}),
	},
	{finding.NotChecked, warning, unasked(aks.TopicClaims), nothing},
	{finding.VersionTooOld, blocker, set("currentKubernetesVersion", `"1.29.9"`), all(from(aks.Kubenet, aks.NoEngine), set("currentKubernetesVersion", `"1.29.9"`))},
	{finding.VersionTooOld, blocker, all(nodeSubnet, set("currentKubernetesVersion", `"1.9.11"`)), all(nodeSubnet, set("currentKubernetesVersion", `"1.27.0"`))},
	{finding.VersionTooOld, blocker, all(from(aks.Overlay, aks.NoEngine), with(dualStack), set("currentKubernetesVersion", `"1.28.1"`)), all(from(aks.Overlay, aks.NoEngine), set("currentKubernetesVersion", `"1.28.1"`))},
	{finding.ResourceLocked, blocker, lock("ReadOnly", clusterItself), lock("CanNotDelete", clusterItself)},
	{finding.ResourceLocked, blocker, lock("CanNotDelete", (*aks.Cluster).NodeGroupID), lock("CanNotDelete", func(c *aks.Cluster) aks.ID { return c.ID().GroupID() })},
	{finding.ResourceLocked, blocker, lock("CanNotDelete", routeTable), all(nodeSubnet, lock("CanNotDelete", routeTable))},
	{finding.DisruptionPolicy, blocker, set("nodeDisruptionProfile.nodeDisruptionPolicy", `"Block"`), set("nodeDisruptionProfile.nodeDisruptionPolicy", `"Allow"`)},
	{finding.DisruptionPolicy, warning, set("nodeDisruptionProfile.nodeDisruptionPolicy", `"AllowDuringMaintenanceWindow"`), nothing},
	{finding.DisruptionPolicy, warning, all(duringWindow, without(osWindow), func(s *scene) { s.c.Listed = nil }), all(duringWindow, without(osWindow))},
	{finding.NodeImageRemoved, blocker, set("agentPoolProfiles.1.nodeImageVersion", `"AKSAzureLinux-V2gen2-202512.06.0"`), set("agentPoolProfiles.1.nodeImageVersion", `"AKSAzureLinux-V3gen2-202512.06.0"`)},
	{finding.ServicePrincipalExpiry, warning, with(edits{"/identity": "null", "servicePrincipalProfile.clientId": `"app"`}), set("servicePrincipalProfile.clientId", `"app"`)},

	{finding.BudgetBlocksDrain, blocker, tightBudget, all(from(aks.Kubenet, aks.NoEngine), tightBudget, set("provisioningState", `"Updating"`))},
	{finding.BudgetBlocksDrain, warning, all(tightBudget, set("upgradeSettings.overrideSettings", `{"forceUpgrade": true, "until": "2999-01-01T00:00:00Z"}`)), nothing},
	{finding.BudgetBlocksDrain, blocker, all(tightBudget, set("upgradeSettings.overrideSettings", `{"forceUpgrade": true, "until": "2020-01-01T00:00:00Z"}`)), nothing},
	{finding.BudgetBlocksDrain, blocker, all(tightBudget, everyPool("upgradeSettings.undrainableNodeBehavior", `"Cordon"`)), everyPool("upgradeSettings.undrainableNodeBehavior", `"Cordon"`)},
	{finding.QuotaShort, warning, all(machines("Standard_D2s_v3", "Standard_D64s_v3"), quota("standardDSv3Family")), all(machines("Standard_D2s_v3"), quota("standardDSv3Family"))},
	{finding.QuotaShort, warning, all(machines("Standard_NC64as_T4_v3"), quota("Standard NCASv3_T4 Family")), all(machines("Standard_NC4as_T4_v3"), quota("Standard NCASv3_T4 Family"))},
	{finding.NotChecked, unchecked, machines("Standard_ND96asr_v4"), all(machines("Standard_NC24ads_A100_v4"), quota("StandardNCADSA100v4Family"))},
	{finding.NotChecked, unchecked, machines("Standard_B4ms"), all(machines("Standard_B4ms"), quota("standardBSFamily"))},
	{finding.UnsupportedVMSize, blocker, machines("Standard_D2s_v3", "Standard_DC4s_v2"), machines("Standard_D2s_v3")},
	{finding.NodesNotReady, warning, nodes("system", 3, false), nodes("system", 3, true)},
	{finding.NodesNotReady, warning, extraNode(aks.Node{Pool: "system"}), extraNode(aks.Node{Pool: "system", Deallocated: true})},
	{finding.NodeCountDiffers, blocker, extraNode(aks.Node{Pool: "system"}), extraNode(aks.Node{Pool: "system", Deallocated: true})},
	{finding.NodeCountDiffers, blocker, nodes("system", 5, true), nodes("apps", 9, true)},
	{finding.NodeCountDiffers, warning, controller(aks.Autoscaler, "v1.34.0"), controller(aks.AGIC, "1.9.1")},
	{finding.QuotaShort, warning, func(s *scene) { s.c.Quotas = []aks.Quota{{Name: "standardDDSv5Family", Used: 81, Limit: 100}} }, func(s *scene) { s.c.Quotas = []aks.Quota{{Name: "standardDDSv5Family", Used: 80, Limit: 100}} }},
	{finding.SubnetFull, blocker, all(nodeSubnet, set("agentPoolProfiles.1.maxPods", "50")), set("agentPoolProfiles.1.maxPods", "50")},
	{finding.OutboundPortsShort, blocker, balancer(1400), balancer(1328)},

	{finding.PodCIDRTooSmall, blocker, pods("10.244.0.0/19"), pods("10.244.0.0/18")},
	{finding.PodCIDRTight, warning, pods("10.244.0.0/18"), pods("10.244.0.0/17")},
	{finding.PodCIDROverlap, blocker, pods("10.245.0.0/16"), pods("10.246.0.0/16")},
	{finding.PodCIDROverlap, blocker, pods("10.20.0.0/16"), pods("10.21.0.0/16")},
	{finding.PodCIDROverlap, blocker, pods("10.0.0.0/16"), pods("10.1.0.0/16")},
	{finding.PodCIDROverlap, warning, related(vnet, "addressSpace.addressPrefixes", `["10.20.0.0/20", "10.244.0.0/24"]`), nodeSubnet},
	{finding.PodCIDROverlap, blocker, dnsServer("10.244.9.4"), dnsServer("10.243.9.4")},
	{finding.PodCIDROverlap, blocker, inside(aks.Inside{Forwarders: []string{"10.244.9.4"}}), inside(aks.Inside{Forwarders: []string{"10.245.0.10"}})},
	{finding.PodCIDROverlap, blocker, set("httpProxyConfig.httpsProxy", `"http://<redacted>@10.244.9.4:3128/"`), set("httpProxyConfig.httpsProxy", `"http://10.244.9.4.proxy.test:3128/"`)},
	{finding.PodCIDROverlap, blocker, set("httpProxyConfig.httpProxy", `"10.244.9.4:3128"`), set("httpProxyConfig.noProxy", `["10.244.0.0/16"]`)},
	{finding.PodCIDROverlap, blocker, set("windowsProfile.gmsaProfile.dnsServer", `"10.244.9.4"`), set("windowsProfile.gmsaProfile.dnsServer", `"10.243.9.4"`)},
	{finding.PodCIDROverlap, blocker, related(table, "routes.0.properties.nextHopIpAddress", `"10.244.9.4"`), related(table, "routes.0.properties.nextHopIpAddress", `"10.243.9.4"`)},
	{finding.PodCIDRReserved, blocker, pods("172.16.0.0/12"), pods("172.16.0.0/13")},
	{finding.PodCIDRPublic, warning, pods("100.128.0.0/16"), pods("100.127.0.0/16")},
	{finding.PodCIDRBeyondGateway, info, nothing, related(vnet, "virtualNetworkPeerings.0.properties.useRemoteGateways", "false")},
	{finding.NSGDenies, blocker, pods("100.64.0.0/16"), nothing},
	{finding.NSGDenies, blocker, related(nsg, "securityRules.0.properties.priority", "4001"), related(nsg, "securityRules.0.properties.priority", "3999")},
	{finding.NSGDenies, blocker, related(nsg, "securityRules.3.properties.direction", `"Outbound"`), all(related(nsg, "securityRules.3.properties.direction", `"Outbound"`), related(nsg, "securityRules.3.properties.destinationAddressPrefix", `"Internet"`))},
	{finding.RouteTableShared, blocker, related(vnet, "subnets.1.properties.routeTable.id", `"`+strings.ToUpper(networkGroup)+"routeTables/"+table+`"`), related(vnet, "subnets.1.properties.routeTable.id", `"`+networkGroup+`routeTables/other"`)},
	{finding.RouteTableDeleted, warning, madeByAKS, nothing},
	{finding.NameTooLong, blocker, longName(64), longName(63)},
	{finding.IdentityKind, blocker, systemAssigned, all(nodeSubnet, systemAssigned)},
	{finding.IdentityKind, warning, all(madeByAKS, systemAssigned), madeByAKS},
	{finding.NetworkRights, warning, func(s *scene) { s.c.Grants = s.c.Grants[1:] }, all(madeByAKS, func(s *scene) { s.c.Grants = nil })},
	{finding.AvailabilitySets, blocker, set("agentPoolProfiles.0.type", `"AvailabilitySet"`), set("agentPoolProfiles.0.type", `"VirtualMachines"`)},
	{finding.UnsupportedVMSize, blocker, set("agentPoolProfiles.1.vmSize", `"Standard_DC4s_v2"`), set("agentPoolProfiles.1.vmSize", `"Standard_DC4s_v3"`)},
	{finding.WindowsTooOld, blocker, all(windowsNodes, set("agentPoolProfiles.1.nodeImageVersion", `"AKSWindows-2022-containerd-20348.825.220713"`)), windowsNodes},
	{finding.WindowsTooOld, blocker, all(windowsNodes, inside(aks.Inside{Nodes: []aks.Node{{Pool: "apps", Runtime: "docker://20.10"}}})), all(windowsNodes, inside(aks.Inside{Nodes: []aks.Node{{Pool: "apps", Kernel: "10.0.20348.1668"}}}))},
	{finding.MaxPods, warning, nodeSubnet, nothing},
	{finding.VirtualNodes, blocker, all(nodeSubnet, set("addonProfiles.aciConnectorLinux.enabled", "true")), all(nodeSubnet, set("addonProfiles.aciConnectorLinux.enabled", "false"))},
	{finding.SourceAddressChanges, warning, nodeSubnet, nothing},
	{finding.DualStackGap, warning, with(dualStack), all(from(aks.Overlay, aks.NoEngine), with(dualStack))},
	{finding.DualStackUnsupported, blocker, all(with(dualStack), to(Goal{To: Overlay, Engine: aks.Calico})), all(with(dualStack), toOverlay)},
	{finding.DualStackUnsupported, blocker, all(with(dualStack), set("networkProfile.outboundType", `"managedNATGateway"`)), set("networkProfile.outboundType", `"managedNATGateway"`)},
	{finding.MasqConfig, blocker, inside(aks.Inside{MasqConfigs: []string{"azure-ip-masq-agent-config"}}), inside(aks.Inside{MasqConfigs: []string{"azure-ip-masq-agent-config-reconciled"}})},
	{finding.AGIC, blocker, agic("10.20.4.0/23", gatewayRole), agic("10.20.4.0/24", gatewayRole)},
	{finding.AGIC, blocker, agic("10.20.4.0/24", ""), gatewaySubnet("10.20.4.0/23", "")},
	{finding.AGIC, blocker, all(agic("10.20.4.0/24", gatewayRole), controller(aks.AGIC, "1.7.4")), all(agic("10.20.4.0/24", gatewayRole), controller(aks.AGIC, "1.10.0"))},
	{finding.AGIC, blocker, all(agic("10.20.4.0/24", gatewayRole), set("/location", `"chinanorth3"`)), set("/location", `"chinanorth3"`)},
	{finding.GatewayForContainers, blocker, all(gatewaySubnet("10.20.4.0/23", containersRole), controller(aks.ALB, "1.8.0")), gatewaySubnet("10.20.4.0/23", containersRole)},
	{finding.GatewayForContainers, warning, all(gatewaySubnet("10.20.4.0/24", containersRole), controller(aks.ALB, "1.7.9")), nothing},

	{finding.EngineUnknown, blocker, all(from(aks.Kubenet, aks.NoEngine), toOverlay, summarized(aks.Policy{Name: "a/b"})), all(from(aks.Kubenet, aks.NoEngine), toOverlay)},
	{finding.EngineUnknown, blocker, all(from(aks.Overlay, aks.NoEngine), toOverlay, summarized(aks.Policy{Name: "a/b"})), nodeSubnet},
	{finding.EngineUnknown, blocker, all(lastStepLeft, calicoRemnants), lastStepLeft},
	{finding.EngineUnknown, blocker, all(from(aks.Kubenet, aks.NoEngine), toOverlay, calicoRemnants), all(lastStepLeft, calicoRemnants, to(Goal{To: Overlay, Engine: aks.NoEngine}))},
	{finding.EngineUnknown, warning, all(lastStepLeft, offline), all(from(aks.Overlay, aks.Calico), toOverlay, offline)},
	{finding.NotChecked, unchecked, all(lastStepLeft, forbidden(aks.TopicPolicies)), all(lastStepLeft, offline)},
	{finding.NotChecked, unchecked, all(lastStepLeft, forbidden(aks.TopicRemnants)), lastStepLeft},
	{finding.NotChecked, warning, all(lastStepLeft, unasked(aks.TopicRemnants)), lastStepLeft},
	{finding.NotChecked, unchecked, all(lastStepLeft, forbidden(aks.TopicCalico)), all(lastStepLeft, forbidden(aks.TopicCalico), set("networkProfile.networkPolicy", "null"))},
	{finding.PolicyEnforcement, blocker, all(forbidden(aks.TopicCalico), isolated), forbidden(aks.TopicCalico)},
	{finding.PolicyEnforcement, blocker, summarized(aks.Policy{Name: "a/b"}), all(from(aks.NodeSubnet, aks.Cilium), toOverlay, summarized(aks.Policy{Name: "a/b"}))},
	{finding.PolicyEnforcement, blocker, all(from(aks.Kubenet, aks.NoEngine), summarized(aks.Policy{Name: "a/b"})), all(nodeSubnet, summarized(aks.Policy{Name: "a/b"}))},
	{finding.CalicoChanges, warning, from(aks.Overlay, aks.Calico), from(aks.Overlay, aks.NPM)},
	{finding.CalicoOnlyPolicies, warning, inside(aks.Inside{CalicoPolicies: []string{"deny"}}), all(toOverlay, inside(aks.Inside{CalicoPolicies: []string{"deny"}}))},
	{finding.CiliumWindows, blocker, all(windowsNodes, to(Goal{To: Cilium})), windowsNodes},
	{finding.AutoProvisioning, blocker, all(from(aks.Overlay, aks.NoEngine), set("nodeProvisioningProfile.mode", `"Auto"`)), all(nodeSubnet, set("nodeProvisioningProfile.mode", `"Auto"`))},
	{finding.CiliumIPBlock, warning, summarized(aks.Policy{IPBlocks: []string{"0.0.0.0/0"}}), summarized(aks.Policy{IPBlocks: []string{"10.99.0.0/16"}})},
	{finding.CiliumPorts, warning, summarized(aks.Policy{NamedPort: true}), summarized(aks.Policy{EndPort: true})},
	{finding.CiliumPorts, warning, all(summarized(aks.Policy{EndPort: true}), set("currentKubernetesVersion", `"1.31.0"`)), all(toOverlay, summarized(aks.Policy{NamedPort: true}))},
	{finding.CiliumImplicitAllows, warning, summarized(aks.Policy{Egress: true}), summarized(aks.Policy{Ingress: true})},
	{
		finding.CiliumImplicitAllows, warning,
		inside(aks.Inside{Policies: []aks.Policy{{Name: "shop/p", Ingress: true}}, ExposedServices: []string{"shop/web"}}),
		inside(aks.Inside{Policies: []aks.Policy{{Name: "shop2/p", Ingress: true}}, ExposedServices: []string{"shop/web"}}),
	},
	{finding.CiliumImplicitAllows, warning, set("agentPoolProfiles.0.localDNSProfile.mode", `"Required"`), set("agentPoolProfiles.0.localDNSProfile.mode", `"Disabled"`)},
	{finding.CiliumImplicitAllows, warning, everyPool("localDNSProfile", `{"mode": "Preferred", "state": "Enabled"}`), everyPool("localDNSProfile", `{"mode": "Preferred", "state": "Disabled"}`)},
	{finding.CiliumBehaviour, info, nothing, toOverlay},

	{finding.CiliumNodeLocalDNS, warning, agent(aks.NodeLocalDNS), all(agent(aks.NodeLocalDNS), toOverlay)},
	{finding.CiliumAmbient, warning, all(agent(aks.Ztunnel), isolated), all(summarized(aks.Policy{Egress: true}), agent(aks.Ztunnel))},
	{finding.CiliumAmbient, warning, all(agent(aks.Ztunnel), isolated), all(agent(aks.NodeLocalDNS), isolated)},
	{finding.CiliumPodIdentity, warning, set("podIdentityProfile.enabled", "true"), all(set("podIdentityProfile.enabled", "true"), toOverlay)},
	{finding.CiliumPodIdentity, warning, agent(aks.PodIdentity), set("podIdentityProfile.enabled", "false")},
	{finding.ImageMirror, warning, mirrored, nothing},
	{finding.ImageMirror, warning, all(toOverlay, mirrored), all(from(aks.Overlay, aks.Calico), to(Goal{To: Overlay, Engine: aks.NoEngine}), mirrored)},
	{finding.ImageMirror, warning, cacheIn("rg-registries"), cacheIn("rg-payments-prod-nodes")},

	{finding.NotChecked, unchecked, without(nsg), without("vnet-hub-westeurope")},
	{finding.NotChecked, unchecked, without(vnet), all(from(aks.Overlay, aks.Cilium), without(vnet))},
	{finding.NotChecked, unchecked, offline, inside(aks.Inside{})},
	{finding.NotChecked, unchecked, inside(aks.Inside{Unread: map[aks.Topic]string{aks.TopicBudgets: "forbidden"}}), inside(aks.Inside{Unread: map[aks.Topic]string{aks.TopicServices: "forbidden"}})},
	{finding.NotChecked, unchecked, forbidden(aks.TopicCalico), all(nodeSubnet, forbidden(aks.TopicCalico))},
	{finding.NotChecked, warning, unasked(aks.TopicAgents), all(toOverlay, unasked(aks.TopicAgents))},
	{finding.NotChecked, warning, unasked(aks.TopicForwarders), all(from(aks.Overlay, aks.NoEngine), unasked(aks.TopicForwarders))},
	{finding.NotChecked, warning, unasked(aks.TopicMirrors), all(from(aks.Overlay, aks.Cilium), unasked(aks.TopicMirrors))},
	{finding.NotChecked, unchecked, func(s *scene) { s.c.Listed = nil }, nothing},
}

func findingsOf(t *testing.T, alter change) finding.List {
	t.Helper()
	s := &scene{t, starting(t, aks.Kubenet, aks.Calico, nil), Goal{To: Cilium}}
	alter(s)
	return (finding.Overrides{}).Apply(NewPlan(s.c, s.goal, nil).Preflight)
}

func TestChecks(t *testing.T) {
	if found := findingsOf(t, nothing); found.Has(blocker) || found.Has(unchecked) {
		t.Fatalf("the scene does not start clean: %v", found)
	}
	for _, tc := range cases {
		t.Run(string(tc.code), func(t *testing.T) {
			hasCode := func(f finding.Finding) bool { return f.Code == tc.code }
			found := findingsOf(t, tc.fires)
			if i := slices.IndexFunc(found, hasCode); i < 0 || found[i].Severity != tc.severity {
				t.Errorf("want it as a %s, and got %v", tc.severity, found)
			}
			found = findingsOf(t, tc.lookAlike)
			if i := slices.IndexFunc(found, hasCode); i >= 0 {
				t.Errorf("it fires on the look-alike: %s", found[i].Message)
			}
		})
	}
}

func TestDenialNamesTheRuleAndItsCure(t *testing.T) {
	byCode := map[finding.Code]finding.Finding{}
	for _, f := range findingsOf(t, pods("100.64.0.0/16")) {
		byCode[f.Code] = f
	}
	got := byCode[finding.NSGDenies]
	if want := "The inbound rule deny-other-inbound (priority 4000) denies traffic from 10.20.0.0/23 to 100.64.0.0/16, such as TCP port 1 from 10.20.0.0 to 100.64.0.0."; got.Message != want {
		t.Errorf("got %q among %v", got.Message, slices.Collect(maps.Keys(byCode)))
	}
	if !strings.Contains(got.Remedy, "--priority 3999 --direction Inbound") || !strings.Contains(got.Remedy, "--source-address-prefixes 10.20.0.0/23 100.64.0.0/16") {
		t.Errorf("the remedy is %s", got.Remedy)
	}
}

// az aks scale refuses a cluster with several pools, and any scaling an autoscaled pool.
func TestRemedyForOneNode(t *testing.T) {
	for autoscaled, want := range map[string]string{
		"false": "--cluster-name payments-prod -n system --node-count 2`",
		"true":  "--cluster-name payments-prod -n system --update-cluster-autoscaler --min-count 2 --max-count 2`",
	} {
		found := findingsOf(t, all(everyPool("count", "0"), set("agentPoolProfiles.0.count", "1"), set("agentPoolProfiles.0.enableAutoScaling", autoscaled)))
		if !slices.ContainsFunc(found, func(f finding.Finding) bool { return strings.HasSuffix(f.Remedy, want) }) {
			t.Errorf("no remedy ends in %s: %v", want, found)
		}
	}
}

func TestProposalAvoidsWhatTheClusterDependsOn(t *testing.T) {
	s := &scene{T: t}
	all(nodeSubnet, dnsServer("10.244.0.53"), set("httpProxyConfig.httpProxy", `"http://100.64.3.3:8080"`))(s)
	if got := NewPlan(s.c, s.goal, nil).To.PodCIDR; got != "100.65.0.0/16" {
		t.Errorf("it proposes %s", got)
	}
}
