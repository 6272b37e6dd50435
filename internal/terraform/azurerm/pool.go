package azurerm

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

func defaultPoolRows() []row {
	return slices.Concat(
		[]row{
			ownName,
			enum("type", "type", "VirtualMachineScaleSets").defaults(`"VirtualMachineScaleSets"`),
		},
		sizeRows(1),
		machineRows(),
		[]row{
			workloadRuntime().computed(),
			gap{},
			flag("only_critical_addons_enabled", "nodeTaints").
				item(func(taint jsondoc.Value) bool { return taint.Is("CriticalAddonsOnly=true:NoSchedule") }).
				reading(func(jsondoc.Value) jsondoc.Value { return jsondoc.Bool(true) }),
			mendedID("snapshot_id", "creationData.sourceResourceId"),
			nodeLabels(),
			upgradeSettings(anyText("max_surge", "maxSurge").required()),
		},
		tuningBlocks(),
	)
}

func poolRows() []row {
	return slices.Concat(
		[]row{
			ownName,
			parentID("kubernetes_cluster_id"),
			enum("mode", "mode", "User", "System").assumes(`"User"`),
		},
		sizeRows(0),
		[]row{
			enum("priority", "scaleSetPriority", "Regular", "Spot").assumes(`"Regular"`),
			enum("eviction_policy", "scaleSetEvictionPolicy", "Delete", "Deallocate"),
			number("spot_max_price", "spotMaxPrice", -1, unbounded).assumes(`-1`),
			gap{},
			enum("os_type", "osType", "Linux", "Windows").defaults(`"Linux"`),
		},
		machineRows(),
		[]row{
			workloadRuntime("WasmWasi"),
			gap{},
			texts("node_taints", "nodeTaints"),
			id("snapshot_id", "creationData.sourceResourceId"),
			nodeLabels(),
			upgradeSettings(
				text("max_surge", "maxSurge").unsetBy(noNodes...),
				text("max_unavailable", "maxUnavailable").unsetBy(noNodes...).
					unless(limits("maxSurge"), UnsupportedValue, "The provider takes max_surge or max_unavailable, not both."),
			).when(hasAny("maxSurge", "maxUnavailable", "drainTimeoutInMinutes", "nodeSoakDurationInMinutes", "undrainableNodeBehavior")).
				unless(func(s source) bool {
					return !aks.Pool{Resource: s.resource}.Spot() && !limits("maxSurge")(s) && !limits("maxUnavailable")(s)
				}, UnsupportedValue, "The provider requires max_surge or max_unavailable, and Azure reports neither."),
			nested("windows_profile", "windowsProfile", negation("outbound_nat_enabled", "disableOutboundNat").always()).
				when(hasAny("disableOutboundNat")),
		},
		tuningBlocks(),
	)
}

func workloadRuntime(more ...string) attribute {
	const kata = "KataVmIsolation"
	return enum("workload_runtime", "workloadRuntime", append(more, "OCIContainer", kata)...).
		unless(func(s source) bool { return s.major < 5 && s.get("workloadRuntime").Is(kata) },
			UnsupportedValue, "The provider takes "+kata+" only from 4.78, and the code must hold for 4.74.")
}

// noNodes are the upgrade limits that the provider reads as not set.
var noNodes = []string{"", "0", "0%"}

func limits(path string) condition {
	return func(s source) bool { return !s.get(path).Is(noNodes...) }
}

const (
	movedByAutoscaler = "The cluster autoscaler changes this value."
	poolStopped       = "The pool is stopped, so this may not be the count that it runs with."
)

func sizeRows(fewest float64) []row {
	autoscaled := isTrue("enableAutoScaling")
	return []row{
		text("vm_size", "vmSize").computed(),
		texts("zones", "availabilityZones").set(),
		text("orchestrator_version", "orchestratorVersion").computed().unless(autoUpgrades, Unpinned, movedByChannel),
		gap{},
		flag("auto_scaling_enabled", "enableAutoScaling"),
		number("node_count", "count", fewest, 1000).computed().
			unless(autoscaled, Unpinned, movedByAutoscaler).
			unless(func(s source) bool { return s.resource.Stopped() || s.cluster.Stopped() },
				Unpinned, poolStopped),
		number("min_count", "minCount", fewest, 1000).alwaysIf(autoscaled),
		number("max_count", "maxCount", fewest, 1000).alwaysIf(autoscaled),
		enum("scale_down_mode", "scaleDownMode", "Delete", "Deallocate").assumes(`"Delete"`),
		number("max_pods", "maxPods", 1, unbounded).computed(),
		gap{},
	}
}

