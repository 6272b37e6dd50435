package cli

import (
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// presentReplacement shows what --apply is about to do to the state.
func (o *adoptCommand) presentReplacement(r adopt.Result) {
	if !o.consent.yes {
		writeFates(o.Err, r, r.Plan.Imports)
		o.Err.Findings(r.Findings)
		o.Err.Heading("Plan: %s", tally(r.Plan))
	}
}

func (o *adoptCommand) reportReplacement(w *ui.Writer, r adopt.Result) {
	replacement, blocked := r.Replacement, r.Findings.Err() != nil
	if replacement.Done() {
		w.Heading("The state already has %s as a plain resource, and has nothing under %s. There is nothing to do.", r.ID.Name(), replacement.Module)
		return
	}
	if !blocked {
		writeFates(w, r, r.Imports)
		// The others are among the moves.
		writeSurroundings(w, xslices.Filter(r.Surroundings, func(i surroundings.Item) bool { return !i.Adopted }))
		if replacement.Diff != "" {
			w.Heading("The edit:")
			w.Diff(replacement.Diff)
		}
		writeUnmanaged(w, r.Settings.Unmanaged)
	}
	w.Findings(r.Findings)
	if r.Rehearsal != nil {
		w.Heading("Rehearsal: %s", tally(r.Rehearsal))
		if o.source.client == nil {
			w.Prose("  ", "This is what %s plans for the new resources only, against a local simulator.", r.Program.Name())
		}
	}
	if r.Plan != nil {
		w.Heading("Plan: %s", tally(r.Plan))
	}
	switch {
	case blocked:
		w.Heading("Nothing was written.")
	case r.Applied:
		w.Heading("%s was moved out of %s, and is unchanged in Azure.", r.ID.Name(), replacement.Module)
	default:
		w.Heading("Next: review the code, then run the same command with --apply.")
		if r.Rehearsal == nil {
			w.Prose("  ", "The new code has not been planned yet. Add --rehearse to plan it.")
		}
		if len(replacement.Providers) > 0 {
			w.Prose("  ", "The apply still needs these providers, so keep their configuration until then: %s.", strings.Join(replacement.Providers, ", "))
		}
	}
}

// writeFates lists each instance of the module under what becomes of it, and then the imports.
func writeFates(w *ui.Writer, r adopt.Result, imports []terraform.Import) {
	module, instances := r.Replacement.Module, r.Replacement.Instances
	inModule := func(in terraform.Instance) string { return strings.TrimPrefix(in.Address, module+".") }
	having := func(fate terraform.Fate) []terraform.Instance {
		return xslices.Filter(instances, func(in terraform.Instance) bool { return in.Fate == fate })
	}
	moved, forgotten := having(terraform.Moved), having(terraform.Forgotten)
	w.Heading("Moved out of %s: %d of %s", module, len(moved), ui.Count(len(instances), "instance"))
	for _, in := range moved {
		w.Line(ui.Plain, "  %s", inModule(in))
		w.Line(ui.Plain, "    to %s", in.To)
		if in.Reason != "" {
			w.Prose("    ", "%s", in.Reason)
		}
	}
	if len(forgotten) > 0 {
		w.Heading("Removed from the state, and not destroyed: %d", len(forgotten))
	}
	for _, alike := range groupBy(forgotten, func(in terraform.Instance) string { return in.Reason }) {
		writeList(w, xslices.Map(alike, inModule))
		w.Prose("    ", "%s", alike[0].Reason)
	}
	if len(imports) > 0 {
		w.Heading("Imported, because they are not in this state: %d", len(imports))
		writeList(w, xslices.Map(imports, func(i terraform.Import) string { return i.Address }))
		w.Prose("    ", "If another state manages one of these, delete its resource and import blocks before you apply.")
	}
}

// tally counts what a plan would do.
func tally(plan *terraform.Summary) string {
	counts := map[string]int{}
	for _, change := range plan.Changes {
		counts[change.Action]++
	}
	return fmt.Sprintf("%d to move, %d to forget, %d to import, %d to add, %d to change, %d to destroy", counts["move"], counts["forget"],
		len(plan.Imports), counts["create"]+counts["replace"], counts["update"], counts["delete"]+counts["replace"])
}
