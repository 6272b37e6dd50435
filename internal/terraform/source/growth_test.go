package source

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/akshift/akshift/internal/testenv"
)

// repeated returns n copies of a text, each with its number for every "{n}".
func repeated(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "{n}", fmt.Sprint(i)))
	}
	return all.String()
}

// BenchmarkGrowth finds the cluster in a repository and works out its migration's edit.
func BenchmarkGrowth(b *testing.B) {
	const (
		role    = "resource \"azurerm_role_assignment\" \"r{n}\" {\n  scope = azurerm_kubernetes_cluster.main.id\n  name = \"${var.stage}-{n}\"\n}\n"
		roles   = "-- roles{n}.tf --\n" + role
		varFile = "-- env/stage{n}.tfvars --\nstage = \"stage{n}\"\n"
		unit    = "terraform {\n  source = \"../../modules/aks\"\n}\ninputs = {\n  stage = \"%s\"\n}\n"
	)
	staged := "variable \"stage\" {}\n" + strings.Replace(plain, `"prod"`, "var.stage", 1)
	root := "-- env/prod.tfvars --\nstage = \"prod\"\n-- main.tf --\n" + staged
	module := "-- .git/HEAD --\n-- modules/aks/main.tf --\n" + staged
	call := func(stage string) string {
		return fmt.Sprintf("module %q {\n  source = \"./modules/aks\"\n  stage = %[1]q\n}\n", stage)
	}
	for _, tc := range []struct {
		name  string
		usual int
		// dir is the root module in the repository.
		dir  string
		code func(n int) string
	}{
		{"files", 200, "", func(n int) string { return root + repeated(n, roles) }},
		{"resources in a file", 200, "", func(n int) string { return root + repeated(n, role) }},
		{"var files", 100, "", func(n int) string { return root + repeated(n, varFile) }},
		{"files and var files", 100, "", func(n int) string { return root + repeated(n, roles) + repeated(n, varFile) }},
		{"modules", 100, "", func(n int) string {
			return root + repeated(n, "module \"m{n}\" {\n  source = \"./m{n}\"\n  name = var.stage\n}\n") +
				repeated(n, "-- m{n}/main.tf --\nvariable \"name\" {}\nresource \"azurerm_resource_group\" \"this\" {\n  name = var.name\n}\n")
		}},
		{"calls of the cluster's module", 50, "", func(n int) string { return module + "-- main.tf --\n" + call("prod") + repeated(n, call("stage{n}")) }},
		{"for_each entries", 100, "", func(n int) string {
			return module + "-- main.tf --\nmodule \"aks\" {\n  source = \"./modules/aks\"\n  for_each = local.stages\n  stage = each.value.name\n}\n" +
				"locals {\n  stages = {\n    prod = { name = \"prod\" }\n" + repeated(n, "    stage{n} = { name = \"stage{n}\" }\n") + "  }\n}\n"
		}},
		{"Terragrunt units", 50, "live/prod", func(n int) string {
			return module + "-- live/prod/terragrunt.hcl --\n" + fmt.Sprintf(unit, "prod") + repeated(n, "-- live/stage{n}/terragrunt.hcl --\n"+fmt.Sprintf(unit, "stage{n}"))
		}},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, n int) func() {
			b.Helper()
			root := rootAt(filepath.Join(extract(b, txtar.Parse([]byte(tc.code(n))).Files), tc.dir))
			return func() {
				c, err := root.Find(prod, "")
				if err != nil {
					b.Fatal(err)
				}
				if edit := c.Edit(Goal{Network: cilium}); len(edit.Files) != 2 { // A new variable, and its value for this cluster.
					b.Fatalf("the edit changes %d files, want 2: %+v", len(edit.Files), edit.Manual)
				}
			}
		})
	}
}
