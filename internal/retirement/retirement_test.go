package retirement

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

type edits = testenv.Edits

const today Date = "2027-01-15"

const pool = "agentPoolProfiles.0."

// cluster returns one that uses nothing in the table but Kubernetes 1.36, with edits.
func cluster(all ...edits) *aks.Cluster {
	c := &aks.Cluster{Resource: aks.Resource{Doc: jsondoc.MustParse(`{
		"id": "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c", "location": "westeurope",
		"identity": {"type": "SystemAssigned"},
		"properties": {"currentKubernetesVersion": "1.36.1", "supportPlan": "KubernetesOfficial", "servicePrincipalProfile": {"clientId": "msi"},
			"networkProfile": {"networkPlugin": "azure", "networkPluginMode": "overlay", "loadBalancerSku": "standard"},
			"agentPoolProfiles": [{"name": "system", "type": "VirtualMachineScaleSets", "vmSize": "Standard_D4ds_v5", "osType": "Linux",
				"osSKU": "Ubuntu", "nodeImageVersion": "AKSUbuntu-2404gen2containerd-202611.01.0"}]}}`)}}
	for _, e := range all {
		c = testenv.Edit(c, e)
	}
	return c
}

func text(path, value string) edits { return edits{path: jsondoc.String(value).String()} }
func version(v string) edits        { return text("currentKubernetesVersion", v) }
func size(name string) edits        { return text(pool+"vmSize", "Standard_"+name) }

func image(sku, name string) edits {
	e := merge(text(pool+"osSKU", sku), text(pool+"nodeImageVersion", name))
	if strings.HasPrefix(sku, "Windows") {
		e[pool+"osType"] = `"Windows"`
	}
	return e
}

func mesh(mode, revision string) edits {
	return edits{"serviceMeshProfile": fmt.Sprintf(`{"mode": %q, "istio": {"revisions": [%q]}}`, mode, revision)}
}

func merge(all ...edits) edits {
	merged := edits{}
	for _, e := range all {
		maps.Copy(merged, e)
	}
	return merged
}

var (
	lts       = text("supportPlan", "AKSLongTermSupport")
	kubenet   = edits{"networkProfile.networkPlugin": `"kubenet"`, "networkProfile.networkPluginMode": "null"}
	npm       = text("networkProfile.networkPolicy", "azure")
	principal = edits{"/identity": "null", "servicePrincipalProfile.clientId": `"0a1b2c3d-0000-4000-8000-000000000001"`}
	kms       = edits{"securityProfile.azureKeyVaultKms.enabled": "true"}
	fips      = edits{pool + "enableFIPS": "true"}
	noImage   = edits{pool + "nodeImageVersion": "null"}
	jammy     = image("Ubuntu", "AKSUbuntu-2204gen2containerd-202601.07.0")
)

// entry is one of the table, with a cluster that has it and a look-alike that does not.
type entry struct {
	feature    string
	date       Date
	has, lacks edits
}

