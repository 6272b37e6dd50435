package terraform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

var (
	overlay       = aks.Network{Mode: aks.Overlay, Engine: aks.NoEngine, PodCIDR: "10.244.0.0/16"}
	ciliumOverlay = aks.Network{Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: "10.244.0.0/16"}
	kubenetCode   = clusterCode(`network_profile { network_plugin = "kubenet" }`)
)

const azapiCode = `resource "azapi_resource" "main" {
  type = "Microsoft.ContainerService/managedClusters@2025-10-01"
  name = "prod"
  body = { properties = { networkProfile = { networkPlugin = "kubenet" } } }
}
`

func kubenetCluster(edits testenv.Edits) *aks.Cluster {
	base := testenv.Edits{"networkProfile.networkPlugin": `"kubenet"`, "networkProfile.podCidr": `"10.244.0.0/16"`, "nodeResourceGroup": `"rg-nodes"`}
	return &aks.Cluster{Resource: edits.On(base.On(aks.Resource{})).WithID(aks.ClusterID("s", "rg", "prod"))}
}

func rootWith(tb testing.TB, files map[string]string) source.Root {
	tb.Helper()
	return source.Root{Dir: dirWith(tb, files), Getenv: func(string) string { return "" }}
}

// previewed is the move of a cluster to a network, in some code.
type previewed struct {
	*Editor
	editor.Preview
	found finding.List
}

func preview(t *testing.T, c *aks.Cluster, to aks.Network, files map[string]string) previewed {
	t.Helper()
	p := previewed{Editor: &Editor{EditorOptions: EditorOptions{Root: rootWith(t, files)}, cluster: c}}
	found, err := p.findCode()
	if err != nil || len(found) > 0 {
		t.Fatal(found, err)
	}
	if p.Preview, p.found, err = p.Editor.Preview(c.Network().To(to)); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p previewed) path(name string) string { return filepath.Join(p.Root.Dir, name) }

// at writes the edit for a network, and returns a file.
func (p previewed) at(t *testing.T, n aks.Network, name string) string {
	t.Helper()
	if _, err := p.Write(p.cluster.Network().To(n)); err != nil {
		t.Fatal(err)
	}
	return string(testenv.Read(t, p.path(name)))
}

func (p previewed) messages(code finding.Code) string {
	with := xslices.Filter(p.found, func(f finding.Finding) bool { return f.Code == code })
	return strings.Join(xslices.Map(with, func(f finding.Finding) string { return f.Subject + ": " + f.Message }), "\n")
}

func locked(version string) string {
	return `provider "registry.terraform.io/hashicorp/azurerm" { version = "` + version + `" }`
}

func required(constraint string) string {
	return "terraform {\n required_providers {\n azurerm = { version = \"" + constraint + "\" }\n}\n}\n"
}

