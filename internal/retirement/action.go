package retirement

// Action is a kind of move.
type Action string

// The actions.
const (
	KMSOff               Action = "turn-kms-off"
	Upgrade              Action = "upgrade-kubernetes"
	UpgradePools         Action = "upgrade-node-pools"
	ChangeOS             Action = "change-os-sku"
	ReplacePool          Action = "replace-node-pool"
	Resize               Action = "resize-node-pool"
	ManagedIdentity      Action = "managed-identity"
	VMPools              Action = "virtual-machines-node-pools"
	StandardLoadBalancer Action = "standard-load-balancer"
	Overlay              Action = "overlay"
	Cilium               Action = "cilium"
	Calico               Action = "calico"
	WorkloadIdentity     Action = "workload-identity"
	ManagedEntra         Action = "managed-entra"
	MonitoringIdentity   Action = "monitoring-identity"
	CustomCA             Action = "custom-ca"
	RotateCertificates   Action = "rotate-certificates"
	Istio                Action = "istio"
	UpgradeMesh          Action = "upgrade-istio"
	GatewayAPI           Action = "gateway-api"
	IstioGateway         Action = "istio-gateway"
)

// guide is what holds for each move of an action.
type guide struct {
	// title is empty if it depends on the cluster.
	title, note, page string
	// after lists the actions that come first, in a cluster that needs them too.
	after []Action
	// needs is the oldest version of Kubernetes on which AKS allows it.
	needs string
	// reimages is set if it rolls every node, for which each node pool must be able to get new ones.
	reimages bool
}

// allowSecondPool holds the actions before which a cluster can have only one node pool.
var allowSecondPool = []Action{VMPools, StandardLoadBalancer}

const turnOffFirst = " First turn off your admission webhooks, and KMS with a private key vault."

var guides = map[Action]guide{
	KMSOff: {
		title: "Turn KMS off, and rewrite every Secret", page: "use-kms-v2",
		note: "After the upgrade, turn KMS on and rewrite the Secrets again. In between, KMS does not protect them.",
	},
	Upgrade: {
		page: "upgrade-options", after: []Action{KMSOff}, reimages: true,
		note: "Nodes are reimaged in turn, and the control plane cannot be rolled back.",
	},
	UpgradePools: {page: "upgrade-options", note: "Nodes are reimaged in turn."},
	ChangeOS:     {page: "upgrade-os-version", note: "Nodes are reimaged in turn."},
	ReplacePool: {
		page: "upgrade-windows-os", after: allowSecondPool,
		note: "Add the new node pool, update node selectors and base images, then drain and delete the old one. Quota and IP addresses must cover both.",
	},
	Resize: {
		page: "resize-node-pool", after: allowSecondPool,
		note: "Add a node pool with a current VM size, then drain and delete the old one. In azurerm, a new name for the default node pool replaces the cluster.",
	},
	ManagedIdentity: {
		title: "Move to a user-assigned managed identity", page: "managed-identity-overview", reimages: true,
		note: "It cannot be undone. Grant the new identity the network roles first. " +
			"Coming from a service principal, every node is reimaged, and the kubelet's new identity needs to pull from your registries.",
	},
	VMPools: {
		title: "Move to Virtual Machines node pools and a Standard load balancer", page: "availability-sets-on-aks",
		after: []Action{ManagedIdentity}, needs: "1.27", reimages: true,
		note: "It brings downtime and a new outbound IP address, and cannot be undone. azurerm cannot describe the result." + turnOffFirst,
	},
	StandardLoadBalancer: {
		title: "Move to a Standard load balancer", page: "upgrade-basic-load-balancer-on-aks", needs: "1.27", reimages: true,
		note: "It brings downtime and a new outbound IP address, and cannot be undone. In azurerm, changing the SKU replaces the cluster." + turnOffFirst,
	},
	Overlay: {
		title: "Move to Azure CNI Overlay", page: "update-azure-cni", after: []Action{ManagedIdentity, VMPools}, needs: "1.27", reimages: true,
		note: "All node pools are reimaged at once, and it cannot be undone. `akshift migrate` checks it and runs it.",
	},
	Cilium: {
		title: "Move to Cilium", page: "update-azure-cni", after: []Action{Overlay}, reimages: true,
		note: "All node pools are reimaged at once, and node auto-provisioning must be off meanwhile. `akshift policy` shows which connections Cilium would cut, and `akshift migrate` runs the move.",
	},
	Calico: {
		title: "Replace NPM with Calico", page: "use-network-policies", reimages: true,
		note: "Cilium does not run on Windows. Nodes are reimaged twice, with no policy enforced in between. In azurerm, the change replaces the cluster.",
	},
	WorkloadIdentity: {
		title: "Move to workload identity", page: "workload-identity-migrate-from-pod-identity",
		note: "Turn on the OIDC issuer and workload identity, move each workload, then turn pod-managed identity off.",
	},
	ManagedEntra: {
		title: "Move to the AKS-managed Microsoft Entra integration", page: "entra-id-control-plane-authentication",
		note: "Users need new kubeconfigs afterwards. On the Free tier the API server has downtime.",
	},
	MonitoringIdentity: {
		title: "Move Container Insights to managed identity authentication", page: "managed-identity-overview", after: []Action{ManagedIdentity},
		note: "Set useAADAuth in the monitoring add-on. It needs a data collection rule.",
	},
	CustomCA: {
		title: "Turn enableCustomCATrust off", page: "custom-certificate-authority",
		note: "The custom CA certificates belong in the cluster's securityProfile.customCATrustCertificates.",
	},
	RotateCertificates: {
		title: "Remove the tag aks-disable-kubelet-serving-certificate-rotation", page: "certificate-rotation",
		note: "First update the workloads that read the kubelet's serving certificate, whose path changes.",
	},
	Istio: {
		title: "Replace Open Service Mesh with the Istio add-on", page: "open-service-mesh-istio-migration-guidance",
		note: "The two cannot run together, and the mesh policies must be rewritten.",
	},
	UpgradeMesh: {page: "istio-upgrade", note: "Each Istio revision supports only some versions of Kubernetes."},
	GatewayAPI: {
		title: "Move ingress to the Gateway API", page: "app-routing-nginx-to-gateway-api-migration",
		note: "Routes must be rewritten, and DNS moved to a new IP address.",
	},
	IstioGateway: {
		title: "Move ingress to the Istio add-on's gateway", page: "istio-gateway-api", after: []Action{Istio},
		note: "Application routing's own gateway cannot run beside the Istio add-on. Routes must be rewritten, and DNS moved to a new IP address.",
	},
}