func entries() []entry {
	const rotation = pool + "tags.aks-disable-kubelet-serving-certificate-rotation"
	windows := image("Windows2025", "AKSWindows-2025-gen2-26100.1.1")
	all := []entry{
		{"kubenet", "2028-03-31", kubenet, edits{"networkProfile.networkPluginMode": "null"}},
		{"NPM on Linux", "2028-09-30", npm, text("networkProfile.networkDataplane", "azure")},
		{"NPM on Windows", "2026-09-30", merge(npm, windows), npm},
		{"availability sets", "2025-09-30", text(pool+"type", "AvailabilitySet"), text(pool+"type", "VirtualMachines")},
		{"Basic load balancer", "2025-09-30", text("networkProfile.loadBalancerSku", "Basic"), text("/sku.name", "Basic")},
		{"Ubuntu 18.04", "2025-06-17", image("Ubuntu", "AKSUbuntu-1804gen2containerd-2022.08.23"), image("Ubuntu", "AKSUbuntu-2404gen2containerd-1804")},
		{"Ubuntu 20.04", "2027-03-17", image("Ubuntu", "AKSUbuntu-2004gen2fipscontainerd-202402.07.0"), image("Ubuntu", "AKSUbuntu-2204gen2fipscontainerd-202604.07.0")},
		{"Ubuntu 22.04", "2027-06-30", image("Ubuntu", "aksubuntu-2204containerd-202601.07.0"), merge(version("1.33.2"), text(pool+"osSKU", "Ubuntu2404"))},
		{"Ubuntu 22.04", "2027-06-30", merge(noImage, version("1.34.9")), merge(noImage, version("1.35.0"))},
		{"Ubuntu 22.04", "2027-06-30", merge(noImage, fips), merge(noImage, fips, text(pool+"osSKU", "AzureLinux"))},
		{"Azure Linux 2.0", "2025-11-30", image("AzureLinux", "AKSAzureLinux-V2gen2-202502.26.0"), image("AzureLinux", "AKSAzureLinux-V3gen2-202602.13.0")},
		{"Azure Linux 2.0", "2025-11-30", merge(image("Mariner", ""), version("1.31.1")), merge(image("Mariner", ""), version("1.32.0"))},
		{"Flatcar", "2026-06-08", image("Flatcar", ""), image("AzureContainerLinux", "")},
		{"Azure Linux with OS Guard", "2026-12-10", image("AzureLinux3OSGuard", ""), image("AzureLinux3", "")},
		{"Windows Server 2019", "2026-03-01", image("Windows2019", "AKSWindows-2019-containerd-17763.1.1"), windows},
		{"Windows Annual Channel", "2026-05-15", image("WindowsAnnual", "AKSWindows-23H2-gen2-25398.1.1"), windows},
		{"Windows Server 2022", "2028-06-30", image("Windows2022", "AKSWindows-2022-containerd-20348.1.1"), image("WindowsAnnual", "AKSWindows-23H2-gen2-2022.1.1")},
		{"pod-managed identity", "2025-09-30", edits{"podIdentityProfile.enabled": "true"}, edits{"podIdentityProfile": `{"enabled": false, "allowNetworkPluginKubenet": true}`}},
		{"service principal", "", principal, text("servicePrincipalProfile.clientId", "0a1b2c3d-0000-4000-8000-000000000001")},
		{"legacy Microsoft Entra integration", "2023-12-01", edits{"aadProfile": `{"clientAppID": "a", "serverAppID": "b"}`}, edits{"aadProfile": `{"managed": true, "tenantID": "t"}`}},
		{"HTTP application routing", "2025-03-03", edits{"addonProfiles.HTTPApplicationRouting.enabled": "true"}, edits{"addonProfiles.httpApplicationRouting.enabled": "false"}},
		{"NGINX application routing", "2026-11-30", edits{"ingressProfile.webAppRouting.enabled": "true"}, edits{"ingressProfile.webAppRouting": `{"enabled": true,
			"nginx": {"defaultIngressControllerType": "None"}, "gatewayAPIImplementations": {"appRoutingIstio": {"mode": "Enabled"}}}`}},
		{"Open Service Mesh", "2027-09-30", edits{"addonProfiles.openServiceMesh.enabled": "true"}, edits{"addonProfiles.openServiceMesh.enabled": "false"}},
		{"legacy Container Insights authentication", "2026-09-30", edits{"addonProfiles.omsAgent.enabled": "true"}, edits{"addonProfiles.omsagent": `{"enabled": true, "config": {"useAADAuth": "True"}}`}},
		{"KMS v1", "", merge(kms, version("1.26.6")), merge(kms, version("1.27.1"))},
		{"enableCustomCATrust", "2026-09-14", edits{pool + "enableCustomCATrust": "true"}, edits{"securityProfile.customCATrustCertificates": `["Zm9v"]`}},
		{"opting out of kubelet certificate rotation", "2027-04-01", text(rotation, "true"), text(rotation, "false")},
		{"Kubernetes 1.21 or older", "2022-07-31", version("1.9.11"), version("1.22.0")},
		{"Kubernetes 1.34", "2026-11-30", text(pool+"currentOrchestratorVersion", "1.34.2"), merge(text(pool+"orchestratorVersion", "1.34"), text(pool+"currentOrchestratorVersion", "1.36.1"))},
		{"Dv2 and Dsv2 VMs", "2028-05-01", edits{pool + "vmSize": "null", pool + "virtualMachinesProfile.scale.manual": `[{"size": "standard_ds2_v2"}]`}, size("D2s_v5")},
		{"Dv3 and Dsv3 VMs", "2029-11-15", size("D4_v3"), merge(size("D4_v3"), text("/location", "usgovvirginia"))},
	}
	for line := range strings.SplitSeq(`NCv3|2025-09-30|NC6s_v3 NC24rs_v3|NC4as_T4_v3
		DCsv2|2026-06-30|DC2s_v2 DC8_v2|DC2s_v3
		DCas_cc_v5 and ECas_cc_v5|2026-09-01|DC4as_cc_v5 EC8ads_cc_v5|DC4as_v5
		NVv3|2026-09-30|NV12s_v3|NV6ads_A10_v5
		NVv4|2026-09-30|NV8as_v4|NC24ads_A100_v4
		M192i v2|2027-03-31|M192is_v2 M192idms_v2|M416is_v2
		NP|2027-05-31|NP10s|ND40rs_v2
		HC|2027-05-31|HC44rs HC44-16rs|HX176rs
		HBv2|2027-05-31|HB120rs_v2 HB120-16rs_v2|HB120rs_v3
		D and Ds|2028-05-01|D2 DS13|DS13_v2
		Dv2 and Dsv2|2028-05-01|D3_v2 DS11-1_v2 DS2_v2_Promo DS15i_v2|DC2s_v2
		Ls|2028-05-01|L8s|L8s_v3
		Av2|2028-11-15|A2_v2 A4m_v2|B2as_v2
		Bv1|2028-11-15|B2s B4ms|B2s_v2
		F, Fs and Fsv2|2028-11-15|F4 F4s F8s_v2|FX4mds
		G and Gs|2028-11-15|G2 GS4-8|NG8ads_V620_v1
		Lsv2|2028-11-15|L16s_v2|L16as_v3
		DCsv3|2029-10-31|DC4s_v3 DC4ds_v3|D4s_v3
		Dv3 and Dsv3|2029-11-15|D2s_v3|D2s_v4
		Ev3 and Esv3|2029-11-15|E8_v3 E8-4s_v3 E64is_v3|E8s_v4`, "\n") {
		f := strings.Split(strings.TrimSpace(line), "|")
		for name := range strings.FieldsSeq(f[2]) {
			all = append(all, entry{f[0] + " VMs", Date(f[1]), size(name), size(f[3])})
		}
	}
	for i, date := range strings.Fields(`2022-12-31 2023-04-30 2023-07-31 2024-01-14 2024-03-31 2024-07-31 2025-01-31 2025-03-31
		2025-08-22 2025-11-01 2026-03-31 2026-07-31 2026-11-30 2027-03-31 2027-06-30 2027-10-31`) {
		minor := fmt.Sprint("1.", 22+i)
		all = append(all, entry{"Kubernetes " + minor, Date(date), version(minor + ".3"), version(fmt.Sprint("1.", 23+i, ".", 22+i))})
	}
	for i, date := range strings.Fields("2025-07-31 2026-02-28 2026-04-30 2026-07-31 2026-11-30 2027-03-31 2027-07-31 2027-11-30 2028-03-31 2028-06-30 2028-10-31") {
		minor := fmt.Sprint("1.", 27+i)
		all = append(all, entry{"Kubernetes " + minor + " LTS", Date(date), merge(version(minor), lts), merge(version(minor), text("/sku.tier", "Premium"))})
	}
	for i, date := range strings.Fields(`2024-01-31 2024-02-29 2024-06-30 2024-09-30 2024-10-31 2025-03-31 2025-06-30
		2025-09-30 2026-01-31 2026-04-30 2026-05-31 2026-08-31 2026-09-30 2026-12-31`) {
		revision := fmt.Sprint("asm-1-", 17+i)
		all = append(all, entry{"Istio " + revision, Date(date), mesh("Istio", revision), mesh("Disabled", revision)})
	}
	return all
}

