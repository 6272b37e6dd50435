package fleet

import (
	_ "embed"
	"io"

	"github.com/akshift/akshift/internal/ui"
)

var (
	//go:embed report.html
	page string
	//go:embed report.css
	style string
	//go:embed report.js
	script string
)

// WriteHTML writes the report as one page.
func (r *Report) WriteHTML(w io.Writer) error {
	return ui.Page{HTML: page, Style: style, Script: script}.Write(w, r.Summary.String(), r)
}
