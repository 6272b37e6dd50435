package terraform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
)

// joined returns n copies of a text with commas between them, each with its number for every "{n}".
func joined(n int, text string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.ReplaceAll(text, "{n}", fmt.Sprint(i))
	}
	return strings.Join(all, ",\n")
}

// withPools returns an example cluster that has n node pools.
func withPools(tb testing.TB, n int) *aks.Cluster {
	tb.Helper()
	c := testenv.Example(tb, "payments-prod")
	for pool := c.Pools()[1]; len(c.Pools()) < n; {
		c.Resource = c.WithPool(aks.Pool{Resource: pool.WithID(c.ID().Child("agentPools", fmt.Sprint("pool", len(c.Pools()))))})
	}
	return c
}

func BenchmarkGrowth(b *testing.B) {
	for _, tc := range []struct {
		name    string
		usual   int
		prepare func(*testing.B, int) func()
	}{
		// AKS allows 100 node pools.
		{"generate by node pools", 10, generating},
		{"sync by node pools", 10, syncingThree},
		{"address by for_each entries", 30, adoptingBeside},
		{"state by resources", 1000, readingState},
		{"plan by resources", 1000, readingPlan},
	} {
		testenv.Growth(b, tc.name, tc.usual, tc.prepare)
	}
}

// Each edit is checked by evaluating all the code again, so the cost grows with edits times resources.
// This is the worst case: as many node pools as AKS allows, and an edit in each.
func BenchmarkSyncEveryPool(b *testing.B) {
	job := syncing(b, 100, 100)
	for b.Loop() {
		job()
	}
}

// generating does all the work from a file's bytes to the code's.
func generating(b *testing.B, pools int) func() {
	b.Helper()
	file, err := snapshot.Marshal(withPools(b, pools))
	if err != nil {
		b.Fatal(err)
	}
	return func() {
		clusters, err := snapshot.Read("file", bytes.NewReader(file))
		if err != nil || len(Generate(clusters[0], Options{}).Imports) < pools {
			b.Fatal("not every pool is imported:", err)
		}
	}
}

func syncingThree(b *testing.B, pools int) func() {
	b.Helper()
	return syncing(b, pools, 3)
}

// syncing compares every node pool, and edits the last few.
func syncing(b *testing.B, pools, drifted int) func() {
	b.Helper()
	before, edits := withPools(b, pools), testenv.Edits{}
	for i := pools - drifted; i < pools; i++ {
		edits[fmt.Sprintf("agentPoolProfiles.%d.maxPods", i)] = "99"
	}
	after := testenv.Edit(before, edits)
	root := rootWith(b, map[string]string{"main.tf": allCode(Generate(before, Options{}))})
	return func() {
		if compared, _ := compareOnce(b, root, after); len(compared.Drift) != drifted || strings.Count(compared.Diff, "= 99") != drifted {
			b.Fatal(compared.Drift, compared.Diff)
		}
	}
}

// adoptingBeside adds a cluster to a map that has others.
func adoptingBeside(b *testing.B, entries int) func() {
	b.Helper()
	layout := testenv.ExtractWithModule(b, testenv.Repo(b, "internal/terraform/testdata/address/new_key_in_locals.txtar")[0])
	b.Chdir(layout.Top)
	root, c, path := rootOf(layout), layout.Drifted(b), filepath.Join(layout.Dir, "main.tf")
	others := joined(entries, `stage{n} = { name = "stage{n}", group = "rg-stage{n}" }`)
	code := strings.Replace(string(testenv.Read(b, path)), "clusters = {", "clusters = {\n"+others, 1)
	if err := os.WriteFile(path, []byte(code), 0o600); err != nil {
		b.Fatal(err)
	}
	address, err := source.ParseAddress(layout.Address)
	if err != nil {
		b.Fatal(err)
	}
	options := EditorOptions{Root: root, Dir: root.Dir, Progress: ui.NewWriter(io.Discard)}
	return func() {
		if a, found, err := options.Adopt(b.Context(), c, address, nil, finding.Overrides{}); err != nil || len(a.Files) != 2 {
			b.Fatal(found, err)
		}
	}
}

// readingState looks up every resource of a state, as an adoption does for each that it may import.
func readingState(b *testing.B, resources int) func() {
	b.Helper()
	cluster := aks.ClusterID("s", "rg", "aks")
	raw := []byte(`{"resources": [` + joined(resources, `{"mode": "managed", "type": "azurerm_kubernetes_cluster_node_pool", "name": "p{n}",
		"instances": [{"attributes": {"name": "p{n}", "id": "`+string(cluster)+`/agentPools/p{n}"}}]}`) + "]}")
	return func() {
		state, err := parseState(raw, "the benchmark")
		if err != nil || len(state.applied()) != resources {
			b.Fatal("not every resource is read:", err)
		}
		for _, h := range state.of(cluster) {
			if !state.Holds(h.Address) || state.idAt(h.Address) != h.ID || state.addressOf(h.ID) != h.Address {
				b.Fatal("the state lacks", h)
			}
		}
	}
}

// readingPlan checks a plan that updates every resource, as each command does with its own plans.
func readingPlan(b *testing.B, resources int) func() {
	b.Helper()
	cluster := aks.ClusterID("s", "rg", "aks")
	pool := `{"id": "` + string(cluster) + `/agentPools/p{n}", "node_count": `
	raw := []byte(`{"format_version": "1.2", "resource_changes": [` + joined(resources, `{"mode": "managed", "type": "azurerm_kubernetes_cluster_node_pool",
		"address": "azurerm_kubernetes_cluster_node_pool.p{n}", "change": {"actions": ["update"], "before": `+pool+`1}, "after": `+pool+`2}}}`) + "]}")
	return func() {
		plan := &Plan{content: new(tfjson.Plan)}
		if err := json.Unmarshal(raw, plan.content); err != nil {
			b.Fatal(err)
		}
		_, refused := new(Replacement).Judge(plan)
		if len(plan.ImportFindings()) != resources || len(refused) != resources || len(plan.outcome(cluster, nil).Changes) != resources {
			b.Fatal("not every change is reported")
		}
	}
}
