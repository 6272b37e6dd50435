package terraform

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func rootOf(l testenv.Layout) source.Root {
	return source.Root{Dir: l.Dir, VarFiles: l.VarFiles, Vars: l.Vars, Getenv: l.Getenv}
}

// compareOnce compares code with a cluster, and makes the whole edit in memory.
func compareOnce(tb testing.TB, root source.Root, c *aks.Cluster) (editor.Comparison, finding.List) {
	tb.Helper()
	code, found, err := EditorOptions{Root: root, Dir: root.Dir, Progress: ui.NewWriter(io.Discard)}.OpenSync(tb.Context(), c)
	if code == nil {
		tb.Fatal(found, err)
	}
	compared, found, err := code.Compare(func(editor.Drift) bool { return true })
	if err != nil {
		tb.Fatal(err)
	}
	return compared, found
}

// syncOnce writes that edit.
func syncOnce(tb testing.TB, root source.Root, c *aks.Cluster) (editor.Comparison, finding.List) {
	tb.Helper()
	compared, found := compareOnce(tb, root, c)
	if err := safefile.Apply(compared.Files...); err != nil {
		tb.Fatal(err)
	}
	return compared, found
}

// Each file in testdata/sync holds code, how its cluster has drifted, and in want what sync makes of that. Real
// Terraform judges those that end with no drift, in the end-to-end tests.
func TestSyncLayouts(t *testing.T) {
	for _, path := range testenv.Repo(t, "internal/terraform/testdata/sync/*.txtar") {
		t.Run(testenv.Stem(path), func(t *testing.T) {
			layout := testenv.ExtractLayout(t, path)
			t.Chdir(layout.Top)
			root, c := rootOf(layout), layout.Drifted(t)
			first, found := syncOnce(t, root, c)

			var got strings.Builder
			manual := 0
			for _, d := range first.Drift {
				harm := map[bool]string{true: ", harmful"}[d.Harmful]
				fmt.Fprintf(&got, "%s %s at %s: %s → %s (%s%s) %s\n", d.Resource, d.Attribute, d.At, d.Shown(d.Code), d.Shown(d.Live), d.Impact, harm, d.Effect)
				if d.Fix != editor.Edited {
					fmt.Fprintf(&got, "  %s\n", d.Why)
					manual++
				}
			}
			for _, s := range first.LeftAlone {
				fmt.Fprintf(&got, "%s: %s %s. %s\n", s.Reason, s.Resource, s.Setting, s.Detail)
			}
			for _, f := range found {
				fmt.Fprintf(&got, "%s %s: %s\n", f.Code, f.Subject, f.Message)
			}
			layout.Archive.Files = append(layout.Archive.Files, txtar.File{Name: "want", Data: []byte(got.String() + first.Diff)})
			testenv.Golden(t, "internal/terraform/testdata/sync/"+filepath.Base(path), string(txtar.Format(layout.Archive)))

			if second, _ := syncOnce(t, root, c); second.Diff != "" || len(second.Drift) != manual {
				t.Errorf("%d differences were left, and a second sync finds %+v\n%s", manual, second.Drift, second.Diff)
			}
		})
	}
}

func TestSecondSyncChangesNothing(t *testing.T) {
	layouts := testenv.Repo(t, "internal/terraform/testdata/sync/*.txtar")
	testenv.Property(t, func(r *rapid.T) {
		layout := testenv.ExtractLayout(t, rapid.SampledFrom(layouts).Draw(r, "layout"))
		t.Chdir(layout.Top)
		root, c := rootOf(layout), testenv.EditedInPortal(r, layout.Drifted(t))
		first, _ := syncOnce(t, root, c)
		manual := xslices.Filter(first.Drift, func(d editor.Drift) bool { return d.Fix != editor.Edited })
		if second, _ := syncOnce(t, root, c); second.Diff != "" || len(second.Drift) != len(manual) {
			r.Fatalf("after\n%s\nwhich leaves %+v, there is %+v\n%s", first.Diff, manual, second.Drift, second.Diff)
		}
	})
}

func BenchmarkSync(b *testing.B) {
	before := testenv.Example(b, "payments-prod")
	after := testenv.Edit(before, testenv.Edits{"/tags.cost": `"42"`, "/sku.tier": `"Premium"`, "agentPoolProfiles.0.nodeLabels": `{"team": "pay"}`})
	run := func(name string, root source.Root, c *aks.Cluster) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if compared, _ := compareOnce(b, root, c); compared.Diff == "" {
					b.Fatal(compared.Drift)
				}
			}
		})
	}
	run("as adopted", rootWith(b, map[string]string{"main.tf": allCode(Generate(before, Options{}))}), after)
	for _, name := range []string{"module_upgrade", "module_new_pool", "dynamic_blocks"} {
		layout := testenv.ExtractLayout(b, testenv.Repo(b, "internal/terraform/testdata/sync/"+name+".txtar")[0])
		b.Chdir(layout.Top)
		run(name, rootOf(layout), layout.Drifted(b))
	}
}
