package finding

const (
	workloadDocs  = "https://kubernetes.io/docs/concepts/workloads/controllers/"
	identityDocs  = aksDocs + "user-assigned-managed-identity"
	policyEngines = aksDocs + "use-network-policies"
)

// Codes about the gates that each step of a migration must pass.
var (
	WorkloadUnhealthy = define("workload-unhealthy", Blocker, Rule{
		Title: "A workload or Service that was healthy before the migration is now unhealthy",
		Reason: "After each step, akshift waits up to 15 minutes, or until --timeout, for everything that was healthy before the first step. " +
			"It does not wait for what was deleted or scaled down, or for what a step removes by design.",
		Remedy: "Fix the workload or Service, then run the same command.",
		Source: workloadDocs,
	})
	WorkloadAlreadyUnhealthy = define("workload-already-unhealthy", Warning, Rule{
		Title:  "Some workloads were unhealthy before the migration",
		Reason: "The health gates do not wait for these workloads, so the migration continues even if a step makes them worse.",
		Remedy: "Fix the workloads that matter first, or check them with a --gate command.",
		Source: workloadDocs,
	})
	WorkloadGone = define("workload-gone", Info, Rule{
		Title:  "Some workloads were deleted or scaled to zero during the migration",
		Reason: "The health gates do not wait for these workloads. A DaemonSet with no nodes counts as scaled to zero if it was edited, or if a node pool was removed.",
		Remedy: "Check that each workload was removed on purpose.",
		Source: workloadDocs,
	})
	EngineNotRunning = define("engine-not-running", Blocker, Rule{
		Title:  "The policy engine does not run on every node",
		Reason: "Azure has been known to report success for an update after which Calico's pods never started. Network policy is not enforced on a node where the policy engine's agent does not run.",
		Remedy: "Find out why the policy engine's pods do not start, then run the same command.",
		Source: "https://github.com/Azure/AKS/issues/3845",
	})
	GateFailed = final("gate-failed", Blocker, Rule{
		Title:  "A --gate command failed",
		Reason: "Each --gate command runs before the first step, and after each step once the workloads are healthy. It must exit with 0 within 15 minutes, and before --timeout.",
		Remedy: "Fix the problem that the command found, then run the same akshift command.",
		Source: updateCNI,
	})
)

