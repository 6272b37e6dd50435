package capz

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
)

// refusal is one rule of CAPZ's webhooks.
type refusal struct {
	when           bool
	field, problem string
}

func refused(o manifest.Object, rules []refusal) (found finding.List) {
	for _, r := range rules {
		if r.when {
			found.Add(o.Finding(finding.ManifestRefused, r.field, "CAPZ refuses %s.", r.problem))
		}
	}
	return found
}

const (
	kmsField    = "securityProfile.azureKeyVaultKms"
	rangesField = "apiServerAccessProfile.authorizedIPRanges"
	zoneField   = "apiServerAccessProfile.privateDNSZone"
)

var (
	dnsPrefix   = lazyregexp.New(`^[a-zA-Z0-9][a-zA-Z0-9-]{0,52}[a-zA-Z0-9]$`)
	privateZone = lazyregexp.New(`(?i)/privateDnsZones/([a-z0-9-]{1,32}\.)?private(link)?\.[a-z0-9]+\.azmk8s\.io$`)
)

// refusals returns what CAPZ's webhook would not admit in a control plane.
func (l legacyCluster) refusals() finding.List {
	spec, is := l.Get("spec"), l.is
	has := func(field string) bool { return spec.Get(field).Exists() }
	outbound := slices.DeleteFunc([]string{"managedOutboundIPs", "outboundIPs.0", "outboundIPPrefixes.0"}, func(kind string) bool { return !has("loadBalancerProfile." + kind) })
	services := l.capi.Get(serviceBlocks)
	vnet, subnet := l.ranges()
	return refused(l.Object, []refusal{
		{reserved(l.Name()), "metadata.name", "a name with microsoft or windows in it"},
		{!fullVersion.MatchString(l.text("version", "")), "spec.version", "a version that is not vX.Y.Z"},
		{badPrefix(l.text("dnsPrefix", l.Name())), "spec.dnsPrefix", "a DNS prefix that is not 2 to 54 letters, digits and inner hyphens"},
		{!strings.HasSuffix(l.text("dnsServiceIP", ".10"), ".10"), "spec.dnsServiceIP", "a dnsServiceIP that does not end in .10"},
		{l.capi.Exists() && has("dnsServiceIP") && services.Len() == 0, "spec.dnsServiceIP", "a dnsServiceIP when the Cluster has no service CIDR"},
		{outside(l.text("dnsServiceIP", ""), services.Get("0").Text()), "spec.dnsServiceIP", "a dnsServiceIP outside the service CIDR"},
		{l.capi.Get(podBlocks).Len() > 1 || services.Len() > 1, "spec", "a Cluster with more than one pod CIDR or service CIDR"},
		{outside(subnet, vnet), "spec.virtualNetwork", "a subnet outside the network's cidrBlock"},
		{is("networkDataplane", "cilium") && !is("networkPluginMode", "overlay"), "spec.networkDataplane", "Cilium without overlay"},
		{has("networkDataplane") && is("networkDataplane", "cilium") != is("networkPolicy", "cilium"), "spec.networkPolicy", "Cilium in only one of networkDataplane and networkPolicy"},
		{is("networkPlugin", "kubenet") && has("networkPluginMode"), "spec.networkPluginMode", "kubenet with overlay"},
		{len(outbound) > 1, "spec.loadBalancerProfile", "more than one kind of outbound address"},
		{badRanges(spec), "spec." + rangesField, "an authorized IP range that is not in CIDR notation, such as an address without /32"},
		{badZone(spec), "spec." + zoneField, "a private DNS zone on a public cluster, or one that is not privatelink.REGION.azmk8s.io or below it"},
		{is("identity.type", "UserAssigned") != has("identity.userAssignedIdentityResourceID"), "spec.identity", "the identity type UserAssigned without userAssignedIdentityResourceID, or that field without that type"},
		{has(kmsField) && !is("identity.type", "UserAssigned"), "spec.securityProfile", "KMS without a user-assigned identity"},
		{badVault(spec), "spec.securityProfile", "private access to the key vault without the vault's ID, or that ID without private access"},
		{has("securityProfile.workloadIdentity") && !is("oidcIssuerProfile.enabled", "true"), "spec.securityProfile", "workloadIdentity, even switched off, without the OIDC issuer"},
		{has("disableLocalAccounts") && !has("aadProfile"), "spec.disableLocalAccounts", "disableLocalAccounts without aadProfile"},
		{has("aadProfile") && spec.Get("aadProfile.adminGroupObjectIDs").Len() == 0, "spec.aadProfile", "any update while adminGroupObjectIDs is empty"},
		{slices.ContainsFunc(spec.Get("extensions").Items(), pinnedAndUpgraded), "spec.extensions", "an extension's version unless autoUpgradeMinorVersion is false"},
	})
}

