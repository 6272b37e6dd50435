package finding

const (
	kustomizeDocs = "https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/"
	fluxDocs      = "https://fluxcd.io/flux/components/kustomize/kustomizations/"
)

// Codes about reading manifests, and about what a change removes from them.
var (
	InputUnread = define("input-unread", Unchecked, Rule{
		Title:  "A file or an object could not be checked",
		Reason: "The input may change a cluster, but akshift cannot read it, or cannot tell whether it is applied.",
		Remedy: "Correct the input, or pass paths that do not include it.",
		Source: kustomizeDocs,
	})
	NotRendered = define("not-rendered", Unchecked, Rule{
		Title:  "Manifests must be rendered first",
		Reason: "akshift runs kustomize without plugins, Helm or remote bases, and does not render templates or a ClusterClass.",
		Remedy: "Render the manifests, and pipe the result into `akshift verify`, with - instead of the paths.",
		Source: kustomizeDocs,
	})
	FileNotApplied = define("file-not-applied", Warning, Rule{
		Title:  "A kustomization does not list a file",
		Reason: "Only the files that a kustomization lists are applied, so akshift did not check this file.",
		Remedy: "Add the file to the kustomization's resources, or delete it.",
		Source: kustomizeDocs + "resource/",
	})
	VariableUnset = define("variable-unsubstituted", Unchecked, Rule{
		Title:  "A manifest has an unsubstituted variable",
		Reason: "The variable's value is not in the input, so akshift cannot tell what would be sent to Azure. akshift does not read the values of Secrets.",
		Remedy: "If Flux sets the variable from a ConfigMap, also pass the ConfigMap and the Flux Kustomization. " +
			"If it comes from a Secret or another tool, substitute it and pipe the result into `akshift verify`.",
		Source: fluxDocs + "#post-build-variable-substitution",
	})
	VersionRemoved = define("api-version-removed", Blocker, Rule{
		Title:  "A manifest has an API version that was removed",
		Reason: "The API server rejects the manifest once the operator is upgraded to a release without this API version.",
		Remedy: "Move to a current API version. While you still run an older operator, pass --accept api-version-removed.",
		Source: asoDocs + "guide/breaking-changes/",
	})
	ClusterUnread = define("cluster-not-read", Unchecked, Rule{
		Title:  "A cluster that the manifests describe could not be read",
		Reason: "akshift has no live cluster to compare the objects with. The cluster may be new, or in another subscription.",
		Remedy: "Pass the cluster's file with --live, or its subscription with --subscription. " +
			"If the cluster is new, pass --accept cluster-not-read:RESOURCE_GROUP/NAME.",
		Source: asoDocs + "guide/adoption/",
	})
	ObjectRemoved = define("object-removed", Warning, Rule{
		Title:  "An object is removed, and its resource stays in Azure",
		Reason: "Either the object's reconcile policy keeps the resource, or the object is not pruned.",
		Remedy: "If you also want the resource deleted, delete it in Azure.",
		Source: fluxDocs + "#prune",
	})
)
