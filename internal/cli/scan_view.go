package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/retirement"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func (o *scanCommand) write(r *fleet.Report) error {
	switch o.output {
	case formatJSON:
		return o.Out.JSON(r)
	case formatHTML:
		return r.WriteHTML(o.Out)
	case formatCSV:
		writeGaps(o.Err, r.Unread)
		return o.Out.CSV(r.Table(false))
	case formatMarkdown:
		writeScanMarkdown(o.Out, r)
	default:
		writeScan(o.Out, r)
	}
	return nil
}

func writeScanMarkdown(w *ui.Writer, r *fleet.Report) {
	w.Line(ui.Plain, "%s", r.Summary)
	w.MarkdownTable([]string{"Not read", "Reason"}, xslices.Map(r.Unread, func(g fleet.Gap) []string { return []string{string(g.Scope), g.Reason} }))
	w.MarkdownTable(blockerTable(r))
	w.MarkdownTable(timelineTable(r))
	w.MarkdownTable(r.Table(false))
	w.MarkdownParagraph(tableAge(r))
}

func writeScan(w *ui.Writer, r *fleet.Report) {
	section := func(header []string, rows [][]string) {
		if len(rows) > 0 {
			w.Break()
			w.Table("", header, rows)
		}
	}
	if header, rows := r.Table(true); len(rows) > 0 {
		w.Table("", header, rows)
	}
	section(blockerTable(r))
	if len(r.Clusters) == 1 {
		section(retirementTable(r.Clusters[0], r.Summary.AsOf))
		writeMoves(w, r.Clusters[0])
	} else {
		section(timelineTable(r))
	}
	writeGaps(w, r.Unread)
	w.Break()
	w.Prose("", "%s", r.Summary)
	if r.Summary.Unchecked > 0 && !r.Scan.Deep {
		w.Prose("", "Unchecked means that no blocker was found, but some checks could not run. To run more of them, "+
			"scan the live clusters with --deep, or files made by `akshift snapshot --inside`.")
	}
	w.Prose("", "%s", tableAge(r))
	if len(r.Clusters) > 1 {
		w.Prose("", "For a cluster's own dates and moves, scan it alone (--match NAME), or use -o html.")
	}
}

func blockerTable(r *fleet.Report) (header []string, rows [][]string) {
	return []string{"Clusters", "Blocker", "Meaning"},
		xslices.Map(r.Blockers, func(h fleet.Hurdle) []string { return []string{strconv.Itoa(h.Clusters), string(h.Code), h.Title} })
}

func timelineTable(r *fleet.Report) (header []string, rows [][]string) {
	for _, d := range r.Timeline {
		rows = append(rows, []string{endDate(d.Date, r.Summary.AsOf), strconv.Itoa(d.Clusters), d.Feature + removal(d.Notice, r.Summary.AsOf)})
	}
	return []string{"Support ends", "Clusters", "Feature"}, rows
}

func retirementTable(row fleet.Row, today string) (header []string, rows [][]string) {
	for _, r := range slices.Concat(row.Retirements, row.Legacy) {
		rows = append(rows, []string{endDate(r.Date, today), strings.TrimSuffix(r.String()+removal(r.Notice, today)+". "+r.Caveat, ". ")})
	}
	return []string{"Support ends", "Feature"}, rows
}

func removal(n *retirement.Notice, today string) string {
	if n.Removal == "" {
		return ""
	}
	return "; removal from Azure " + endDate(n.Removal, today)
}

func endDate(d retirement.Date, today string) string {
	if d != "" && string(d) <= today {
		return string(d) + " (past)"
	}
	return cmp.Or(string(d), "no date")
}

func writeMoves(w *ui.Writer, row fleet.Row) {
	if len(row.Moves) > 0 {
		w.Heading("Moves, in order")
	}
	for i, m := range row.Moves {
		lead := fmt.Sprintf("%d. ", i+1)
		w.Prose(lead, "%s", m)
		purpose := "Resolves " + strings.Join(m.Resolves, ", ")
		if len(m.Resolves) == 0 {
			purpose = "A later move needs this"
		}
		w.Prose(strings.Repeat(" ", len(lead)), "%s. %s", purpose, m.Note)
	}
	if row.Command != "" {
		w.Heading("To read the cluster from Azure and plan its network migration")
		w.Line(ui.Plain, "  %s", row.Command)
	}
}

// tableAge says how far the retirements can be trusted.
func tableAge(r *fleet.Report) string {
	text := fmt.Sprintf("Retirements are as announced by %s; later announcements are missing.", r.Scan.RetirementsAsOf)
	if unknown := xslices.Filter(r.Clusters, func(row fleet.Row) bool { return len(row.Unknown) > 0 }); len(unknown) > 0 {
		text += fmt.Sprintf(" Some could not be checked for %s. In %s: %s", ui.Count(len(unknown), "cluster"), unknown[0].Name, unknown[0].Unknown[0].Reason)
	}
	return text
}
