package finding

// Codes about the plans that prove an edit of Terraform code.
var (
	CodeDestroys = define("terraform-plan-destroys", Blocker, Rule{
		Title:  "After the migration, Terraform would delete or replace another resource",
		Reason: "The resource depends on a value that the migration or the edit changes. Today's plan does not destroy it.",
		Remedy: "Make the resource independent of that value. If it may go, pass --accept terraform-plan-destroys:ADDRESS.",
		Source: terraformDocs + "cli/commands/plan",
	})
	CodeDoesNotPlan = define("terraform-plan-fails", Blocker, Rule{
		Title:  "After the migration, the Terraform code could not be planned",
		Reason: "A validation, a condition or the provider refuses the new values, or the code reads a value that the migrated cluster lacks.",
		Remedy: "Mend the code, then run the same command again.",
		Source: terraformDocs + "cli/commands/plan",
	})
	CodeAhead = define("terraform-code-ahead", Warning, Rule{
		Title:  "Between two steps, the Terraform code is ahead of the cluster",
		Reason: "An apply at that point would take the remaining steps in place, with none of akshift's checks and gates.",
		Remedy: "Apply nothing until the last step is done.",
		Source: clusterSource,
	})
	CodeReadsCluster = define("terraform-reads-cluster", Warning, Rule{
		Title:  "A data source reads the cluster",
		Reason: "Terraform reads it from Azure, where the cluster has not migrated yet. What the code builds on its network or identity is not proved.",
		Remedy: "Check what uses its network_profile, identity, kubelet_identity or service_principal, or refer to the cluster's resource instead.",
		Source: terraformDocs + "language/data-sources",
	})
	ImportByHand = define("terraform-import-needed", Warning, Rule{
		Title:  "The cluster or a pool must be imported by hand",
		Reason: "It is in the code and not in the state. An import block acts in every state that the code is run with, so it could hand this cluster to another environment.",
		Remedy: "Select the workspace and backend that hold it. If none does, run the import command that the finding gives.",
		Source: terraformDocs + "cli/commands/import",
	})
)
