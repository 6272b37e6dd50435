package finding

const (
	retiredModuleSource = "https://github.com/Azure/terraform-azurerm-aks"
	refactoringDocs     = terraformDocs + "language/modules/develop/refactoring"
)

// Codes of adopt --replace-module.
var (
	ModuleNotRecognized = define("module-not-recognized", Blocker, Rule{
		Title:  "The module's source is not Azure/aks/azurerm",
		Reason: "akshift rewrites references to the module's outputs according to what they mean in Azure/aks/azurerm. In another module, the same outputs may mean something else.",
		Remedy: "If the module is a fork or a copy of Azure/aks/azurerm, pass --accept module-not-recognized, and check the edit with --rehearse.",
		Source: retiredModuleSource,
	})
	ModuleShared = define("module-shared", Blocker, Rule{
		Title:  "Another environment may use the code that calls the module",
		Reason: "The generated resources hard-code one cluster's values. Planned with another environment's state, they would replace that environment's cluster.",
		Remedy: "First give this environment its own root module. If this code is only ever planned with one state, pass --accept module-shared.",
		Source: refactoringDocs,
	})
	ModuleCallByHand = final("module-call-by-hand", Blocker, Rule{
		Title:  "akshift cannot remove the module call from the code",
		Reason: "akshift edits only HCL files that belong to this root module alone. It also cannot remove one instance of a count, because that would renumber the other instances.",
		Remedy: "Rewrite the call as one block in a .tf file of this folder, apply until the plan is empty, and run the same command again.",
		Source: refactoringDocs,
	})
	ModuleReferenceRemains = define("module-reference-remains", Blocker, Rule{
		Title:  "akshift cannot rewrite a reference to the module",
		Reason: "The reference has no equivalent among the plain resources, and Terraform cannot plan code that refers to a removed module.",
		Remedy: "Change the reference to name one output of one module instance. Or pass --accept module-reference-remains to write the code, and then change this line yourself.",
		Source: refactoringDocs,
	})
	ModuleStateUnsettled = final("module-state-unsettled", Blocker, Rule{
		Title:  "The module has pending changes in the state",
		Reason: "The next apply would destroy or replace the object, or move it to a different address than akshift would.",
		Remedy: "With the module still in place, apply until the plan is empty. Then run the same command again.",
		Source: refactoringDocs,
	})
	ResourceForgotten = define("resource-forgotten", Warning, Rule{
		Title:  "Terraform will stop managing one of the module's resources",
		Reason: "akshift generates no code for this resource. It is removed from the state, and not destroyed.",
		Remedy: "To keep the resource in Terraform, write a resource block and a moved block for it before you apply.",
		Source: removedDocs,
	})
	TerraformTooOld = final("terraform-too-old", Blocker, Rule{
		Title:  "This version of Terraform or OpenTofu does not support the removed block",
		Reason: "A removed block with destroy = false needs Terraform 1.7 or OpenTofu 1.10.",
		Remedy: "Upgrade it, here and in your pipelines, or point --terraform-bin at a newer version.",
		Source: removedDocs,
	})
	PlanNotMovesOnly = final("plan-not-moves-only", Blocker, Rule{
		Title:  "The plan does more than move, import and forget the module's resources",
		Reason: "Replacing the module must change nothing in Azure. Either the cluster has changed since it was read, the state is out of date, or other code has pending changes.",
		Remedy: "With the module still in place, apply until the plan is empty. Then read the cluster again, and run the same command.",
		Source: refactoringDocs,
	})
	SensitivityChanges = define("sensitivity-changes", Info, Rule{
		Title:  "Terraform shows an update in which no value changes",
		Reason: "The module marks some values as sensitive, and the plain resources do not. Terraform records the difference in the state, and does not call the provider.",
		Remedy: "Nothing to do.",
		Source: terraformDocs + "language/values/variables",
	})
)
