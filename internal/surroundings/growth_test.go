package surroundings_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

func BenchmarkGrowth(b *testing.B) {
	orders := testenv.Example(b, "orders-portal")
	group := orders.ID().GroupID()
	assignment := func(principal string, scope aks.ID, name string) aks.Resource {
		edits := testenv.Edits{"principalId": strconv.Quote(principal), "roleDefinitionId": `"/roleDefinitions/custom"`}
		return edits.On(aks.Resource{}).WithID(scope.Child("providers", string(aks.KindRoleAssignment), name))
	}
	for _, tc := range []struct {
		name  string
		usual int
		// related returns resources that are all the cluster's own.
		related func(name string) []aks.Resource
	}{
		{"role assignments", 100, func(name string) []aks.Resource { return []aks.Resource{assignment(name, orders.ID(), name)} }},
		{"workload identities", 100, func(name string) []aks.Resource {
			identity := group.Child("providers", string(aks.KindIdentity), name)
			return []aks.Resource{
				testenv.Edits{"principalId": strconv.Quote(name)}.On(aks.Resource{}).WithID(identity),
				testenv.Edits{"issuer": strconv.Quote(orders.Issuer())}.On(aks.Resource{}).WithID(identity.Child("federatedIdentityCredentials", "orders")),
				assignment(name, group, name),
			}
		}},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, n int) func() {
			b.Helper()
			pending := func(c *aks.Cluster) int {
				items := surroundings.Of(c, surroundings.Parts...)
				surroundings.Findings(c, items)
				return len(xslices.Filter(items, surroundings.Item.Pending))
			}
			c := testenv.Edit(orders, nil)
			for i := range n {
				c.Related = append(c.Related, tc.related(fmt.Sprint("extra", i))...)
			}
			want := pending(orders) + len(c.Related) - len(orders.Related)
			return func() {
				if got := pending(c); got != want {
					b.Fatalf("%d resources can be adopted, want %d", got, want)
				}
			}
		})
	}
}
