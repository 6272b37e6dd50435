package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/testenv"
)

// BenchmarkGrowth reads objects, and looks up the line of a field in each.
func BenchmarkGrowth(b *testing.B) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings-%d}, data: {size: small}}\n"
	size := jsondoc.Split("data.size")
	for _, shape := range []struct{ name, head, item string }{
		{"documents", "", "--- " + object},
		{"items of a list", "apiVersion: v1\nkind: List\nitems:\n", "- " + object},
	} {
		testenv.Growth(b, shape.name, 1000, func(b *testing.B, n int) func() {
			b.Helper()
			var text strings.Builder
			text.WriteString(shape.head)
			for i := range n {
				fmt.Fprintf(&text, shape.item, i)
			}
			firstLine := strings.Count(shape.head, "\n") + 1
			return func() {
				objects, err := manifest.Read("all.yaml", strings.NewReader(text.String()))
				if err != nil || len(objects) != n {
					b.Fatalf("read %d objects, want %d: %v", len(objects), n, err)
				}
				for i, o := range objects {
					if line := o.Place(size).Line; line != firstLine+i {
						b.Fatalf("%s is on line %d, want %d", o.Name(), line, firstLine+i)
					}
				}
			}
		})
	}
}
