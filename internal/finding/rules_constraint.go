package finding

// Codes about what AKS makes of a request that leaves something out.
var (
	ResetByOmission = define("reset-by-omission", Blocker, Rule{
		Title: "An omitted setting would be reset to its default",
		Reason: "AKS replaces some profiles as a whole, including the autoscaler profile, and uses defaults for the fields that a request omits. " +
			"akshift treats a missing autoscaler profile as an empty one, because there is no evidence that AKS keeps it.",
		Remedy: "Set the live value. If you intend the reset, set the default value explicitly.",
		Source: aksDocs + "cluster-autoscaler",
	})
	CountMissing = define("count-missing", Unchecked, Rule{
		Title:  "A new autoscaled node pool has no count",
		Reason: "In 2023 Azure refused to create an autoscaled node pool without a count. It is not known whether it still does.",
		Remedy: "Set a count between minCount and maxCount, and remove it once the node pool exists.",
		Source: "https://github.com/Azure/azure-service-operator/issues/3220",
	})
)
