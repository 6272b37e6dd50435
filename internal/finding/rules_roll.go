package finding

const upgradeOptions = aksDocs + "upgrade-options"

// Codes about any update that reimages nodes.
var (
	ClusterStopped = define("cluster-stopped", Blocker, Rule{
		Title:  "The cluster or a node pool is stopped",
		Reason: "AKS does not update a stopped cluster, and cannot reimage a stopped node pool.",
		Remedy: "Start the cluster or node pool first.",
		Source: aksDocs + "start-stop-cluster",
	})
	ClusterBusy = final("cluster-busy", Blocker, Rule{
		Title:  "Another operation is in progress",
		Reason: "AKS refuses a second operation on a cluster, or lets the second operation cancel the first.",
		Remedy: "Run the same command when the operation has ended.",
		Source: aksDocs + "manage-abort-operations",
	})
	ClusterFailed = final("cluster-failed", Blocker, Rule{
		Title:  "The last operation failed or was aborted",
		Reason: "Azure reports the settings that were requested, which the nodes may not be running. --reconcile sends an update with no changes, which makes AKS finish the operation.",
		Remedy: "Fix the cause of the failure, then add --reconcile.",
		Source: upgradeOptions,
	})
	ResourceLocked = define("resource-locked", Blocker, Rule{
		Title:  "A resource lock would block the update",
		Reason: "Any lock that applies to the node resource group or to kubenet's route table blocks the update. So does a ReadOnly lock on the cluster or its subnets.",
		Remedy: "Remove the lock until the migration ends.",
		Source: upgradeOptions,
	})
	DisruptionPolicy = define("node-disruption-policy", Blocker, Rule{
		Title: "The cluster's node disruption policy rejects the update",
		Reason: "The policy Block rejects every update that reimages nodes. AllowDuringMaintenanceWindow rejects such updates outside the node OS maintenance window, if there is one. " +
			"Only preview API versions show this setting.",
		Remedy: "Set the policy to Allow until the migration ends.",
		Source: aksDocs + "node-disruption-policy",
	})
	BudgetBlocksDrain = define("pdb-blocks-drain", Blocker, Rule{
		Title:  "A PodDisruptionBudget would block a node drain",
		Reason: "AKS waits for the drain timeout, then fails the update with only some nodes reimaged. The update also fails if AKS is set to cordon and skip undrainable nodes.",
		Remedy: "Make the PodDisruptionBudget allow at least one eviction.",
		Source: upgradeOptions,
	})
	NodesNotReady = define("nodes-not-ready", Blocker, Rule{
		Title:  "Some nodes are not Ready",
		Reason: "Before a migration this finding is a warning, because a node that is not Ready may not drain. After a step it is a blocker, because the step has left nodes unhealthy.",
		Remedy: "Look for the cause in the conditions and events of those nodes.",
		Source: upgradeOptions,
	})
	NodeCountDiffers = define("node-count-differs", Blocker, Rule{
		Title:  "A node pool's actual node count differs from its count in AKS",
		Reason: "Something outside AKS scales the node pool. Any update of the cluster resets the node pool to the count in AKS, and removes the extra nodes.",
		Remedy: "Stop whatever scales the node pool, and set its count in AKS to the actual number of nodes.",
		Source: "https://github.com/kubernetes/autoscaler/issues/7943",
	})
	NodeImageRemoved = define("node-image-removed", Blocker, Rule{
		Title:  "AKS has removed a node pool's node image",
		Reason: "A node pool without its image cannot scale, and so gets no surge nodes. AKS removed the images of Ubuntu 18.04 in July 2025, of Azure Linux 2.0 from 2026-03-31, and of Flatcar on 2026-09-08.",
		Remedy: "Upgrade the node pool's Kubernetes version, or change its OS SKU. Either change reimages the nodes with a newer OS, and an upgrade cannot be undone.",
		Source: aksDocs + "upgrade-os-version",
	})
	QuotaShort = define("quota-short", Warning, Rule{
		Title: "The vCPU quota may not cover the surge nodes",
		Reason: "All node pools add their surge nodes at the same time. akshift derives a VM's vCPUs and quota family from the name of its size. " +
			"Since July 2026 Azure grants no more quota for older series, such as Dsv2, Dsv3, Esv3 and Fsv2.",
		Remedy: "Lower maxSurge, free some vCPUs, or request more quota if Azure still grants it for the series.",
		Source: upgradeOptions,
	})
	SubnetFull = define("subnet-full", Blocker, Rule{
		Title:  "A subnet has too few free addresses for the surge nodes",
		Reason: "All node pools add their surge nodes at the same time. In node subnet mode, each node also takes an address for every pod that it may run.",
		Remedy: "Lower the node pools' maxSurge, which makes each step slower, or scale down first.",
		Source: upgradeOptions,
	})
	OutboundPortsShort = define("outbound-ports-short", Blocker, Rule{
		Title:  "The load balancer has too few outbound ports for the surge nodes",
		Reason: "Each outbound IP address provides 64,000 ports, and each node is allocated a fixed number of them.",
		Remedy: "Check that the outbound IP addresses have enough ports for all node pools at their maximum size, plus surge nodes.",
		Source: aksDocs + "configure-load-balancer-standard",
	})
	ServicePrincipalExpiry = define("service-principal-expiry", Warning, Rule{
		Title:  "The service principal's secret may have expired",
		Reason: "New nodes cannot join the cluster if the secret has expired. The expiry date is in Entra ID, which akshift does not read.",
		Remedy: "Check that the secret has not expired.",
		Source: aksDocs + "update-credentials",
	})
)
