package finding

const fluxKustomizations = "https://fluxcd.io/flux/components/kustomize/kustomizations/"

// Codes about handing a cluster to an operator through Git.
var (
	PoolUnsupported = final("capz-pool-unsupported", Blocker, Rule{
		Title: "CAPZ does not support a Virtual Machines node pool",
		Reason: "CAPZ sends a count for every node pool, taken from the replicas of its MachinePool. A Virtual Machines node pool has no count: " +
			"its sizes and counts are in virtualMachinesProfile.",
		Remedy: "Pass --to aso, or --to terraform.",
		Source: "https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/main/pkg/mutators/azureasomanagedmachinepool.go",
	})
	ManagerNotAsked = define("management-cluster-not-asked", Warning, Rule{
		Title: "The files were not checked against a management cluster",
		Reason: "Only the management cluster can show whether the CRDs are installed, whether the credential is for the right subscription, " +
			"and whether other objects describe the same cluster or share its namespace.",
		Remedy: "Before you commit the files, run the same command with the --context of the management cluster.",
		Source: asoDocs + "guide/adoption/",
	})
	SharedObjectLeftOut = define("shared-object-left-out", Warning, Rule{
		Title:  "A Namespace or ResourceGroup object is left out of the files, because it is already in use",
		Reason: "Applying the object would change its reconcile policy for its other users, and pruning it would delete the objects that it contains or owns.",
		Remedy: "Keep applying the object from where it is applied now.",
		Source: asoPolicies,
	})
	AlreadyInFolder = define("already-in-folder", Info, Rule{
		Title:  "The folder already contains the cluster, so its files are left unchanged",
		Reason: "The files may have been edited, or may already be in stage two.",
		Remedy: "Update the files with `akshift sync`, or overwrite them with --force.",
		Source: asoDocs + "guide/adoption/",
	})
	EditsOverwritten = define("edits-overwritten", Warning, Rule{
		Title:  "--force has overwritten manifests that differed",
		Reason: "Any edits in those files are lost. Flux or Argo CD may prune an object that the files no longer contain or list.",
		Remedy: "Read the diff before you commit. To pick up changes from Azure and keep your edits, revert the files and use `akshift sync`.",
		Source: fluxKustomizations + "#prune",
	})
	RootNotWritten = define("root-kustomization-not-written", Warning, Rule{
		Title:  "The folder has other manifests but no kustomization, so akshift does not add one",
		Reason: "With a kustomization, Flux and Argo CD would apply only the files that it lists, and may prune the rest.",
		Remedy: "Write a kustomization.yaml that lists everything to apply, or choose an empty --dir.",
		Source: fluxKustomizations + "#generating-a-kustomizationyaml-file",
	})
	PolicyNotEdited = final("policy-manual-edit", Blocker, Rule{
		Title:  "akshift cannot change the reconcile policy in these files",
		Reason: "akshift edits a line only if rendering the manifests again shows that nothing else changes.",
		Remedy: "Make the edit by hand, then run the same command again to verify it.",
		Source: asoPolicies,
	})
	RouteMismatch = final("route-mismatch", Blocker, Rule{
		Title:  "The folder contains the cluster's manifests for a different --to target",
		Reason: "Each target sets its reconcile policies in different places, and needs different checks.",
		Remedy: "Pass the --to value that the files were written with.",
		Source: capzAdopt,
	})
	NotInFolder = final("not-in-folder", Blocker, Rule{
		Title:  "A cluster of the fleet is not in the folder",
		Reason: "Stage two only edits the files that stage one wrote, so that the operator never manages a cluster before it has read it.",
		Remedy: "Run the same command without --manage, and commit the files. Or leave the cluster out of the selection.",
		Source: asoDocs + "guide/adoption/",
	})
	FirstStagePending = define("first-stage-pending", Unchecked, Rule{
		Title: "Stage one has not finished",
		Reason: "Stage two is not safe yet. Until the operator has read an autoscaled node pool, CAPZ sends a count of 1 for it. " +
			"With capz-annotation, stage two also removes the adoption annotations, so CAPZ must have adopted every object first.",
		Remedy: "Commit stage one, wait until its objects are ready, and run the same command again.",
		Source: capzAdopt,
	})
	LiveDiffers = define("live-object-differs", Unchecked, Rule{
		Title: "An object in the management cluster would change the AKS cluster, although the files would not",
		Reason: "The operator reconciles the live object, not the file. " +
			"The live object may be behind the files, or may have a patch, a variable or a manual edit that the files do not show.",
		Remedy: "If the files have changed, for example after `akshift sync`, commit them and run this command again once they are applied. " +
			"Otherwise remove the value where it is set, such as in the patches of a Flux Kustomization or an Argo CD Application.",
		Source: fluxKustomizations + "#patches",
	})
	OwnerRenamed = define("owner-renamed", Blocker, Rule{
		Title: "An object refers to an owner that is rendered under a different name",
		Reason: "The operator waits for an owner that does not exist, and never reconciles the object. " +
			"Kustomize's namePrefix and nameSuffix do not update these references.",
		Remedy: "Use the rendered name in the reference, or remove the prefix or suffix. " +
			"If the owner is applied from somewhere else, pass --accept owner-renamed.",
		Source: asoDocs + "guide/conditions/",
	})
	GroupShared = define("group-object-shared", Blocker, Rule{
		Title:  "CAPZ would own a ResourceGroup object that other objects in the folder need",
		Reason: "When a Cluster object is deleted, Kubernetes deletes the ResourceGroup object that it owns, and then every object that the ResourceGroup owns.",
		Remedy: "Adopt the clusters again as a fleet, into a new --dir and namespace, where no cluster owns another's ResourceGroup. " +
			"Once that is applied, check that every old object has the reconcile policy skip. " +
			"Remove the old objects from Git, and their Namespace last. Then run stage two in the new folder.",
		Source: asoDocs + "guide/adoption/",
	})
	CountNeedsSkip = define("capz-count-needs-skip", Warning, Rule{
		Title: "These files must not be applied to a management cluster that has not had stage one",
		Reason: "The files set no replicas for an autoscaled node pool, because CAPZ updates that field. " +
			"Cluster API defaults replicas to 1, and CAPZ sends that count until the operator has read the node pool.",
		Remedy: "When you rebuild the management cluster, set the Namespace's reconcile policy to skip until the objects are ready.",
		Source: capzAdopt,
	})
)
