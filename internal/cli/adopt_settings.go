package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// writeUnmanaged lists the unmanaged settings under what a later apply does to them, and
// then by reason.
func writeUnmanaged(w *ui.Writer, unmanaged []azurerm.Setting) {
	if len(unmanaged) == 0 {
		return
	}
	w.Heading("Not managed: %s. The import changes none of them.", ui.Count(len(unmanaged), "setting"))
	settings := slices.Clone(unmanaged)
	slices.SortStableFunc(settings, func(a, b azurerm.Setting) int { return cmp.Compare(fate(a), fate(b)) })
	for _, sameFate := range groupBy(settings, fate) {
		w.Prose("  ", "%s", fate(sameFate[0]))
		for _, sameReason := range groupBy(sameFate, func(s azurerm.Setting) string { return s.Detail }) {
			w.Prose("    ", "%s", sameReason[0].Detail)
			for _, sameProperty := range groupBy(sameReason, property) {
				w.Line(ui.Plain, "      %s", describe(sameProperty))
			}
		}
	}
}

func fate(s azurerm.Setting) string {
	switch s.Effect {
	case azurerm.Kept:
		return "A later apply keeps these settings:"
	case azurerm.KeptUntil:
		return "A later apply omits these settings if it changes " + s.Until + ":"
	}
	return "Any later update omits these settings, and Azure may reset them:"
}

// property names a setting, or the array that it is in.
func property(s azurerm.Setting) string {
	path := jsondoc.Split(s.Property)
	if i := slices.IndexFunc(path, func(step string) bool { return strings.Trim(step, "0123456789") == "" }); i > 0 {
		path = path[:i]
	}
	return path.String()
}

// describe names one property and the resources that have it. It gives the
// value where someone chose it and an apply could lose it.
func describe(settings []azurerm.Setting) string {
	text := property(settings[0])
	if s := settings[0]; len(settings) == 1 && s.AtRisk() && text == s.Property {
		text += " = " + ui.Shorten(s.Value.String(), 40)
	}
	ofChildren := xslices.Filter(settings, func(s azurerm.Setting) bool { return s.Resource.Kind() != aks.KindCluster })
	switch owners := slices.Compact(xslices.Map(ofChildren, func(s azurerm.Setting) string { return s.Resource.Name() })); {
	case len(owners) > 4:
		return text + " (" + ui.Count(len(owners), "resource") + ")"
	case len(owners) > 0:
		return text + " (" + strings.Join(owners, ", ") + ")"
	}
	return text
}

// groupBy splits items by key, keeping the order in which keys first come.
func groupBy[T any](items []T, key func(T) string) [][]T {
	keys, byKey := xslices.Map(items, key), map[string][]T{}
	for i, k := range keys {
		byKey[k] = append(byKey[k], items[i])
	}
	return xslices.Map(xslices.Unique(keys), func(k string) []T { return byKey[k] })
}
