package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// cost is what one run of a command took.
type cost struct {
	cpu time.Duration
	// megabytes is the most memory that it, or any one child of it, held.
	megabytes float64
}

// cost runs a command as a whole process. The exit code must be as wanted.
func (w *workspace) cost(exit int, command ...string) (_ cost, stdout string) {
	w.Helper()
	// A child of this process would be charged for the twin's memory, so GNU time stands between.
	stdout = w.run(exit, "time", slices.Concat([]string{"--quiet", "--format=%U %S %M", "--output=cost"}, command)...)
	var user, system, kilobytes float64
	_, err := fmt.Sscan(w.read("cost"), &user, &system, &kilobytes)
	w.check(err)
	return cost{time.Duration((user + system) * float64(time.Second)), kilobytes / 1024}, stdout
}

// measure runs a command over and over, and reports its peak memory.
func (w *workspace) measure(b *testing.B, exit int, command ...string) {
	b.Helper()
	most := 0.0
	for b.Loop() {
		w.check(errors.Join(os.RemoveAll(filepath.Join(w.dir, "out")), os.RemoveAll(filepath.Join(w.dir, "generated.tf"))))
		c, _ := w.cost(exit, command...)
		most = max(most, c.megabytes)
	}
	b.ReportMetric(most, "MB")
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

// BenchmarkScanFile scans 10,000 clusters from a file of about 50 MB. If AKSHIFT_BASELINE names the
// binary of commit 50e38dd, the two run in turn, and this one may take a fifth of that one's CPU
// time and a third of its memory.
func BenchmarkScanFile(b *testing.B) {
	const clusters, leastCPU, leastMemory = 10_000, 5, 3
	w, documents := newWorkspace(b), repeatedRecordings(b, clusters)
	programs := []string{binary}
	if baseline := os.Getenv("AKSHIFT_BASELINE"); baseline != "" {
		programs = append(programs, baseline)
	}
	for _, form := range []struct{ name, open, separator, close, indent string }{
		{"array", "[", ",\n", "]", "  "},
		{"ARM list", `{"value": [`, ",\n", "]}", "  "},
		{"JSON lines", "", "\n", "\n", ""},
	} {
		b.Run(form.name, func(b *testing.B) {
			texts := slices.Clone(documents)
			for i := 0; i < len(texts) && form.indent != ""; i++ {
				var indented bytes.Buffer
				w.check(json.Indent(&indented, []byte(texts[i]), "", form.indent))
				texts[i] = indented.String()
			}
			w.write("fleet.json", form.open+strings.Join(texts, form.separator)+form.close)
			costs := make([]cost, len(programs))
			for b.Loop() {
				for i, program := range programs {
					c, report := w.cost(0, program, "scan", "fleet.json", "-o", "json")
					if got := jsondoc.MustParse(report).Get("clusters").Len(); got != clusters {
						b.Fatalf("%s reports %d clusters", program, got)
					}
					costs[i] = cost{costs[i].cpu + c.cpu, max(costs[i].megabytes, c.megabytes)}
				}
			}
			b.ReportMetric(0, "ns/op") // It would count both programs.
			b.ReportMetric(costs[0].cpu.Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(costs[0].megabytes, "MB")
			if len(costs) == 1 {
				return
			}
			cpu, memory := float64(costs[1].cpu)/float64(costs[0].cpu), costs[1].megabytes/costs[0].megabytes
			b.ReportMetric(cpu, "baseline-cpu-ratio")
			b.ReportMetric(memory, "baseline-memory-ratio")
			if cpu < leastCPU || memory < leastMemory {
				b.Errorf("the baseline takes %.1f times the CPU time and %.1f times the memory, want at least %d and %d", cpu, memory, leastCPU, leastMemory)
			}
		})
	}
}

// repeatedRecordings repeats the recorded clusters under new names, 5 to a resource group and 50 to a subscription.
func repeatedRecordings(b *testing.B, n int) []string {
	b.Helper()
	var recorded []string
	var ids []aks.ID
	for _, path := range testenv.Shared(b, "corpus/clusters/*.json") {
		var compact bytes.Buffer // This keeps Azure's order of keys.
		if err := json.Compact(&compact, testenv.Read(b, path)); err != nil {
			b.Fatal(err)
		}
		recorded, ids = append(recorded, compact.String()), append(ids, testenv.Cluster(b, path).ID())
	}
	documents := make([]string, n)
	for i := range documents {
		id := ids[i%len(ids)]
		documents[i] = strings.NewReplacer(
			id.Subscription(), fmt.Sprintf("%08d-0000-4000-8000-000000000000", i/50),
			"/"+id.Group()+"/", fmt.Sprintf("/rg-%05d/", i/5), id.Name(), fmt.Sprintf("aks-%05d", i),
		).Replace(recorded[i%len(recorded)])
	}
	return documents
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
