package e2e

import (
	"fmt"
	"testing"

	"github.com/akshift/akshift/internal/testenv"
)

func BenchmarkAdopt(b *testing.B) {
	w, c := newWorkspace(b), testenv.Example(b, "payments-prod")
	w.serve(c)
	w.write("main.tf", fmt.Sprintf("provider \"azurerm\" {\n features {}\n}\nimport {\n to = azurerm_kubernetes_cluster.this\n id = %q\n}\n", c.ID()))
	w.run(0, "terraform", "init")
	b.Run("akshift", func(b *testing.B) {
		w.measure(b, 0, binary, "adopt", string(c.ID()), "--to", "terraform", "--dir", "out")
	})
	// It exits with 1, since the code that it writes is not valid.
	b.Run("terraform", func(b *testing.B) { w.measure(b, 1, "terraform", "plan", "-generate-config-out=generated.tf") })
	b.Run("start-up", func(b *testing.B) { w.measure(b, 0, binary, "version") })
}
