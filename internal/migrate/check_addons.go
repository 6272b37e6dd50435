package migrate

import (
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether what runs on every node will work with the new network.

var addonChecks = checks{func(p *Plan) bool { return p.Takes(ToOverlay, ToCilium, InstallCalico) }, []func(*inspection){
	(*inspection).mirrors, (*inspection).nodeLocalDNS, (*inspection).ambientMesh, (*inspection).podIdentity,
}}

func (i *inspection) mirrors() {
	for _, registry := range i.inside(aks.TopicMirrors, "image mirrors").Mirrors {
		i.add(finding.New(finding.ImageMirror, registry, "AKS system pods in kube-system pull their images from this registry instead of Microsoft's."))
	}
	// AKS keeps the cache rule of a registry that it made.
	cache := i.Ref("bootstrapProfile.containerRegistryId")
	if i.Property("bootstrapProfile.artifactSource").Is("Cache") && cache != "" && !cache.Within(i.nodeGroup) {
		i.add(finding.New(finding.ImageMirror, cache.Name(), "Nodes pull AKS system images through this registry, which you manage.").
			Fix("Check that the registry's cache rule aks-managed-mcr still maps all of mcr.microsoft.com/* to aks-managed-repository/*."))
	}
}

// meetsCilium names the DaemonSets of a kind that the plan puts under Cilium.
func (i *inspection) meetsCilium(kind aks.ControllerKind, check string) []string {
	if !i.plan.Takes(ToCilium) {
		return nil
	}
	agents := xslices.Filter(i.inside(aks.TopicAgents, check).Agents, func(c aks.Controller) bool { return c.Kind == kind })
	return xslices.Map(agents, func(c aks.Controller) string { return c.Name })
}

func (i *inspection) nodeLocalDNS() {
	for _, name := range i.meetsCilium(aks.NodeLocalDNS, "node-local DNS") {
		i.add(finding.New(finding.CiliumNodeLocalDNS, name, "Under Cilium, queries for kube-dns reach this DNS cache only through a CiliumLocalRedirectPolicy."))
	}
}

func (i *inspection) ambientMesh() {
	ingress := i.known().PolicyNames(func(p aks.Policy) bool { return p.Ingress })
	for _, name := range i.meetsCilium(aks.Ztunnel, "Istio ambient") {
		if len(ingress) > 0 {
			i.add(finding.New(finding.CiliumAmbient, name,
				"Istio ambient sends the kubelet's probes from 169.254.7.127. Unless that address is allowed, Cilium drops the probes to ambient pods that these policies select: %s.", some(ingress)))
		}
	}
}

func (i *inspection) podIdentity() {
	const harm = "Under Cilium, pods that use it may be unable to reach the instance metadata service (IMDS) for tokens."
	if i.plan.Takes(ToCilium) && i.Property("podIdentityProfile.enabled").True() {
		i.add(i.about(finding.CiliumPodIdentity, "Pod-managed identity is enabled. %s", harm))
		return
	}
	for _, name := range i.meetsCilium(aks.PodIdentity, "pod-managed identity") {
		i.add(finding.New(finding.CiliumPodIdentity, name, "This DaemonSet runs pod-managed identity. %s", harm))
	}
}
