package finding

const (
	updateCNI     = aksDocs + "update-azure-cni"
	clusterSource = azurermSource + "kubernetes_cluster_resource.go"
)

// Codes about a migration as a whole.
var (
	NoMigrationPath = final("no-migration-path", Blocker, Rule{
		Title:  "AKS has no way from this network to the one asked for",
		Reason: "AKS moves kubenet and node subnet clusters to overlay, and any Azure CNI cluster to Cilium. Both moves are one-way.",
		Remedy: "Choose another target, or move the workloads to a new cluster.",
		Source: updateCNI,
	})
	EngineUnknown = final("engine-unknown", Blocker, Rule{
		Title:  "It is not known which policy engine the cluster should end with",
		Reason: "Calico and NPM must be removed before the move to overlay. In Azure, a cluster that never had an engine looks the same as one whose migration was interrupted on another machine. Policies, Calico's definitions and NPM's ConfigMap suggest that it had one. For a file that does not show those, this is a warning.",
		Remedy: "Say which: --policy none, --policy calico or --policy cilium.",
		Source: updateCNI,
	})
	PolicyEnforcement = define("policy-enforcement", Blocker, Rule{
		Title:  "The migration suspends or starts the enforcement of network policies",
		Reason: "With no engine, every pod can reach every other. And policies that were never enforced may cut off traffic that works today.",
		Remedy: "If that is acceptable, pass --accept policy-enforcement.",
		Source: aksDocs + "use-network-policies",
	})
	CalicoChanges = define("calico-changes", Warning, Rule{
		Title:  "Calico leaves something behind, or works differently afterwards",
		Reason: "On kubenet Calico is also the CNI; on Azure CNI it only enforces policy. Removing it keeps its custom resources and their definitions.",
		Remedy: "Delete the definitions of projectcalico.org and tigera.io once the migration has ended, and not before. That deletes every Calico policy too, so save those first.",
		Source: aksDocs + "use-network-policies",
	})
	CalicoOnlyPolicies = define("calico-only-policies", Warning, Rule{
		Title:  "Some policies are of kinds that only Calico enforces",
		Reason: "No other engine reads Calico's NetworkPolicy and GlobalNetworkPolicy.",
		Remedy: "Translate them first with `akshift policy`, or pass --to overlay --policy calico.",
		Source: updateCNI,
	})
	ImageMirror = define("image-mirror", Warning, Rule{
		Title:  "AKS's own images come through a mirror",
		Reason: "Overlay, Cilium and Calico each bring images that the cluster may never have pulled. A node that cannot pull its network agent runs no pods. akshift sees a rewritten image name and a cache registry, but not a mirror that is set on the nodes.",
		Remedy: "See that the mirror fetches any image of mcr.microsoft.com on demand. Or exempt kube-system, calico-system and tigera-operator from the rewrite, if nodes may reach that registry.",
		Source: aksDocs + "network-isolated",
	})
	VersionTooOld = define("version-too-old", Blocker, Rule{
		Title:  "The cluster's Kubernetes version is too old for a step",
		Reason: "Overlay needs 1.27, Cilium with dual stack 1.29, and installing or removing Calico or NPM 1.30.",
		Remedy: "Upgrade the cluster first, which reimages every node and cannot be undone.",
		Source: updateCNI,
	})
	ManagedElsewhere = define("managed-elsewhere", Blocker, Rule{
		Title:  "Azure Service Operator or Cluster API manages the cluster",
		Reason: "The operator sends its own copy of the network profile every hour, and so would fight the change. A skip by hand does not last where Flux, Argo CD or CAPZ applies the object.",
		Remedy: "Pass --manifests with the folder of its manifests, and akshift guides the commits that keep the operator still. Or release the cluster.",
		Source: asoDocs + "guide/annotations/",
	})
	NotChecked = define("not-checked", Unchecked, Rule{
		Title:  "Some checks could not run",
		Reason: "What they need was not in the input, or could not be read. That is not a pass.",
		Remedy: "Give akshift what is missing. To apply all the same, pass --allow-unchecked.",
		Source: updateCNI,
	})
	OperationRunning = final("operation-running", Unchecked, Rule{
		Title:  "Azure is still working",
		Reason: "Azure displays new values from the moment that it accepts them. They are true only once the cluster and every pool have Succeeded.",
		Remedy: "Run the same command with --apply, which waits for Azure and goes on.",
		Source: azureDocs + "azure-resource-manager/management/async-operations",
	})
	StepFailed = final("step-failed", Blocker, Rule{
		Title:  "An update of the cluster failed or was aborted",
		Reason: "Azure undoes nothing. Some nodes may have the new network and some the old.",
		Remedy: "Remove the cause, then run the same command with --reconcile.",
		Source: aksDocs + "upgrade-options",
	})
	StepRefused = final("step-refused", Blocker, Rule{
		Title:  "Azure refused a step",
		Reason: "The step changed nothing. Earlier steps stand, so the cluster may be without its policy engine.",
		Remedy: "Remove the cause, then run the same command again.",
		Source: updateCNI,
	})
	ChangeIgnored = final("change-ignored", Blocker, Rule{
		Title:  "Azure reported success, and the cluster does not show the change",
		Reason: "AKS has been seen to accept a value and ignore it. akshift reads the cluster back after each step, and does not send a write twice in one run.",
		Remedy: "Look at the cluster's activity log, and ask Azure support before you try again.",
		Source: "https://github.com/Azure/azure-cli/issues/28403",
	})
	OtherSettingMoved = define("other-setting-moved", Warning, Rule{
		Title:  "A setting that the step did not touch has changed",
		Reason: "Any update lets AKS fill in new defaults, and someone else may have changed the cluster since.",
		Remedy: "See that the new value is wanted.",
		Source: updateCNI,
	})
	PodsOutsideOverlay = define("pods-outside-overlay", Blocker, Rule{
		Title:  "Pods have addresses outside the overlay",
		Reason: "Their node was not reimaged, as happens when AKS sets aside a node that it cannot drain.",
		Remedy: "Drain those nodes and delete their machines, which loses what pods keep on their disks.",
		Source: aksDocs + "concepts-network-azure-cni-overlay",
	})
	CodeNotGiven = define("terraform-not-given", Warning, Rule{
		Title:  "Terraform code for this cluster, if there is any, goes stale",
		Reason: "Once Azure accepts the change, code that names the old network plans to replace the cluster.",
		Remedy: "If Terraform manages the cluster, pass --terraform with its folder, or --code. That also mends code afterwards.",
		Source: clusterSource,
	})
	CodeNotListed = define("code-not-listed", Blocker, Rule{
		Title:  "The --code file has no entry for the cluster",
		Reason: "Its code, if it has any, would not be edited, and would then plan to replace it.",
		Remedy: "Add an entry. If no code holds the cluster, pass --accept code-not-listed.",
		Source: clusterSource,
	})
	CodeNotFound = final("terraform-cluster-not-found", Blocker, Rule{
		Title:  "The Terraform folder has no one resource for this cluster",
		Reason: "akshift finds it by the state, by an import block, or by its name and resource group.",
		Remedy: "Name the root module's folder, run `terraform init` in it, and pass the --var-file that you plan with.",
		Source: terraformDocs + "language/values/variables",
	})
	CodeNeedsHandEdit = define("terraform-manual-edit", Blocker, Rule{
		Title:  "The Terraform code must be edited by hand",
		Reason: "The value is computed, or other resources use it too, so akshift changes no code at all. From the first write until the edit, that code plans to replace the cluster.",
		Remedy: "Make the edit, and run again with --rehearse or --apply, which prove it with a real plan. To go on with no proof, pass --accept terraform-manual-edit.",
		Source: clusterSource,
	})
	CodeUnguarded = define("terraform-no-prevent-destroy", Warning, Rule{
		Title:  "Nothing stops Terraform from replacing the cluster",
		Reason: "With prevent_destroy, an apply of stale code fails. Without it, the apply deletes the cluster.",
		Remedy: "Add `lifecycle { prevent_destroy = true }` and merge it before you migrate.",
		Source: terraformDocs + "language/meta-arguments/lifecycle",
	})
	PausePipeline = define("terraform-pause-pipeline", Warning, Rule{
		Title:  "Other copies of the Terraform code go stale",
		Reason: "akshift edits one working copy. From the first write until that edit is merged, any other plans to replace the cluster, or to undo a step.",
		Remedy: "Pause every pipeline that applies this code until the edit is merged.",
		Source: clusterSource,
	})
	CodeNotQuiet = final("terraform-plan-not-empty", Blocker, Rule{
		Title:  "Terraform plans a change to the cluster or a pool",
		Reason: "After a migration the code must agree with the cluster. akshift does not refresh the state until it does.",
		Remedy: "Do not apply that plan. Mend the code, then run the same command again.",
		Source: clusterSource,
	})
)
