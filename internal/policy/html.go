package policy

import (
	_ "embed"
	"io"

	"github.com/akshift/akshift/internal/ui"
)

var (
	//go:embed matrix.html
	page string
	//go:embed matrix.css
	style string
	//go:embed matrix.js
	script string
)

// WriteHTML writes the result as one page, with a matrix of namespaces whose cells open to their flows.
func (r *Result) WriteHTML(w io.Writer) error {
	data := struct {
		*Result
		Title   string `json:"title"`
		Basis   string `json:"basis"`
		Summary string `json:"summary"`
	}{Result: r, Title: r.Title(), Basis: r.Basis()}
	if r.Fix != nil {
		data.Summary = r.Summary()
	}
	return ui.Page{HTML: page, Style: style, Script: script}.Write(w, r.Conclusion(), data)
}
