package finding

// The rules for editing Terraform that others wrote.
var (
	CodeAssumed = define("terraform-cluster-assumed", Warning, Rule{
		Title:  "The code alone does not show that this resource is the cluster",
		Reason: "Its name is computed when the code is applied. akshift took it because no other resource in the folder can be the cluster.",
		Remedy: "Check that this is the cluster's folder. With --apply, the state must confirm it.",
		Source: terraformDocs + "language/state",
	})
	ModuleMissing = define("terraform-module-missing", Warning, Rule{
		Title:  "A local module is not there",
		Reason: "The cluster is not in it, so the edit stands. But Terraform cannot plan the folder without it, and akshift cannot see what the module does with its inputs.",
		Remedy: "Check out the repository's submodules, or correct the source.",
		Source: terraformDocs + "language/modules/sources",
	})
	CodeInterimEdit = define("terraform-interim-edit", Warning, Rule{
		Title:  "Between two steps, the code needs an edit that the diff does not show",
		Reason: "The code has no switch for the network in between, and must agree with the cluster wherever a run ends.",
		Remedy: "A run that goes on to the end takes that edit back. If the run stops there, restore those files from version control just before you resume, or the edit stays.",
		Source: clusterSource,
	})
	FileIgnored = define("terraform-file-ignored", Warning, Rule{
		Title:  "Git ignores a file of the edit",
		Reason: "A commit leaves that part of the edit out. Wherever the code runs without it, it plans to replace the cluster, or to undo a step.",
		Remedy: "Make the same change wherever your colleagues and pipelines get these values from.",
		Source: "https://git-scm.com/docs/gitignore",
	})
	FilesChanged = final("terraform-files-changed", Blocker, Rule{
		Title:  "The code has changed since akshift read it",
		Reason: "The edit was worked out and proved for the code as it was.",
		Remedy: "Run the same command again.",
		Source: clusterSource,
	})
	FileNotWritable = final("terraform-not-writable", Blocker, Rule{
		Title:  "A file of the edit cannot be written",
		Reason: "Once Azure accepts a step, code without the edit plans to replace the cluster.",
		Remedy: "Make the file and its folder writable, then run the same command again.",
		Source: clusterSource,
	})
)
