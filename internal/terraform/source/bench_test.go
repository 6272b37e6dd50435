package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// estate returns a root module of n files with ten resources each, and n var files.
func estate(n int) (files []txtar.File) {
	add := func(name, content string) { files = append(files, txtar.File{Name: name, Data: []byte(content)}) }
	add("main.tf", `variable "stage" {}`+"\n"+strings.Replace(plain, `"prod"`, "var.stage", 1))
	add("env/prod.tfvars", `stage = "prod"`)
	for i := range n {
		add(fmt.Sprintf("env/stage%d.tfvars", i), fmt.Sprintf(`stage = "stage%d"`, i))
		var code strings.Builder
		for j := range 10 {
			fmt.Fprintf(&code, "resource \"azurerm_role_assignment\" \"r%d_%d\" {\n  scope = azurerm_kubernetes_cluster.main.id\n  name  = \"${var.stage}-%[2]d\"\n}\n", i, j)
		}
		add(fmt.Sprintf("roles%d.tf", i), code.String())
	}
	return files
}

// Ten times the files and ten times the var files should cost ten times as much, and not a hundred.
func BenchmarkEditSharedCode(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			root := rootAt(extract(b, estate(n)))
			for b.Loop() {
				c, err := root.Find(prod, "")
				if err != nil {
					b.Fatal(err)
				}
				if edit := c.Edit(Goal{Network: cilium}); len(edit.Files) != 2 {
					b.Fatal(edit)
				}
			}
		})
	}
}