func find(o Outlook, feature string) (Retirement, bool) {
	return xslices.Find(slices.Concat(o.Retirements, o.Legacy), func(r Retirement) bool { return r.Feature == feature })
}

func TestEachEntryHasAClusterAndALookAlike(t *testing.T) {
	tested := map[string]bool{}
	for _, e := range entries() {
		tested[e.feature] = true
		outlook := Of(cluster(e.has), today)
		if r, found := find(outlook, e.feature); !found || r.Date != e.date {
			t.Errorf("%v: got %v, want %s on %q", e.has, outlook.Retirements, e.feature, e.date)
		}
		if !slices.ContainsFunc(outlook.Moves, func(m Move) bool { return slices.Contains(m.Resolves, e.feature) && m.Title != "" && m.Note != "" }) {
			t.Errorf("%v: no move resolves %s", e.has, e.feature)
		}
		if _, found := find(Of(cluster(e.lacks), today), e.feature); found {
			t.Errorf("%v is taken for %s", e.lacks, e.feature)
		}
	}
	for _, n := range Table() {
		if !tested[n.Feature] {
			t.Errorf("%s has no test", n.Feature)
		}
	}
}

func TestTheDefaultListIsTheReleasedOne(t *testing.T) {
	released := []string{
		"availability sets", "Basic load balancer", "Azure Linux 2.0", "Windows Server 2019", "Windows Annual Channel", "Flatcar", "NPM on Windows",
		"Ubuntu 20.04", "Ubuntu 22.04", "Open Service Mesh", "kubenet", "Windows Server 2022", "NPM on Linux",
	}
	for _, e := range entries() {
		c := cluster(e.has)
		inferred := c.Property(pool+"osSKU").Is("Ubuntu", "Mariner") && c.Property(pool+"nodeImageVersion").Text() == ""
		ending, doubts := Of(c, today).Within("")
		if listed := slices.Contains(released, e.feature); (len(ending) > 0) != (listed && !inferred) || listed && inferred && len(doubts) == 0 {
			t.Errorf("%s: got %v and %q", e.feature, ending, doubts)
		}
	}
}

