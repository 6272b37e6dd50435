package verify_test

import (
	"context"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// A layout puts the manifests of clusters into the folder m, and perhaps earlier ones into base.
type layout func(clusters []*aks.Cluster, yaml func(*aks.Cluster) string) tree

func oneFile(clusters []*aks.Cluster, yaml func(*aks.Cluster) string) tree {
	return tree{"m/all.yaml": docs(xslices.Map(clusters, yaml)...)}
}

func kustomizations(clusters []*aks.Cluster, yaml func(*aks.Cluster) string) tree {
	files := tree{}
	for _, c := range clusters {
		files["m/"+c.Name()+"/all.yaml"], files["m/"+c.Name()+"/kustomization.yaml"] = yaml(c), "resources: [all.yaml]\n"
	}
	return files
}

func oneRoot(clusters []*aks.Cluster, yaml func(*aks.Cluster) string) tree {
	names := xslices.Map(clusters, (*aks.Cluster).Name)
	return kustomizations(clusters, yaml).with(tree{"m/kustomization.yaml": "resources: [" + strings.Join(names, ", ") + "]\n"})
}

// appliedBy returns the layout in which each cluster's folder has an object of Flux or Argo CD.
func appliedBy(controller func(name, path string) string) layout {
	return func(clusters []*aks.Cluster, yaml func(*aks.Cluster) string) tree {
		files := kustomizations(clusters, yaml).with(tree{".git/HEAD": ""})
		for _, c := range clusters {
			files["m/apps/"+c.Name()+".yaml"] = controller(c.Name(), "m/"+c.Name())
		}
		return files
	}
}

func byFlux(name, path string) string {
	return flux(name, path, "prune: true\npostBuild: {substitute: {team: shop}}")
}

func byArgo(name, path string) string {
	return fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: {source: {path: %s}}\n", name, path)
}

// withBase returns a layout that also has the manifests from before each cluster lost all but its first node pool.
func withBase(place layout) layout {
	return func(clusters []*aks.Cluster, yaml func(*aks.Cluster) string) tree {
		files := place(clusters, func(c *aks.Cluster) string { return yaml(testenv.WithPoolCount(c, 1)) })
		for name, content := range place(clusters, yaml) {
			files[path.Join("base", name)] = content
		}
		return files
	}
}

// BenchmarkGrowthManifests reads and verifies manifests in which every node pool changes, or with a base is removed.
func BenchmarkGrowthManifests(b *testing.B) {
	clusters := func(n int) []*aks.Cluster { return testenv.Fleet(n, 1, 1) }
	pools := func(n int) []*aks.Cluster { return []*aks.Cluster{testenv.WithPoolCount(clusters(1)[0], n)} }
	all, plain := []*operator.Route{operator.ASO, operator.CAPZ, operator.Legacy}, []*operator.Route{operator.ASO}
	for _, tc := range []struct {
		name   string
		routes []*operator.Route
		usual  int
		live   func(size int) []*aks.Cluster
		place  layout
	}{
		{"clusters in one file", all, 40, clusters, oneFile},
		{"node pools", all, 20, pools, oneFile},
		{"kustomizations", all, 20, clusters, kustomizations},
		{"kustomizations under one root", plain, 20, clusters, oneRoot},
		{"Flux Kustomizations", plain, 20, clusters, appliedBy(byFlux)},
		{"Argo CD Applications", plain, 20, clusters, appliedBy(byArgo)},
		{"clusters with a base", plain, 40, clusters, withBase(oneFile)},
		{"node pools with a base", plain, 20, pools, withBase(oneFile)},
		{"Flux Kustomizations with a base", plain, 20, clusters, withBase(appliedBy(byFlux))},
	} {
		for _, route := range tc.routes {
			testenv.Growth(b, tc.name+"/"+route.Name, tc.usual, func(b *testing.B, size int) func() {
				b.Helper()
				live := tc.live(size)
				return verifying(b, live, tc.place(live, func(c *aks.Cluster) string { return withLargerDisks(c, route) }))
			})
		}
	}
}

// withLargerDisks returns the manifests of a cluster, with a change to each node pool that Azure rejects.
func withLargerDisks(c *aks.Cluster, route *operator.Route) string {
	login := capz.Login{ClientID: "6f1d2c3b-0a49-4c57-8e61-2b7d9a3c5e10", TenantID: "1b8e4a72-93c5-4d06-a7f1-5c2e8d6b4a39"}
	objects := manifest.Objects(operator.Generate(c, operator.Options{Route: route, Login: login}).Files)
	for i, o := range objects {
		if aso.KindOf(o) == aso.Pool { // Its removal then deletes the node pool.
			objects[i] = aso.WithPolicy(o, aso.Manage)
		}
	}
	return swap(string(manifest.File{Objects: objects}.YAML()), "osDiskSizeGB: 128", "osDiskSizeGB: 256")
}

// verifying writes files, and returns the job that must find one harmful change for each live node pool.
func verifying(b *testing.B, live []*aks.Cluster, files tree) func() {
	b.Helper()
	b.Chdir(b.TempDir())
	if err := files.write("."); err != nil {
		b.Fatal(err)
	}
	base, byName, pools := "", map[string]*aks.Cluster{}, 0
	for name := range files {
		if strings.HasPrefix(name, "base/") {
			base = "base"
		}
	}
	for _, c := range live {
		byName[c.Name()], pools = c, pools+len(c.Pools())
	}
	read := func(ctx context.Context, ref string) (*aks.Cluster, error) { return byName[path.Base(ref)], ctx.Err() }
	harmful := func(f finding.Finding) bool {
		return f.Code == finding.ChangeRejected || f.Code == finding.ChangeReplaces
	}
	return func() {
		change, err := gitops.LoadChange(b.Context(), []string{"m"}, base, gitops.Options{Relevant: verify.Relevant})
		if err != nil {
			b.Fatal(err)
		}
		r, err := verify.Repository(b.Context(), change, read)
		if err != nil {
			b.Fatal(err)
		}
		if found := len(xslices.Filter(r.Findings, harmful)); found != pools || r.Counts.Undecided > 0 {
			b.Fatalf("found %d harmful changes in %d node pools:\n%.2000s", found, pools, transcript(r))
		}
	}
}

// numbered returns n copies of a text, each with its number in the place of @@.
func numbered(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "@@", fmt.Sprint(i))
	}
	return strings.Join(copies, separator)
}

