package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// measure runs a command as a whole process, and reports the most memory that it, or any
// one child of it, held. The exit code must be as wanted.
func (w *workspace) measure(b *testing.B, exit int, command ...string) {
	b.Helper()
	most := 0
	for b.Loop() {
		w.check(errors.Join(os.RemoveAll(filepath.Join(w.dir, "out")), os.RemoveAll(filepath.Join(w.dir, "generated.tf"))))
		// A child of this process would be charged for the twin's memory, so GNU time stands between.
		w.run(exit, "time", slices.Concat([]string{"--quiet", "--format=%M", "--output=memory"}, command)...)
		kilobytes, err := strconv.Atoi(strings.TrimSpace(w.read("memory")))
		w.check(err)
		most = max(most, kilobytes)
	}
	b.ReportMetric(float64(most)/1024, "MB")
}

func BenchmarkScan(b *testing.B) {
	for _, size := range []struct{ clusters, subscriptions, sharing, requests int }{
		{1000, 1, 1000, 19},
		{1000, 20, 5, 304},
		{10000, 200, 5, 3013},
	} {
		b.Run(fmt.Sprintf("%d in %d", size.clusters, size.subscriptions), func(b *testing.B) {
			w := newWorkspace(b)
			azure := w.serve(testenv.Fleet(size.clusters, size.subscriptions, size.sharing)...)
			azure.Behave(twin.Behaviour{Latency: 50 * time.Millisecond, PageSize: 100, Throttled: true})
			w.measure(b, 0, binary, "scan", "-o", "json")
			requests := float64(len(azure.Requests())) / float64(b.N)
			b.ReportMetric(requests, "requests")
			if requests != float64(size.requests) {
				b.Errorf("a scan takes %g requests, and docs/testing.md says %d", requests, size.requests)
			}
		})
	}
}

// BenchmarkVerify repeats the resources of a real plan, in each of the three places where
// a plan holds them, until it has a size.
func BenchmarkVerify(b *testing.B) {
	w := newWorkspace(b)
	w.serve(testenv.Example(b, "payments-prod"))
	w.run(0, binary, "adopt", "payments-prod", "--to", "terraform", "--dir", ".")
	w.edit("payments_prod.tf", `"Standard_D`, `"Standard_E`)
	w.run(0, "terraform", "init")
	w.run(0, "terraform", "plan", "-out=plan")
	plan := jsondoc.MustParse(w.run(0, "terraform", "show", "-json", "plan")).Without("configuration")
	for _, megabytes := range []int{5, 50, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			large := plan
			for _, path := range []string{"resource_changes", "planned_values.root_module.resources", "prior_state.values.root_module.resources"} {
				large = large.With(path, jsondoc.Array(slices.Repeat(plan.Get(path).Items(), megabytes<<20/len(plan.String())+1)...))
			}
			w.write("plan.json", large.String())
			w.measure(b, 1, binary, "verify", "--plan", "plan.json")
		})
	}
}
