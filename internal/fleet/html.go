package fleet

import (
	_ "embed"
	"io"
	"net/netip"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

var (
	//go:embed page/report.html
	page string
	//go:embed page/report.css
	style string

	//go:embed page/data.js
	dataScript string
	//go:embed page/view.js
	viewScript string
	//go:embed page/scan.js
	scanScript string
	//go:embed page/filters.js
	filtersScript string
	//go:embed page/charts.js
	chartsScript string
	//go:embed page/detail.js
	detailScript string
	//go:embed page/clusters.js
	clustersScript string
	//go:embed page/main.js
	mainScript string
)

// pageData is what page/data.js declares.
type pageData struct {
	*Report
	Reserved []netip.Prefix `json:"reserved"`
	// CSV has a line for the header and one for each cluster, so that an export is part of -o csv.
	CSV []string `json:"csv"`
}

// WriteHTML writes the report as one page.
func (r *Report) WriteHTML(w io.Writer) error {
	header, rows := r.Table(false)
	data := pageData{r, network.Reserved, xslices.Map(append([][]string{header}, rows...), ui.CSVLine)}
	script := dataScript + viewScript + scanScript + filtersScript + chartsScript + detailScript + clustersScript + mainScript
	return ui.Page{HTML: page, Style: style, Script: script}.Write(w, r.Summary.String(), data)
}