func TestWhatCannotBeCheckedIsNotTakenForSupported(t *testing.T) {
	for name, c := range map[string]struct {
		edits
		from Date // The first horizon that it leaves undecided.
	}{
		"a newer version":     {version("1.38.0"), "2027-11-01"},
		"a newer LTS version": {merge(version("1.38.0"), lts), "2028-11-01"},
		"a newer revision":    {mesh("Istio", "asm-1-31"), "2027-01-01"},
		"an odd revision":     {mesh("Istio", "stable"), "0001-01-01"},
		"no version":          {version(""), "0001-01-01"},
		"no node pool":        {edits{"agentPoolProfiles": "[]"}, "0001-01-01"},
		"no network":          {edits{"networkProfile": "null"}, "0001-01-01"},
		"no size":             {edits{pool + "vmSize": "null"}, "0001-01-01"},
		"an unknown SKU":      {image("Plan9", ""), "0001-01-01"},
		"an unknown image":    {image("Ubuntu", "AKSUbuntu-1604-2021.05.01"), "0001-01-01"},
		"NGINX, perhaps":      {edits{"ingressProfile.webAppRouting": `{"enabled": true, "nginx": {"defaultIngressControllerType": "None"}}`}, "0001-01-01"},
		"auto-provisioning":   {text("nodeProvisioningProfile.mode", "Auto"), "0001-01-01"},
	} {
		outlook := Of(cluster(c.edits), today)
		day, _ := time.Parse(time.DateOnly, string(c.from))
		_, doubts := outlook.Within(c.from)
		_, earlier := outlook.Within(DateOf(day.AddDate(0, 0, -1)))
		if len(doubts) != 1 || c.from > "2000" && len(earlier) > 0 {
			t.Errorf("%s: got %v, want it unknown from %s", name, outlook.Unknown, c.from)
		}
	}
	if got := Of(cluster(), today); len(got.Unknown) > 0 || fmt.Sprint(got.Retirements) != "[Kubernetes 1.36]" {
		t.Errorf("a plain cluster has %v and %v", got.Retirements, got.Unknown)
	}
}

