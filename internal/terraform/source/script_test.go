package source

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestSignsInScripts(t *testing.T) {
	for script, want := range map[string]string{
		"terraform apply -var name=a -var='size=b'":    "option name, option size",
		"terraform apply -var \\\r\n  name=a":          "option name",
		"terraform apply -var `\n  \"name=$Name\"":     "option name",
		`args: [apply, -var, "name=a"]`:                "option name",
		"export TF_VAR_name=a":                         "environment name",
		"# terraform apply -var name=a":                "",
		"terraform apply -var-file=terraform.tfvars":   "",
		"terraform apply -var-file \"$STAGE.tfvars\"":  "var files",
		"cat >terraform.tfvars <<E\nname=\"$1\"\nE":    "written name, var files",
		"echo '{\"pin\": 1}' > app/a.auto.tfvars.json": "written pin",
		"sed -i s/a/b/ app/terraform.tfvars":           "var files",
		"$lines | Out-File terraform.tfvars":           "var files",
		`Copy-Item $From ".\terraform.tfvars" -Force`:  "var files",
		"envsubst <vars.example >terraform.tfvars":     "var files",
		"cp vars.example terraform.tfvars":             "",
		"cp $1 dns/terraform.tfvars":                   "",
		`echo "==> terraform.tfvars is missing"`:       "",
		"uses: terraform\nvariables: |\n  name = a":    "written name",
		"terraform workspace select ${{ matrix.env }}": "states",
		"terraform init -backend-config=key=a-$(env)":  "states",
		"terraform init -backend-config=key=$TF_KEY":   "",
		"terraform workspace select ${{ env.SPACE }}":  "",
	} {
		top := extract(t, []txtar.File{
			{Name: "app/main.tf", Data: []byte(plain)}, {Name: "dns/main.tf"}, {Name: "deploy.sh", Data: []byte(script)},
		})
		c, err := rootAt(filepath.Join(top, "app")).Find(prod, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := signsOf(c.chosen().pipelines); got != want {
			t.Errorf("%q shows %q, want %q", script, got, want)
		}
	}
}

func TestNamesOfScripts(t *testing.T) {
	for name, want := range map[string]bool{".justfile": true, "prod.Jenkinsfile": true, "deploy": true, "deploy.cmd": true, "README.md": false} {
		if got := scriptName.MatchString(name); got != want {
			t.Errorf("%s is taken for a script: %t, want %t", name, got, want)
		}
	}
}

func signsOf(p *pipelines) string {
	var signs []string
	for _, name := range slices.Sorted(maps.Keys(p.options)) {
		signs = append(signs, "option "+name)
	}
	for name := range p.environment {
		signs = append(signs, "environment "+name)
	}
	for name := range p.written {
		signs = append(signs, "written "+name)
	}
	if p.varFiles {
		signs = append(signs, "var files")
	}
	if p.states != "" {
		signs = append(signs, "states")
	}
	return strings.Join(signs, ", ")
}
