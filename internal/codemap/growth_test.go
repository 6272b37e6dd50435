package codemap

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
)

func BenchmarkGrowth(b *testing.B) {
	testenv.Growth(b, "clusters", 500, func(b *testing.B, n int) func() {
		b.Helper()
		content, clusters := []byte(header), make([]aks.ID, n)
		for i := range clusters {
			clusters[i] = aks.ClusterID("s", "rg", fmt.Sprint("aks", i))
			content = fmt.Appendf(content, "  rg/aks%d: {terraform: {dir: ., workspace: w%[1]d}}\n", i)
		}
		path := filepath.Join(b.TempDir(), "code.yaml")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			b.Fatal(err)
		}
		return func() {
			file, err := Load(path)
			if err != nil {
				b.Fatal(err)
			}
			if found, err := file.Locate(clusters); len(found) != n {
				b.Fatalf("found the code of %d clusters, want %d: %v", len(found), n, err)
			}
		}
	})
}