func machineRows() []row {
	return []row{
		enum("os_sku", "osSKU", "Ubuntu", "Ubuntu2204", "Ubuntu2404", "AzureLinux", "AzureLinux3", "Windows2019", "Windows2022").computed(),
		enum("os_disk_type", "osDiskType", "Managed", "Ephemeral").assumes(`"Managed"`),
		number("os_disk_size_gb", "osDiskSizeGB", 1, unbounded).computed(),
		enum("kubelet_disk_type", "kubeletDiskType", "OS", "Temporary").computed(),
		flag("ultra_ssd_enabled", "enableUltraSSD"),
		flag("host_encryption_enabled", "enableEncryptionAtHost"),
		flag("fips_enabled", "enableFIPS"),
		enum("gpu_driver", "gpuProfile.driver", "Install", "None"),
		enum("gpu_instance", "gpuInstanceProfile", "MIG1g", "MIG2g", "MIG3g", "MIG4g", "MIG7g"),
		id("vnet_subnet_id", "vnetSubnetID"),
		id("pod_subnet_id", "podSubnetID"),
		flag("node_public_ip_enabled", "enableNodePublicIP").alwaysIf(isSet("nodePublicIPPrefixID")),
		id("node_public_ip_prefix_id", "nodePublicIPPrefixID"),
		id("proximity_placement_group_id", "proximityPlacementGroupID"),
		id("host_group_id", "hostGroupID"),
		id("capacity_reservation_group_id", "capacityReservationGroupID"),
	}
}

// nodeLabels is computed, so only an empty map shows a label that someone adds.
func nodeLabels() attribute { return dictionary("node_labels", "nodeLabels").computed().always() }

func upgradeSettings(limits ...row) block {
	return nested("upgrade_settings", "upgradeSettings", append(limits,
		number("drain_timeout_in_minutes", "drainTimeoutInMinutes", 0, unbounded),
		number("node_soak_duration_in_minutes", "nodeSoakDurationInMinutes", 0, 30),
		enum("undrainable_node_behavior", "undrainableNodeBehavior", "Cordon", "Schedule"),
	)...).when(hasAny("maxSurge", "drainTimeoutInMinutes", "nodeSoakDurationInMinutes", "undrainableNodeBehavior"))
}

func tuningBlocks() []row {
	return []row{
		nested("node_network_profile", "networkProfile",
			listOf(id("application_security_group_ids", "applicationSecurityGroups")),
			dictionary("node_public_ip_tags", "nodePublicIPTags").reading(func(list jsondoc.Value) jsondoc.Value {
				byType := map[string]jsondoc.Value{}
				for _, tag := range list.Items() {
					byType[tag.Get("ipTagType").Text()] = jsondoc.String(tag.Get("tag").Text())
				}
				return jsondoc.Object(byType)
			}),
			repeated("allowed_host_ports", "allowedHostPorts",
				enum("protocol", "protocol", "TCP", "UDP"),
				number("port_start", "portStart", 1, 65535),
				number("port_end", "portEnd", 1, 65535),
			),
		).when(hasAny("applicationSecurityGroups", "nodePublicIPTags", "allowedHostPorts")),
		nested("kubelet_config", "kubeletConfig",
			enum("cpu_manager_policy", "cpuManagerPolicy", "none", "static"),
			flag("cpu_cfs_quota_enabled", "cpuCfsQuota").defaults(`true`),
			text("cpu_cfs_quota_period", "cpuCfsQuotaPeriod"),
			enum("topology_manager_policy", "topologyManagerPolicy", "none", "best-effort", "restricted", "single-numa-node"),
			number("image_gc_high_threshold", "imageGcHighThreshold", 0, 100),
			number("image_gc_low_threshold", "imageGcLowThreshold", 0, 100),
			number("container_log_max_size_mb", "containerLogMaxSizeMB", 0, unbounded),
			number("container_log_max_files", "containerLogMaxFiles", 2, unbounded).computed(),
			number("pod_max_pid", "podMaxPids", -1, unbounded),
			texts("allowed_unsafe_sysctls", "allowedUnsafeSysctls").set(),
		),
		nested("linux_os_config", "linuxOSConfig",
			number("swap_file_size_mb", "swapFileSizeMB", 0, unbounded),
			enum("transparent_huge_page", "transparentHugePageEnabled", "always", "madvise", "never").computed(),
			enum("transparent_huge_page_defrag", "transparentHugePageDefrag", "always", "defer", "defer+madvise", "madvise", "never"),
			sysctls(),
		),
		gap{},
		dictionary("tags", "tags"),
	}
}

