package finding

// Codes about what would undo the release of a cluster from an operator.
var (
	GitOpsRecreates = define("gitops-recreates", Blocker, Rule{
		Title: "Flux, Argo CD, Helm or another controller applies these objects",
		Reason: "That controller would restore the old reconcile policy. If it does so just before akshift deletes the objects, the operator deletes the cluster in Azure. " +
			"Afterwards the controller would also recreate the objects. This is only a warning if akshift saw that the controller is suspended or gone.",
		Remedy: "Suspend the controller, release the cluster, remove the manifests, and only then resume the controller. If it is suspended and akshift cannot see that, pass --accept gitops-recreates.",
		Source: asoPolicies,
	})
	TopologyRewrites = final("topology-rewrites", Blocker, Rule{
		Title: "A ClusterClass would revert the reconcile policy skip",
		Reason: "For a Cluster with spec.topology, Cluster API resets the embedded ASO objects to match the ClusterClass. " +
			"If it removes skip just before akshift deletes the objects, the operator deletes the cluster in Azure. spec.topology cannot be removed.",
		Remedy: "Add a patch to the ClusterClass that sets serviceoperator.azure.com/reconcile-policy: skip on each embedded object, and enable the patch with a variable for this Cluster only. " +
			"Then run this command again. Do not delete the Cluster before that.",
		Source: "https://cluster-api.sigs.k8s.io/tasks/experimental-features/cluster-class/write-clusterclass",
	})
)
