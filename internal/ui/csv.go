package ui

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// CSV writes rows under a header.
func (w *Writer) CSV(header []string, rows [][]string) error {
	for _, row := range slices.Concat([][]string{header}, rows) {
		w.write(CSVLine(row))
	}
	return w.Err()
}

// CSVLine returns one row, with its line end.
func CSVLine(cells []string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{xslices.Map(cells, inert)}) // A Builder does not fail.
	return line.String()
}

// inert puts an apostrophe in front of what a spreadsheet would take for a formula. Some split
// at semicolons, whatever the quotes say.
func inert(cell string) string {
	parts := strings.Split(Escape(cell), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
