package ui_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// report is the same content in the forms that the writers take.
type report struct {
	findings finding.List
	rows     [][]string
	names    string
}

func newReport(size int) (r report) {
	rules := finding.Rules()
	for i := range size {
		r.findings.Add(finding.New(rules[i%len(rules)].Code, fmt.Sprint("cluster-", i), "The node pool uses `=a_b`, and the code has *another* value."))
	}
	r.rows = xslices.Map(r.findings, func(f finding.Finding) []string { return []string{f.Subject, string(f.Severity), f.Message} })
	r.names = strings.Join(xslices.Map(r.findings, func(f finding.Finding) string { return f.Subject }), ", ")
	return r
}

func BenchmarkGrowth(b *testing.B) {
	header := []string{"Cluster", "Severity", "Finding"}
	table := func(w *ui.Writer, r report) { w.Table("", header, r.rows) }
	for _, tc := range []struct {
		name  string
		width int
		write func(*ui.Writer, report)
	}{
		{"table", 0, table},
		{"table with a wrapped column", 60, table},
		{"table as paragraphs", 30, table},
		{"prose", 80, func(w *ui.Writer, r report) { w.Prose("", "%s", r.names) }},
		{"findings", 80, func(w *ui.Writer, r report) { w.Findings(r.findings) }},
		{"CSV", 0, func(w *ui.Writer, r report) { _ = w.CSV(header, r.rows) }},
		{"Markdown", 0, func(w *ui.Writer, r report) { w.MarkdownFindings(r.findings) }},
		{"SARIF", 0, func(w *ui.Writer, r report) { _ = w.SARIF(r.findings, "plan.json", "v1") }},
	} {
		testenv.Growth(b, tc.name, 1000, func(b *testing.B, size int) func() {
			b.Helper()
			r := newReport(size)
			var out bytes.Buffer
			return func() {
				out.Reset()
				w := ui.NewWriter(&out)
				w.Width = tc.width
				tc.write(w, r)
				if got := bytes.Count(out.Bytes(), []byte("cluster-")); got < size {
					b.Fatalf("the output names %d of %d clusters", got, size)
				}
			}
		})
	}
}
