package snapshot

import (
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// form describes the documents of one kind of resource.
type form struct {
	// command is the az command that prints them.
	command string
	// part is what a list of them proves to be complete, if anything.
	part aks.Part
	// vital names properties of which a whole document has at least one.
	// Summaries, such as those of "az resource list", have none.
	vital []string
	// shape gives the type of the properties that the rest of akshift relies on.
	shape shape
	// nested names the array properties whose items have properties of their
	// own, which az flattens too.
	nested map[string]form
}

// shape gives the JSON type of the values at dotted paths, where "*" stands for
// every item or field. A named field may be absent.
type shape map[jsondoc.Type][]string

// forms holds every kind of resource that a file may contain.
var forms = map[aks.Kind]form{
	aks.KindCluster: {
		command: "aks show -g GROUP -n NAME",
		vital:   []string{"agentPoolProfiles", "kubernetesVersion", "networkProfile"},
		shape: shape{
			jsondoc.TypeObject: {
				"aadProfile", "addonProfiles", "addonProfiles.*.config", "agentPoolProfiles.*", "apiServerAccessProfile",
				"autoScalerProfile", "autoUpgradeProfile", "httpProxyConfig", "identityProfile", "networkProfile",
				"networkProfile.loadBalancerProfile", "powerState", "securityProfile", "servicePrincipalProfile",
				"windowsProfile",
			},
			jsondoc.TypeArray: {
				"agentPoolProfiles", "apiServerAccessProfile.authorizedIPRanges",
				"networkProfile.ipFamilies", "networkProfile.podCidrs", "networkProfile.serviceCidrs",
			},
			jsondoc.TypeString: {
				"dnsPrefix", "kubernetesVersion", "nodeResourceGroup", "provisioningState",
				"networkProfile.networkDataplane", "networkProfile.networkPlugin", "networkProfile.networkPluginMode",
				"networkProfile.networkPolicy", "networkProfile.podCidr", "networkProfile.serviceCidr",
			},
			jsondoc.TypeBool: {"apiServerAccessProfile.enablePrivateCluster", "disableLocalAccounts", "enableRBAC"},
		},
	},
	aks.KindPool: {
		command: "aks nodepool list -g GROUP --cluster-name NAME",
		vital:   []string{"vmSize", "mode"},
		shape: shape{
			jsondoc.TypeObject: {"kubeletConfig", "linuxOSConfig", "nodeLabels", "powerState", "tags", "upgradeSettings"},
			jsondoc.TypeArray:  {"availabilityZones", "nodeTaints"},
			jsondoc.TypeString: {"mode", "orchestratorVersion", "osType", "podSubnetID", "vmSize", "vnetSubnetID"},
			jsondoc.TypeNumber: {"count", "maxCount", "maxPods", "minCount", "osDiskSizeGB", "spotMaxPrice"},
			jsondoc.TypeBool:   {"enableAutoScaling"},
		},
	},
	aks.KindMaintenance: {
		command: "aks maintenanceconfiguration list -g GROUP --cluster-name NAME",
		part:    aks.PartMaintenance,
		shape:   shape{jsondoc.TypeObject: {"maintenanceWindow"}, jsondoc.TypeArray: {"notAllowedTime", "timeInWeek"}},
	},
	aks.KindExtension: {
		command: "k8s-extension list -g GROUP --cluster-name NAME --cluster-type managedClusters",
		part:    aks.PartExtensions,
		vital:   []string{"extensionType"},
		shape:   shape{jsondoc.TypeObject: {"configurationProtectedSettings", "configurationSettings", "scope"}},
	},
	aks.KindTrustedAccess: {
		command: "aks trustedaccess rolebinding list -g GROUP --cluster-name NAME",
		part:    aks.PartTrustedAccess,
		vital:   []string{"sourceResourceId"},
		shape:   shape{jsondoc.TypeArray: {"roles"}},
	},
	aks.KindFleetMember: {
		command: "fleet member list -g GROUP --fleet-name FLEET",
		part:    aks.PartFleet,
		vital:   []string{"clusterResourceId"},
	},
	aks.KindGroup: {command: "group show -n GROUP"},
	aks.KindLock:  {command: "lock list", part: aks.PartLocks, vital: []string{"level"}},
	aks.KindVNet: {
		command: "network vnet show --ids ID",
		vital:   []string{"addressSpace"},
		shape:   shape{jsondoc.TypeObject: {"addressSpace"}, jsondoc.TypeArray: {"addressSpace.addressPrefixes"}},
		nested:  map[string]form{"subnets": subnetForm, "virtualNetworkPeerings": {}},
	},
	aks.KindSubnet:  subnetForm,
	aks.KindPeering: {command: "network vnet peering show --ids ID", vital: []string{"remoteVirtualNetwork"}},
	aks.KindRouteTable: {
		command: "network route-table show --ids ID",
		vital:   []string{"routes"},
		nested:  map[string]form{"routes": {}},
	},
	aks.KindNSG: {
		command: "network nsg show --ids ID",
		vital:   []string{"securityRules", "defaultSecurityRules"},
		nested:  map[string]form{"securityRules": {}, "defaultSecurityRules": {}},
	},

	aks.KindIdentity: {command: "identity show --ids ID", vital: []string{"principalId"}},
	aks.KindFederation: {
		command: "identity federated-credential list -g GROUP --identity-name NAME",
		vital:   []string{"issuer"},
		shape:   shape{jsondoc.TypeArray: {"audiences"}},
	},
	aks.KindRoleAssignment: {command: "role assignment list --all", vital: []string{"roleDefinitionId"}},
	aks.KindRoleDefinition: {command: "role definition list --name ROLE", vital: []string{"roleName"}},
	aks.KindDiagnostics: {
		command: "monitor diagnostic-settings list --resource ID",
		vital:   []string{"logs", "metrics"},
		shape:   shape{jsondoc.TypeArray: {"logs", "metrics"}},
	},
	aks.KindDCRAssociation: {
		command: "monitor data-collection rule association list-by-resource --resource ID",
		vital:   []string{"dataCollectionRuleId", "dataCollectionEndpointId"},
	},
	aks.KindDCR: {
		command: "monitor data-collection rule show --ids ID",
		vital:   []string{"dataFlows", "destinations"},
		shape:   shape{jsondoc.TypeObject: {"dataSources", "destinations"}, jsondoc.TypeArray: {"dataFlows"}},
	},
	aks.KindFlux: {
		command: "k8s-configuration flux list -g GROUP --cluster-name NAME --cluster-type managedClusters",
		part:    aks.PartFlux,
		vital:   []string{"kustomizations", "sourceKind"},
		shape: shape{jsondoc.TypeObject: {
			"azureBlob", "bucket", "configurationProtectedSettings", "gitRepository", "kustomizations", "kustomizations.*",
		}},
	},
	aks.KindPrivateZone:    {command: "network private-dns zone show --ids ID"},
	aks.KindPublicIP:       {command: "network public-ip show --ids ID", vital: []string{"publicIPAllocationMethod"}},
	aks.KindPublicIPPrefix: {command: "network public-ip prefix show --ids ID", vital: []string{"prefixLength"}},
}

// passedOver reports whether a file may hold a resource of a kind that akshift has no use for, as it
// is part of a cluster's surroundings.
func passedOver(kind aks.Kind) bool { return kind == aks.KindZoneSOA || aks.SharedKinds[kind] != "" }

var subnetForm = form{
	command: "network vnet subnet show --ids ID",
	vital:   []string{"addressPrefix", "addressPrefixes", "ipamPoolPrefixAllocations"},
	shape:   shape{jsondoc.TypeObject: {"networkSecurityGroup", "routeTable"}, jsondoc.TypeArray: {"addressPrefixes"}},
	nested: map[string]form{
		"delegations": {}, "ipConfigurations": {}, "resourceNavigationLinks": {}, "serviceAssociationLinks": {},
	},
}

// envelopeShape holds for the top level of every kind.
var envelopeShape = shape{
	jsondoc.TypeObject: {"identity", "properties", "sku", "tags"},
	jsondoc.TypeString: {"location", "name"},
}
