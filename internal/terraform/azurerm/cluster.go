package azurerm

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

const movedByChannel = "The auto-upgrade channel changes this version."

func autoUpgrades(s source) bool { return s.cluster.AutoUpgrades() }

func clusterRows() []row {
	return slices.Concat(
		[]row{
			ownName,
			groupName,
			location(),
			edgeZone(),
			text("node_resource_group", "nodeResourceGroup").computed(),
			text("dns_prefix", "dnsPrefix").
				unless(isSet("fqdnSubdomain"), UnsupportedValue, "The provider takes one DNS prefix, and Azure reports two."),
			text("dns_prefix_private_cluster", "fqdnSubdomain"),
			gap{},
			enum("sku_tier", "/sku.tier", "Free", "Standard", "Premium").assumes(`"Free"`),
			enum("support_plan", "supportPlan", "KubernetesOfficial", "AKSLongTermSupport").defaults(`"KubernetesOfficial"`),
			text("kubernetes_version", "kubernetesVersion").computed().unless(autoUpgrades, Unpinned, movedByChannel),
			enum("automatic_upgrade_channel", "autoUpgradeProfile.upgradeChannel", "patch", "stable", "rapid", "node-image").unsetBy("none"),
			enum("node_os_upgrade_channel", "autoUpgradeProfile.nodeOSUpgradeChannel", "NodeImage", "SecurityPatch", "Unmanaged", "None").
				defaults(`"NodeImage"`),
			gap{},
			flag("private_cluster_enabled", "apiServerAccessProfile.enablePrivateCluster"),
			flag("private_cluster_public_fqdn_enabled", "apiServerAccessProfile.enablePrivateClusterPublicFQDN"),
			privateDNSZone(),
			negation("run_command_enabled", "apiServerAccessProfile.disableRunCommand"),
			gap{},
			flag("role_based_access_control_enabled", "enableRBAC").assumes(`true`),
			flag("local_account_disabled", "disableLocalAccounts"),
			// Computed on 4.x and true by default on 5.x, so it is always spelled out.
			flag("oidc_issuer_enabled", "oidcIssuerProfile.enabled").computed().always(),
			flag("workload_identity_enabled", "securityProfile.workloadIdentity.enabled"),
			id("disk_encryption_set_id", "diskEncryptionSetID"),
			texts("custom_ca_trust_certificates_base64", "securityProfile.customCATrustCertificates"),
			gap{},
		},
		featureFlags(),
		[]row{special{nested("default_node_pool", "", defaultPoolRows()...).required(), fromDefaultPool}},
		accessBlocks(),
		networkBlocks(),
		nodeBlocks(),
		addonBlocks(),
		maintenanceBlocks(),
		[]row{gap{}, tags()},
	)
}

// privateDNSZone holds a zone's ID, or one of two words.
func privateDNSZone() attribute {
	zone := id("private_dns_zone_id", "apiServerAccessProfile.privateDNSZone")
	word := enum("", "", "System", "None")
	return zone.computed().reading(word.read).accepting(func(v jsondoc.Value) bool { return word.valid(v) || zone.valid(v) })
}

func fromDefaultPool(inner row, s source, d *draft) {
	inner.translate(s.open(s.DefaultPool.Resource), d)
}

// accessBlocks say who the cluster is, and who may use it.
func accessBlocks() []row {
	hasIdentity := func(s source) bool { return s.cluster.HasIdentity() }
	return []row{
		nested("identity", "/identity",
			enum("type", "type", "SystemAssigned", "UserAssigned").required(),
			identityIDs(),
		).when(hasIdentity),
		nested("service_principal", "servicePrincipalProfile",
			text("client_id", "clientId").required(),
			secret{"client_secret", "secret", Secret{"The secret of the cluster's service principal", "unset-placeholder"}},
		).when(func(s source) bool { return !hasIdentity(s) }),
		nested("kubelet_identity", "identityProfile.kubeletidentity",
			text("client_id", "clientId").computed(),
			text("object_id", "objectId").computed(),
			mendedID("user_assigned_identity_id", "resourceId").computed(),
		).computed().unless(func(s source) bool {
			return !s.get("/identity.type").Is("UserAssigned") || aks.ID(s.get("resourceId").Text()).Within(s.cluster.NodeGroupID())
		}, Unpinned, "AKS created this identity and manages it."),
		nested("azure_active_directory_role_based_access_control", "aadProfile",
			text("tenant_id", "tenantID").computed(),
			flag("azure_rbac_enabled", "enableAzureRBAC"),
			texts("admin_group_object_ids", "adminGroupObjectIDs").alwaysIf(func(s source) bool { return empty(s.get("tenantID")) }),
		),
		nested("api_server_access_profile", "apiServerAccessProfile",
			texts("authorized_ip_ranges", "authorizedIPRanges").set(),
			flag("virtual_network_integration_enabled", "enableVnetIntegration"),
			id("subnet_id", "subnetId"),
		).when(hasAny("authorizedIPRanges", "enableVnetIntegration", "subnetId")),
	}
}

