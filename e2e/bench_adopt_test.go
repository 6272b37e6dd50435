package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/testenv"
)

// BenchmarkAdopt reports as "speed-up" how many times as fast as Terraform's generator akshift adopts a cluster.
func BenchmarkAdopt(b *testing.B) {
	w, c := newWorkspace(b), testenv.Example(b, "payments-prod")
	w.serve(c)
	w.write("main.tf", fmt.Sprintf("provider \"azurerm\" {\n features {}\n}\nimport {\n to = azurerm_kubernetes_cluster.this\n id = %q\n}\n", c.ID()))
	w.run(0, "terraform", "init")
	const leastSpeedUp = 50
	var ours time.Duration
	b.Run("akshift", func(b *testing.B) {
		w.measure(b, 0, binary, "adopt", string(c.ID()), "--to", "terraform", "--dir", "out")
		ours = b.Elapsed() / time.Duration(b.N)
	})
	b.Run("terraform", func(b *testing.B) {
		// It exits with 1, since the code that it writes is not valid.
		w.measure(b, 1, "terraform", "plan", "-generate-config-out=generated.tf")
		if ours == 0 { // -bench selected Terraform alone.
			return
		}
		speedUp := float64(b.Elapsed()) / float64(b.N) / float64(ours)
		b.ReportMetric(speedUp, "speed-up")
		if speedUp < leastSpeedUp {
			b.Errorf("akshift is %.1f times as fast as Terraform, want at least %d", speedUp, leastSpeedUp)
		}
	})
	b.Run("start-up", func(b *testing.B) { w.measure(b, 0, binary, "version") })
}
