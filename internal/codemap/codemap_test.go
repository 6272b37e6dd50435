package codemap

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
)

// load reads a file in the folder repo, beside envs/dev, envs/prod and prod.tfvars.
func load(t *testing.T, content string) (*File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{"code.yaml": content, "envs/dev/main.tf": "", "envs/prod/main.tf": "", "prod.tfvars": ""} {
		path = filepath.Join("repo", path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join("repo", "code.yaml"))
}

var (
	dev       = aks.ClusterID("s1", "rg-dev", "dev")
	prod      = aks.ClusterID("s1", "rg-prod", "aks")
	otherProd = aks.ClusterID("s2", "rg-other", "aks")
)

const (
	header = "akshiftCode: 1\nclusters:\n"
	inDev  = ": {terraform: {dir: envs/dev}}\n"
)

func TestLocate(t *testing.T) {
	file, err := load(t, "---\n"+header+`
  DEV: &dev
    terraform: {dir: ./envs/dev/}
  rg-prod/aks:
    terraform:
      dir: envs/prod
      varFiles: [prod.tfvars]
      vars: {version: 1.30, zones: '["1"]', note: "", flag: no}
      workspace: prod
  `+string(otherProd)+": *dev\n---\n")
	if err != nil {
		t.Fatal(err)
	}
	got, err := file.Locate([]aks.ID{dev, prod, otherProd, aks.ClusterID("s1", "rg-dev", "unlisted")})
	want := Locations{
		dev.Key():       {Dir: filepath.FromSlash("repo/envs/dev")},
		otherProd.Key(): {Dir: filepath.FromSlash("repo/envs/dev")},
		prod.Key(): {
			Dir: filepath.FromSlash("repo/envs/prod"), VarFiles: []string{filepath.FromSlash("repo/prod.tfvars")},
			Vars: []string{"version=1.30", `zones=["1"]`, "note=", "flag=no"}, Workspace: "prod",
		},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestMistakes(t *testing.T) {
	terraform := func(lines ...string) string {
		return header + "  dev:\n    terraform:\n      " + strings.Join(lines, "\n      ") + "\n"
	}
	for content, want := range map[string]string{
		"# nothing\n":                                     " is empty: start it with `akshiftCode: 1`",
		"clusters: {}\n":                                  ":1: the file has no version",
		"- akshiftCode\n":                                 ":1: the file has no version",
		"new: key\nakshiftCode: 2\n":                      ":2: the file has version 2, and this akshift reads up to version 1: upgrade akshift",
		"akshiftCode: one\n":                              ":1: akshiftCode is not a version",
		header:                                            ":2: the file lists no cluster",
		header + "  - dev\n":                              ":3: clusters is not a mapping",
		header + "\tdev" + inDev:                          " is not YAML (line 3: ",
		header + "  dev" + inDev + "---\na: b\n":          ":4: a second YAML document starts here",
		header + "  dev" + inDev + "waves: []\n":          `:4: the file has an unknown key "waves": choose from akshiftCode, clusters`,
		header + "  dev" + inDev + "  Dev" + inDev:        ":4: Dev is on line 3 too: keep one of them",
		header + "  a/b/c" + inDev:                        `:3: "a/b/c" does not identify a cluster`,
		header + "  dev:\n":                               ":3: dev has no code",
		header + "  dev: {bicep: {dir: x}}\n":             `:3: dev has an unknown key "bicep": choose from terraform, manifests`,
		header + "  dev: {terraform: envs/dev}\n":         ":3: terraform is not a mapping",
		header + "  dev" + inDev + "  rg-dev/dev" + inDev: ":4: rg-dev/dev has an entry on line 3 too",
		header + "  aks" + inDev:                          ":3: aks matches both " + string(prod) + " and " + string(otherProd),
		terraform("workspace: dev"):                       ":5: terraform has no dir",
		terraform("dir:"):                                 ":5: dir must be a single, non-empty value",
		terraform("dir: envs/test"):                       ":5: there is no folder " + filepath.FromSlash("repo/envs/test"),
		terraform("dir: .", "varfiles: []"):               `:6: terraform has an unknown key "varfiles": choose from dir, varFiles, vars, workspace`,
		terraform("dir: .", "varFiles: prod.tfvars"):      ":6: varFiles is not a list",
		terraform("dir: .", "varFiles: [dev.tfvars]"):     ":6: there is no file " + filepath.FromSlash("repo/dev.tfvars"),
		terraform("dir: .", "<<: {workspace: a}"):         ":6: akshift does not support the merge key `<<`",
		terraform("dir: .", "vars: [a=hunter2]"):          ":6: vars is not a mapping",
		terraform("dir: .", "vars: {a=hunter2}"):          ":6: this is not a valid variable name",
		terraform("dir: .", "vars: {a: [hunter2]}"):       ":6: a needs a single value",
		terraform("dir: .", "vars: {a: *hunter2}"):        " is not YAML (unknown anchor referenced)",
		terraform("dir: .", "vars: {a: !hunter2 x}"):      ":6: a needs a single value",
	} {
		file, err := load(t, content)
		if err == nil {
			_, err = file.Locate([]aks.ID{dev, prod, otherProd})
		}
		if err == nil || !strings.Contains(err.Error(), "code.yaml"+want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s\ngives %v, want only %q", content, err, want)
		}
	}
}

func TestEveryMistakeIsNamedAtOnce(t *testing.T) {
	_, err := load(t, header+"  a: {terraform: {dir: x}}\n  b: {terraform: {dir: y}}\n")
	if err == nil || strings.Count(err.Error(), "there is no folder") != 2 {
		t.Errorf("got %v", err)
	}
}