func networkBlocks() []row {
	ownIPs := hasAny("outboundIPs.publicIPs.0", "outboundIPPrefixes.publicIPPrefixes.0")
	const oneKind = "The provider takes one kind of outbound address, and Azure reports several."
	return []row{
		nested("network_profile", "networkProfile",
			enum("network_plugin", "networkPlugin", "azure", "kubenet", "none").required(),
			enum("network_plugin_mode", "networkPluginMode", "overlay"),
			enum("network_data_plane", "networkDataplane", "azure", "cilium").assumes(`"azure"`),
			enum("network_policy", "networkPolicy", "azure", "calico", "cilium").computed(),
			enum("network_mode", "networkMode", "transparent", "bridge").computed(),
			gap{},
			listOf(enum("ip_versions", "ipFamilies", "IPv4", "IPv6")).computed(),
			text("pod_cidr", "podCidr").computed(),
			texts("pod_cidrs", "podCidrs").computed(),
			text("service_cidr", "serviceCidr").computed(),
			texts("service_cidrs", "serviceCidrs").computed(),
			text("dns_service_ip", "dnsServiceIP").computed(),
			gap{},
			enum("outbound_type", "outboundType", "loadBalancer", "userDefinedRouting", "managedNATGateway", "userAssignedNATGateway", "none").
				defaults(`"loadBalancer"`),
			enum("load_balancer_sku", "loadBalancerSku", "standard", "basic").defaults(`"standard"`),
			nested("load_balancer_profile", "loadBalancerProfile",
				number("managed_outbound_ip_count", "managedOutboundIPs.count", 1, 100).computed().unless(ownIPs, UnsupportedValue, oneKind),
				number("managed_outbound_ipv6_count", "managedOutboundIPs.countIPv6", 1, 100).computed().unless(ownIPs, UnsupportedValue, oneKind),
				pluck("outbound_ip_address_ids", "outboundIPs.publicIPs", "id").set(),
				pluck("outbound_ip_prefix_ids", "outboundIPPrefixes.publicIPPrefixes", "id").set().
					unless(hasAny("outboundIPs.publicIPs.0"), UnsupportedValue, oneKind),
				number("outbound_ports_allocated", "allocatedOutboundPorts", 0, 64000),
				number("idle_timeout_in_minutes", "idleTimeoutInMinutes", 4, 100).defaults(`30`),
				enum("backend_pool_type", "backendPoolType", "NodeIPConfiguration", "NodeIP").defaults(`"NodeIPConfiguration"`),
			).computed(),
			nested("nat_gateway_profile", "natGatewayProfile",
				number("managed_outbound_ip_count", "managedOutboundIPProfile.count", 1, 100).computed(),
				number("idle_timeout_in_minutes", "idleTimeoutInMinutes", 4, 120).defaults(`4`),
			).computed(),
			nested("advanced_networking", "advancedNetworking",
				flag("observability_enabled", "observability.enabled").always(),
				flag("security_enabled", "security.enabled").always(),
			).switchedBy("enabled"),
		).computed(),
		nested("http_proxy_config", "httpProxyConfig",
			text("http_proxy", "httpProxy"),
			text("https_proxy", "httpsProxy"),
			texts("no_proxy", "noProxy").set(),
			text("trusted_ca", "trustedCa").sensitive(),
		),
	}
}

