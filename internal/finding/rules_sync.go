package finding

// The rules for keeping code true to a cluster.
var (
	DriftHarmful = define("drift-harmful", Blocker, Rule{
		Title:  "Applying the code would harm the cluster",
		Reason: "The code and the cluster differ. An apply would revert the cluster to the code's value, and `akshift verify` treats that change as a blocker.",
		Remedy: "Pause any pipeline or operator that applies this code, and run the same command with --write.",
		Source: terraformDocs + "tutorials/state/resource-drift",
	})
	CodeValueUnknown = define("code-value-unknown", Unchecked, Rule{
		Title:  "A value cannot be determined from the code",
		Reason: "The value comes from a variable that was not given, a data source or another resource, so akshift cannot compare it with the cluster.",
		Remedy: "For a variable, pass the --var-file and --var that you plan with. For a value that is in the state, give the live cluster's name instead of a file. " +
			"Or add --rehearse: a plan with no changes shows that the value matches.",
		Source: terraformDocs + "language/expressions/references#values-not-yet-known",
	})
	ClusterChanging = define("cluster-changing", Unchecked, Rule{
		Title:  "An Azure operation is in progress",
		Reason: "What Azure reports during an operation may be temporary: a node pool may have surge nodes, or be about to be deleted.",
		Remedy: "Run the same command when the operation has finished.",
		Source: aksDocs + "manage-abort-operations",
	})
	VarFileAssumed = define("terraform-var-file-assumed", Warning, Rule{
		Title:  "akshift chose the var file",
		Reason: "No --var-file was given, and without one the code does not declare this cluster. akshift used a var file from the repository that does.",
		Remedy: "Pass the --var-file that you plan with.",
		Source: terraformDocs + "language/values/variables",
	})
	VarFileUnused = define("terraform-var-file-unused", Unchecked, Rule{
		Title:  "A var file that was not given may apply to this cluster",
		Reason: "The code declares the cluster both with and without that var file, with different settings.",
		Remedy: "Pass the --var-file that you plan with. If you plan without one, pass --accept terraform-var-file-unused.",
		Source: terraformDocs + "language/values/variables",
	})
	CountPinned = define("autoscaled-count-pinned", Warning, Rule{
		Title:  "A manifest sets the node count of an autoscaled node pool",
		Reason: "The operator sends the count on every reconcile, which reverts the autoscaler's changes.",
		Remedy: "Remove spec.count from the object.",
		Source: aksDocs + "cluster-autoscaler",
	})
	Drift = define("drift", Unchecked, Rule{
		Title:  "The code and the cluster differ",
		Reason: "Either the next apply reverts the cluster to the code's value, or the code no longer describes the cluster.",
		Remedy: "To keep the cluster's value, run the same command with --write. To keep the code's value, apply the code.",
		Source: terraformDocs + "tutorials/state/resource-drift",
	})
)