// The counts are from reading the recordings with another program.
func TestRecordedClusters(t *testing.T) {
	got := map[string]int{}
	for _, c := range testenv.Corpus(t) {
		outlook := Of(c, today)
		for _, r := range slices.Concat(outlook.Retirements, outlook.Legacy) {
			if r.Caveat != "" {
				r.Feature += "?"
			}
			got[r.Feature]++
		}
	}
	for feature, want := range map[string]int{
		"Ubuntu 22.04": 52, "Ubuntu 22.04?": 1, "Ubuntu 20.04": 1, "Windows Server 2022": 2, "kubenet": 39, "Kubernetes 1.25": 16, "Kubernetes 1.27": 8,
		"Kubernetes 1.27 LTS": 1, "service principal": 5, "Istio asm-1-19": 1, "legacy Microsoft Entra integration": 0, "legacy Container Insights authentication": 0,
	} {
		if got[feature] != want {
			t.Errorf("%d clusters have %s, want %d", got[feature], feature, want)
		}
	}
}

func TestHorizon(t *testing.T) {
	from := time.Date(2027, time.August, 31, 23, 0, 0, 0, time.UTC)
	for period, want := range map[string]Date{
		"0d": "2027-08-31", "90d": "2027-11-29", "2W": "2027-09-14", "6m": "2028-02-29", "1y": "2028-08-31", "2027-09-01": "2027-09-01", "2020-01-01": "2027-08-31",
		"": "", "90": "", "-1d": "", "d": "", "1.5y": "", "24h": "", "2027-02-30": "", "9000y": "", "99999999999999999999d": "",
	} {
		if got, ok := Horizon(period, from); ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %s, %t", period, got, ok)
		}
	}
}

func TestReference(t *testing.T) {
	var page strings.Builder
	fmt.Fprintf(&page, "# Retirements\n\n<!-- Generated by `make docs`. Do not edit. -->\n\n"+
		"This is what [`akshift scan`](scan.md#retirements) looks for, as announced by %s. Later announcements are missing. "+
		"Where Azure names only a month, the date is its last day. A ✓ marks what `--fail-on retiring` fails for without `--horizon`.\n\n"+
		"| Support ends | Images or VMs removed | Feature | Without `--horizon` |\n| --- | --- | --- | --- |\n", TableDate)
	for _, n := range Table() {
		fmt.Fprintf(&page, "| %s | %s | [%s](%s) | %s |\n", n.Date, n.Removal, n.Feature, n.Source, map[bool]string{true: "✓"}[n.byDefault])
	}
	testenv.Golden(t, "docs/retirements.md", page.String())
}

func BenchmarkGrowth(b *testing.B) {
	testenv.Growth(b, "node pools", 10, func(b *testing.B, n int) func() {
		b.Helper()
		pools := make([]string, n)
		for i := range pools {
			pools[i] = fmt.Sprintf(`{"name": "p%d", "vmSize": "Standard_DS2_v2", "orchestratorVersion": "1.33", "nodeImageVersion": "AKSUbuntu-2204gen2"}`, i)
		}
		c := cluster(edits{"agentPoolProfiles": "[" + strings.Join(pools, ",") + "]"})
		return func() {
			if r, _ := find(Of(c, today), "Ubuntu 22.04"); len(r.Pools) != n {
				b.Fatalf("got %v", r)
			}
		}
	})
}