// nodeBlocks hold what applies to the nodes of every pool.
func nodeBlocks() []row {
	return []row{
		nested("linux_profile", "linuxProfile",
			text("admin_username", "adminUsername").required(),
			repeated("ssh_key", "ssh.publicKeys", text("key_data", "keyData").required()).atMost(1).required().when(ever),
		),
		nested("windows_profile", "windowsProfile",
			text("admin_username", "adminUsername").required(),
			// Azure wants three kinds of character in a password.
			secret{"admin_password", "adminPassword", Secret{"The password of the Windows nodes' administrator", "unsetplaceholder"}},
			enum("license", "licenseType", "Windows_Server").unsetBy("None"),
			nested("gmsa", "gmsaProfile",
				anyText("dns_server", "dnsServer").required(),
				anyText("root_domain", "rootDomainName").required(),
			),
		).computed(),
		nested("bootstrap_profile", "bootstrapProfile",
			enum("artifact_source", "artifactSource", "Direct", "Cache").defaults(`"Direct"`).always(),
			id("container_registry_id", "containerRegistryId"),
		).computed().when(hasAny("artifactSource")),
		special{nested("node_provisioning_profile", "nodeProvisioningProfile",
			enum("mode", "mode", "Manual", "Auto").defaults(`"Manual"`).always(),
			enum("default_node_pools", "defaultNodePools", "Auto", "None").defaults(`"Auto"`),
		).computed(), requiredOnFive},
		nested("auto_scaler_profile", "autoScalerProfile",
			enum("expander", "expander", "random", "least-waste", "most-pods", "priority").defaults(`"random"`),
			flag("balance_similar_node_groups", "balance-similar-node-groups"),
			text("scan_interval", "scan-interval").computed(),
			text("new_pod_scale_up_delay", "new-pod-scale-up-delay").computed(),
			text("max_node_provisioning_time", "max-node-provision-time").defaults(`"15m"`),
			number("max_unready_nodes", "ok-total-unready-count", 0, unbounded).defaults(`3`),
			number("max_unready_percentage", "max-total-unready-percentage", 0, 100).defaults(`45`),
			gap{},
			text("scale_down_delay_after_add", "scale-down-delay-after-add").computed(),
			text("scale_down_delay_after_delete", "scale-down-delay-after-delete").computed(),
			text("scale_down_delay_after_failure", "scale-down-delay-after-failure").computed(),
			text("scale_down_unneeded", "scale-down-unneeded-time").computed(),
			text("scale_down_unready", "scale-down-unready-time").computed(),
			text("scale_down_utilization_threshold", "scale-down-utilization-threshold").computed(),
			text("empty_bulk_delete_max", "max-empty-bulk-delete").computed(),
			text("max_graceful_termination_sec", "max-graceful-termination-sec").computed(),
			flag("skip_nodes_with_local_storage", "skip-nodes-with-local-storage").readsAbsent(`true`),
			flag("skip_nodes_with_system_pods", "skip-nodes-with-system-pods").assumes(`true`),
			flag("daemonset_eviction_for_empty_nodes_enabled", "daemonset-eviction-for-empty-nodes"),
			flag("daemonset_eviction_for_occupied_nodes_enabled", "daemonset-eviction-for-occupied-nodes").assumes(`true`),
			flag("ignore_daemonsets_utilization_enabled", "ignore-daemonsets-utilization"),
		).computed(),
		nested("upgrade_override", "upgradeSettings.overrideSettings",
			flag("force_upgrade_enabled", "forceUpgrade").required(),
			text("effective_until", "until"),
		),
	}
}

// requiredOnFive writes node_provisioning_profile even where Azure reports
// none, since code without it is not valid on azurerm 5.
func requiredOnFive(inner row, s source, d *draft) {
	mode := s.at("nodeProvisioningProfile.mode")
	if mode.value.Is("Manual", "Auto") {
		inner.translate(s, d)
		return
	}
	const name = "node_provisioning_profile"
	why := omission{Unreported, "azurerm 5 requires this block, and Azure reports no mode that it accepts."}
	d.items = append(d.items, Item{Name: name, Block: true, Items: []Item{{Name: "mode", Value: jsondoc.String("Manual")}}})
	d.leave(s.at("nodeProvisioningProfile"), name, &why)
	d.ignore(name, why.detail)
	d.compareOnly(inner, s, &why)
}
