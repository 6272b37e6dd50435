package finding

const npmToCilium = aksDocs + "migrate-from-npm-to-cilium-network-policy"

// Codes about the move to Cilium.
var (
	CiliumWindows = final("cilium-windows", Blocker, Rule{
		Title:  "Cilium does not run on Windows",
		Reason: "AKS refuses to move a cluster to Cilium if it has any Windows node pool.",
		Remedy: "Pass --to overlay --policy calico, or remove the Windows node pools.",
		Source: updateCNI,
	})
	AutoProvisioning = define("node-auto-provisioning", Blocker, Rule{
		Title:  "Node auto-provisioning blocks the migration",
		Reason: "AKS does not move a cluster to Cilium while node auto-provisioning is enabled, and node auto-provisioning does not support Calico.",
		Remedy: "Disable node auto-provisioning until the migration ends.",
		Source: updateCNI,
	})
	CiliumIPBlock = define("cilium-ip-block", Warning, Rule{
		Title:  "Under Cilium an ipBlock never matches a pod or a node",
		Reason: "Cilium matches an ipBlock only against addresses outside the cluster, even if the block is 0.0.0.0/0. Pod or node traffic that only an ipBlock allows is dropped.",
		Remedy: "Before you migrate, add a namespaceSelector or podSelector beside the ipBlock. Traffic with nodes needs a CiliumNetworkPolicy, which you can create only after the migration.",
		Source: npmToCilium,
	})
	CiliumPorts = define("cilium-ports", Warning, Rule{
		Title:  "Cilium treats some ports in policies differently",
		Reason: "A named port can match the wrong port number when pods use the same name for different numbers. Port ranges (endPort) need Cilium 1.17.",
		Remedy: "Replace named ports and port ranges in the policies with single port numbers.",
		Source: npmToCilium,
	})
	CiliumImplicitAllows = define("cilium-implicit-allows", Warning, Rule{
		Title:  "Cilium applies network policy to traffic that other policy engines always allow",
		Reason: "Cilium applies policy to traffic from a pod to its own node (including LocalDNS), and to traffic for LoadBalancer and NodePort Services with externalTrafficPolicy: Cluster.",
		Remedy: "Allow that traffic in the policies before you migrate.",
		Source: npmToCilium,
	})
	CiliumNodeLocalDNS = define("cilium-node-local-dns", Warning, Rule{
		Title:  "A node-local DNS cache needs a redirect policy under Cilium",
		Reason: "The cache intercepts DNS queries by listening on the address of the kube-dns Service. Cilium sends the queries to CoreDNS before they reach the cache.",
		Remedy: "Prepare a CiliumLocalRedirectPolicy for kube-dns, and a cache that does not use the host network. The redirect policy needs Kubernetes 1.29, and you can create it only once Cilium runs.",
		Source: aksDocs + "azure-cni-powered-by-cilium#local-redirect-policy-lrp",
	})
	CiliumAmbient = define("cilium-istio-ambient", Warning, Rule{
		Title:  "Cilium drops the health probes of Istio ambient pods that an ingress policy selects",
		Reason: "Cilium allows probes because they come from the node. Ambient mode gives probes a link-local source address, so network policy applies to them, and the pods become unready or restart.",
		Remedy: "Before you migrate, allow ingress from 169.254.7.127/32 in each ambient namespace that has an ingress policy. " +
			"Select only pods that a policy already isolates: any other selected pod would lose all its other ingress.",
		Source: "https://istio.io/latest/docs/ambient/install/platform-prerequisites",
	})
	CiliumPodIdentity = define("cilium-pod-identity", Warning, Rule{
		Title:  "Pod-managed identity may not work under Cilium",
		Reason: "In 2024 Microsoft documented that pods with a pod-managed identity cannot reach the instance metadata service under Cilium. Microsoft later removed the note, but akshift knows of no fix.",
		Remedy: "Move the affected workloads to workload identity first, or test them on another cluster that runs Cilium.",
		Source: "https://github.com/MicrosoftDocs/azure-aks-docs/pull/11",
	})
	CiliumBehaviour = define("cilium-behaviour", Info, Rule{
		Title:  "Cilium replaces kube-proxy as well as the policy engine",
		Reason: "Cilium routes Service traffic instead of kube-proxy. It supports at most 65,535 identities (distinct sets of pod labels), a limit that workloads such as Spark can reach.",
		Remedy: "Check for monitoring or other tools that rely on kube-proxy or its iptables rules.",
		Source: aksDocs + "azure-cni-powered-by-cilium",
	})
)
