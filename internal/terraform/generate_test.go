package terraform

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/testenv"
)

func allCode(code *Code) string {
	var all strings.Builder
	for _, f := range code.Files {
		fmt.Fprintf(&all, "# file %s\n%s", f.Name, f.Data)
	}
	return all.String()
}

// folderWith returns a folder that holds these files.
func folderWith(t *testing.T, files map[string]string) Folder {
	t.Helper()
	folder, err := ReadFolder(dirWith(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func dirWith(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func requiring(constraint string) string {
	return "terraform {\n required_providers {\n azurerm = { source = \"hashicorp/azurerm\", version = \"" + constraint + "\" }\n }\n}\n"
}

func TestCodeFitsTheRealSchemas(t *testing.T) {
	clusters := maps.Collect(testenv.Corpus(t))
	maps.Insert(clusters, testenv.Examples(t))
	providers := testenv.Providers(t)
	if releases := slices.Sorted(maps.Keys(providers)); !slices.Equal(releases, []string{"azurerm-4.74.0", "azurerm-5.2.0"}) {
		t.Errorf("the schemas are %q, and docs/testing.md names 4.74.0 and 5.2.0", releases)
	}
	for release, provider := range providers {
		pinned := folderWith(t, map[string]string{"versions.tf": requiring(strings.TrimPrefix(release, "azurerm-"))})
		for name, c := range clusters {
			for _, folder := range []Folder{{}, pinned} {
				code := []byte(allCode(Generate(c, Options{Folder: folder, Group: true, Network: true, Include: surroundings.Parts})))
				for _, fault := range provider.Faults(code) {
					t.Errorf("%s on %s: %s", name, release, fault)
				}
				if !bytes.Equal(code, hclwrite.Format(code)) {
					t.Errorf("%s is not formatted", name)
				}
			}
		}
	}
}

func TestEverySettingIsAccountedFor(t *testing.T) {
	c := testenv.Edit(testenv.Example(t, "payments-prod"), testenv.Edits{
		"futureProfile": `{"mode": "On"}`, "agentPoolProfiles.1.futureSwitch": `true`,
	})
	code := Generate(c, Options{})
	var atRisk []string
	for _, s := range code.Settings {
		if s.AtRisk() {
			atRisk = append(atRisk, s.Resource.Name()+" "+s.Property)
		}
	}
	for _, want := range []string{"payments-prod futureProfile.mode", "apps futureSwitch"} {
		if !slices.Contains(atRisk, want) {
			t.Errorf("the settings at risk are %q, want %q among them", atRisk, want)
		}
	}
}

func TestGenerate(t *testing.T) {
	payments := testenv.Example(t, "payments-prod")
	bare := &aks.Cluster{Resource: payments.Resource}
	for name, tc := range map[string]struct {
		cluster     *aks.Cluster
		files       map[string]string
		want, never []string
		blocker     finding.Code
	}{
		"what Azure moves is not pinned": {
			never: []string{"kubernetes_version", "orchestrator_version", "ignore_changes"},
		},
		"a version that nothing moves is pinned": {
			cluster: testenv.Edit(payments, testenv.Edits{"autoUpgradeProfile.upgradeChannel": `"none"`}),
			want:    []string{"kubernetes_version", "orchestrator_version"},
		},
		"unread maintenance windows are ignored": {
			cluster: bare,
			want:    []string{"maintenance_window,", "maintenance_window_auto_upgrade,", "maintenance_window_node_os,"},
		},
		"a repeated ID gets a name": {want: []string{"= local.snet_aks_nodes_id"}},
		"the folder's provider is used": {
			files: map[string]string{"main.tf": requiring("~> 4.74") + `provider "azurerm" {}`},
			never: []string{"providers.tf", `provider "`, "provider ="},
		},
		"another subscription gets an alias": {
			files: map[string]string{"providers.tf": requiring("~> 4.74") + `provider "azurerm" { subscription_id = "other" }`},
			want:  []string{"# file providers_2.tf", "provider = azurerm.subscription_36f675cc"},
			never: []string{"required_providers"},
		},
		"taken names are avoided": {
			files: map[string]string{
				"main.tf":        `resource "azurerm_kubernetes_cluster" "payments_prod" { name = "other" }`,
				"locals.tf.json": `{"locals": {"snet_aks_nodes_id": 1}}`,
			},
			want: []string{`"payments_prod_2"`, "local.snet_aks_nodes_id_2"},
		},
		"an old provider": {files: map[string]string{"main.tf": requiring("~> 3.100")}, blocker: finding.ProviderTooOld},
		"an old lock file": {
			files:   map[string]string{lockFile: `provider "registry.terraform.io/hashicorp/azurerm" { version = "4.65.0" }`},
			blocker: finding.ProviderTooOld,
		},
		"Automatic": {cluster: testenv.Edit(payments, testenv.Edits{"/sku.name": `"Automatic"`}), blocker: finding.AutomaticSKU},
		"no system pool": {
			cluster: testenv.Edit(payments, testenv.Edits{"agentPoolProfiles.0.mode": `"User"`}), blocker: finding.NoSystemPool,
		},
		"a trimmed document": {cluster: testenv.Edit(payments, testenv.Edits{"dnsPrefix": "null"}), blocker: finding.DocumentIncomplete},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.cluster == nil {
				tc.cluster = payments
			}
			code := Generate(tc.cluster, Options{Folder: folderWith(t, tc.files)})
			var blocker finding.Code
			if findings := (finding.Overrides{}).Apply(code.Findings); findings.Has(finding.Blocker) {
				blocker = findings[0].Code
			}
			if blocker != tc.blocker {
				t.Errorf("the blocker is %q, want %q", blocker, tc.blocker)
			}
			text := allCode(code)
			for _, want := range tc.want {
				if !strings.Contains(text, want) {
					t.Errorf("the code lacks %q:\n%s", want, text)
				}
			}
			for _, never := range tc.never {
				if strings.Contains(text, never) {
					t.Errorf("the code holds %q:\n%s", never, text)
				}
			}
		})
	}
}
