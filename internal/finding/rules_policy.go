package finding

// Codes about the flows that network policies allow.
var (
	PolicyFlowsDiffer = define("policy-flows-differ", Blocker, Rule{
		Title:  "A network policy allows other connections after the migration",
		Reason: "Engines read one policy in different ways. A connection that is cut is an outage, and one that is opened is a hole.",
		Remedy: "Write the fix with --dir, or change the policy. If nothing needs those connections, pass --accept policy-flows-differ:NAMESPACE/NAME.",
		Source: npmToCilium,
	})
	PolicyPodRange = define("policy-pod-range", Warning, Rule{
		Title:  "An ipBlock matches other pods once they are on an overlay",
		Reason: "Pods get addresses in the overlay's range. A block that held their old addresses no longer matches them, and one that holds the new range starts to.",
		Remedy: "Select pods by their labels first.",
		Source: aksDocs + "concepts-network-azure-cni-overlay",
	})
	CiliumSelectors = define("cilium-selectors", Warning, Rule{
		Title: "Cilium selects other pods or peers with some policies",
		Reason: "It does not see labels such as statefulset.kubernetes.io/pod-name. It lets a namespaceSelector with only NotIn or DoesNotExist match nodes and " +
			"outside addresses. And it applies the rules of a direction that policyTypes leaves out.",
		Remedy: "Change those policies first.",
		Source: "https://github.com/cilium/cilium/blob/v1.18.17/pkg/k8s/network_policy.go",
	})
	PolicyHostNetwork = define("policy-host-network", Warning, Rule{
		Title:  "A policy selects pods on the host's network",
		Reason: "Cilium takes such a pod for its node, and applies no policy to it. Kubernetes leaves undefined what other engines do.",
		Remedy: "If the policy is meant to guard those pods, guard the nodes with a network security group.",
		Source: aksDocs + "azure-cni-powered-by-cilium#limitations",
	})
	PolicyFixOrphaned = define("policy-fix-orphaned", Warning, Rule{
		Title:  "A fix outlives the network policy that it completes",
		Reason: "Policies add up, so it goes on allowing a part of what that policy allowed.",
		Remedy: "Delete it. To keep it as your own, remove its annotation akshift/keeps-flows-of.",
		Source: "https://kubernetes.io/docs/concepts/services-networking/network-policies/",
	})
	CalicoSelfManaged = define("calico-self-managed", Warning, Rule{
		Title:  "A Calico that AKS does not manage may run beside Cilium",
		Reason: "AKS removes only a Calico that it installed. Two engines on one node are not supported, and Cilium never reads Calico's own kinds.",
		Remedy: "Translate its policies with `akshift policy`, and uninstall it before the move to Cilium.",
		Source: aksDocs + "use-network-policies",
	})
)
