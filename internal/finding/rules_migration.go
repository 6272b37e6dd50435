package finding

const (
	updateCNI     = aksDocs + "update-azure-cni"
	clusterSource = azurermSource + "kubernetes_cluster_resource.go"
)

// Codes about a migration as a whole.
var (
	NoMigrationPath = final("no-migration-path", Blocker, Rule{
		Title:  "AKS has no migration path from the current network to the requested one",
		Reason: "AKS can move kubenet and node subnet clusters to overlay, and any Azure CNI cluster to Cilium. Neither move can be undone.",
		Remedy: "Choose another target, or move the workloads to a new cluster.",
		Source: updateCNI,
	})
	EngineUnknown = final("engine-unknown", Blocker, Rule{
		Title: "akshift cannot tell which policy engine the cluster should end with",
		Reason: "Calico and NPM must be removed before the move to overlay. In Azure, a cluster that never had a policy engine looks the same as a cluster whose migration was interrupted on another machine. " +
			"Network policies, Calico's CRDs and NPM's ConfigMap suggest that the cluster had an engine. If the input is a file without Kubernetes data, this finding is a warning.",
		Remedy: "Choose the policy engine to end with: --policy none, --policy calico or --policy cilium.",
		Source: updateCNI,
	})
	PolicyEnforcement = define("policy-enforcement", Blocker, Rule{
		Title:  "The migration suspends or starts the enforcement of network policies",
		Reason: "While the cluster has no policy engine, every pod can reach every other pod. When enforcement starts, policies that were never enforced may block traffic that works today.",
		Remedy: "If that is acceptable, pass --accept policy-enforcement.",
		Source: aksDocs + "use-network-policies",
	})
	CalicoChanges = define("calico-changes", Warning, Rule{
		Title:  "Calico leaves resources behind, or works differently after the migration",
		Reason: "On kubenet, Calico is also the CNI plugin; on Azure CNI it only enforces policy. Removing Calico leaves its custom resources and CRDs in the cluster.",
		Remedy: "After the migration has ended, and not before, delete the CRDs of projectcalico.org and tigera.io. Deleting the CRDs also deletes every Calico policy, so save the policies first.",
		Source: aksDocs + "use-network-policies",
	})
	CalicoOnlyPolicies = define("calico-only-policies", Warning, Rule{
		Title:  "Some policies are of kinds that only Calico enforces",
		Reason: "No other policy engine reads Calico's NetworkPolicy and GlobalNetworkPolicy.",
		Remedy: "Translate the policies first with `akshift policy`, or keep Calico by passing --to overlay --policy calico.",
		Source: updateCNI,
	})
	ImageMirror = define("image-mirror", Warning, Rule{
		Title: "AKS system images are pulled through a mirror",
		Reason: "Overlay, Cilium and Calico each need images that the cluster may never have pulled. A node that cannot pull its network agent runs no pods. " +
			"akshift detects rewritten image names and a cache registry, but not a mirror that is configured on the nodes.",
		Remedy: "Check that the mirror fetches any image from mcr.microsoft.com on demand. " +
			"Or, if nodes can reach mcr.microsoft.com, exempt kube-system, calico-system and tigera-operator from the image rewrite.",
		Source: aksDocs + "network-isolated",
	})
	VersionTooOld = define("version-too-old", Blocker, Rule{
		Title:  "The cluster's Kubernetes version is too old for a step",
		Reason: "Overlay needs Kubernetes 1.27. Cilium with dual stack needs 1.29. Installing or removing Calico or NPM needs 1.30.",
		Remedy: "Upgrade the cluster first, which reimages every node and cannot be undone.",
		Source: updateCNI,
	})
	ManagedElsewhere = define("managed-elsewhere", Blocker, Rule{
		Title: "Azure Service Operator or Cluster API manages the cluster",
		Reason: "The operator sends its own copy of the network profile to Azure every hour, and would try to revert the migration. " +
			"Setting the reconcile policy to skip with kubectl does not last if Flux, Argo CD or CAPZ applies the object.",
		Remedy: "Pass --manifests with the folder of the cluster's manifests: akshift then guides you through the commits that pause the operator. Or release the cluster from the operator.",
		Source: asoDocs + "guide/annotations/",
	})
	NotChecked = define("not-checked", Unchecked, Rule{
		Title:  "Some checks could not run",
		Reason: "The data that the checks need was not in the input, or could not be read. A check that did not run has not passed.",
		Remedy: "Give akshift the missing input or permission. To continue without these checks, pass --allow-unchecked.",
		Source: updateCNI,
	})
	OperationRunning = final("operation-running", Unchecked, Rule{
		Title:  "An Azure operation is still in progress",
		Reason: "Azure reports new values as soon as it accepts them. The values are in effect only once the cluster and every node pool have the provisioning state Succeeded.",
		Remedy: "Run the same command with --apply, which waits for the operation and then continues.",
		Source: azureDocs + "azure-resource-manager/management/async-operations",
	})
	StepFailed = final("step-failed", Blocker, Rule{
		Title:  "An update of the cluster failed or was aborted",
		Reason: "Azure does not roll back a failed update. Some nodes may run the new network and others the old one.",
		Remedy: "Fix the cause, then run the same command with --reconcile.",
		Source: aksDocs + "upgrade-options",
	})
	StepRefused = final("step-refused", Blocker, Rule{
		Title:  "Azure refused a step",
		Reason: "The refused step changed nothing. Earlier steps remain in effect, so the cluster may have no policy engine.",
		Remedy: "Fix the cause, then run the same command again.",
		Source: updateCNI,
	})
	ChangeIgnored = final("change-ignored", Blocker, Rule{
		Title:  "Azure reported success, but the cluster does not show the change",
		Reason: "AKS has been known to accept a value and ignore it. akshift reads the cluster again after each step, and does not send the same update twice in one run.",
		Remedy: "Check the cluster's activity log, and ask Azure support before you try again.",
		Source: "https://github.com/Azure/azure-cli/issues/28403",
	})
	OtherSettingMoved = define("other-setting-moved", Warning, Rule{
		Title:  "A setting that the step did not touch has changed",
		Reason: "AKS may fill in new defaults during any update, or someone else may have changed the cluster during the step.",
		Remedy: "Check that you want the new value.",
		Source: updateCNI,
	})
	PodsOutsideOverlay = define("pods-outside-overlay", Blocker, Rule{
		Title:  "Some pods have addresses outside the overlay's pod range",
		Reason: "The nodes of these pods were not reimaged. That happens when AKS cordons and skips a node that it cannot drain.",
		Remedy: "Drain those nodes and delete their VMs. Data that pods keep on the nodes' disks is lost.",
		Source: aksDocs + "concepts-network-azure-cni-overlay",
	})
	CodeNotGiven = define("terraform-not-given", Warning, Rule{
		Title:  "Any Terraform code for this cluster will be out of date after the migration",
		Reason: "Once Azure accepts the change, code that still specifies the old network plans to replace the cluster.",
		Remedy: "If Terraform manages the cluster, pass --terraform with the folder of the root module, or --code. That also works after the cluster has migrated.",
		Source: clusterSource,
	})
	CodeNotListed = define("code-not-listed", Blocker, Rule{
		Title:  "The --code file has no entry for the cluster",
		Reason: "akshift would not edit the cluster's code, if it has any. After the migration, that code would plan to replace the cluster.",
		Remedy: "Add an entry for the cluster. If no code manages the cluster, pass --accept code-not-listed.",
		Source: clusterSource,
	})
	CodeNotFound = final("terraform-cluster-not-found", Blocker, Rule{
		Title:  "The Terraform code does not have exactly one resource for this cluster",
		Reason: "akshift finds the cluster's resource through the state, through an import block, or by its name and resource group.",
		Remedy: "Give the folder of the root module, run `terraform init` in it, and pass the --var-file that you plan with.",
		Source: terraformDocs + "language/values/variables",
	})
	CodeNeedsHandEdit = define("terraform-manual-edit", Blocker, Rule{
		Title:  "The Terraform code must be edited by hand",
		Reason: "A value that must change is computed, or other resources use it too. akshift then edits no code at all. From the first update in Azure until you make the edit, the code plans to replace the cluster.",
		Remedy: "Make the edit, and run again with --rehearse or --apply, which test the edit with a real plan. To continue without that test, pass --accept terraform-manual-edit.",
		Source: clusterSource,
	})
	CodeUnguarded = define("terraform-no-prevent-destroy", Warning, Rule{
		Title:  "Nothing stops Terraform from replacing the cluster",
		Reason: "With prevent_destroy, applying outdated code fails. Without prevent_destroy, applying outdated code deletes the cluster.",
		Remedy: "Add `lifecycle { prevent_destroy = true }` and merge it before you migrate.",
		Source: terraformDocs + "language/meta-arguments/lifecycle",
	})
	PausePipeline = define("terraform-pause-pipeline", Warning, Rule{
		Title:  "Other copies of the Terraform code will be out of date",
		Reason: "akshift edits one working copy. From the first update in Azure until the edit is merged, every other copy plans to replace the cluster or to undo a step.",
		Remedy: "Pause every pipeline that applies this code until the edit is merged.",
		Source: clusterSource,
	})
	CodeNotQuiet = final("terraform-plan-not-empty", Blocker, Rule{
		Title:  "Terraform plans a change to the cluster or a node pool",
		Reason: "After the edit of `migrate` or `sync`, the code must match the cluster, or the next apply would change the cluster. akshift does not refresh the state until the code matches.",
		Remedy: "Do not apply that plan. Fix the code, then run the same command again.",
		Source: clusterSource,
	})
)
