package capz_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
)

func TestLegacyLimits(t *testing.T) {
	unsupported, shared := finding.LegacyUnsupported, finding.LegacySharedNetwork
	edit := func(edits testenv.Edits) *aks.Cluster { return testenv.Edit(shop(t), edits) }
	named := func(name string) *aks.Cluster {
		return edit(testenv.Edits{"/name": strconv.Quote(name), "/id": strconv.Quote(strings.TrimSuffix(clusterID, "shop") + name)})
	}
	in := func(system, apps string) *aks.Cluster {
		return edit(testenv.Edits{"agentPoolProfiles.0.vnetSubnetID": strconv.Quote(system), "agentPoolProfiles.1.vnetSubnetID": strconv.Quote(apps)})
	}
	usedFrom := func(group string) *aks.Cluster {
		address := strings.TrimSuffix(groupID, "rg") + group + "/providers/Microsoft.Network/networkInterfaces/nic/ipConfigurations/a"
		return testenv.EditRelated(t, shop(t), "own", testenv.Edits{"subnets.0.properties.ipConfigurations": `[{"id": "` + address + `"}]`})
	}
	elsewhere := strings.Replace(subnetID, "0001/", "0002/", 1)
	twoSubnets := testenv.Edits{"subnets": `[{"id": "` + subnetID + `", "name": "nodes"}, {"id": "` + subnetID + `2", "name": "nodes2"}]`}

	for name, tc := range map[string]struct {
		*aks.Cluster
		code  finding.Code
		words string
	}{
		"a plain name":    {named("shop-win-1"), "", ""},
		"capitals":        {named("Shop"), unsupported, "name"},
		"an underscore":   {named("shop_1"), unsupported, "name"},
		"a reserved word": {named("shop-windows"), unsupported, "name"},

		"a minor version":         {edit(testenv.Edits{"kubernetesVersion": `"1.34"`}), unsupported, "full Kubernetes version"},
		"beside the current one":  {edit(testenv.Edits{"kubernetesVersion": `"1.34"`, "currentKubernetesVersion": `"1.34.2"`}), "", ""},
		"no local accounts":       {edit(testenv.Edits{"disableLocalAccounts": "true"}), unsupported, "admin group"},
		"but an admin group":      {edit(testenv.Edits{"disableLocalAccounts": "true", "aadProfile.adminGroupObjectIDs": `["admins"]`}), "", ""},
		"no system pool":          {edit(testenv.Edits{"agentPoolProfiles.0.mode": `"User"`}), unsupported, "system node pool"},
		"a gateway pool":          {edit(testenv.Edits{"agentPoolProfiles.1.mode": `"Gateway"`}), unsupported, "System or User"},
		"a pool of several sizes": {edit(testenv.Edits{"agentPoolProfiles.1.vmSize": "null"}), unsupported, "a single VM size"},

		"AKS's network":             {testenv.Cluster(t, "testdata/shop.json"), unsupported, "AKS created"},
		"two subnets":               {in(subnetID, subnetID+"2"), unsupported, "2 subnets"},
		"one subnet, spelled twice": {in(subnetID, strings.ToLower(subnetID)), "", ""},
		"another subscription":      {in(elsewhere, elsewhere), unsupported, "another subscription"},
		"an unread network":         {&aks.Cluster{Resource: shop(t).Resource}, finding.PartUnread, "not read"},
		"an unused subnet":          {testenv.EditRelated(t, shop(t), "own", twoSubnets), shared, ": nodes2."},
		"another's machine":         {usedFrom("rg-db"), shared, ": nodes."},
		"its own machine":           {usedFrom("MC_rg_shop_westeurope"), "", ""},
	} {
		t.Run(name, func(t *testing.T) { expectFinding(t, capz.LegacyLimits(tc.Cluster), tc.code, tc.words) })
	}
}
