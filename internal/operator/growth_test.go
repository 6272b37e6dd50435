package operator_test

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/manifest"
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
				b.Helper()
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

// BenchmarkGrowthCheck checks stage two of each cluster of a fleet against a management cluster that has stage one.
func BenchmarkGrowthCheck(b *testing.B) {
	for _, to := range []string{"aso", "capz"} {
		testenv.Growth(b, to, 20, func(b *testing.B, size int) func() {
			b.Helper()
			clusters, s := testenv.Fleet(size, 1, 1), newHub(b)
			s.add("team", credential("aso-credential", clusters[0].ID().Subscription()))
			lifted := secondStage(b, s, clusters, options(to, false))
			return func() {
				m := s.manager()
				m.ReadOnce()
				for i, manifests := range lifted {
					if i%5 == 0 {
						m.Client = s.client() // A client waits between requests after its first hundred.
					}
					if a, found, err := m.Check(b.Context(), manifests); err != nil || len(found) > 0 || !a.LiveVerified {
						b.Fatalf("%s was not verified: %v, %v", clusters[i].Name(), found, err)
					}
				}
			}
		})
	}
}

// secondStage writes and applies the first stage of a fleet, and returns the manifests of the second.
func secondStage(b *testing.B, s *server, clusters []*aks.Cluster, opts operator.Options) []*operator.Manifests {
	b.Helper()
	dir := b.TempDir()
	open := func() *operator.Folder {
		folder, err := operator.OpenFolder(dir)
		if err != nil {
			b.Fatal(err)
		}
		return folder
	}
	opts.Fleet, opts.GitOps, opts.Folder = true, true, open()
	tree := opts.Folder.Tree()
	for _, c := range clusters {
		m := operator.Generate(c, opts)
		if found, err := tree.Add(m, false); err != nil || len(found) > 0 {
			b.Fatal(found, err)
		}
		for _, o := range manifest.Objects(m.Files) {
			s.store(o)
		}
	}
	if found, err := tree.Write(); err != nil || len(found) > 0 {
		b.Fatal(found, err)
	}
	s.reconcile()
	opts.Manage, opts.Folder = true, open()
	lifted, _, err := opts.Folder.Lift(clusters, opts)
	if err != nil {
		b.Fatal(err)
	}
	return lifted
}
