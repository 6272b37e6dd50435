package operator_test

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/testenv"
)

// BenchmarkGrowthSync finds the drift of one cluster's manifests, and works out the edit.
func BenchmarkGrowthSync(b *testing.B) {
	one := testenv.Fleet(1, 1, 1)[0]
	// A case returns the files, the folder to sync, the live cluster, and how many differences there are.
	type input func(route *operator.Route, size int) (files []safefile.File, dir string, live *aks.Cluster, drift int)
	for _, tc := range []struct {
		name  string
		usual int
		input input
	}{
		{"node pools that drifted", 10, func(route *operator.Route, n int) ([]safefile.File, string, *aks.Cluster, int) {
			live := testenv.Edit(one, testenv.Edits{"agentPoolProfiles.0.maxPods": "50", "agentPoolProfiles.1.maxPods": "50"})
			return adopted(testenv.WithPoolCount(one, n), route), ".", testenv.WithPoolCount(live, n), n
		}},
		{"node pools to add", 5, func(route *operator.Route, n int) ([]safefile.File, string, *aks.Cluster, int) {
			return adopted(one, route), ".", testenv.WithPoolCount(one, len(one.Pools())+n), n
		}},
		{"clusters in the checkout", 20, func(route *operator.Route, n int) ([]safefile.File, string, *aks.Cluster, int) {
			files := []safefile.File{{Name: ".git/HEAD"}}
			for _, c := range testenv.Fleet(n, 1, 1) {
				for _, f := range adopted(c, route) {
					files = append(files, safefile.File{Name: path.Join(c.Name(), f.Name), Data: f.Data})
				}
			}
			return files, one.Name(), testenv.Edit(one, testenv.Edits{"/sku.tier": `"Premium"`}), 1
		}},
	} {
		for _, route := range []*operator.Route{operator.ASO, operator.CAPZ} {
			testenv.Growth(b, tc.name+"/"+route.Name, tc.usual, func(b *testing.B, size int) func() {
				files, dir, live, drift := tc.input(route, size)
				dir = filepath.Join(written(b, files), dir)
				return func() {
					comparison, _ := compared(b, dir, live)
					if len(comparison.Drift) != drift || strings.Count(comparison.Diff, "\n+ ") < drift {
						b.Fatalf("got %d differences, want %d, each with an edit:\n%.2000s", len(comparison.Drift), drift, comparison.Diff)
					}
				}
			})
		}
	}
}
