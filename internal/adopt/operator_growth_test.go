package adopt_test

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// BenchmarkGrowthFleet takes a fleet through each stage in one folder, with no management cluster.
func BenchmarkGrowthFleet(b *testing.B) {
	deps := adopt.Deps{
		Progress:       ui.NewWriter(io.Discard),
		OpenManagement: func() (*operator.ManagementCluster, error) { return nil, errors.New("there is none") },
	}
	for _, tc := range []struct {
		name            string
		written, manage bool
	}{
		{name: "stage one"},
		{name: "stage one again", written: true},
		{name: "stage two", written: true, manage: true},
	} {
		for _, route := range []*operator.Route{operator.ASO, operator.CAPZ} {
			testenv.Growth(b, tc.name+"/"+route.Name, 20, func(b *testing.B, size int) func() {
				b.Helper()
				members := xslices.Map(testenv.Fleet(size, 1, 1), func(c *aks.Cluster) adopt.Member { return adopt.Member{Cluster: c, Deps: deps} })
				run := func(dir string, manage bool) {
					opts := adopt.Options{Dir: dir, Operator: operator.Options{Route: route, Manage: manage}, Overrides: finding.Overrides{AllowUnchecked: true}}
					opts.Operator.Namespace = "fleet"
					outcomes, _, err := adopt.OperatorFleet(b.Context(), opts, members)
					if done := xslices.Filter(outcomes, func(o adopt.Outcome) bool { return o.Path != "" }); err != nil || len(done) != size {
						b.Fatalf("%d of %d clusters are in the folder: %v\n%.2000v", len(done), size, err, outcomes)
					}
				}
				before := b.TempDir()
				if tc.written {
					run(before, false)
				}
				return func() {
					dir := b.TempDir()
					if err := os.CopyFS(dir, os.DirFS(before)); err != nil {
						b.Fatal(err)
					}
					run(dir, tc.manage)
				}
			})
		}
	}
}
