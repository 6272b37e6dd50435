package snapshot

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// listItems returns the array that holds the items of a list: n itself, or the
// "value" of an ARM list, or the "data" of a Resource Graph result.
func listItems(n node) (items node, ok bool) {
	if n.Field("id").Exists() {
		return node{}, false
	}
	if rows, ok := tableRows(n.field("data")); ok {
		return rows, true
	}
	return xslices.Find([]node{n, n.field("value"), n.field("data")}, func(n node) bool { return n.Type() == jsondoc.TypeArray })
}

// soleKind returns the kind that all items share, or "" if there is none.
func soleKind(items []jsondoc.Value) aks.Kind {
	kinds := xslices.Map(items, func(item jsondoc.Value) aks.Kind { return aks.Resource{Doc: item}.Kind() })
	if kinds = slices.Compact(kinds); len(kinds) != 1 {
		return ""
	}
	return kinds[0]
}

// tableRows returns as objects the rows of a Resource Graph result in table format.
func tableRows(table node) (node, bool) {
	columns, rows := table.Get("columns").Pluck("name"), table.field("rows")
	if len(columns) == 0 || rows.Type() != jsondoc.TypeArray {
		return node{}, false
	}
	rows.Value = rows.Map(func(row jsondoc.Value) jsondoc.Value {
		if len(row.Items()) != len(columns) {
			return jsondoc.Value{} // It is refused as no resource.
		}
		fields := jsondoc.Fields{}
		for i, cell := range row.Items() {
			fields[columns[i]] = cell
		}
		return jsondoc.Object(fields)
	})
	return rows, true
}
