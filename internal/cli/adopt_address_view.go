package cli

import (
	"strings"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// presentEdit shows the edit that --apply has planned, if there is one.
func (o *adoptCommand) presentEdit(r adopt.Result) {
	if !o.consent.yes && r.Edit != nil && r.Edit.Diff != "" {
		o.Err.Diff(r.Edit.Diff)
		o.Err.Findings(r.Findings)
		o.Err.Heading("To import:")
	}
}

func (o *adoptCommand) reportEdit(w *ui.Writer, r adopt.Result) {
	edit := r.Edit
	if len(r.Imports) > 0 {
		w.Heading("%s: %s", r.ID.Name(), ui.Count(len(r.Imports), "resource"))
		writeList(w, xslices.Map(r.Imports, func(i terraform.Import) string { return i.Address }))
	}
	if edit.Diff != "" {
		w.Heading("The edit")
		w.Diff(edit.Diff)
	}
	if edit.Entry != "" {
		w.Heading("The entry to add to for_each")
		writeList(w, strings.Split(strings.TrimSpace(edit.Entry), "\n"))
	}
	if len(r.Imports) > 0 {
		writeSurroundings(w, r.Surroundings)
	}
	writeLeftAlone(w, edit.LeftAlone)
	writeUnmanaged(w, xslices.Filter(r.Settings.Unmanaged, func(s azurerm.Setting) bool { return azurerm.Surroundings[s.Resource.Kind()] != "" }))
	if len(edit.Remaining) > 0 {
		w.Heading("Besides the imports, the first apply would change")
	}
	for _, sameResource := range groupBy(edit.Remaining, func(d editor.Drift) string { return d.Resource }) {
		w.Line(ui.Bold, "  %s", sameResource[0].Resource)
		w.Table("    ", nil, xslices.Map(sameResource, func(d editor.Drift) []string { return []string{settingOf(d), "[" + string(d.Impact) + "]"} }))
	}
	w.Findings(r.Findings)
	if r.Rehearsal != nil {
		w.Heading("Rehearsal: %s", r.Rehearsal)
		against := "a local simulator. It does not show what Azure will accept"
		if o.source.client != nil {
			against = "Azure, with a copy of the state"
		}
		w.Prose("  ", "This is what %s plans for these resources against %s.", r.Program.Name(), against)
	}
	if r.Plan != nil {
		w.Heading("Plan: %s", r.Plan)
	}
	w.Heading("%s", editConclusion(r))
}

func writeLeftAlone(w *ui.Writer, all []editor.LeftAlone) {
	if len(all) > 0 {
		w.Heading("Not managed: %s. The import changes none of them.", ui.Count(len(all), "setting"))
	}
	for _, sameDetail := range groupBy(all, func(s editor.LeftAlone) string { return s.Detail }) {
		w.Prose("  ", "%s", sameDetail[0].Detail)
		writeList(w, xslices.Unique(xslices.Map(sameDetail, func(s editor.LeftAlone) string { return "  " + s.Setting })))
	}
}

func editConclusion(r adopt.Result) string {
	edited := "Edited " + ui.Count(len(r.Edit.Edited), "file") + "."
	if len(r.Edit.Edited) == 0 {
		edited = "The code needs no edit."
	}
	switch {
	case len(r.Edit.Edited) == 0 && (r.Edit.Diff != "" || r.Findings.Has(finding.Blocker)):
		return "Nothing was written."
	case r.Plan != nil:
		return edited + " The state now has " + r.ID.Name() + " as " + r.Edit.Address + "."
	case len(r.Edit.Remaining) > 0:
		return edited + " The plan would do more than import, so --apply will refuse it."
	case r.Findings.Err() != nil:
		return edited + " Resolve the findings before you apply."
	}
	return edited + " Next: review the code, then run the same command with --apply."
}
