package finding

const (
	capzDocs    = "https://capz.sigs.k8s.io/"
	capzAdopt   = capzDocs + "managed/adopting-clusters"
	asoPolicies = asoDocs + "guide/annotations/"
	asoAKS      = asoDocs + "reference/containerservice/"
	removedDocs = terraformDocs + "language/block/removed"
)

// Codes about Azure Service Operator and Cluster API.
var (
	NoSpelling = final("aso-no-spelling", Blocker, Rule{
		Title:  "The ASO API version lacks an enum value that the cluster uses",
		Reason: "The API server would reject an object with this value, and an object without the field would describe a different cluster.",
		Remedy: "Choose another --aso-version, or adopt into Terraform.",
		Source: asoAKS,
	})
	SettingNotExpressed = define("aso-setting-not-expressed", Warning, Rule{
		Title: "The ASO API version has no field for a setting",
		Reason: "This is harmless while the reconcile policy is skip. Once the operator writes, its requests omit the setting, and Azure may reset it. " +
			"With --manage, this finding is therefore a blocker.",
		Remedy: "Choose another --aso-version, or keep the cluster's reconcile policy on skip.",
		Source: asoAKS,
	})
	DefaultNotExpressed = define("aso-default-not-expressed", Info, Rule{
		Title:  "The ASO API version has no fields for some settings that have their default values",
		Reason: "Omitting these settings changes nothing.",
		Remedy: "Nothing to do.",
		Source: asoAKS,
	})
	SettingRedacted = define("aso-setting-redacted", Warning, Rule{
		Title: "A setting contains a secret, so it is not in the manifest",
		Reason: "The operator accepts this field only as plain text. Once the operator writes, it would remove the setting. " +
			"With --manage, this finding is therefore a blocker.",
		Remedy: "Move the secret out of the setting, for example into an extension's protected settings. " +
			"Or add the field by hand, and check it with `akshift verify`.",
		Source: asoDocs + "guide/secrets/",
	})
	SecretReferenced = define("aso-secret-referenced", Warning, Rule{
		Title:  "An object refers to a Secret that you must create",
		Reason: "Azure never returns this value. The operator needs it only from stage two on, when a wrong value would replace the live one.",
		Remedy: "Put the live value in the Secret before you run --manage. If nobody knows the value, pass --omit-secrets, and the operator will not send it.",
		Source: asoDocs + "guide/secrets/",
	})
	SecretMissing = define("aso-secret-missing", Blocker, Rule{
		Title:  "A Secret that an object refers to does not exist",
		Reason: "The operator cannot write to Azure without the Secret.",
		Remedy: "Create the Secret with the live value, or pass --omit-secrets.",
		Source: asoDocs + "guide/secrets/",
	})
	TypeNotServed = final("type-not-served", Blocker, Rule{
		Title:  "The management cluster lacks a CRD or an API version",
		Reason: "ASO installs only the CRDs that its crdPattern matches, and each release serves only some API versions.",
		Remedy: "Check that --context is the management cluster. " +
			"Install the operator with `akshift bootstrap`, or extend its crdPattern (with CAPZ, ADDITIONAL_ASO_CRDS).",
		Source: asoDocs + "guide/crd-management/",
	})
	CAPZTooOld = define("capz-too-old", Blocker, Rule{
		Title: "CAPZ is too old for this target or API version",
		Reason: "Before 1.26, CAPZ cannot embed v1api20250801, and writes its own objects as v1api20231001, which lacks some settings. " +
			"akshift infers the CAPZ release from the API versions that ASO serves.",
		Remedy: "Upgrade CAPZ, or use --to capz with an older --aso-version.",
		Source: "https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/v1.25.0/main.go",
	})
	CredentialMissing = define("aso-credential", Blocker, Rule{
		Title: "The operator has no credential for the cluster's subscription",
		Reason: "The operator uses the Secret that an object names, or else aso-credential in the object's namespace, or else its global credential. " +
			"That Secret decides the subscription, so with the wrong one the operator would create a second cluster there.",
		Remedy: "Create a Secret with AZURE_SUBSCRIPTION_ID, AZURE_TENANT_ID and AZURE_CLIENT_ID in the namespace, and pass its name with --credential-secret.",
		Source: asoDocs + "guide/authentication/credential-scope/",
	})
	AlreadyClaimed = final("already-claimed", Blocker, Rule{
		Title: "Another object describes the same resource, or has the same name",
		Reason: "Two objects for one Azure resource overwrite each other's changes, and deleting either object deletes the resource. " +
			"If the other object's reconcile policy is skip, this is only a warning.",
		Remedy: "Release the other object with `akshift release`, or choose another --namespace or --name.",
		Source: asoDocs + "guide/adoption/",
	})
	ManagerUnread = define("management-cluster-unread", Unchecked, Rule{
		Title:  "Part of the management cluster could not be read",
		Reason: "The checks list ASO and CAPZ objects in every namespace, and read the credential Secret and the CRDs.",
		Remedy: "Pass the --context of the management cluster, as a user who can read its ASO and CAPZ objects, the credential Secret and the CRDs. " +
			"Or pass --allow-unchecked.",
		Source: asoDocs + "guide/adoption/",
	})
	NotReady = final("not-ready", Unchecked, Rule{
		Title:  "An object has not become ready",
		Reason: "The controllers may be slow or not running, or Azure may have rejected their requests.",
		Remedy: "Read the object's Ready condition and the controller's log, then run the same command again.",
		Source: asoDocs + "guide/conditions/",
	})
	NamespacePolicy = final("namespace-policy", Blocker, Rule{
		Title: "The namespace cannot protect the cluster from deletion",
		Reason: "With detach-on-delete on its objects, a CAPZ Cluster cannot be paused or moved, so akshift sets that reconcile policy on the Namespace. " +
			"ASO honours it there from 2.15, and it then applies to every object in the namespace.",
		Remedy: "Give the cluster its own namespace, and use ASO 2.15 or later.",
		Source: "https://github.com/Azure/azure-service-operator/pull/4692",
	})
	OtherManager = define("other-manager", Info, Rule{
		Title:  "The tool that managed the cluster before must now be turned off",
		Reason: "The operator reconciles the cluster every hour, which undoes changes made by Terraform, scripts or the portal.",
		Remedy: "Remove the cluster from any Terraform code with `akshift release --from terraform`. " +
			"Stop pipelines that update it with the Azure CLI or with templates.",
		Source: asoDocs + "guide/adoption/",
	})
	LocalAccountsOff = define("capz-local-accounts-off", Warning, Rule{
		Title:  "CAPZ needs a role assignment on a cluster that has local accounts disabled",
		Reason: "CAPZ reads the cluster's nodes with its own Entra ID identity.",
		Remedy: "Assign the role Azure Kubernetes Service RBAC Cluster Admin on the cluster to the identity in the credential Secret.",
		Source: capzDocs + "managed/asomanagedcluster",
	})
	AnnotationRoute = define("capz-annotation-route", Warning, Rule{
		Title: "Adoption by annotation has limits",
		Reason: "CAPZ copies only the name and spec of each ASO object. If CAPZ has to recreate an object, the new one has no reconcile policy and no credential. " +
			"CAPZ also takes ownership of the resource group, and ignores the cluster's child resources other than node pools.",
		Remedy: "Prefer --to capz. Always keep the ResourceGroup's reconcile policy on skip.",
		Source: capzAdopt,
	})
	LegacyDeprecated = define("capz-legacy-deprecated", Warning, Rule{
		Title:  "CAPZ's legacy API is deprecated, writes immediately, and deletes the cluster when the Cluster object is deleted",
		Reason: "The legacy API has no read-only mode, and no reconcile policy prevents the deletion.",
		Remedy: "Prefer --to capz. Never delete the Cluster object, or its namespace, without `akshift release`.",
		Source: capzAdopt,
	})
	LegacyUnsupported = final("capz-legacy-unsupported", Blocker, Rule{
		Title: "CAPZ's legacy API cannot describe this cluster",
		Reason: "The legacy API needs a single virtual network and subnet of your own, outside the node resource group, " +
			"and a cluster name that is also a valid Kubernetes name.",
		Remedy: "Pass --to capz, which has none of these limits.",
		Source: capzAdopt,
	})
	LegacySharedNetwork = define("capz-legacy-shared-network", Blocker, Rule{
		Title:  "The cluster shares its virtual network",
		Reason: "CAPZ supports adoption with the legacy API only if the virtual network contains nothing else.",
		Remedy: "Pass --to capz, which does not manage the network.",
		Source: capzAdopt,
	})
	LegacyIdentity = define("capz-legacy-identity", Warning, Rule{
		Title:  "The AzureClusterIdentity has placeholders",
		Reason: "akshift does not know which identity CAPZ logs in with.",
		Remedy: "Pass --client-id and --tenant-id, or fill in the placeholders with envsubst.",
		Source: capzDocs + "topics/identities",
	})
	LegacyOwns = define("capz-legacy-owns", Warning, Rule{
		Title: "CAPZ will own a resource group or a network",
		Reason: "When the Cluster object is deleted, CAPZ deletes the resources that it owns, with everything in them. " +
			"CAPZ also replaces the resource group's tags.",
		Remedy: "Remove --own unless you want that.",
		Source: capzAdopt,
	})
	NothingToRelease = define("nothing-to-release", Info, Rule{
		Title:  "Nothing here manages the cluster",
		Reason: "The cluster has already been released, or is managed somewhere else.",
		Remedy: "If you did not expect that, check --from, --context and --terraform.",
		Source: asoPolicies,
	})
	ReleaseTakesOthers = define("release-takes-others", Blocker, Rule{
		Title: "The release would also stop managing other resources",
		Reason: "In Terraform, a removed block for a module covers every resource in that module. In ASO and CAPZ, Kubernetes deletes an object when its owner is deleted. " +
			"akshift first sets the reconcile policy of such objects to skip, so their resources stay in Azure, but nothing manages them afterwards.",
		Remedy: "Pass --accept release-takes-others, and manage those resources elsewhere. In ASO and CAPZ, you can instead give those objects another owner first.",
		Source: asoPolicies,
	})
	ReleaseByHand = final("release-by-hand", Blocker, Rule{
		Title: "This command cannot release the cluster",
		Reason: "In Terraform, a removed block would release every instance of the resource or module, and akshift does not edit code outside the folder. " +
			"With ASO or CAPZ, --from does not name the tool that manages the cluster: CAPZ, for example, would recreate its ASO objects after --from aso.",
		Remedy: "For Terraform, remove the cluster from the state with the command that the finding gives, and then from the code. For ASO and CAPZ, pass the --from that the finding gives.",
		Source: removedDocs,
	})
	ReferenceRemains = define("reference-remains", Unchecked, Rule{
		Title:  "Other code still refers to a released resource",
		Reason: "Terraform cannot plan until the reference is removed.",
		Remedy: "Refer to a data source instead, such as data.azurerm_kubernetes_cluster, then run the same command again.",
		Source: removedDocs,
	})
	ReleasePending = define("release-pending", Warning, Rule{
		Title:  "The cluster is removed from the code, but is still in the Terraform state",
		Reason: "akshift applies a plan only if it does nothing except remove resources from the state.",
		Remedy: "Merge the edit, and apply it as you usually do. Check that plan first with `akshift verify --plan`.",
		Source: removedDocs,
	})
)
