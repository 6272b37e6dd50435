package capz_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/akshift/akshift/internal/finding"
)

func TestWebhook(t *testing.T) {
	const (
		network  = "Cluster spec.clusterNetwork."
		access   = plane + "apiServerAccessProfile"
		kms      = plane + "securityProfile.azureKeyVaultKms"
		assigned = "{type: UserAssigned, userAssignedIdentityResourceID: id}"
		zones    = groupID + "/providers/Microsoft.Network/privateDnsZones/"
	)
	c := shop(t)
	// CAPZ refuses the fields, for a reason with these words in it, and admits them with the cure.
	for _, tc := range []struct {
		words         string
		refused, cure fields
	}{
		{"vX.Y.Z", fields{plane + "version": "v1.34"}, fields{plane + "version": "v1.34.0"}},
		{"DNS prefix", fields{plane + "dnsPrefix": "shop-"}, fields{plane + "dnsPrefix": "shop-1"}},
		{"DNS prefix", fields{plane + "dnsPrefix": "shop_dns"}, fields{plane + "dnsPrefix": `"${SHOP_DNS}"`}},
		{"end in .10", fields{plane + "dnsServiceIP": "10.0.0.110"}, fields{plane + "dnsServiceIP": "10.0.1.10"}},
		{"outside the service CIDR", fields{plane + "dnsServiceIP": "10.1.0.10"}, fields{network + "services.cidrBlocks": "[10.0.0.0/15]"}},
		{"no service CIDR", fields{plane + "dnsServiceIP": "10.0.0.10", network + "services": "null"}, fields{plane + "dnsServiceIP": "null"}},
		{"more than one pod CIDR or service CIDR", fields{network + "pods.cidrBlocks": `[10.1.0.0/16, "fd00::/64"]`}, fields{network + "pods.cidrBlocks": "[10.1.0.0/16]"}},
		{"subnet outside", fields{plane + "virtualNetwork.cidrBlock": "10.0.0.0/16"}, fields{plane + "virtualNetwork.cidrBlock": "null"}},
		{"Cilium without overlay", fields{plane + "networkDataplane": "cilium", plane + "networkPolicy": "cilium"}, fields{plane + "networkPluginMode": "overlay"}},
		{"only one of networkDataplane and networkPolicy", fields{plane + "networkDataplane": "cilium", plane + "networkPluginMode": "overlay"}, fields{plane + "networkPolicy": "cilium"}},
		{"kubenet with overlay", fields{plane + "networkPlugin": "kubenet", plane + "networkPluginMode": "overlay"}, fields{plane + "networkPlugin": "azure"}},
		{"kind of outbound", fields{plane + "loadBalancerProfile": "{managedOutboundIPs: 1, outboundIPs: [id]}"}, fields{plane + "loadBalancerProfile.outboundIPs": "[]"}},
		{"not in CIDR notation", fields{access: "{authorizedIPRanges: [192.0.2.1]}"}, fields{access: "{authorizedIPRanges: [192.0.2.1/32]}"}},
		{"private DNS zone", fields{access + ".privateDNSZone": zones + "privatelink.westeurope.azmk8s.io"}, fields{access + ".enablePrivateCluster": "true"}},
		{"private DNS zone", fields{access: "{enablePrivateCluster: true, privateDNSZone: " + zones + "example.com}"}, fields{access + ".privateDNSZone": "System"}},
		{"userAssignedIdentityResourceID", fields{plane + "identity": "{type: UserAssigned}"}, fields{plane + "identity": assigned}},
		{"KMS without", fields{kms: "{enabled: true, keyID: key}"}, fields{plane + "identity": assigned}},
		{"the vault's ID", fields{plane + "identity": assigned, kms: "{keyVaultNetworkAccess: Private}"}, fields{kms + ".keyVaultResourceID": "id"}},
		{"OIDC", fields{plane + "securityProfile.workloadIdentity.enabled": "true"}, fields{plane + "oidcIssuerProfile.enabled": "true"}},
		{"without aadProfile", fields{plane + "disableLocalAccounts": "true"}, fields{plane + "aadProfile": "{managed: true, adminGroupObjectIDs: [admins]}"}},
		{"adminGroupObjectIDs", fields{plane + "aadProfile": "{managed: true}"}, fields{plane + "aadProfile.adminGroupObjectIDs": "[admins]"}},
		{"extension's version", fields{plane + "extensions": "[{name: flux, version: 1.2.3}]"}, fields{plane + "extensions.0.autoUpgradeMinorVersion": "false"}},

		{"maxPods", fields{legacyPool + "maxPods": "9"}, fields{legacyPool + "maxPods": "10"}},
		{"maxPods", fields{legacyPool + "maxPods": "251"}, fields{legacyPool + "maxPods": "250"}},
		{"Windows system node pool", fields{legacyPool + "osType": "Windows"}, fields{legacyPool + "mode": "User"}},
		{"6 characters", fields{legacyPool + "osType": "Windows", legacyPool + "mode": "User", legacyPool + "name": "seven77"}, fields{legacyPool + "name": "six666"}},
		{"public IP prefix", fields{legacyPool + "nodePublicIPPrefixID": "id"}, fields{legacyPool + "enableNodePublicIP": "true"}},
		{"cpuCfsQuotaPeriod", fields{legacyPool + "kubeletConfig.cpuCfsQuotaPeriod": "1s"}, fields{legacyPool + "kubeletConfig.cpuCfsQuotaPeriod": "1000ms"}},
		{"swap file", fields{legacyPool + "linuxOSConfig.swapFileSizeMB": "100"}, fields{legacyPool + "kubeletConfig.failSwapOn": "false"}},
		{"reserved for AKS", fields{legacyPool + "nodeLabels": "{kubernetes.azure.com/scalesetpriority: spot}"}, fields{legacyPool + "nodeLabels": "{example.com/scalesetpriority: spot}"}},
	} {
		t.Run(tc.words, func(t *testing.T) {
			refusals := func(set fields) finding.List {
				found := findings(graph(t, "legacy", set).Expand(c))
				return slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Code != finding.ManifestRefused })
			}
			expectFinding(t, refusals(tc.refused), finding.ManifestRefused, tc.words)
			maps.Copy(tc.refused, tc.cure)
			expectFinding(t, refusals(tc.refused), "", "")
		})
	}
}