func TestProviderMustHaveTheAttributes(t *testing.T) {
	oldName := strings.Replace(kubenetCode, `{ network_plugin = "kubenet" }`, "{\nnetwork_plugin = \"kubenet\"\nebpf_data_plane = null\n}", 1)
	for name, tc := range map[string]struct {
		files map[string]string
		to    aks.Network
		want  string
	}{
		"locked before the data plane": {map[string]string{"main.tf": kubenetCode, lockFile: locked("3.107.0")}, ciliumOverlay, "network_data_plane needs 3.108.0"},
		"locked at it":                 {map[string]string{"main.tf": kubenetCode, lockFile: locked("3.108.0")}, ciliumOverlay, ""},
		"its old name":                 {map[string]string{"main.tf": oldName, lockFile: locked("3.107.0")}, ciliumOverlay, ""},
		"not needed for overlay":       {map[string]string{"main.tf": kubenetCode, lockFile: locked("3.70.0")}, overlay, ""},
		"held by a constraint":         {map[string]string{"main.tf": kubenetCode + required("~> 2.99")}, overlay, "needs 3.62.0"},
		"a constraint with room":       {map[string]string{"main.tf": kubenetCode + required(">= 2.0")}, ciliumOverlay, ""},
		"azapi":                        {map[string]string{"main.tf": azapiCode, lockFile: locked("2.0.0")}, ciliumOverlay, ""},
		"an old API version":           {map[string]string{"main.tf": strings.Replace(azapiCode, "2025-10-01", "2022-09-01", 1)}, overlay, "2023-02-01 or later"},
	} {
		if got := preview(t, kubenetCluster(nil), tc.to, tc.files).messages(finding.ProviderTooOld); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestWhatAnEarlyApplyWouldDo(t *testing.T) {
	moved := overlay
	moved.PodCIDR = "100.64.0.0/16"
	for name, tc := range map[string]struct {
		lock string
		to   aks.Network
		want string
	}{
		"an old provider": {locked("4.65.0"), overlay, "An apply now would replace the cluster."},
		"a new one":       {locked("4.66.0"), overlay, "An apply now would send the whole migration"},
		"no lock":         {"", overlay, "With azurerm before 4.66.0, an apply now would replace"},
		"another range":   {locked("4.74.0"), moved, "An apply now would replace the cluster, because its pod CIDR"},
	} {
		if got := preview(t, kubenetCluster(nil), tc.to, map[string]string{"main.tf": kubenetCode, lockFile: tc.lock}).EarlyApply; !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhatNeedsTheRouteTableIsNamed(t *testing.T) {
	code := kubenetCode + `
locals { nodes = azurerm_kubernetes_cluster.main.node_resource_group }
resource "azurerm_route" "by_reference" { resource_group_name = local.nodes }
resource "azurerm_route" "by_name" { resource_group_name = "RG-nodes" }
resource "azurerm_route" "by_table" {
  resource_group_name = data.external.x.result.group
  route_table_name    = "aks-agentpool-1-routetable"
}
data "azurerm_route_table" "aks" { resource_group_name = local.nodes }
resource "azurerm_subnet_route_table_association" "aks" { route_table_id = data.azurerm_route_table.aks.id }

resource "azurerm_route_table" "own" { resource_group_name = "rg" }
resource "azurerm_route" "own" { resource_group_name = azurerm_route_table.own.resource_group_name }
resource "azurerm_subnet_route_table_association" "own" { route_table_id = azurerm_route_table.own.id }
resource "azurerm_route" "of_another_cluster" {
  resource_group_name = "rg-other-nodes"
  route_table_name    = "aks-agentpool-2-routetable"
}`
	p := preview(t, kubenetCluster(nil), overlay, map[string]string{"main.tf": code})
	var got []string
	for line := range strings.Lines(p.messages(finding.RouteTableDeleted)) {
		got = append(got, strings.SplitN(line, ":", 2)[0])
	}
	const want = "data.azurerm_route_table.aks azurerm_route.by_name azurerm_route.by_reference azurerm_route.by_table azurerm_subnet_route_table_association.aks"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}

func TestNewProfileKeepsTheOutboundType(t *testing.T) {
	c := kubenetCluster(testenv.Edits{"networkProfile.outboundType": `"userDefinedRouting"`, "networkProfile.loadBalancerSku": `"Standard"`})
	got := preview(t, c, ciliumOverlay, map[string]string{"main.tf": clusterCode("tags = {}")}).at(t, ciliumOverlay, "main.tf")
	if !strings.Contains(got, `"userDefinedRouting"`) || strings.Contains(got, "load_balancer_sku") {
		t.Errorf("the code is:\n%s", got)
	}
}

// One switch cannot say overlay without Cilium. What stands in for it must not stay.
func TestLastEditIsThePreviewedOne(t *testing.T) {
	code := `variable "cilium" {}` + "\n" + clusterCode(`network_profile {
    network_plugin      = var.cilium ? "azure" : "kubenet"
    network_plugin_mode = var.cilium ? "overlay" : null
    network_data_plane  = var.cilium ? "cilium" : "azure"
  }`)
	p := preview(t, kubenetCluster(nil), ciliumOverlay, map[string]string{"main.tf": code, "terraform.tfvars": "cilium = false\n"})
	if edit := p.editAt(p.cluster.Network().To(overlay)); !edit.Makeshift || p.previewed.Makeshift {
		t.Errorf("the edit in between is not known for what it is: %+v", edit)
	}
	if midway := p.at(t, overlay, "main.tf"); strings.Contains(midway, "kubenet") || p.at(t, overlay, "terraform.tfvars") != "cilium = false\n" {
		t.Errorf("on overlay, the code is:\n%s", midway)
	}
	if found := p.CheckFiles(); len(found) > 0 {
		t.Errorf("its own edit is taken for someone else's: %v", found)
	}
	if end := p.at(t, ciliumOverlay, "main.tf"); !strings.Contains(end, `"azure" : "kubenet"`) || p.at(t, ciliumOverlay, "terraform.tfvars") != "cilium = true\n" {
		t.Errorf("on Cilium, the code is:\n%s", end)
	}
}

func TestAnEditThatIsWrittenAlreadyStaysUntilAStep(t *testing.T) {
	code := clusterCode("network_profile {\n    network_plugin      = \"azure\"\n    network_plugin_mode = \"overlay\"\n    network_data_plane  = \"cilium\"\n  }")
	p := preview(t, kubenetCluster(nil), ciliumOverlay, map[string]string{"main.tf": code})
	if got := p.at(t, p.cluster.Network(), "main.tf"); got != code {
		t.Errorf("before any step, the code is:\n%s", got)
	}
	if got := p.at(t, overlay, "main.tf"); strings.Contains(got, "cilium") {
		t.Errorf("on overlay, the code is:\n%s", got)
	}
	if got := p.at(t, ciliumOverlay, "main.tf"); got != code {
		t.Errorf("at the end, the code is:\n%s", got)
	}
}

func TestFilesAreChecked(t *testing.T) {
	write := func(name, content string) func(previewed) error {
		return func(p previewed) error { return os.WriteFile(p.path(name), []byte(content), 0o644) }
	}
	readOnly := finding.FileNotWritable
	if os.Geteuid() == 0 {
		readOnly = "" // Root may write any file.
	}
	for name, tc := range map[string]struct {
		meanwhile func(previewed) error
		want      finding.Code
	}{
		"an edited file":   {write("main.tf", kubenetCode+"}"), finding.FilesChanged},
		"another file":     {write("other.tf", ""), finding.FilesChanged},
		"a new file":       {write("override.tf", ""), finding.FilesChanged},
		"a new var file":   {write("z.auto.tfvars", ""), finding.FilesChanged},
		"read-only":        {func(p previewed) error { return os.Chmod(p.path("main.tf"), 0o444) }, readOnly},
		"gone":             {func(p previewed) error { return os.Remove(p.path("main.tf")) }, finding.FilesChanged + " " + finding.FileNotWritable},
		"a file not of it": {write("README.md", ""), ""},
	} {
		p := preview(t, kubenetCluster(nil), overlay, map[string]string{"main.tf": kubenetCode, "other.tf": "# other"})
		if err := tc.meanwhile(p); err != nil {
			t.Fatal(err)
		}
		// A run writes what the cluster has before it checks, and that must hide nothing.
		_, _ = p.Write(p.cluster.Network().To(p.cluster.Network()))
		if found := p.CheckFiles(); xslices.Join(found.Codes(finding.Blocker), " ") != string(tc.want) {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

func TestCodeThatChangesDuringAStepIsStillEdited(t *testing.T) {
	p := preview(t, kubenetCluster(nil), overlay, map[string]string{"main.tf": kubenetCode})
	if err := os.WriteFile(p.path("main.tf"), []byte("# pulled\n"+kubenetCode), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := p.at(t, overlay, "main.tf"); !strings.HasPrefix(got, "# pulled\n") || !strings.Contains(got, `"overlay"`) {
		t.Errorf("the code is:\n%s", got)
	}
}

func TestNothingToReleaseNeedsEvidence(t *testing.T) {
	pool := "resource \"azapi_resource\" \"pool\" {\n type = \"Microsoft.ContainerService/managedClusters/agentPools@2025-10-01\"\n parent_id = azapi_resource.main.id\n}\n"
	unit := "terraform {\n source = \"../aks\"\n}\n"
	for name, tc := range map[string]struct {
		files   map[string]string
		dir     string
		want    finding.Code
		removes string
	}{
		"other resources":      {files: map[string]string{"main.tf": `resource "azurerm_resource_group" "a" {}`}, want: finding.NothingToRelease},
		"azapi":                {files: map[string]string{"main.tf": azapiCode + pool}, removes: "azapi_resource.main azapi_resource.pool"},
		"the Verified Module":  {files: map[string]string{"main.tf": "module \"aks\" {\n source = \"Azure/avm-res-containerservice-managedcluster/azurerm\"\n name = \"prod\"\n}"}, removes: "module.aks"},
		"a unit":               {files: map[string]string{"live/terragrunt.hcl": unit, "aks/main.tf": kubenetCode}, dir: "live", want: finding.ReleaseByHand},
		"the folder of units":  {files: map[string]string{"live/terragrunt.hcl": unit, "aks/main.tf": kubenetCode}, want: finding.CodeNotFound},
		"a module not at hand": {files: map[string]string{"main.tf": `module "platform" { source = "corp/platform/azurerm" }`}, want: finding.CodeNotFound},
		"a computed name":      {files: map[string]string{"main.tf": strings.Replace(kubenetCode, `"prod"`, "random_pet.a.id", 1)}, want: finding.CodeNotFound},
	} {
		root := rootWith(t, tc.files)
		root.Dir = filepath.Join(root.Dir, tc.dir)
		r, found, err := Program{}.PlanRelease(root, kubenetCluster(nil).ID(), State{})
		codes := xslices.Map(found, func(f finding.Finding) finding.Code { return f.Code })
		if err != nil || xslices.Join(codes, " ") != string(tc.want) || strings.Join(r.Addresses, " ") != tc.removes {
			t.Errorf("%s: got %+v, %v, %v", name, r, found, err)
		}
	}
}
