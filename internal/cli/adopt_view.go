package cli

import (
	"strings"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// present shows what --apply is about to do.
func (o *adoptCommand) present(r adopt.Result) {
	if o.opts.ReplaceModule != "" {
		o.presentReplacement(r)
		return
	}
	if r.TerraformResult != nil {
		o.presentEdit(r)
		o.Err.Table("  ", nil, xslices.Map(r.Plan.Imports, func(i terraform.Import) []string { return []string{i.Address, i.ID.Short()} }))
		return
	}
	if r.OperatorResult != nil {
		o.Err.Heading("To apply in the context %s:", r.Adoption.Context)
		writeList(o.Err, xslices.Map(r.Adoption.Objects(), kube.Object.Ref))
		for _, id := range r.Adoption.Tagged() {
			o.Err.Line(ui.Plain, "  and CAPZ's tags, on %s in Azure", id.Name())
		}
	}
	if !o.consent.yes {
		o.Err.Findings(r.Findings)
	}
}

// view prints the report. If the code went nowhere else, it prints that, and the report goes to
// standard error.
func (o *adoptCommand) view(r adopt.Result) {
	w, separator, report := o.Out, "---\n", o.reportManifests
	switch {
	case o.opts.Address != "":
		report = o.reportEdit
	case o.opts.ReplaceModule != "":
		report = o.reportReplacement
	case r.TerraformResult != nil:
		separator, report = "\n", o.reportTerraform
	}
	if o.opts.Dir == "" && !o.consent.apply {
		files := xslices.Filter(r.Files, func(f safefile.Text) bool { return f.Name != manifest.KustomizationFile })
		documents := xslices.Map(files, func(f safefile.Text) string { return f.Content })
		_, _ = o.Out.Write([]byte(strings.Join(documents, separator))) // Run reports the error.
		w = o.Err
	}
	report(w, r)
}

func (o *adoptCommand) reportTerraform(w *ui.Writer, r adopt.Result) {
	blocked := r.Findings.Has(finding.Blocker)
	if !blocked {
		w.Heading("%s: %s, %s managed", r.ID.Name(), ui.Count(len(r.Imports), "resource"), ui.Count(r.Settings.Managed, "setting"))
		for _, imported := range r.Imports {
			w.Line(ui.Plain, "  %s", imported.Address)
		}
		writeSurroundings(w, r.Surroundings)
		writeUnmanaged(w, r.Settings.Unmanaged)
	}
	w.Findings(r.Findings)
	if r.Rehearsal != nil {
		w.Heading("Rehearsal: %s", r.Rehearsal)
		w.Prose("  ", "This is what %s plans against a local simulator. It does not show what Azure will accept.", r.Program.Name())
	}
	if r.Plan != nil {
		w.Heading("Plan: %s", r.Plan)
	}
	switch {
	case len(r.Files) == 0:
		w.Heading("Nothing was written.")
	case o.opts.Dir != "" && !o.consent.apply:
		w.Heading("Next: review the code, then run the same command with --apply.")
	}
}

// writeList writes items below a heading, unwrapped.
func writeList[T any](w *ui.Writer, items []T) {
	for _, item := range items {
		w.Line(ui.Plain, "  %v", item)
	}
}
