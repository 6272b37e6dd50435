package fleet

import (
	"sync/atomic"
	"testing"

	"github.com/akshift/akshift/internal/testenv"
)

func BenchmarkGrowthWaves(b *testing.B) {
	for name, sharing := range map[string]int{"clusters in their own networks": 1, "clusters in one network": 1 << 20} {
		testenv.Growth(b, name, 1000, func(b *testing.B, n int) func() {
			b.Helper()
			all := members(n, sharing)
			return func() {
				var worked atomic.Int64
				dispatch(b.Context(), arrange(all, "environment", []string{"dev", "staging", "prod"}), 4, func(*Member) bool { return worked.Add(1) > 0 })
				if worked.Load() != int64(n) {
					b.Fatalf("%d of %d clusters had their turn", worked.Load(), n)
				}
			}
		})
	}
}
