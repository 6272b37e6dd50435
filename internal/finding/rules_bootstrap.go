package finding

const (
	asoLogin   = asoDocs + "guide/authentication/credential-format/"
	asoCRDs    = asoDocs + "guide/crd-management/"
	asoUpgrade = asoDocs + "guide/upgrading/"
	oidcIssuer = aksDocs + "use-oidc-issuer"
	federation = "https://learn.microsoft.com/entra/workload-id/workload-identity-federation-considerations"
	again      = "Run `akshift bootstrap` with --dir and --apply."
)

// Codes about installing Azure Service Operator.
var (
	IssuerTurnsOn = define("issuer-turns-on", Warning, Rule{
		Title:  "The OIDC issuer or workload identity must be turned on",
		Reason: "The OIDC issuer cannot be turned off again, and turning it on restarts the API server. If Terraform manages the cluster and its code still has the issuer off, its next plan replaces the cluster.",
		Remedy: "Pause any pipeline that applies the cluster's Terraform code, and add oidc_issuer_enabled = true and workload_identity_enabled = true to that code. In a ManagedCluster manifest, set oidcIssuerProfile.enabled and securityProfile.workloadIdentity.enabled.",
		Source: oidcIssuer,
	})
	OperatorRights = define("aso-rights", Info, Rule{
		Title:  "What ASO is allowed to do in Azure",
		Reason: "Anyone who can create ASO objects in the cluster can act in Azure with ASO's roles.",
		Remedy: "Check that this is the access you want. --for limits ASO to the clusters that you name, --scope subscription widens its access, and --role changes the role.",
		Source: asoDocs + "guide/authentication/reducing-access/",
	})
	RightsNotGranted = define("aso-rights-not-granted", Warning, Rule{
		Title:  "A cluster references a resource on which ASO gets no role",
		Reason: "Azure checks the caller's permissions on some resources that an update references, such as a Log Analytics workspace or a DNS zone. Of the referenced resources, akshift assigns roles only on subnets, public IP addresses and prefixes, and managed identities.",
		Remedy: "If ASO reports LinkedAuthorizationFailed, give its identity the action named in the error, on the resource named in the error.",
		Source: aksDocs + "concepts-identity",
	})
	AllCRDs = define("aso-all-crds", Warning, Rule{
		Title:  "All of ASO's CRDs would be installed on a Free-tier cluster",
		Reason: "ASO has so many CRDs that they can overload the API server of a Free-tier cluster.",
		Remedy: "List only the API groups that you need in --crd-pattern, or move the cluster to the Standard tier.",
		Source: asoCRDs,
	})
	OperatorOfCAPZ = final("aso-installed-by-capz", Blocker, Rule{
		Title:  "CAPZ has already installed ASO",
		Reason: "A cluster can run only one ASO, and CAPZ upgrades the one that it installed.",
		Remedy: "Use the ASO that CAPZ installed. Add CRDs with ADDITIONAL_ASO_CRDS, create a federated credential for system:serviceaccount:capz-system:azureserviceoperator-default, and test the result with `akshift bootstrap --check`.",
		Source: capzDocs + "topics/aso",
	})
	OperatorBeforeCAPZ = define("aso-precludes-capz", Warning, Rule{
		Title:  "CAPZ cannot be installed on a cluster that already runs ASO",
		Reason: "A cluster can run only one ASO, and CAPZ installs its own.",
		Remedy: "If you will adopt clusters with --to capz, install CAPZ here instead, and use its ASO. If you will use --to aso, no action is needed.",
		Source: capzDocs + "topics/aso",
	})
	CodeOfEarlierRelease = define("bootstrap-code-older", Info, Rule{
		Title:  "An earlier release of akshift wrote the Terraform code in this folder",
		Reason: "The older code lacks variables such as memory_limit_mib, leaves the registration of resource providers to azurerm, and does not let kubelogin use the ARM_* variables.",
		Remedy: "To regenerate the code, run the same command with --force. The next apply then upgrades the Helm releases in place.",
		Source: terraformDocs + "language/values/variables",
	})
	OperatorInstalled = define("aso-installed", Blocker, Rule{
		Title:  "ASO is already installed, with a different identity",
		Reason: "Taking over its Helm release replaces all of the release's values. ASO could then no longer manage resources on which the new identity has no role.",
		Remedy: "Test the existing installation with `akshift bootstrap --check`. To take it over, pass --accept aso-installed.",
		Source: asoUpgrade,
	})
	UpgradeSkips = final("aso-upgrade-skips", Blocker, Rule{
		Title:  "The installed ASO cannot be upgraded to the chosen version",
		Reason: "ASO must be upgraded one minor version at a time, and cannot be downgraded.",
		Remedy: "Pass --aso-chart-version with the next minor version.",
		Source: asoUpgrade,
	})
	PlanDestroys = final("plan-destroys", Blocker, Rule{
		Title:  "The Terraform plan destroys a resource, or changes one outside the ASO installation",
		Reason: "akshift applies a plan only if it destroys nothing, and changes only the resources of the ASO installation.",
		Remedy: "Pass the same flags as in the previous run, or review and apply the plan yourself.",
		Source: terraformDocs + "cli/commands/plan",
	})
	PlanStrays = final("plan-strays", Blocker, Rule{
		Title:  "A Terraform variable differs from the value that akshift checked",
		Reason: "A .tfvars file or a TF_VAR_ environment variable overrides the generated code, so the plan may be for a cluster or an ASO version that akshift did not check.",
		Remedy: "Remove the override and use akshift's flags instead, or review and apply the plan yourself.",
		Source: terraformDocs + "language/values/variables",
	})
	InstallUnread = define("installation-unread", Warning, Rule{
		Title:  "akshift could not check which components are already installed",
		Reason: "The cluster was read from a file, or Azure or the cluster's API server could not be read. With --apply, akshift checks again before it installs anything.",
		Remedy: "Give the cluster's name instead of a file. If its API server is private, also pass --context.",
		Source: asoDocs + "guide/installing-from-yaml/",
	})
	LinkIssuer = define("link-issuer", Blocker, Rule{
		Title:  "The cluster has no OIDC issuer",
		Reason: "Entra ID uses the OIDC issuer to validate ASO's service account tokens.",
		Remedy: again, Source: oidcIssuer,
	})
	LinkFederation = define("link-federated-credential", Blocker, Rule{
		Title:  "ASO's managed identity has no federated credential for the cluster",
		Reason: "The identity needs a federated credential with the cluster's exact issuer URL, including the trailing slash, and the audience api://AzureADTokenExchange.",
		Remedy: again, Source: federation,
	})
	LinkSubject = define("link-subject", Blocker, Rule{
		Title:  "The federated credential is for a different service account",
		Reason: "The credential's subject must be the service account of ASO's pods, as system:serviceaccount:NAMESPACE:NAME. The match is case-sensitive.",
		Remedy: again, Source: federation,
	})
	LinkClientID = define("link-client-id", Blocker, Rule{
		Title:  "ASO is not configured with the client ID of its managed identity",
		Reason: "ASO logs in with the AZURE_CLIENT_ID in its settings Secret. The workload identity webhook reads the same client ID from an annotation on ASO's service account.",
		Remedy: "Set the Helm chart's azureClientID and useWorkloadIdentityAuth values, and the annotation azure.workload.identity/client-id on the service account.",
		Source: asoLogin,
	})
	LinkRoles = define("link-roles", Blocker, Rule{
		Title:  "ASO's managed identity is missing a role assignment",
		Reason: "Without the role, ASO can log in, but Azure refuses its requests. akshift does not see roles that the identity has through an Entra ID group.",
		Remedy: again, Source: asoLogin,
	})
	LinkPods = define("link-pods", Blocker, Rule{
		Title:  "ASO is not running",
		Reason: "ASO's pods need a certificate from cert-manager. They also exit if a new installation has no crdPattern, and are killed if they reach their memory limit.",
		Remedy: again, Source: asoDocs + "guide/diagnosing-problems/",
	})
	LinkCRDs = define("link-crds", Blocker, Rule{
		Title:  "One of ASO's CRDs is not installed",
		Reason: "When ASO's pod starts, it installs the CRDs that match its crdPattern.",
		Remedy: "Add the API group to the Helm chart's crdPattern. If it is already there, read the log of ASO's pod.",
		Source: asoCRDs,
	})
	LinkUnchecked = define("link-unchecked", Unchecked, Rule{
		Title:  "Part of the ASO installation could not be checked",
		Reason: "The checks need to read the cluster's Deployments, ASO's settings Secret, and managed identities with their role assignments.",
		Remedy: "Use an Azure login with the Reader role on ASO's managed identity, and a Kubernetes user that can read ASO's namespace.",
		Source: asoLogin,
	})
)
