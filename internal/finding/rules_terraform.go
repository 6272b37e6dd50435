package finding

// Codes about Terraform code and plans.
var (
	AutomaticSKU = final("automatic-sku", Blocker, Rule{
		Title:  "azurerm_kubernetes_cluster cannot manage an AKS Automatic cluster",
		Reason: "That resource has no attribute for the Automatic SKU. Up to azurerm 4.80 the provider treats the cluster as a standard cluster, and later releases refuse to import it.",
		Remedy: "Adopt the cluster into Azure Service Operator (--to aso), which supports the SKU. Or import it by hand as azurerm_kubernetes_automatic_cluster, with azurerm 4.81 or later.",
		Source: "https://github.com/hashicorp/terraform-provider-azurerm/blob/v5.2.0/internal/services/containers/kubernetes_cluster_resource.go",
	})
	NoSystemPool = final("no-system-pool", Blocker, Rule{
		Title:  "The cluster has no system node pool for default_node_pool",
		Reason: "On import, the provider uses the first node pool whose mode is System as default_node_pool. The import fails if there is no such node pool.",
		Remedy: "Adopt the cluster into Azure Service Operator (--to aso), which needs no default node pool. Or add a node pool whose mode is System.",
		Source: azurermSource + "kubernetes_nodepool.go",
	})
	DocumentIncomplete = final("document-incomplete", Blocker, Rule{
		Title:  "The cluster's JSON lacks a property that the azurerm provider needs",
		Reason: "Azure reports these properties for every cluster, so the input is incomplete. Without them the code is invalid or the provider crashes, and akshift does not make values up.",
		Remedy: "Export the whole cluster again, with `akshift snapshot` or with the Azure CLI's JSON output and no --query.",
		Source: azurermSource + "kubernetes_cluster_resource.go",
	})
	AlreadyInTerraform = define("already-in-terraform", Blocker, Rule{
		Title:  "This Terraform configuration already manages the cluster",
		Reason: "Two resources for one cluster revert each other's changes, and removing either resource destroys the cluster.",
		Remedy: "Keep your existing code: `akshift sync` updates it to match the cluster, and --address imports the cluster into it. " +
			"If that code is for another cluster with the same name, pass --accept already-in-terraform.",
		Source: terraformDocs + "cli/commands/import",
	})
	ModuleUnread = define("terraform-module-unread", Warning, Rule{
		Title:  "A module was not searched for the cluster",
		Reason: "The module's code is not on disk. It is unlikely to contain the cluster: its source does not suggest AKS, and none of its inputs has the cluster's name.",
		Remedy: "To have the module searched, run `terraform init` in the folder, or check out the repository's submodules.",
		Source: terraformDocs + "language/modules/sources",
	})
	AddressTaken = final("address-taken", Blocker, Rule{
		Title:  "The resource address belongs to another cluster",
		Reason: "If akshift wrote this cluster's values at that address, the next apply would delete the other cluster.",
		Remedy: "Choose another key or resource, and select this cluster's workspace and var file. If the address is meant for this cluster, correct the name and resource group in the code.",
		Source: terraformDocs + "cli/state/resource-addressing",
	})
	EntryByHand = final("terraform-entry-needed", Blocker, Rule{
		Title:  "The cluster's for_each or count entry must be written by hand",
		Reason: "akshift adds an entry only if that changes no other resource or environment, and only if the cluster has a value for every required field.",
		Remedy: "Add the entry, and run the same command again. akshift then fills in the cluster's settings.",
		Source: terraformDocs + "language/meta-arguments/for_each",
	})
	FirstApplyHarms = define("first-apply-harmful", Blocker, Rule{
		Title:  "The first apply would harm the cluster",
		Reason: "No module input can set this attribute to the cluster's live value. The first apply would therefore change it, and `akshift verify` treats that change as a blocker.",
		Remedy: "Add an input for the setting to the module, and run the same command again.",
		Source: terraformDocs + "language/import",
	})
	FirstApplyChanges = define("first-apply-changes", Unchecked, Rule{
		Title:  "The first apply would do more than import",
		Reason: "No module input can set this attribute to the cluster's live value, or the code declares a resource that does not exist in Azure. akshift still writes the edit.",
		Remedy: "Add an input for the setting to the module, and run the same command again. Or pass --accept first-apply-changes, and apply the code yourself: --apply refuses any plan that does more than import.",
		Source: terraformDocs + "language/import",
	})
	ProviderTooOld = define("provider-too-old", Blocker, Rule{
		Title:  "The folder uses an azurerm version that is too old",
		Reason: "akshift writes code for azurerm 4.74 and later, including 5.x. Older versions lack some of the attributes, and read others differently.",
		Remedy: "Raise the version in required_providers and run `terraform init -upgrade`, which may raise the folder's other providers and modules too. Or adopt into a new folder.",
		Source: terraformDocs + "language/providers/requirements",
	})
	ResourceDropped = define("resource-dropped", Blocker, Rule{
		Title:  "Overwriting a file would remove a resource from the code",
		Reason: "Terraform destroys a resource that is in the state and no longer in the code. prevent_destroy does not help, because it is removed with the resource block.",
		Remedy: "Pass the same --include and --name as when the file was written, or move the block to a file of your own. " +
			"If the resource is not in the state, or no longer exists in Azure, pass --accept resource-dropped.",
		Source: terraformDocs + "language/meta-arguments/lifecycle",
	})
	PlanNotImportsOnly = final("plan-not-imports-only", Blocker, Rule{
		Title: "The plan contains changes besides the imports",
		Reason: "Adoption must change nothing. " +
			"Either the cluster has changed since it was read, other code in the folder has pending changes, or the provider reads a setting differently than akshift expects.",
		Remedy: "Read the cluster again, and first apply or revert the folder's other changes. If the change is to a resource that akshift generated, report it as a bug.",
		Source: terraformDocs + "language/import",
	})
	ResourceNotAdopted = define("resource-not-adopted", Warning, Rule{
		Title:  "A resource is left out of the code",
		Reason: "The provider cannot import the resource without planning a change, the provider does not support it, or the input lacks its JSON. Terraform will not touch the resource.",
		Remedy: "Keep managing the resource as you do today, or remove the cause and adopt again.",
		Source: azurermSource + "kubernetes_cluster_node_pool_resource.go",
	})
	ResourceLeftAlone = define("resource-left-alone", Info, Rule{
		Title:  "A resource is already managed elsewhere",
		Reason: "AKS manages everything in the node resource group, and the extensions that it installs itself. A resource group or network that the folder already manages is not imported twice.",
		Remedy: "Nothing to do.",
		Source: aksDocs + "node-resource-group-lockdown",
	})
	SettingAtRisk = define("setting-at-risk", Warning, Rule{
		Title: "A later apply could reset a setting that the provider does not support",
		Reason: "The import changes nothing. " +
			"But when the provider updates the resource, it omits the properties that it does not know, and rebuilds some objects from the code alone. " +
			"Azure may then reset the omitted properties.",
		Remedy: "Check these settings after each apply that updates the resource, and restore them with the Azure CLI if they were reset.",
		Source: azurermSource + "kubernetes_cluster_resource.go",
	})
	SecretNotManaged = define("secret-not-managed", Info, Rule{
		Title: "Terraform does not manage a secret",
		Reason: "Azure never returns the secret, but the provider requires a value. " +
			"The code therefore has a sensitive variable and a placeholder, listed in ignore_changes so that no apply sends the placeholder.",
		Remedy: "Nothing to do for the import. To rotate the secret with Terraform, set the variable, then remove its line from ignore_changes.",
		Source: azurermSource + "kubernetes_cluster_resource.go",
	})
)