// Codes about keeping a migration to what was approved.
var (
	ClusterChanged = final("cluster-changed", Blocker, Rule{
		Title:  "The cluster was recreated, stopped or taken over by another tool during the run",
		Reason: "akshift reads the cluster again before each step. Your confirmation covered only the cluster as it was when you confirmed.",
		Remedy: "Find out who changed the cluster. If you still want the migration, run the same command, which makes a new plan.",
		Source: updateCNI,
	})
	PlanDiffers = final("plan-differs", Blocker, Rule{
		Title:  "The steps that the cluster needs differ from the approved steps",
		Reason: "An approval, at the prompt or by --from-plan, covers one cluster, and the old and new value of each setting in each step. It does not cover node counts.",
		Remedy: "Make a new plan, and have it approved.",
		Source: updateCNI,
	})
	NotApproved = final("not-approved", Blocker, Rule{
		Title:  "The saved plan approves no steps for this cluster",
		Reason: "The cluster was blocked when the fleet's plan was saved, so none of its steps were approved.",
		Remedy: "Make a new plan for the cluster, and have it approved.",
		Source: updateCNI,
	})
	PlanInPart = define("plan-in-part", Warning, Rule{
		Title:  "The run does not include all clusters of the saved plan",
		Reason: "The canary and the waves are made from the selected clusters only, so a cluster of a later wave may migrate before the earlier waves have finished.",
		Remedy: "Unless you intend this, select the same clusters that the plan was saved with.",
		Source: updateCNI,
	})
	GatesDiffer = define("gates-differ", Warning, Rule{
		Title:  "The run has weaker gates than the saved plan",
		Reason: "akshift never runs a command from a plan file, so gates come only from the command line.",
		Remedy: "Pass the --gate and --soak that the plan was saved with.",
		Source: updateCNI,
	})
	StepsRemain = final("steps-remain", Unchecked, Rule{
		Title:  "The run stopped between steps",
		Reason: "--steps, --not-after, --timeout, an interruption or a failure on another cluster ended the run while no Azure operation was in progress.",
		Remedy: "Run the same command to continue.",
		Source: updateCNI,
	})
	StopUnenforced = define("stop-leaves-policy-unenforced", Warning, Rule{
		Title:  "Stopping early would leave network policy unenforced",
		Reason: "From the removal of one policy engine until the next engine runs on every node, every pod can reach every other pod.",
		Remedy: "Allow enough steps and time to reach the step that installs the policy engine, or continue the migration soon after it stops.",
		Source: policyEngines,
	})
	StepOverruns = define("step-overruns", Warning, Rule{
		Title:  "A step may run past --not-after",
		Reason: "No step starts after --not-after, but a step that has started cannot be paused. Durations are estimates.",
		Remedy: "Start earlier, or pass --steps to run fewer steps.",
		Source: upgradeOptions,
	})
	MaintenanceForbids = define("maintenance-not-allowed", Warning, Rule{
		Title:  "The cluster's maintenance windows do not allow this date",
		Reason: "Maintenance windows restrict only the maintenance that AKS starts, and would not stop this migration. But dates that are not allowed usually mark a change freeze.",
		Remedy: "Choose another date, or confirm that the change freeze allows this migration.",
		Source: aksDocs + "planned-maintenance",
	})
	LoginExpires = define("login-expires", Warning, Rule{
		Title:  "The login to Azure may expire before the migration ends",
		Reason: "A federated login that cannot be renewed lasts about an hour. If it expires, Azure continues the running step, but akshift can neither follow that step nor start the next.",
		Remedy: "Use a login method that can renew its token.",
		Source: "https://learn.microsoft.com/entra/workload-id/workload-identity-federation",
	})
)

// Codes about the move to a user-assigned identity.
var (
	IdentityNotFound = final("identity-not-found", Blocker, Rule{
		Title:  "The managed identity given with --identity does not exist",
		Reason: "A migration does not create identities or role assignments.",
		Remedy: "Correct the resource ID, or create the identity first.",
		Source: identityDocs,
	})
	IdentityRoles = define("identity-roles", Blocker, Rule{
		Title: "The new identity lacks a role that the cluster needs",
		Reason: "Without Network Contributor on your subnets and route table, no node can join the cluster. Any other role that the old identity has and the new one lacks is a warning. " +
			"akshift does not see permissions that come from a group or a custom role.",
		Remedy: "Assign the role, and wait an hour for the assignment to propagate.",
		Source: identityDocs,
	})
	IdentityKept = define("identity-kept", Warning, Rule{
		Title:  "The cluster keeps its current user-assigned identity",
		Reason: "--identity moves a cluster off a service principal or a system-assigned identity. It does not replace one user-assigned identity with another.",
		Remedy: "If the cluster should use the other identity, make that change separately from the migration.",
		Source: identityDocs,
	})
	KubeletIdentityChanges = define("kubelet-identity-changes", Warning, Rule{
		Title: "Leaving a service principal gives the kubelet a new identity with no role assignments",
		Reason: "AKS creates the kubelet's identity during the step, so you cannot assign roles to it beforehand. " +
			"The Azure CLI says that nodes keep using the service principal until they are next reimaged; the AKS documentation says that this step reimages them.",
		Remedy: "Be ready to assign the registry roles. akshift prints the commands as soon as the identity exists, and starts no further step until the identity has the roles.",
		Source: identityDocs,
	})
	KubeletRegistryRole = define("kubelet-registry-role", Blocker, Rule{
		Title:  "The kubelet's new identity cannot pull from a registry",
		Reason: "A reimaged node has no cached images, so its pods would not start. akshift checks the registries that pods pull from, and the registries on which the old service principal may have a role.",
		Remedy: "Assign the role, wait for the assignment to propagate, then run the same command.",
		Source: identityDocs,
	})
)
