package finding

// The rules for migrating a cluster that an operator manages from manifests.
var (
	ManifestsNotGiven = define("manifests-not-given", Warning, Rule{
		Title:  "The cluster's manifests will be out of date after the migration",
		Reason: "As soon as the reconcile policy is no longer skip, the operator sends Azure the old network settings from the manifests.",
		Remedy: "Pass --manifests with the folder of the manifests, or --code. That also works after the cluster has migrated. Keep the reconcile policy skip until the manifests are updated.",
		Source: asoPolicies,
	})
	CommitPending = final("commit-pending", Unchecked, Rule{
		Title: "One of the migration's three commits has not been applied to the management cluster",
		Reason: "The first commit sets the reconcile policy to skip, the second sets the new network, and the third restores the reconcile policy. " +
			"A commit counts only once the live objects in the management cluster show it.",
		Remedy: "Follow the instructions at the end of the output.",
		Source: asoPolicies,
	})
	ManifestsUnsupported = final("manifests-unsupported", Blocker, Rule{
		Title:  "akshift cannot migrate the cluster by editing these manifests",
		Reason: "The spec that the operator sends to Azure does not come from the manifests alone, or the manifests cannot express the reconcile policy skip and the new network.",
		Remedy: "Release the cluster from the operator, migrate it, and adopt it again.",
		Source: asoPolicies,
	})
	ManifestsNeedHandEdit = define("manifests-manual-edit", Warning, Rule{
		Title:  "The network settings in the manifests must be edited by hand",
		Reason: "A value that must change is computed, or other objects use it too. The reconcile policy stays skip until the live objects have the new network, so the edit can wait for the second commit.",
		Remedy: "Make the edit once the objects have the reconcile policy skip.",
		Source: asoPolicies,
	})
	ManifestsNotWritable = final("manifests-not-writable", Blocker, Rule{
		Title:  "A manifest file is not writable",
		Reason: "akshift must edit the file as soon as Azure accepts a step.",
		Remedy: "Make the file and its folder writable, then run the same command again.",
		Source: asoPolicies,
	})
	StaysOnSkip = define("stays-on-skip", Warning, Rule{
		Title: "The operator will not reconcile the migrated cluster",
		Reason: "akshift removes the reconcile policy skip only where it set skip itself, because otherwise the previous policy is unknown. " +
			"With no reconcile policy, deleting an object deletes its Azure resource.",
		Remedy: "To let the operator reconcile the cluster, run `akshift verify` on the manifests, then commit a change of the reconcile policy from skip to detach-on-delete. " +
			"For CAPZ, set the policy on the Namespace.",
		Source: asoPolicies,
	})
)
