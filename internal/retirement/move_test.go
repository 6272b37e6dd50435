package retirement

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/xslices"
)

func TestMovesInOrder(t *testing.T) {
	const upgrade35, upgrade37 = "Upgrade Kubernetes to 1.35 or later", "Upgrade Kubernetes to 1.37 or later"
	for name, c := range map[string]struct {
		edits
		want []string
	}{
		"an upgrade that comes in time changes the OS": {merge(version("1.33.5"), jammy), []string{upgrade35}},
		"a versioned SKU stays through an upgrade": {
			merge(version("1.31.5"), image("Ubuntu2204", "AKSUbuntu-2204gen2")),
			[]string{upgrade35, "Change the OS SKU to Ubuntu2404 (node pool system)"},
		},
		"under LTS the OS ends first": {
			merge(version("1.33.5"), lts, jammy),
			[]string{"Change the OS SKU to Ubuntu2404 (node pool system)", "Upgrade Kubernetes to 1.34 or later"},
		},
		"Ubuntu 24.04 needs Kubernetes 1.32": {
			merge(version("1.30.5"), lts, jammy),
			[]string{"Upgrade Kubernetes to 1.32 or later", "Change the OS SKU to Ubuntu2404 (node pool system)"},
		},
		"Ubuntu 24.04 has no FIPS image": {merge(version("1.34.1"), jammy, fips), []string{upgrade35, "Change the OS SKU to AzureLinux (node pool system)"}},
		"AzureLinux3 blocks 1.37":        {image("AzureLinux3", "AKSAzureLinux-V3gen2"), []string{"Change the OS SKU from AzureLinux3 to AzureLinux (node pool system)", upgrade37}},
		"LTS 1.33 needs Ubuntu 24.04": {
			merge(version("1.32.1"), lts, jammy),
			[]string{"Change the OS SKU to Ubuntu2404 (node pool system)", "Upgrade Kubernetes to 1.33 or later"},
		},
		"a trailing node pool gets its OS as it catches up": {
			merge(text(pool+"orchestratorVersion", "1.34"), jammy),
			[]string{"Upgrade the node pools to the version of the control plane (node pool system)", upgrade37},
		},
		"a second node pool needs a Standard load balancer": {
			merge(size("NV6s_v3"), text("networkProfile.loadBalancerSku", "basic")),
			[]string{"Move to a Standard load balancer", "Move off NVv3 VMs (node pool system)", upgrade37},
		},
		"a subnet of one's own needs a user-assigned identity": {
			merge(kubenet, text(pool+"vnetSubnetID", "/subscriptions/s/resourceGroups/net/providers/Microsoft.Network/virtualNetworks/v/subnets/nodes")),
			[]string{upgrade37, "Move to a user-assigned managed identity", "Move to Azure CNI Overlay"},
		},
		"the two gateways exclude each other": {
			edits{"addonProfiles.openServiceMesh.enabled": "true", "ingressProfile.webAppRouting.enabled": "true"},
			[]string{"Replace Open Service Mesh with the Istio add-on", "Move ingress to the Istio add-on's gateway", upgrade37},
		},
		"no supported Istio runs on an old Kubernetes": {merge(version("1.31.1"), mesh("Istio", "asm-1-24")), []string{upgrade35 + ", in turns with the Istio add-on"}},
		"Windows 2019 blocks an upgrade that is due earlier": {
			merge(version("1.31.1"), image("Windows2019", "AKSWindows-2019-containerd")),
			[]string{"Move to a new node pool with Windows Server 2022 (node pool system)", upgrade35},
		},
		"Windows 2022 blocks 1.37": {
			image("Windows2022", "AKSWindows-2022-containerd"),
			[]string{"Move to a new node pool with Windows Server 2025 (node pool system)", upgrade37},
		},
		"a trailing node pool":     {text(pool+"orchestratorVersion", "1.34"), []string{"Upgrade the node pools to the version of the control plane (node pool system)", upgrade37}},
		"past the calendar's end":  {version("1.37.0"), []string{"Upgrade Kubernetes to a later version"}},
		"retired VMs cannot surge": {merge(version("1.28.1"), size("NC6s_v3")), []string{"Move off NCv3 VMs (node pool system)", upgrade35}},
		"retiring VMs still can":   {merge(version("1.28.1"), size("DS2_v2")), []string{upgrade35, "Move off Dv2 and Dsv2 VMs (node pool system)"}},
		"NPM with no Windows":      {npm, []string{upgrade37, "Move to Cilium"}},
		"Cilium has no Windows":    {merge(npm, image("Windows2025", "AKSWindows-2025")), []string{"Replace NPM with Calico", upgrade37}},
		"everything old at one time": {
			merge(version("1.26.6"), kms, principal, kubenet, noImage, text(pool+"type", "AvailabilitySet"), text("networkProfile.loadBalancerSku", "basic")),
			[]string{
				"Turn KMS off, and rewrite every Secret", upgrade35, "Move to a user-assigned managed identity",
				"Move to Virtual Machines node pools and a Standard load balancer", "Move to Azure CNI Overlay",
			},
		},
	} {
		if got := xslices.Map(Of(cluster(c.edits), today).Moves, Move.String); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestAnyMixOfFeaturesIsResolvedInALegalOrder(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), entries()
	for range 2000 {
		mix := make([]edits, 1+random.IntN(12))
		for i := range mix {
			mix[i] = all[random.IntN([]int{31, len(all)}[i%2])].has // The first entries are the varied ones.
		}
		day := []Date{"2025-01-01", today, "2027-08-01", "2030-01-01"}[random.IntN(4)]
		outlook := Of(cluster(mix...), day)
		for _, r := range slices.Concat(outlook.Retirements, outlook.Legacy) {
			if !slices.ContainsFunc(outlook.Moves, func(m Move) bool { return slices.Contains(m.Resolves, r.Feature) }) {
				t.Fatalf("%v on %s: nothing resolves %s", mix, day, r)
			}
		}
		at := func(action Action) int {
			return slices.IndexFunc(outlook.Moves, func(m Move) bool { return m.Action == action })
		}
		for _, pair := range [][2]Action{{KMSOff, Upgrade}, {ManagedIdentity, VMPools}, {ManagedIdentity, Overlay}, {VMPools, Overlay}, {Overlay, Cilium}} {
			if first, second := at(pair[0]), at(pair[1]); second >= 0 && first > second {
				t.Fatalf("%v on %s: %s comes after %s", mix, day, pair[0], pair[1])
			}
		}
		if n := len(outlook.Moves); n > 0 && len(outlook.Moves[n-1].Resolves) == 0 {
			t.Fatalf("%v on %s: the last move neither resolves nor prepares anything: %v", mix, day, outlook.Moves)
		}
	}
}
