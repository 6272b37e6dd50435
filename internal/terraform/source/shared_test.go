package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// code returns a cluster whose name and plugin are these expressions.
func code(name, plugin string, more ...string) string {
	return fmt.Sprintf(`variable "name" {}
variable "plugin" {}
variable "subscription" {}
resource "azurerm_kubernetes_cluster" "main" {
  %s
  name = %s
  network_profile {
    network_plugin = %s
    network_plugin_mode = "overlay"
    network_data_plane = "cilium"
    network_policy = "cilium"
    pod_cidr = "100.64.0.0/16"
  }
}
`, strings.Join(more, "\n"), name, plugin)
}

// An edit that reaches another cluster makes that one plan a replacement.
func TestEditReachesNoOtherCluster(t *testing.T) {
	const kubenet = "plugin = \"kubenet\"\n"
	namesakes := func(plugin string) map[string]string {
		return map[string]string{
			"root/main.tf":     code(`"prod"`, plugin),
			"root/prod.tfvars": kubenet + `subscription = "s"`, "root/test.tfvars": kubenet + `subscription = "t"`,
		}
	}
	layers := func(dir, common, own string) map[string]string {
		return map[string]string{
			"root/main.tf": code("var.name", "var.plugin"), dir + "common.tfvars": common,
			dir + "prod.tfvars": own + `name = "prod"`, dir + "test.tfvars": own + `name = "test"`,
		}
	}
	for name, tc := range map[string]struct {
		files    map[string]string
		link     string // what root/main.tf points to
		varFiles []string
		env      map[string]string
		address  string
		want     string
	}{
		"linked file": {files: map[string]string{"root/.keep": "", "main.tf": code(`"prod"`, `"kubenet"`)}, link: "../main.tf", want: "outside root"},
		"computed keys": {
			files:   map[string]string{"root/main.tf": code("each.key", `"kubenet"`, `for_each = yamldecode(file("clusters.yaml"))`)},
			address: `azurerm_kubernetes_cluster.main["prod"]`, want: "shared with every instance",
		},
		"name from a pipeline": {
			files: map[string]string{"root/main.tf": code("var.name", `"kubenet"`)},
			env:   map[string]string{"TF_VAR_name": "prod"}, want: "in other workspaces",
		},
		"name from a var file that was not given": {
			files:   map[string]string{"root/main.tf": code("local.name", `"kubenet"`) + `locals { name = "aks-${var.name}" }`},
			address: "azurerm_kubernetes_cluster.main", want: "var.name has no value",
		},
		"name from another resource": {
			files:   map[string]string{"root/main.tf": code("random_pet.name.id", `"kubenet"`)},
			address: "azurerm_kubernetes_cluster.main", want: "edits root/main.tf.",
		},
		"a subscription for each workspace": {
			files: map[string]string{"root/main.tf": code(`"prod"`, `"kubenet"`) + `provider "azurerm" { subscription_id = { default = "s", test = "t" }[terraform.workspace] }`},
			want:  "in other workspaces",
		},
		"a subscription from a pipeline": {
			files: map[string]string{"root/main.tf": code(`"prod"`, `"kubenet"`) + `provider "azurerm" { subscription_id = var.subscription }`},
			env:   map[string]string{"TF_VAR_subscription": "s"}, want: "edits root/main.tf.",
		},
		"namesakes":                    {files: namesakes("var.plugin"), want: "Both root/prod.tfvars and root/test.tfvars"},
		"namesakes, one chosen":        {files: namesakes("var.plugin"), varFiles: []string{"root/prod.tfvars"}, want: "edits root/prod.tfvars."},
		"namesakes, by absolute path":  {files: namesakes("var.plugin"), varFiles: []string{"$PWD/root/prod.tfvars"}, want: "/root/prod.tfvars."},
		"namesakes that share a value": {files: namesakes(`"kubenet"`), varFiles: []string{"root/prod.tfvars"}, want: "under test.tfvars"},
		"common layer":                 {files: layers("root/", kubenet, ""), varFiles: []string{"root/common.tfvars", "root/prod.tfvars"}, want: "under test.tfvars"},
		"own layer":                    {files: layers("root/", "", kubenet), varFiles: []string{"root/common.tfvars", "root/prod.tfvars"}, want: "edits root/prod.tfvars."},
		"common layer outside":         {files: layers("", kubenet, ""), varFiles: []string{"common.tfvars", "prod.tfvars"}, want: "outside root"},
		"own layer outside":            {files: layers("", "", kubenet), varFiles: []string{"common.tfvars", "prod.tfvars"}, want: "edits prod.tfvars."},
	} {
		t.Run(name, func(t *testing.T) {
			var files []txtar.File
			for name, content := range tc.files {
				files = append(files, txtar.File{Name: name, Data: []byte(content)})
			}
			t.Chdir(extract(t, files))
			if tc.link != "" {
				if err := os.Symlink(tc.link, "root/main.tf"); err != nil {
					t.Skip(err)
				}
			}
			root := Root{Dir: "root", Getenv: func(name string) string { return tc.env[name] }}
			for _, path := range tc.varFiles {
				root.VarFiles = append(root.VarFiles, filepath.Clean(os.ExpandEnv(path)))
			}
			if got := filepath.ToSlash(outcome(root, tc.address)); !strings.Contains(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

// outcome says which files an edit changes, or why it changes none.
func outcome(root Root, address string) string {
	c, err := root.Find(prod, address)
	if err != nil {
		return err.Error()
	}
	edit := c.Edit(Goal{Network: cilium})
	if len(edit.Manual) > 0 {
		return fmt.Sprint(edit.Manual)
	}
	var paths []string
	for _, f := range edit.Files {
		paths = append(paths, f.Path)
	}
	return "edits " + strings.Join(paths, ", ") + "."
}
