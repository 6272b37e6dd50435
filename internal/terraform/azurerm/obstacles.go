package azurerm

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// Gaps returns the properties that the provider cannot import a cluster
// without, and that c's document lacks. Azure always reports them, so a gap
// means a document that was trimmed or written by hand.
func Gaps(c *aks.Cluster) []string {
	has := func(path string) bool { return !empty(c.Property(path)) }
	exists := func(path string) bool { return c.Property(path).Exists() }
	var gaps []string
	for property, missing := range map[string]bool{
		"location":                            empty(c.Doc.Get("location")),
		"dnsPrefix":                           !has("dnsPrefix") && !has("fqdnSubdomain"),
		"identity":                            !c.HasIdentity() && c.Property("servicePrincipalProfile.clientId").Is("", "msi"),
		"agentPoolProfiles[].mode":            slices.ContainsFunc(c.Profiles(), func(p jsondoc.Value) bool { return empty(p.Get("mode")) }),
		"networkProfile.loadBalancerSku":      exists("networkProfile") && !has("networkProfile.loadBalancerSku"),
		"serviceMeshProfile.istio.components": c.Property("serviceMeshProfile.mode").Is("Istio") && !exists("serviceMeshProfile.istio.components"),
		"securityProfile.workloadIdentity.enabled": exists("securityProfile.workloadIdentity") &&
			!exists("securityProfile.workloadIdentity.enabled"),
	} {
		if missing {
			gaps = append(gaps, property)
		}
	}
	slices.Sort(gaps)
	return gaps
}

// PoolObstacle says why no code can import the pool without planning a change
// to it, or returns "". The provider applies these rules to the planned value,
// so ignore_changes is no way around them.
func PoolObstacle(pool aks.Pool) string {
	settings := pool.Property("upgradeSettings")
	limited := !settings.Get("maxSurge").Is(noNodes...) || !settings.Get("maxUnavailable").Is(noNodes...)
	switch {
	case pool.Spot() && limited:
		return "the provider rejects a Spot node pool that has maxSurge or maxUnavailable"
	case !pool.Spot() && !limited && !settings.Without("maxSurge").Without("maxUnavailable").IsZero():
		return "the provider rejects a node pool that has upgrade settings but neither maxSurge nor maxUnavailable"
	}
	return ""
}
