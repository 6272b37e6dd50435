package finding

// Codes about the resources around a cluster.
var (
	SurroundingsLeftOut = define("surroundings-left-out", Warning, Rule{
		Title:  "Some of the cluster's related resources are not in the code",
		Reason: "Identities, role assignments, monitoring and Flux configurations are separate Azure resources. The cluster keeps using them, but the code cannot detect their drift or recreate them.",
		Remedy: "Keep managing them as you do today, or pass --include.",
		Source: aksDocs + "use-managed-identity",
	})
	ResourceShared = define("resource-shared", Warning, Rule{
		Title:  "The code imports a resource that another cluster uses too",
		Reason: "Two states that manage one resource revert each other's changes, and either state can destroy the resource.",
		Remedy: "Make sure that no other cluster's code imports the resource.",
		Source: terraformDocs + "cli/commands/import",
	})
	SurroundingsNotAdded = define("surroundings-not-added", Warning, Rule{
		Title:  "--include has no effect on a cluster that is already in the folder",
		Reason: "akshift leaves the existing manifests of such a cluster as they are, or changes only their reconcile policy.",
		Remedy: "Adopt the cluster into a new folder with the same flags. Copy surroundings.yaml from there, and add it to the cluster's kustomization.",
		Source: asoDocs + "guide/annotations/",
	})
	SurroundingIncomplete = define("surrounding-incomplete", Warning, Rule{
		Title:  "The manifest of a related resource lacks some of its settings",
		Reason: "The API version has no field for these settings, or they are secrets. That is harmless while the reconcile policy is skip. If the operator wrote the resource, Azure could reset them.",
		Remedy: "Keep the object's reconcile policy at skip, or complete its spec first.",
		Source: asoDocs + "guide/annotations/",
	})
	SurroundingsObserved = define("surroundings-observed", Info, Rule{
		Title: "The related resources keep the reconcile policy skip",
		Reason: "akshift lets the operator write only what akshift can verify: the cluster and its child resources. " +
			"To manage related resources, the operator would also need permission to assign roles, and it would overwrite a Flux configuration without its credentials.",
		Remedy: "Nothing to do. To have the operator manage one of these objects, check its spec and set its reconcile policy to detach-on-delete.",
		Source: asoDocs + "guide/annotations/",
	})
)
