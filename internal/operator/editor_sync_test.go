package operator_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

// depot returns the cluster that the scenarios start from, with a merge patch of its document or of a child, by name.
func depot(patches jsondoc.Value) *aks.Cluster {
	id := aks.ClusterID("3c9d1f70-52ab-4e68-9d14-7b20c5e8a6f3", "rg-depot", "depot")
	resources := jsondoc.MustParse(`{
		"": {"location": "northeurope", "identity": {"type": "SystemAssigned"},
			"properties": {"dnsPrefix": "depot", "kubernetesVersion": "1.33.2", "nodeResourceGroup": "MC_rg-depot_depot_northeurope"}},
		"agentPools/core": {"properties": {"mode": "System", "count": 2, "vmSize": "Standard_D4s_v5", "orchestratorVersion": "1.33.2", "maxPods": 110}}}`)
	var catalog aks.Catalog
	for name, doc := range resources.Merge(patches).Fields() {
		catalog.Add(aks.Resource{Doc: doc}.WithID(aks.ID(strings.TrimSuffix(string(id)+"/"+name, "/"))))
	}
	c := catalog.Cluster(id)
	c.Listed = []aks.Part{aks.PartMaintenance, aks.PartExtensions, aks.PartTrustedAccess, aks.PartFleet}
	return c
}

// TestSyncScenarios runs each archive in testdata/sync. It is a checkout, whose folder m or "dir:" is
// synced with the cluster that live.json makes of [depot], all of it or the property "only:".
func TestSyncScenarios(t *testing.T) {
	for _, path := range testenv.Repo(t, "internal/operator/testdata/sync/*.txtar") {
		t.Run(testenv.Stem(path), func(t *testing.T) {
			archive := txtar.Parse(testenv.Read(t, path))
			options := map[string]string{"dir": "m"}
			for line := range strings.Lines(string(archive.Comment)) {
				key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
				options[key] = value
			}
			c := depot(jsondoc.MustParse(string(archive.Files[0].Data)))
			files := xslices.Map(archive.Files[1:], func(f txtar.File) safefile.File { return safefile.File{Name: f.Name, Data: f.Data} })
			t.Chdir(written(t, append(files, safefile.File{Name: ".git/HEAD"})))

			selected := func(d editor.Drift) bool { return options["only"] == "" || d.Property == options["only"] }
			e := opened(t, options["dir"], c)
			comparison, found, err := e.Compare(selected)
			if err != nil {
				t.Fatal(err)
			}
			rehearsal, _, err := e.RehearseSync(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if err := safefile.Apply(comparison.Files...); err != nil {
				t.Fatal(err)
			}
			if proof, _, err := e.Prove(t.Context()); err != nil || proof.Plan.String() != rehearsal.String() {
				t.Errorf("the rehearsal says %q, and the proof %q, %v", rehearsal, proof.Plan, err)
			}
			if again, _, err := e.Compare(selected); err != nil || again.Diff != "" {
				t.Errorf("a second sync: %v\n%s", err, again.Diff)
			}
			got := transcript(comparison, found) + "plan: " + rehearsal.String() + "\n" + comparison.Diff
			if strings.Contains(got, "hunter2") {
				t.Errorf("a secret shows:\n%s", got)
			}
			t.Chdir(filepath.Dir(path))
			testenv.Golden(t, "internal/operator/testdata/sync/"+testenv.Stem(path)+".want", got)
		})
	}
}

func transcript(c editor.Comparison, found finding.List) string {
	var out strings.Builder
	for _, d := range c.Drift {
		fmt.Fprintf(&out, "%s: %s: %s %s: %s → %s: %s, harmful %t\n", d.Fix, d.At, d.Resource, d.Attribute, d.Shown(d.Code), d.Shown(d.Live), d.Impact, d.Harmful)
		if d.Fix == editor.ByHand {
			fmt.Fprintf(&out, "  %s %s\n", d.Effect, d.Why)
		}
	}
	for _, l := range c.LeftAlone {
		fmt.Fprintf(&out, "%s: %s %s: %s\n", l.Reason, l.Resource, l.Setting, l.Detail)
	}
	for _, f := range found {
		fmt.Fprintf(&out, "%s %s: %s:%d: %s\n", f.Severity, f.Code, f.File, f.Line, f.Message)
	}
	return out.String()
}

func TestSecondSyncChangesNothing(t *testing.T) {
	before := testenv.WithOwnNetwork(depot(jsondoc.MustParse(`{
		"": {"sku": {"name": "Base", "tier": "Standard"}, "tags": {"team": "yard"}, "properties": {"networkProfile": {"networkPlugin": "azure"}}},
		"agentPools/work": {"properties": {"mode": "User", "count": 1, "vmSize": "Standard_D8s_v5", "nodeTaints": ["c=d:NoExecute"]}}}`)))
	files := map[*operator.Route][]safefile.File{}
	for _, route := range operator.Routes {
		files[route] = testenv.Commented(adopted(before, route))
	}
	testenv.Property(t, func(r *rapid.T) {
		route, after := rapid.SampledFrom(operator.Routes).Draw(r, "route"), testenv.EditedInPortal(r, before)
		var dir string
		if rapid.Bool().Draw(r, "in an overlay") && route != operator.Legacy {
			dir = filepath.Join(written(t, testenv.Overlays(files[route])), "prod")
		} else {
			dir = written(t, files[route])
		}
		first := synced(t, dir, after)
		second, _ := compared(t, dir, after)
		// The pool that was renamed is gone, which is for the user to settle.
		if second.Diff != "" || slices.ContainsFunc(second.Drift, func(d editor.Drift) bool { return !strings.Contains(d.Effect, "does not exist in Azure") }) {
			r.Fatalf("after\n%s\nthere is %+v\n%s", first.Diff, second.Drift, second.Diff)
		}
	})
}

func BenchmarkSync(b *testing.B) {
	before := testenv.Example(b, "payments-prod")
	after := testenv.Edit(before, testenv.Edits{
		"/tags.cost": `"42"`, "/sku.tier": `"Premium"`, "agentPoolProfiles.0.nodeLabels": `{"team": "pay"}`,
	})
	for _, route := range []*operator.Route{operator.ASO, operator.CAPZ} {
		files := adopted(before, route)
		for style, dir := range map[string]string{"as adopted": written(b, files), "in an overlay": filepath.Join(written(b, testenv.Overlays(files)), "prod")} {
			b.Run(route.Name+" "+style, func(b *testing.B) {
				for b.Loop() {
					if comparison, _ := compared(b, dir, after); len(comparison.Drift) != 3 || comparison.Diff == "" {
						b.Fatal(comparison.Drift)
					}
				}
			})
		}
	}
}
