package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/retirement"
	"github.com/akshift/akshift/internal/xslices"
)

// column is one of a table's. The brief ones fit a terminal.
type column struct {
	title string
	brief bool
	cell  func(Row) string
}

var columns = []column{
	{"Cluster", true, func(r Row) string { return r.Name }},
	{"Group", true, func(r Row) string { return r.Group }},
	{"Subscription", false, func(r Row) string { return r.Subscription }},
	{"Location", false, func(r Row) string { return r.Location }},
	{"Network", true, func(r Row) string { return string(r.Network.Mode) }},
	{"Policy", true, func(r Row) string { return string(r.Network.Engine) }},
	{"Version", true, func(r Row) string { return r.Version }},
	{"Nodes", true, func(r Row) string { return strconv.Itoa(r.Nodes) }},
	{"Verdict", true, func(r Row) string { return string(r.Verdict) }},
	{"Steps", true, func(r Row) string { return strconv.Itoa(len(r.Steps)) }},
	{"Reimages", false, func(r Row) string { return strconv.Itoa(r.Reimages) }},
	{"Blockers", true, func(r Row) string { return xslices.Join(r.Blockers, ", ") }},
	{"Retirements", false, func(r Row) string { return strings.Join(xslices.Map(r.Retirements, dated), ", ") }},
	{"Managed by", false, func(r Row) string { return xslices.Join(r.Managers, ", ") }},
	{"Targets", false, func(r Row) string { return xslices.Join(r.Targets, ", ") }},
	{"Moves", false, func(r Row) string {
		var numbered []string
		for i, m := range r.Moves {
			numbered = append(numbered, fmt.Sprintf("%d. %s.", i+1, m))
		}
		return strings.Join(numbered, " ")
	}},
	{"Retirements inferred or not checked", false, func(r Row) string { return strings.Join(r.Doubts(), " ") }},
	{"Tags", false, func(r Row) string {
		return strings.Join(xslices.Map(slices.Sorted(maps.Keys(r.Tags)), func(key string) string { return key + "=" + r.Tags[key] }), ", ")
	}},
}

func dated(r retirement.Retirement) string { return r.Feature + " " + string(r.Date) }

// Table returns the clusters as cells, in all columns or in the brief ones.
func (r *Report) Table(brief bool) (header []string, rows [][]string) {
	shown := xslices.Filter(columns, func(c column) bool { return c.brief || !brief })
	for _, row := range r.Clusters {
		rows = append(rows, xslices.Map(shown, func(c column) string { return c.cell(row) }))
	}
	return xslices.Map(shown, func(c column) string { return c.title }), rows
}
