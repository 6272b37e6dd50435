package retirement

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
)

// feature is a setting of a cluster or of a node pool. It has one of the two tests.
type feature struct {
	Notice
	cluster func(*assessment) bool
	pool    func(aks.Pool) bool
	caveat  string
	action  Action
}

const unsupported = "AKS does not support a cluster that uses it."

var features = []feature{
	{
		Notice: Notice{
			Feature: "legacy Microsoft Entra integration", Date: "2023-12-01", Source: aksDocs + "entra-id-control-plane-authentication",
			Effect: "AKS migrates the cluster to the managed integration by itself, after which users need new kubeconfigs.",
		},
		cluster: func(a *assessment) bool {
			return !a.Property("aadProfile").IsZero() && !a.Property("aadProfile.managed").True()
		},
		action: ManagedEntra,
	},
	{
		Notice:  Notice{Feature: "HTTP application routing", Date: "2025-03-03", Effect: unsupported, Source: aksDocs + "app-routing"},
		cluster: addon("httpApplicationRouting"), action: GatewayAPI,
	},
	{
		Notice: Notice{
			Feature: "availability sets", Date: "2025-09-30", Source: aksDocs + "availability-sets-on-aks", byDefault: true,
			Effect: unsupported + " From 2026-09-30 AKS migrates such clusters to Virtual Machines node pools by itself.",
		},
		pool: aks.Pool.InAvailabilitySet, action: VMPools,
	},
	{
		Notice: Notice{
			Feature: "Basic load balancer", Date: "2025-09-30", Effect: unsupported, Source: aksDocs + "upgrade-basic-load-balancer-on-aks", byDefault: true,
		},
		cluster: func(a *assessment) bool { return a.Property("networkProfile.loadBalancerSku").Is("basic") }, action: StandardLoadBalancer,
	},
	{
		Notice:  Notice{Feature: "pod-managed identity", Date: "2025-09-30", Effect: "The add-on gets no more patches.", Source: aksDocs + "use-azure-ad-pod-identity"},
		cluster: func(a *assessment) bool { return a.Property("podIdentityProfile.enabled").True() }, action: WorkloadIdentity,
	},
	{
		Notice: Notice{
			Feature: "enableCustomCATrust", Date: "2026-09-14", Source: aksDocs + "custom-certificate-authority",
			Effect: "The node pool setting stops working, and scaling or a certificate update may fail.",
		},
		pool: func(p aks.Pool) bool { return p.Property("enableCustomCATrust").True() }, action: CustomCA,
	},
	{
		Notice:  Notice{Feature: "NPM on Windows", Date: "2026-09-30", Effect: unsupported, Source: aksDocs + "use-network-policies", byDefault: true},
		cluster: func(a *assessment) bool { return onNPM(a) && slices.ContainsFunc(a.pools, aks.Pool.Windows) }, action: Calico,
	},
	{
		Notice: Notice{
			Feature: "legacy Container Insights authentication", Date: "2026-09-30", Source: aksDocs + "managed-identity-overview",
			Effect: "Azure Monitor no longer supports it, so logs and metrics may stop.",
		},
		cluster: func(a *assessment) bool {
			return a.Addon("omsagent") && !a.Property("addonProfiles.omsagent.config.useAADAuth").Is("true")
		},
		action: MonitoringIdentity,
	},
	{
		Notice: Notice{
			Feature: "NGINX application routing", Date: "2026-11-30", Source: aksDocs + "app-routing-nginx-to-gateway-api-migration",
			Effect: "The add-on's NGINX ingress controller gets no more security patches.",
		},
		cluster: routesByNGINX, action: GatewayAPI,
		caveat: "It matters only if an Ingress uses the add-on's NGINX controller, which akshift does not check.",
	},
	{
		Notice: Notice{
			Feature: "opting out of kubelet certificate rotation", Date: "2027-04-01", Source: aksDocs + "certificate-rotation",
			Effect: "AKS ignores the node pool's tag, and turns rotation on at the next reimage.",
		},
		pool: optsOutOfRotation, action: RotateCertificates,
	},
	{
		Notice:  Notice{Feature: "Open Service Mesh", Date: "2027-09-30", Effect: unsupported, Source: aksDocs + "open-service-mesh-istio-migration-guidance", byDefault: true},
		cluster: addon("openServiceMesh"), action: Istio,
	},
	{
		Notice:  Notice{Feature: "kubenet", Date: finding.KubenetEnds, Effect: unsupported, Source: aksDocs + "update-azure-cni", byDefault: true},
		cluster: (*assessment).Kubenet, action: Overlay,
	},
	{
		Notice:  Notice{Feature: "NPM on Linux", Date: "2028-09-30", Effect: unsupported, Source: aksDocs + "migrate-from-npm-to-cilium-network-policy", byDefault: true},
		cluster: onNPM, action: Cilium,
	},
	{
		Notice: Notice{Feature: "KMS v1", Effect: "AKS refuses to upgrade the cluster to Kubernetes 1.27 or later.", Source: aksDocs + "use-kms-v2"},
		cluster: func(a *assessment) bool {
			return a.Property("securityProfile.azureKeyVaultKms.enabled").True() && aks.Older(a.Version(), "1.27")
		},
		action: KMSOff,
	},
	{
		Notice: Notice{
			Feature: "service principal", Source: aksDocs + "kubernetes-service-principal",
			Effect: "Its secret expires, by default after a year, and operations on the cluster then fail.",
		},
		cluster: func(a *assessment) bool {
			return !a.HasIdentity() && !a.Property("servicePrincipalProfile.clientId").Is("", "msi")
		},
		action: ManagedIdentity,
	},
}

func addon(name string) func(*assessment) bool {
	return func(a *assessment) bool { return a.Addon(name) }
}

func onNPM(a *assessment) bool { return a.Network().Engine == aks.NPM }

func inOwnSubnet(p aks.Pool) bool { return p.Ref("vnetSubnetID") != "" }

func routesByNGINX(a *assessment) bool {
	routing := a.Property("ingressProfile.webAppRouting")
	return routing.Get("enabled").True() && !routing.Get("nginx.defaultIngressControllerType").Is("None")
}

func optsOutOfRotation(p aks.Pool) bool {
	for key, value := range p.Property("tags").Fields() {
		if strings.EqualFold(key, "aks-disable-kubelet-serving-certificate-rotation") {
			return value.Is("true")
		}
	}
	return false
}

func (a *assessment) checkFeatures() {
	for i := range features {
		f := &features[i]
		if f.cluster != nil && f.cluster(a) {
			a.use(&f.Notice, "", f.caveat, a.moveFor(f.action))
		}
		for _, pool := range a.pools {
			if f.pool != nil && f.pool(pool) {
				a.use(&f.Notice, pool.Name(), f.caveat, a.moveFor(f.action))
			}
		}
	}
}

// moveFor returns the move of an action, or the one that takes its place in this cluster.
func (a *assessment) moveFor(action Action) *Move {
	switch {
	case action == StandardLoadBalancer && slices.ContainsFunc(a.pools, aks.Pool.InAvailabilitySet):
		action = VMPools
	case action == Cilium && slices.ContainsFunc(a.pools, aks.Pool.Windows):
		action = Calico
	case action == GatewayAPI && (a.Addon("openServiceMesh") || a.Property("serviceMeshProfile.mode").Is("Istio")):
		action = IstioGateway
	case action == Overlay && a.UserIdentity() == "" && slices.ContainsFunc(a.pools, inOwnSubnet):
		a.moveFor(ManagedIdentity) // AKS detaches the route table only with a user-assigned identity.
	}
	return a.move(action, guides[action].title)
}
