package operator

import (
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// liveIndex is an inventory arranged by name, so that to check one cluster of a fleet does not expand the objects of all the others.
type liveIndex struct {
	*capz.Index
	graph capz.Graph
	// named holds positions in the graph under the names of the ASO objects that each leads to, of their
	// resources and of their clusters. Under "" are those whose cluster has no name.
	named map[string][]int
	// held lists each ManagedCluster that an object of CAPZ leads to. Its ID may be in the wrong subscription or group.
	held []capz.Resource
}

// indexed returns the index of an inventory. Any cluster will do: it decides no name.
func (m *ManagementCluster) indexed(ctx context.Context, namespace string, c *aks.Cluster) (*liveIndex, error) {
	return recall(m.memo.indexes, namespace, func() (*liveIndex, error) {
		graph, err := m.inventory(ctx, namespace)
		x := &liveIndex{Index: graph.Index(), graph: graph, named: map[string][]int{}}
		expand := x.Expander(c)
		for i, o := range graph {
			for _, r := range xslices.Filter(expand(o), ofKnownKind) {
				names := []string{r.Name(), r.ID.Name()}
				if aso.KindOf(r.ASO()) != aso.Group {
					names = append(names, r.Cluster().Name())
				}
				for _, name := range xslices.FlatMap(names, spellings) {
					x.named[name] = append(x.named[name], i)
				}
				if r.By.Exists() && r.ID.Kind() == aks.KindCluster {
					x.held = append(x.held, r)
				}
			}
		}
		return x, err
	})
}

// spellings returns a name as Azure compares it, and as an object has it, since an owner may be known by that alone.
func spellings(name string) []string { return []string{strings.ToLower(name), aso.KubeName(name)} }

func ofKnownKind(r capz.Resource) bool { return aso.KindOf(r.ASO()) != nil }

// about returns the ASO objects that may stand for a cluster, a child of it or its resource group, or have one of our names.
func (x *liveIndex) about(c *aks.Cluster, ours []string) []capz.Resource {
	names := append([]string{"", c.Name(), c.ID().Group()}, ours...)
	positions := xslices.FlatMap(xslices.FlatMap(names, spellings), func(name string) []int { return x.named[name] })
	slices.Sort(positions)
	objects := xslices.Map(slices.Compact(positions), func(i int) manifest.Object { return x.graph[i] })
	return xslices.Filter(xslices.FlatMap(objects, x.Expander(c)), ofKnownKind)
}
