package finding

// KubenetEnds is the day on which AKS retires kubenet.
const KubenetEnds = "2028-03-31"

// Codes about a cluster and how it was read.
var (
	PartUnread = define("part-unread", Warning, Rule{
		Title: "Some resources related to the cluster were not read",
		Reason: "Maintenance windows, extensions, networks and similar settings are separate Azure resources. The input did not include them, or Azure refused the read. " +
			"Generated code does not manage a resource that was not read.",
		Remedy: "Read the cluster from Azure, or from a file made by `akshift snapshot`, with the Reader role on the cluster and its network.",
		Source: azureDocs + "role-based-access-control/built-in-roles/general#reader",
	})
	ClusterUnsettled = define("cluster-unsettled", Warning, Rule{
		Title: "The cluster's last operation has not succeeded",
		Reason: "Azure reports the new values of an update as soon as it accepts the request. " +
			"While an operation runs, or after it failed, the cluster's properties show what was requested and not what is running.",
		Remedy: "Wait for the operation to finish. If it failed, complete it with an update that changes nothing, which may reimage nodes. Then read the cluster again.",
		Source: aksDocs + "upgrade-options",
	})
	KubenetRetiring = define("kubenet-retiring", Info, Rule{
		Title:  "The cluster uses kubenet, which retires on " + KubenetEnds,
		Reason: "AKS stops supporting kubenet on that date. After the move to Azure CNI Overlay, Terraform code that still specifies kubenet plans to replace the cluster.",
		Remedy: "Move to Azure CNI Overlay before that date, and change the code together with the cluster.",
		Source: aksDocs + "update-azure-cni",
	})
)
