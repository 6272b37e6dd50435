package ui

import (
	"fmt"

	"github.com/akshift/akshift/internal/finding"
)

var severityStyles = map[finding.Severity]Style{
	finding.Blocker:   Red,
	finding.Unchecked: Yellow,
	finding.Warning:   Yellow,
	finding.Info:      Cyan,
}

// Findings writes each finding with its evidence and remedy. Neighbours that
// differ only in their evidence share a heading.
func (w *Writer) Findings(list finding.List) { w.FindingsWith(list, func(finding.Finding) {}) }

// FindingsWith is [Writer.Findings] with a function that may write more evidence after each message.
func (w *Writer) FindingsWith(list finding.List, evidence func(finding.Finding)) {
	alike := func(i, j int) bool {
		if i < 0 || j >= len(list) {
			return false
		}
		a, b := list[i], list[j]
		a.Message, a.Change, a.Line = b.Message, b.Change, b.Line
		return a == b
	}
	for i, f := range list {
		if !alike(i-1, i) {
			w.write("\n" + w.paint(severityStyles[f.Severity], label(f)) + " " + w.paint(Bold, string(f.Code)) + ": " + Escape(f.Subject) + "\n")
		}
		if f.File != "" {
			f.Message = fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
		}
		w.Prose("  ", "%s", f.Message)
		evidence(list[i])
		if !alike(i, i+1) {
			w.Prose("  → ", "%s", f.Remedy)
		}
	}
}

func label(f finding.Finding) string {
	if f.Accepted {
		return string(f.Severity) + ", accepted"
	}
	return string(f.Severity)
}
