package terraform

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
)

var calicoOverlay = aks.Network{Mode: aks.Overlay, Engine: aks.Calico, PodCIDR: "10.244.0.0/16"}

// editing returns the Editor of a kubenet cluster whose network profile has one more line.
func editing(t *testing.T, c *aks.Cluster, line string, state State) (*Editor, finding.List) {
	t.Helper()
	dir := dirWith(t, map[string]string{"main.tf": `
locals { engine = "calico" }
resource "terraform_data" "other" { input = local.engine }
resource "azurerm_kubernetes_cluster" "main" {
  name = "payments-prod"
  network_profile {
    network_plugin = "kubenet"
    ` + line + `
  }
}`})
	root := source.Root{Dir: dir, Getenv: func(string) string { return "" }}
	f := &Editor{EditorOptions: EditorOptions{Root: root}, cluster: c, state: state}
	findings, err := f.findCode()
	if err != nil {
		t.Fatal(err)
	}
	return f, findings
}

func handEdits(t *testing.T, f *Editor, n aks.Network) int {
	t.Helper()
	preview, _, err := f.Preview(f.cluster.Network().To(n))
	if err != nil {
		t.Fatal(err)
	}
	return len(preview.ManualEdits)
}

func TestCodeLeavesKubenetThoughItCannotDropTheEngine(t *testing.T) {
	f, _ := editing(t, testenv.Example(t, "payments-prod"), "network_policy = local.engine", State{})
	if handEdits(t, f, calicoOverlay) > 0 {
		t.Fatal("the engine is the same at the end, and needs no edit")
	}
	midway := calicoOverlay
	midway.Engine = aks.NoEngine
	_, err := f.Write(f.cluster.Network().To(midway))
	if code := string(testenv.Read(t, filepath.Join(f.code.Root.Dir, "main.tf"))); err != nil || strings.Contains(code, "kubenet") {
		t.Errorf("on overlay, the code plans a replacement (error: %v):%s", err, code)
	}
}

func stateWith(id aks.ID, podCIDR string) State {
	return stateOf(jsondoc.MustParse(`{"resources": [{"mode": "managed", "type": "azurerm_kubernetes_cluster", "name": "main",
		"instances": [{"attributes": {"id": "` + string(id) + `", "network_profile": [{"pod_cidr": "` + podCIDR + `"}]}}]}]}`))
}

func TestCodeOfANamesakeIsNotEdited(t *testing.T) {
	c := testenv.Example(t, "payments-prod")
	namesake := aks.ClusterID("another", c.ID().Group(), c.Name())
	if f, findings := editing(t, c, "", stateWith(namesake, "")); f.code != nil || len(findings) != 1 || findings[0].Code != finding.CodeNotFound {
		t.Errorf("the code of %s is taken, with the findings %v", namesake, findings)
	}
}

func TestComputedPodRangeNeedsNoEditUnlessItChanges(t *testing.T) {
	c := testenv.Example(t, "payments-prod")
	moved := calicoOverlay
	moved.PodCIDR = "100.64.0.0/16"
	migrated := &aks.Cluster{Resource: aks.Resource{Doc: c.Network().To(calicoOverlay).Apply(c.Doc)}}
	for name, tc := range map[string]struct {
		cluster *aks.Cluster
		state   State
		to      aks.Network
		byHand  bool
	}{
		"kept":                       {c, State{}, calicoOverlay, false},
		"changed":                    {c, stateWith(c.ID(), calicoOverlay.PodCIDR), moved, true},
		"migrated, and in the state": {migrated, stateWith(c.ID(), calicoOverlay.PodCIDR), calicoOverlay, false},
		"migrated, with no state":    {migrated, State{}, calicoOverlay, true},
	} {
		f, _ := editing(t, tc.cluster, `pod_cidr = data.azurerm_subnet.pods.address_prefix`, tc.state)
		if n := handEdits(t, f, tc.to); n > 0 != tc.byHand {
			t.Errorf("%s: %d edits are left to the user", name, n)
		}
	}
}

func TestASettingThatIsNotEditedIsLeftToTheUser(t *testing.T) {
	c := testenv.Example(t, "payments-prod")
	f, _ := editing(t, c, "", State{})
	tier := aks.Change{Path: jsondoc.Split("sku.tier"), From: jsondoc.String("Standard"), To: jsondoc.String("Premium")}
	settings := append(c.Network().To(calicoOverlay), tier)
	preview, findings, err := f.Preview(settings)
	if err != nil || len(preview.ManualEdits) != 1 || preview.ManualEdits[0].Name != "sku.tier" || !findings.Has(finding.Blocker) {
		t.Fatalf("got %+v, %v, %v", preview, findings, err)
	}
	if paths, err := f.Write(settings); len(paths) > 0 || err != nil {
		t.Errorf("half of the edit was written, to %v: %v", paths, err)
	}
}
