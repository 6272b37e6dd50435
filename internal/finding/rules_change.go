package finding

const (
	disruptions = aksDocs + "node-disruption-policy"
	planFormat  = terraformDocs + "internals/json-format"
	keepLive    = "Set the field to its live value."
)

// Codes about what a plan or a manifest would do to a cluster.
var (
	ChangeInPlace = define("change-in-place", Info, Rule{
		Title:  "A setting is updated in place",
		Reason: "No node is replaced, and the setting can be changed back.",
		Remedy: "If the change is not intended, set the field to its live value.",
		Source: disruptions,
	})
	ChangeReimages = define("change-reimages", Blocker, Rule{
		Title:  "A change reimages nodes",
		Reason: "Each node is drained and replaced, either immediately or at its next reimage.",
		Remedy: keepLive, Source: disruptions,
	})
	ChangeRebuilds = define("change-rebuilds", Blocker, Rule{
		Title: "A change rebuilds a node pool",
		Reason: "Terraform shows this as an in-place update, but the provider creates a temporary node pool, deletes the real one and recreates it. " +
			"If temporary_name_for_rotation is not set, the apply fails.",
		Remedy: keepLive, Source: clusterSource,
	})
	ChangeIrreversible = define("change-irreversible", Blocker, Rule{
		Title:  "A change cannot be undone",
		Reason: "Overlay, Cilium, the OIDC issuer, Entra ID and API server VNet integration cannot be turned off again, and Kubernetes cannot be downgraded.",
		Remedy: keepLive, Source: updateCNI,
	})
	ChangeRejected = define("change-rejected", Blocker, Rule{
		Title:  "Azure would reject a change",
		Reason: "The setting is immutable, or cannot change in this way. Azure rejects the whole update, so none of its other changes is made either.",
		Remedy: keepLive, Source: aksDocs + "create-node-pools",
	})
	ChangeReplaces = define("change-replaces", Blocker, Rule{
		Title:  "A resource would be replaced or deleted",
		Reason: "Deleting a cluster deletes its node pools and workloads. Deleting a resource group deletes everything in it.",
		Remedy: "Set the field to its live value. To stop managing a resource without deleting it, use `akshift release` or a removed block.",
		Source: clusterSource,
	})
	ChangeUnclassified = define("change-unclassified", Unchecked, Rule{
		Title:  "akshift could not classify a change",
		Reason: "akshift has no rule for this setting or resource, so it does not assume that the change is safe.",
		Remedy: "Look the change up in the AKS documentation. If it is harmless, pass --accept change-unclassified.",
		Source: disruptions,
	})
	ApplyFails = define("apply-fails", Blocker, Rule{
		Title:  "The provider would reject a planned update during the apply",
		Reason: "azurerm runs some validation only during the apply. By then it may have sent other changes to the same cluster.",
		Remedy: "Correct the attribute, and plan again.",
		Source: clusterSource,
	})
	ValueUnknown = define("value-unknown", Unchecked, Rule{
		Title:  "A value that could cause a disruptive change is not known yet",
		Reason: "The value is computed during the apply, or comes from another object. If it differs from the live value, the change is disruptive.",
		Remedy: "Write the value as a literal, or first apply the resource that it comes from.",
		Source: planFormat,
	})
	SettingOmitted = define("setting-omitted", Unchecked, Rule{
		Title: "A manifest omits a setting that has a non-default value",
		Reason: "The operator sends the whole resource. AKS keeps some omitted settings and resets others, " +
			"and akshift does not know whether it keeps this one.",
		Remedy: "Add the setting with its live value. `akshift adopt` writes a complete spec.",
		Source: asoDocs + "guide/adoption/",
	})
	WipedByOmission = define("wiped-by-omission", Blocker, Rule{
		Title:  "Tags, labels, taints or routes would be removed because they are omitted",
		Reason: "Azure replaces each of these collections as a whole, so an omitted entry is removed. That is an in-place update, but it is rarely intended.",
		Remedy: "Add the missing entries. If you intend to remove them, pass --accept wiped-by-omission.",
		Source: asoDocs + "guide/adoption/",
	})
	ScaledDown = define("scaled-down-by-default", Blocker, Rule{
		Title:  "A node pool would scale down because no count is given",
		Reason: "Cluster API defaults the replicas of a MachinePool to 1.",
		Remedy: "Set replicas to the live node count.",
		Source: capzAdopt,
	})
	ChangedByDefault = define("changed-by-default", Blocker, Rule{
		Title:  "CAPZ's legacy API would change a setting that the manifest does not mention",
		Reason: "The legacy API applies its own defaults to omitted fields, and hard-codes some values, without reading the cluster.",
		Remedy: "Set the live value. If the API has no field for it, use a patch.",
		Source: capzAdopt,
	})
	PolicyMisspelt = define("policy-misspelt", Blocker, Rule{
		Title: "A reconcile policy is misspelt, so the operator treats it as manage",
		Reason: "The operator recognises only skip, detach-on-delete and manage, in lower case. " +
			"For any other value it uses its default policy, and ignores the Namespace's. " +
			"Unless that default was changed, the operator writes to Azure, and deletes the resource when the object is deleted.",
		Remedy: "Set the reconcile policy to skip or detach-on-delete.",
		Source: asoPolicies,
	})
	DeletedWithObject = define("deleted-with-object", Warning, Rule{
		Title: "Deleting an object would delete the resource in Azure",
		Reason: "With the default reconcile policy, manage, the operator deletes the resource along with its object. CAPZ's legacy API has no other policy. " +
			"Pruning the object or deleting its namespace has the same effect.",
		Remedy: "Set the reconcile policy detach-on-delete on each object or, with CAPZ, on the Namespace.",
		Source: asoPolicies,
	})
	GroupDeleted = define("group-deleted-with-cluster", Blocker, Rule{
		Title:  "Deleting the Cluster object would delete a whole resource group or virtual network",
		Reason: "Everything in it would be deleted, including resources that others created.",
		Remedy: "Annotate the ResourceGroup with serviceoperator.azure.com/reconcile-policy: skip.",
		Source: capzAdopt,
	})
	PoolMissing = define("pool-missing", Unchecked, Rule{
		Title:  "A node pool is not in the manifests",
		Reason: "If the change removes the node pool's object, pruning that object deletes the node pool. If the node pool never had an object, it stays as it is, unmanaged.",
		Remedy: "Pass --base with the deployed revision, so that akshift can tell which case applies. Or add the node pool to the manifests: " +
			"`akshift adopt` writes an object for each one.",
		Source: capzAdopt,
	})
	CreatesResource = define("creates-resource", Info, Rule{
		Title:  "A resource would be created",
		Reason: "akshift knows of no existing resource with this name.",
		Remedy: "If you meant an existing resource, correct the name.",
		Source: asoDocs + "guide/adoption/",
	})
	ManifestRefused = define("manifest-refused", Blocker, Rule{
		Title: "The API server or a controller would reject a manifest",
		Reason: "CRD schemas are strict about letter case and types. " +
			"CAPZ also sets some fields of an embedded ASO object itself, such as the node count. It rejects a different value there, and reports that only in its log.",
		Remedy: "Correct the field.",
		Source: asoAKS,
	})
	LegacyTagsPending = define("capz-legacy-tags-pending", Warning, Rule{
		Title:  "CAPZ will add its own tags to the cluster",
		Reason: "The legacy API tags the resources that it owns.",
		Remedy: "Nothing to do. With --apply, `akshift adopt --to capz-legacy` adds the tags first.",
		Source: capzAdopt,
	})
	LegacyMismatch = define("capz-legacy-mismatch", Blocker, Rule{
		Title: "A field of CAPZ's legacy API does not match the cluster",
		Reason: "CAPZ builds its requests from its own objects without reading the cluster, and most of their fields are immutable. " +
			"If a name matches no existing resource, CAPZ creates one.",
		Remedy: "Set the live value before the first apply. `akshift adopt --to capz-legacy` writes every field.",
		Source: capzAdopt,
	})
	HolderDeleted = define("group-or-network-deleted", Warning, Rule{
		Title:  "A plan deletes a resource group or a network",
		Reason: "A plan shows only the resources in its own state. A cluster in another state may use this resource group or network.",
		Remedy: "Check that no cluster uses it.",
		Source: planFormat,
	})
	PlanErrored = final("plan-errored", Blocker, Rule{
		Title: "The plan stopped with an error",
		Reason: "The plan contains only the changes that Terraform found before the error. " +
			"The usual cause is prevent_destroy, which means that a replacement was planned.",
		Remedy: "Read Terraform's error, fix the code, and plan again.",
		Source: planFormat,
	})
	PlanIncomplete = define("plan-incomplete", Unchecked, Rule{
		Title:  "The plan defers changes to a cluster",
		Reason: "Terraform decides on deferred changes only in a later plan.",
		Remedy: "Verify the later plan too.",
		Source: planFormat,
	})
)