// BenchmarkGrowthPlans verifies plans that have one finding for each item of their size.
func BenchmarkGrowthPlans(b *testing.B) {
	distinct := func(entry fmt.Stringer) string {
		return swap(entry.String(), `"prod"`, `"prod@@"`, "/prod", "/prod@@", `.x"`, `.x@@"`)
	}
	plan := func(entries ...string) string {
		return `{"format_version": "1.2", "resource_changes": [` + strings.Join(entries, ",") + "]}"
	}
	many := func(entry string, others ...string) func(int) string {
		return func(n int) string { return plan(append(others, numbered(n, entry, ","))...) }
	}
	cluster, quiet := distinct(planned("cluster", "update", `default_node_pool.0.vm_size="D8"`)), planned("cluster", "no-op").String()
	for _, tc := range []struct {
		name  string
		usual int
		input func(size int) string
	}{
		{"clusters", 500, many(cluster)},
		{"node pools", 200, many(swap(pool("update", "node_count=3").String(), "work", "work@@", `.x"`, `.x@@"`), quiet)},
		{"other resources", 2000, many(swap(planned("subnet", "delete").String(), "nodes", "apps@@", `.x"`, `.x@@"`), quiet)},
		{"azapi clusters", 100, many(distinct(armCluster("update", `body.properties.kubernetesVersion="1.34"`)))},
		{"azapi node pools in one body", 20, func(n int) string {
			profiles := func(side, count string) string {
				profile := `{"name": "p@@", "mode": "System", "vmSize": "D4", "count": ` + count + `}`
				return "/change." + side + ".body.properties.agentPoolProfiles=[" + numbered(n, profile, ",") + "]"
			}
			return plan(armCluster("update", profiles("before", "2"), profiles("after", "3")).String())
		}},
		{"pod routes", 200, func(n int) string {
			route := swap(podRoute, "____", "____@@")
			deletion := deletionOf(table, "routes/"+swap(toPods, "____", "____@@")).String()
			return many(swap(deletion, `.x"`, `.x@@"`), quiet, routeTable("no-op",
				"route=["+numbered(n, route, ",")+"]", "/change.before.route=["+numbered(n, route, ",")+"]").String())(n)
		}},
		{"Terragrunt units", 200, func(n int) string { return numbered(n, logFormats["pretty"]("stdout", "unit@@", plan(cluster)), "") }},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, size int) func() {
			b.Helper()
			data := []byte(tc.input(size))
			return func() {
				r, err := verify.Plan(data)
				if err != nil {
					b.Fatal(err)
				}
				if len(r.Findings) != size || r.Counts.Undecided > 0 {
					b.Fatalf("got %d findings, want %d:\n%.2000s", len(r.Findings), size, transcript(r))
				}
			}
		})
	}
}
