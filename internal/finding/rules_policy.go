package finding

// Codes about the flows that network policies allow.
var (
	PolicyFlowsDiffer = define("policy-flows-differ", Blocker, Rule{
		Title:  "A network policy allows different connections after the migration",
		Reason: "Policy engines interpret the same policy differently. A connection that is cut causes an outage, and a connection that is opened is a security gap.",
		Remedy: "Pass --dir to write policies that fix this, or change the policy. If nothing needs these connections, pass --accept policy-flows-differ:NAMESPACE/NAME.",
		Source: npmToCilium,
	})
	PolicyPodRange = define("policy-pod-range", Warning, Rule{
		Title:  "An ipBlock matches different pods after the move to overlay",
		Reason: "Pods get addresses in the overlay's pod range. An ipBlock that covered their old addresses stops matching them, and an ipBlock that covers the new range starts matching them.",
		Remedy: "Before you migrate, change the policy to select pods by label.",
		Source: aksDocs + "concepts-network-azure-cni-overlay",
	})
	CiliumSelectors = define("cilium-selectors", Warning, Rule{
		Title: "Cilium selects different pods or peers for some policies",
		Reason: "Cilium ignores labels such as statefulset.kubernetes.io/pod-name. It lets a namespaceSelector with only NotIn or DoesNotExist match nodes and external addresses. " +
			"It also applies the rules of a direction that policyTypes does not list.",
		Remedy: "Change the affected policies before you migrate.",
		Source: "https://github.com/cilium/cilium/blob/v1.18.17/pkg/k8s/network_policy.go",
	})
	PolicyHostNetwork = define("policy-host-network", Warning, Rule{
		Title:  "A policy selects pods on the host network",
		Reason: "Cilium treats a host-network pod as its node, and applies no policy to it. Kubernetes does not define what other policy engines do.",
		Remedy: "If the policy is meant to protect these pods, protect the nodes with a network security group instead.",
		Source: aksDocs + "azure-cni-powered-by-cilium#limitations",
	})
	PolicyFixOrphaned = define("policy-fix-orphaned", Warning, Rule{
		Title:  "A policy that akshift generated has lost its source policy",
		Reason: "Network policies are additive, so the generated policy still allows part of what the source policy allowed.",
		Remedy: "Delete the generated policy. To keep it as your own, remove its annotation akshift/keeps-flows-of.",
		Source: "https://kubernetes.io/docs/concepts/services-networking/network-policies/",
	})
	CalicoSelfManaged = define("calico-self-managed", Warning, Rule{
		Title:  "A self-managed Calico may run beside Cilium",
		Reason: "AKS removes Calico only if AKS installed it. Two policy engines on one node are not supported, and Cilium never reads Calico's own policy kinds.",
		Remedy: "Translate Calico's policies with `akshift policy`, and uninstall Calico before the move to Cilium.",
		Source: aksDocs + "use-network-policies",
	})
)
