package testenv

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"
)

// mostGrowth is how many times as much CPU time ten times the input may take.
const mostGrowth = 12

// Growth benchmarks a job at its usual size and at ten times that. It reports the ratio of their
// CPU times as "growth", and fails if that is over 12. prepare builds the input of a size, which
// is not timed, and returns the job. It may change the working directory.
//
// A shared machine's speed drifts by more than the margin. So the sizes take turns, the usual one
// with ten runs to each of the other, and the result is the median of the rounds.
func Growth(b *testing.B, name string, usual int, prepare func(b *testing.B, size int) (job func())) {
	b.Helper()
	b.Run(fmt.Sprintf("%s/%d", name, usual), func(b *testing.B) {
		small, large := timed(b, usual, prepare), timed(b, 10*usual, prepare)
		runtime.GC()                                // What prepare left behind is not part of the cost.
		const shortestRound = 30 * time.Millisecond // The kernel counts CPU time in ticks.
		runs := int(shortestRound/max(large(1), time.Microsecond)) + 1
		var ratios, costs []float64
		for b.Loop() {
			base, cost := small(10*runs)/10, large(runs)
			ratios, costs = append(ratios, float64(cost)/float64(base)), append(costs, base.Seconds()*1000/float64(runs))
		}
		b.ReportMetric(0, "ns/op") // It would count both sizes.
		b.ReportMetric(median(costs), "usual-cpu-ms")
		b.ReportMetric(median(ratios), "growth")
		if growth := median(ratios); growth > mostGrowth {
			b.Errorf("ten times the input takes %.1f times the CPU time, want at most %d", growth, mostGrowth)
		}
	})
}

// timed prepares a job, and returns a function that runs it some times and gives their CPU time.
func timed(b *testing.B, size int, prepare func(*testing.B, int) func()) func(runs int) time.Duration {
	b.Helper()
	defer b.Chdir(workingDir(b))
	job, dir := prepare(b, size), workingDir(b)
	job() // What is loaded once is not part of the cost.
	return func(runs int) time.Duration {
		b.Chdir(dir)
		start := cpuTime()
		for range runs {
			job()
		}
		return cpuTime() - start
	}
}

func workingDir(b *testing.B) string {
	b.Helper()
	dir, err := os.Getwd()
	if err != nil {
		b.Fatal(err)
	}
	return dir
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
