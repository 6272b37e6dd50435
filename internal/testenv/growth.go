package testenv

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

// mostGrowth is how many times as much CPU time ten times the input may take.
const mostGrowth = 12

// Growth benchmarks a job at its usual size and at ten times that. It reports the ratio of their
// CPU times as "growth", and fails if that is over 12. prepare builds the input of a size, which
// is not timed, and returns the job.
func Growth(b *testing.B, name string, usual int, prepare func(b *testing.B, size int) (job func())) {
	b.Helper()
	var base time.Duration
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
			job := prepare(b, size)
			job()        // What is loaded once is not part of the cost.
			runtime.GC() // Nor is collecting what prepare left behind.
			start := cpuTime()
			for b.Loop() {
				job()
			}
			cost := (cpuTime() - start) / time.Duration(b.N)
			b.ReportMetric(float64(cost), "cpu-ns/op")
			if size == usual {
				base = cost
			} else if base > 0 {
				growth := float64(cost) / float64(base)
				b.ReportMetric(growth, "growth")
				if growth > mostGrowth {
					b.Errorf("ten times the input takes %.1f times the CPU time, want at most %d", growth, mostGrowth)
				}
			}
		})
	}
}
