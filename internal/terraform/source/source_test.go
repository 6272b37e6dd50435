package source

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
)

var (
	prod   = aks.ClusterID("s", "rg-prod", "prod")
	cilium = aks.Network{Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: "100.64.0.0/16"}
)

func extract(tb testing.TB, files []txtar.File) string {
	tb.Helper()
	dir := tb.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
		tb.Fatal(err)
	}
	return dir
}

func rootAt(dir string) Root { return Root{Dir: dir, Getenv: func(string) string { return "" }} }

// Each file in testdata holds code, and in want the edit that migrates the cluster prod. Real
// Terraform judges those that name other deployments, in the end-to-end tests.
func TestEditNetwork(t *testing.T) {
	for _, path := range testenv.Repo(t, "internal/terraform/source/testdata/*.txtar") {
		t.Run(testenv.Stem(path), func(t *testing.T) {
			layout := testenv.ExtractLayout(t, path)
			t.Chdir(layout.Top)
			root := Root{Dir: layout.Dir, VarFiles: layout.VarFiles, Vars: layout.Vars, Getenv: layout.Getenv}
			goal := Goal{Network: cilium}
			if layout.To == "overlay" {
				goal.Network = aks.Network{Mode: aks.Overlay, Engine: aks.NoEngine, PodCIDR: "10.244.0.0/16"}
			}

			var got bytes.Buffer
			if c, err := root.Find(prod, layout.Address); err != nil {
				fmt.Fprintln(&got, err)
			} else {
				describe(t, &got, c, goal)
			}
			layout.Archive.Files = append(layout.Archive.Files, txtar.File{Name: "want", Data: got.Bytes()})
			testenv.Golden(t, "internal/terraform/source/testdata/"+filepath.Base(path), string(txtar.Format(layout.Archive)))
		})
	}
}

func describe(t *testing.T, out *bytes.Buffer, c *Cluster, goal Goal) {
	t.Helper()
	edit := c.Edit(goal)
	fmt.Fprintf(out, "%s at %s, guarded %t, var files %v, pools %v\n", c.Address, c.At, c.Guarded, c.Root.VarFiles, c.Pools)
	for _, h := range edit.Manual {
		fmt.Fprintf(out, "%s: set %s to %s: %s\n", h.At, h.Name, h.Value, strings.TrimSpace(h.Why+" "+h.Module))
	}
	for _, f := range edit.Files {
		fmt.Fprintln(out, f.Path)
		for line := range strings.Lines(udiff.Unified("", "", string(f.Old), string(f.New))) {
			if (line[0] == '+' || line[0] == '-') && line[1] != line[0] {
				out.WriteString(line)
			}
		}
	}
	write(t, edit)
	if len(edit.Files) == 0 {
		return
	}
	if again := again(t, c, goal); again.Needed() {
		t.Errorf("the edit is incomplete: %s, %v", again.Files, again.Manual)
	}
}

// again reads a cluster's code anew, and returns the edit for a goal.
func again(t *testing.T, c *Cluster, goal Goal) Edit {
	t.Helper()
	fresh, err := c.Root.Find(prod, "")
	if err != nil {
		t.Fatal(err)
	}
	return fresh.Edit(goal)
}

func write(tb testing.TB, edit Edit) {
	tb.Helper()
	for _, f := range edit.Files {
		if err := os.WriteFile(f.Path, f.New, 0o644); err != nil {
			tb.Fatal(err)
		}
	}
}

const plain = `# The cluster.
resource "azurerm_kubernetes_cluster" "main" {
  name = "prod"

  network_profile {
    network_plugin = "kubenet" # for now
    network_policy = "calico"
  }
}
`

