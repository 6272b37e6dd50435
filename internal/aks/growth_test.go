package aks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
)

func BenchmarkGrowthOfRedaction(b *testing.B) {
	for _, tt := range []struct {
		name     string
		settings func(n int) jsondoc.Fields
	}{
		{"settings", func(n int) jsondoc.Fields {
			fields := jsondoc.Fields{}
			for i := range n {
				fields[fmt.Sprint("url", i)] = jsondoc.String("https://db.example/?sig=hunter2")
			}
			return fields
		}},
		{"length of a setting", func(n int) jsondoc.Fields {
			return jsondoc.Fields{"arguments": jsondoc.String(strings.Repeat("--url=https://me:hunter2@db.example/ ", n))}
		}},
	} {
		testenv.Growth(b, tt.name, 1000, func(b *testing.B, n int) func() {
			b.Helper()
			extension := jsondoc.Value{}.With("properties.configurationSettings", jsondoc.Object(tt.settings(n)))
			return func() {
				if got := strings.Count(aks.Redact(aks.KindExtension, extension).String(), aks.Redaction); got != n {
					b.Fatalf("%d secrets were redacted, want %d", got, n)
				}
			}
		})
	}
}