// poolRefusals returns what CAPZ's webhook would not admit in a pool.
func poolRefusals(o manifest.Object) finding.List {
	spec := o.Get("spec")
	windows, pods := spec.Get("osType").Is("Windows"), spec.Get("maxPods")
	rules := []refusal{
		{pods.Exists() && (pods.Int() < 10 || pods.Int() > 250), "spec.maxPods", "a maxPods outside 10 to 250"},
		{windows && spec.Get("mode").Is("System"), "spec.osType", "a Windows system node pool"},
		{windows && len(cmp.Or(spec.Get("name").Text(), o.Name())) > 6, "spec.name", "a Windows node pool with a name of more than 6 characters"},
		{spec.Get("nodePublicIPPrefixID").Exists() && !spec.Get("enableNodePublicIP").True(), "spec.nodePublicIPPrefixID", "a public IP prefix without enableNodePublicIP"},
		{badPeriod(spec), "spec.kubeletConfig.cpuCfsQuotaPeriod", "a cpuCfsQuotaPeriod that is not in ms"},
		{badSwap(spec), "spec.linuxOSConfig.swapFileSizeMB", "a swap file unless failSwapOn is false"},
	}
	for key := range spec.Get("nodeLabels").Fields() {
		rules = append(rules, refusal{aks.SetByAKS(key), "spec.nodeLabels", "the label " + key + ", which is reserved for AKS"})
	}
	return refused(o, rules)
}

func reserved(name string) bool {
	return strings.Contains(strings.ToLower(name), "microsoft") || strings.Contains(strings.ToLower(name), "windows")
}

// variable reports whether a value is yet to be filled in.
func variable(text string) bool { return manifest.Variable.MatchString(text) }

func badPrefix(prefix string) bool { return !variable(prefix) && !dnsPrefix.MatchString(prefix) }

// outside reports whether an address, or the start of a range, is known not to be in a range.
func outside(inner, outer string) bool {
	start, _, _ := strings.Cut(inner, "/")
	address, _ := netip.ParseAddr(start)
	block, _ := netip.ParsePrefix(outer)
	return address.IsValid() && block.IsValid() && !block.Contains(address)
}

func badRanges(spec jsondoc.Value) bool {
	return slices.ContainsFunc(spec.Get(rangesField).Texts(), func(text string) bool {
		_, err := netip.ParsePrefix(text)
		return err != nil && !variable(text)
	})
}

func badZone(spec jsondoc.Value) bool {
	zone := spec.Get(zoneField)
	return !zone.Is("", "system", "none") && !variable(zone.Text()) &&
		(!privateZone.MatchString(zone.Text()) || !spec.Get("apiServerAccessProfile.enablePrivateCluster").True())
}

func badVault(spec jsondoc.Value) bool {
	return spec.Get(kmsField+".keyVaultNetworkAccess").Is("Private") != (spec.Get(kmsField+".keyVaultResourceID").Text() != "")
}

func badPeriod(spec jsondoc.Value) bool {
	period := spec.Get("kubeletConfig.cpuCfsQuotaPeriod")
	return period.Exists() && !strings.HasSuffix(period.Text(), "ms")
}

func badSwap(spec jsondoc.Value) bool {
	return spec.Get("linuxOSConfig.swapFileSizeMB").Exists() && !spec.Get("kubeletConfig.failSwapOn").Is("false")
}

func pinnedAndUpgraded(extension jsondoc.Value) bool {
	return extension.Get("version").Exists() && !extension.Get("autoUpgradeMinorVersion").Is("false")
}
