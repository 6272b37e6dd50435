package finding

// The rules for editing Terraform that others wrote.
var (
	CodeAssumed = define("terraform-cluster-assumed", Warning, Rule{
		Title:  "akshift assumed that this resource is the cluster",
		Reason: "The resource's name is not known until apply. akshift chose it because no other resource in the folder can be the cluster.",
		Remedy: "Check that this is the cluster's folder. With --apply, akshift also requires the state to confirm the match.",
		Source: terraformDocs + "language/state",
	})
	ModuleMissing = define("terraform-module-missing", Warning, Rule{
		Title:  "A local module is missing",
		Reason: "The cluster is not in that module, so the edit is still valid. But Terraform cannot plan the folder without the module, and akshift cannot see how the module uses its inputs.",
		Remedy: "Check out the repository's submodules, or correct the module's source.",
		Source: terraformDocs + "language/modules/sources",
	})
	CodeInterimEdit = define("terraform-interim-edit", Warning, Rule{
		Title:  "Between two steps, the code needs a temporary edit that the diff does not show",
		Reason: "The code must match the cluster after every step, because a run can stop there. No variable in the code selects the intermediate network configuration.",
		Remedy: "A run that completes reverts the temporary edit. If the run stops between those steps, restore the files from version control just before you resume; otherwise the temporary edit stays.",
		Source: clusterSource,
	})
	FileIgnored = define("terraform-file-ignored", Warning, Rule{
		Title:  "Git ignores an edited file",
		Reason: "A commit would omit that part of the edit. Any checkout without it plans to replace the cluster, or to revert a migration step.",
		Remedy: "Make the same change wherever your colleagues and pipelines get these values from.",
		Source: "https://git-scm.com/docs/gitignore",
	})
	FilesChanged = final("terraform-files-changed", Blocker, Rule{
		Title:  "The code has changed since akshift read it",
		Reason: "The edit was computed and tested against the earlier version of the code.",
		Remedy: "Run the same command again.",
		Source: clusterSource,
	})
	FileNotWritable = final("terraform-not-writable", Blocker, Rule{
		Title:  "A file that needs editing is not writable",
		Reason: "Once Azure accepts a migration step, the unedited code plans to replace the cluster.",
		Remedy: "Make the file and its folder writable, then run the same command again.",
		Source: clusterSource,
	})
)
