package finding

// Codes about the plans that prove an edit of Terraform code.
var (
	CodeDestroys = define("terraform-plan-destroys", Blocker, Rule{
		Title:  "After the migration, Terraform would delete or replace another resource",
		Reason: "The resource depends on a value that the migration or the edit changes. The plan before the migration does not destroy it.",
		Remedy: "Make the resource independent of that value. If it is safe to destroy, pass --accept terraform-plan-destroys:ADDRESS.",
		Source: terraformDocs + "cli/commands/plan",
	})
	CodeDoesNotPlan = define("terraform-plan-fails", Blocker, Rule{
		Title:  "After the migration, the Terraform plan would fail",
		Reason: "A validation, a condition or the provider rejects the new values, or the code reads a value that the migrated cluster no longer has.",
		Remedy: "Fix the code, then run the same command again.",
		Source: terraformDocs + "cli/commands/plan",
	})
	CodeAhead = define("terraform-code-ahead", Warning, Rule{
		Title:  "Between two steps, the Terraform code is ahead of the cluster",
		Reason: "An apply at that point would make the remaining changes as an in-place update, without akshift's preflight checks and health gates.",
		Remedy: "Do not apply the code until the last step is done.",
		Source: clusterSource,
	})
	CodeReadsCluster = define("terraform-reads-cluster", Warning, Rule{
		Title:  "A data source reads the cluster",
		Reason: "The data source reads from Azure, where the cluster is not migrated yet. So the trial plans do not test code that uses the network or identity from that data source.",
		Remedy: "Check the code that uses the data source's network_profile, identity, kubelet_identity or service_principal, or refer to the cluster resource instead.",
		Source: terraformDocs + "language/data-sources",
	})
	ImportByHand = define("terraform-import-needed", Warning, Rule{
		Title:  "The cluster or a node pool must be imported by hand",
		Reason: "The resource is in the code but not in the state. An import block applies to every state that the code is run with, so it could import this cluster into another environment.",
		Remedy: "Select the workspace and backend whose state contains the resource. If no state does, run the import command that the finding gives.",
		Source: terraformDocs + "cli/commands/import",
	})
)
