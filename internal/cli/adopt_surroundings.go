package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// The values of --include besides the surroundings.
const (
	partGroup   aks.Part = "group"
	partNetwork aks.Part = "network"
	partAll     aks.Part = "all"
)

// partsFlags are --include and --own.
type partsFlags struct{ included, owned []aks.Part }

func (f *partsFlags) declare(cmd *cobra.Command) {
	all := slices.Concat([]aks.Part{partGroup, partNetwork}, surroundings.Parts, []aks.Part{partAll})
	someOf(cmd, &f.included, "include", "also adopt these related resources, as a list of `PARTS`", all...)
	someOf(cmd, &f.owned, "own", "with capz-legacy, let CAPZ own these `PARTS`, which it then deletes with the cluster", partGroup, partNetwork)
}

func (f *partsFlags) check(o *adoptCommand) error {
	for _, part := range []aks.Part{partGroup, partNetwork} {
		switch {
		case !slices.Contains(f.included, part):
		case !o.to.Terraform:
			return usagef("--include %s is only for --to terraform", part)
		case o.opts.Address != "":
			return usagef("--include %s is only for new code, and cannot be used with --address", part)
		}
	}
	return only(o.cmd, o.opts.ReplaceModule == "", "new code, and not with --replace-module", "include")
}

func (f *partsFlags) set(opts *adopt.Options) {
	parts := slices.Concat(f.included, f.owned)
	opts.Group, opts.Network, opts.All = slices.Contains(parts, partGroup), slices.Contains(parts, partNetwork), slices.Contains(parts, partAll)
	opts.Include = xslices.Filter(surroundings.Parts, func(part aks.Part) bool { return opts.All || slices.Contains(parts, part) })
}

// writeSurroundings lists the resources around the cluster: those that are adopted, and the others by reason.
func writeSurroundings(w *ui.Writer, items []surroundings.Item) {
	adopted := xslices.Filter(items, func(i surroundings.Item) bool { return i.Adopted })
	if len(adopted) > 0 {
		w.Heading("Adopted with the cluster: %s", ui.Count(len(adopted), "related resource"))
		writeDescriptions(w, "  ", adopted)
	}
	left := xslices.Filter(items, func(i surroundings.Item) bool { return !i.Adopted })
	if len(left) > 0 {
		w.Heading("Not adopted: %s", ui.Count(len(left), "related resource"))
	}
	adoptable := func(i surroundings.Item) bool { return i.Part != "" }
	left = slices.Concat(xslices.Filter(left, adoptable), slices.DeleteFunc(slices.Clone(left), adoptable))
	for _, sameReason := range groupBy(left, func(i surroundings.Item) string { return i.Reason }) {
		w.Prose("  ", "%s", sameReason[0].Reason)
		writeDescriptions(w, "    ", sameReason)
	}
}

func writeDescriptions(w *ui.Writer, indent string, items []surroundings.Item) {
	for _, item := range items {
		w.Line(ui.Plain, "%s%s", indent, item.Description)
	}
}