// editsOf returns a file after each step from kubenet with Calico to overlay with Calico.
func editsOf(t *testing.T, content string) (steps []string) {
	t.Helper()
	dir := extract(t, []txtar.File{{Name: "main.tf", Data: []byte(content)}})
	c, err := rootAt(dir).Find(prod, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range []aks.Network{{Mode: aks.Kubenet, Engine: aks.NoEngine}, {Mode: aks.Overlay, Engine: aks.NoEngine}, {Mode: aks.Overlay, Engine: aks.Calico}} {
		n.PodCIDR = "10.244.0.0/16"
		write(t, again(t, c, Goal{Network: n}))
		steps = append(steps, string(testenv.Read(t, filepath.Join(dir, "main.tf"))))
	}
	return steps
}

func TestCodeFollowsEachStep(t *testing.T) {
	steps := editsOf(t, plain)
	for i, want := range []string{"network_policy = null", `network_plugin_mode = "overlay"`, `network_policy      = "calico"`} {
		if !strings.Contains(steps[i], want) || !strings.Contains(steps[i], "# for now") {
			t.Errorf("after step %d the code lacks %s, or its comment:\n%s", i+1, want, steps[i])
		}
	}
}

func TestFilesKeepTheirForm(t *testing.T) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(strings.TrimPrefix(s, "\ufeff")), " ") }
	want := squeeze(editsOf(t, plain)[2])
	for name, tc := range map[string]struct {
		content string
		kept    func(string) bool
	}{
		"CRLF":         {strings.ReplaceAll(plain, "\n", "\r\n"), func(s string) bool { return strings.Count(s, "\n") == strings.Count(s, "\r\n") }},
		"BOM":          {"\ufeff" + plain, func(s string) bool { return strings.HasPrefix(s, "\ufeff") }},
		"tabs":         {strings.ReplaceAll(plain, "  ", "\t"), func(s string) bool { return !strings.Contains(s, "\n ") }},
		"no last line": {strings.TrimSpace(plain), func(s string) bool { return strings.HasSuffix(s, "}") }},
	} {
		if got := editsOf(t, tc.content)[2]; squeeze(got) != want || !tc.kept(got) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// fuzzed finds the cluster in any text, or skips the test.
func fuzzed(t *testing.T, content string) *Cluster {
	t.Helper()
	if rest := strings.NewReplacer("resource", "", "profile", "").Replace(content); strings.Contains(rest, "source") || strings.Contains(rest, "file") {
		t.Skip("it could name any folder")
	}
	root := rootAt(extract(t, []txtar.File{{Name: "main.tf", Data: []byte(content)}}))
	c, err := root.Find(prod, "")
	if err != nil {
		t.Skip(err)
	}
	return c
}

// FuzzEditNetwork requires that an edit gives code that parses, and says what was asked.
func FuzzEditNetwork(f *testing.F) {
	f.Add(plain)
	for _, path := range testenv.Repo(f, "internal/terraform/source/testdata/*.txtar") {
		f.Add(string(txtar.Parse(testenv.Read(f, path)).Files[0].Data))
	}
	f.Fuzz(func(t *testing.T, content string) {
		c := fuzzed(t, content)
		edit := c.Edit(Goal{Network: cilium})
		if len(edit.Files) == 0 {
			return
		}
		write(t, edit)
		if again := again(t, c, Goal{Network: cilium}); again.Needed() {
			t.Errorf("the edit is incomplete: %+v", again)
		}
	})
}

func TestYAMLKeepsItsForm(t *testing.T) {
	const code = `locals { net = yamldecode(file("net.yaml")) }
resource "azurerm_kubernetes_cluster" "main" {
  name = "prod"
  network_profile {
    network_plugin      = local.net.plugin
    network_plugin_mode = try(local.net.mode, null)
  }
}`
	for before, want := range map[string]string{
		"plugin: kubenet":                       "plugin: azure\nmode: overlay",
		"\ufeffplugin: kubenet\r\n":             "\ufeffplugin: azure\r\nmode: overlay\r\n",
		"---\nplugin: \"kubenet\"\nmode: ~\n":   "---\nplugin: \"azure\"\nmode: overlay\n",
		"{ plugin: kubenet }\n":                 "{ plugin: azure, mode: overlay }\n",
		"plugin: &p kubenet\nmode: # unset\n":   "plugin: &p azure\nmode: overlay # unset\n",
		"old: &old kubenet\nplugin: *old # a\n": "old: &old kubenet\nplugin: azure # a\nmode: overlay\n",
	} {
		dir := extract(t, []txtar.File{{Name: "main.tf", Data: []byte(code)}, {Name: "net.yaml", Data: []byte(before)}})
		c, err := rootAt(dir).Find(prod, "")
		if err != nil {
			t.Fatal(err)
		}
		edit := c.Edit(Goal{Network: aks.Network{Mode: aks.Overlay, Engine: aks.NoEngine, PodCIDR: "10.244.0.0/16"}})
		if len(edit.Files) != 1 || string(edit.Files[0].New) != want {
			t.Errorf("%q: got %q, %v", before, edit.Files, edit.Manual)
		}
	}
}

func TestEndlessCodeIsRefused(t *testing.T) {
	// Each module calls the next twice.
	files := []txtar.File{{Name: "m40/main.tf", Data: []byte(plain)}}
	for i := range 40 {
		files = append(files, txtar.File{Name: fmt.Sprintf("m%d/main.tf", i), Data: fmt.Appendf(nil, "module \"a\" {\n source = \"../m%d\"\n count = 2\n}", i+1)})
	}
	if _, err := rootAt(filepath.Join(extract(t, files), "m0")).Find(prod, ""); err == nil || !strings.Contains(err.Error(), "more than 200000 resource instances") {
		t.Errorf("the error is %v", err)
	}
}