func sysctls() block {
	// Azure keeps both ends of the port range in one string.
	port := func(name string, end int, lowest, highest float64) attribute {
		a := number(name, "netIpv4IpLocalPortRange", lowest, highest)
		return a.reading(func(v jsondoc.Value) jsondoc.Value {
			if ends := strings.Fields(v.Text()); len(ends) == 2 {
				return a.read(jsondoc.String(ends[end]))
			}
			return v
		})
	}
	return nested("sysctl_config", "sysctls",
		number("fs_aio_max_nr", "fsAioMaxNr", 65536, 6553500),
		number("fs_file_max", "fsFileMax", 8192, 12000500),
		number("fs_inotify_max_user_watches", "fsInotifyMaxUserWatches", 781250, 2097152),
		number("fs_nr_open", "fsNrOpen", 8192, 20000500),
		number("kernel_threads_max", "kernelThreadsMax", 20, 513785),
		number("net_core_netdev_max_backlog", "netCoreNetdevMaxBacklog", 1000, 3240000),
		number("net_core_optmem_max", "netCoreOptmemMax", 20480, 4194304),
		number("net_core_rmem_default", "netCoreRmemDefault", 212992, 134217728),
		number("net_core_rmem_max", "netCoreRmemMax", 212992, 134217728),
		number("net_core_somaxconn", "netCoreSomaxconn", 4096, 3240000),
		number("net_core_wmem_default", "netCoreWmemDefault", 212992, 134217728),
		number("net_core_wmem_max", "netCoreWmemMax", 212992, 134217728),
		port("net_ipv4_ip_local_port_range_min", 0, 1024, 60999),
		port("net_ipv4_ip_local_port_range_max", 1, 32768, 65535),
		number("net_ipv4_neigh_default_gc_thresh1", "netIpv4NeighDefaultGcThresh1", 128, 80000),
		number("net_ipv4_neigh_default_gc_thresh2", "netIpv4NeighDefaultGcThresh2", 512, 90000),
		number("net_ipv4_neigh_default_gc_thresh3", "netIpv4NeighDefaultGcThresh3", 1024, 100000),
		number("net_ipv4_tcp_fin_timeout", "netIpv4TcpFinTimeout", 5, 120),
		number("net_ipv4_tcp_keepalive_intvl", "netIpv4TcpkeepaliveIntvl", 10, 90),
		number("net_ipv4_tcp_keepalive_probes", "netIpv4TcpKeepaliveProbes", 1, 15),
		number("net_ipv4_tcp_keepalive_time", "netIpv4TcpKeepaliveTime", 30, 432000),
		number("net_ipv4_tcp_max_syn_backlog", "netIpv4TcpMaxSynBacklog", 128, 3240000),
		number("net_ipv4_tcp_max_tw_buckets", "netIpv4TcpMaxTwBuckets", 8000, 1440000),
		flag("net_ipv4_tcp_tw_reuse", "netIpv4TcpTwReuse"),
		number("net_netfilter_nf_conntrack_buckets", "netNetfilterNfConntrackBuckets", 65536, 524288),
		number("net_netfilter_nf_conntrack_max", "netNetfilterNfConntrackMax", 131072, 2097152),
		number("vm_max_map_count", "vmMaxMapCount", 65530, 262144),
		number("vm_swappiness", "vmSwappiness", 0, 100),
		number("vm_vfs_cache_pressure", "vmVfsCachePressure", 0, 100),
	)
}
