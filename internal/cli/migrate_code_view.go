package cli

import (
	"slices"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// writeEdit prints the edit of something, and the plans that prove it.
func writeEdit(w *ui.Writer, of string, code *migrate.CodeResult) {
	if code.Diff != "" || !code.Needed() {
		w.Heading("Terraform edit of %s", of)
	}
	switch {
	case code.Diff != "":
		w.Diff(code.Diff)
	case code.Ahead:
		w.Prose("  ", "None: the code already has the new network.")
	case !code.Needed():
		w.Prose("  ", "None: as far as akshift can tell without a plan, the code matches the migrated cluster.")
	}
	if len(code.Stops) > 0 {
		w.Heading("Terraform's plan of %s after each step", of)
	}
	for _, stop := range code.Stops {
		w.Prose("  ", "%s: %s.", stop.After, stop.Plan)
	}
}

const (
	notProved     = "The edit is not tested yet: --rehearse tests it with a real plan, and so does --apply before the first step."
	importPending = "Some resources are not in the state yet: your next apply imports them from %s. Delete that file after the apply, or another environment of this code may import the same cluster."
)

// writeIfUnproved says so of a run that has an edit, and was not asked for a proof.
func (o *migrateCommand) writeIfUnproved(w *ui.Writer, codes ...*migrate.CodeResult) {
	if !o.rehearse && !o.consent.apply && slices.ContainsFunc(codes, func(c *migrate.CodeResult) bool { return c != nil && c.Diff != "" }) {
		w.Break()
		w.Prose("", notProved)
	}
}

// writeFleetEdits prints each member's edit, and what stands in the way of it.
func (o *migrateCommand) writeFleetEdits(w *ui.Writer, r fleet.Result) {
	for _, m := range r.Members {
		name, found := m.ID.Short(), m.Migration.CodeFindings().Without(finding.PausePipeline, finding.CodeUnguarded)
		if m.Code != nil {
			writeEdit(w, name, m.Code)
		}
		if m.Manifests != nil {
			writeCommits(w, name, m.Manifests)
		}
		if len(found) > 0 {
			w.Heading("The code of %s", name)
			w.Findings(found)
		}
	}
	o.writeIfUnproved(w, xslices.Map(r.Members, func(m *fleet.Member) *migrate.CodeResult { return m.Code })...)
}

func writeRehearsal(w *ui.Writer, r migrate.Result, code *migrate.CodeResult) {
	ofTwin := code.Rehearsal != nil && len(code.Stops) == 0
	if len(r.Rehearsed) > 0 || ofTwin {
		w.Heading("Rehearsal: %d of %s succeeded", len(r.Rehearsed), ui.Count(len(r.Steps), "step"))
		if ofTwin {
			writeRehearsalPlans(w, code.Rehearsal)
		}
		w.Prose("  ", "The rehearsal ran against a local ARM simulator. It does not show what Azure will accept.")
	}
	if code.Rehearsal != nil && !ofTwin {
		w.Heading("Terraform's plan once the cluster has migrated")
		writeRehearsalPlans(w, code.Rehearsal)
	}
}

func writeRehearsalPlans(w *ui.Writer, plans *editor.Rehearsal) {
	w.Prose("  Without the edit: ", "%s", plans.WithoutEdit)
	if plans.WithEdit != nil {
		w.Prose("  With the edit:    ", "%s", plans.WithEdit)
	}
}

// writeConclusion sums up a run with --write.
func writeConclusion(r migrate.Result) string {
	code := r.Edit()
	switch {
	case r.Findings.Has(finding.Blocker):
		return "Blocked, so the code is not edited."
	case code == nil:
		return "There is no code to edit."
	case len(code.ManualEdits) > 0:
		return "The code is not edited: make the edit by hand, as the findings describe."
	case len(code.Edited) == 0:
		return "The code needs no edit."
	case r.Findings.Without(finding.CommitPending).Has(finding.Unchecked):
		return "Edited " + ui.Count(len(code.Edited), "file") + ", and changed nothing else. No blocker was found, but some checks could not run."
	}
	return "Edited " + ui.Count(len(code.Edited), "file") + ", and changed nothing else."
}

// codeWarning returns the paragraph, if any, that says which code must not be applied.
func codeWarning(r migrate.Result) []string {
	if r.Code == nil || r.Code.Warning == "" {
		return nil
	}
	return []string{r.Code.Warning}
}

// fleetCodeWarnings returns a paragraph for each warning, with the clusters that it is about. Those
// about stale code come last.
func fleetCodeWarnings(r fleet.Result) []string {
	warned := xslices.Filter(r.Members, func(m *fleet.Member) bool { return m.Code != nil && m.Code.Warning != "" })
	stale := xslices.Filter(warned, func(m *fleet.Member) bool { return m.Code.Stale })
	warned = append(xslices.Filter(warned, func(m *fleet.Member) bool { return !m.Code.Stale }), stale...)
	warnings := xslices.Unique(xslices.Map(warned, func(m *fleet.Member) string { return m.Code.Warning }))
	return xslices.Map(warnings, func(warning string) string {
		about := xslices.Filter(warned, func(m *fleet.Member) bool { return m.Code.Warning == warning })
		return xslices.Join(xslices.Map(about, func(m *fleet.Member) string { return m.ID.Short() }), ", ") + ": " + warning
	})
}

// endWith makes warnings and what is next the last lines of the run, in any format and after any error.
func (o *migrateCommand) endWith(warnings []string, next func() nextSteps) {
	o.lastLines = func(failed bool) {
		w := o.beside()
		if failed {
			w = o.Err
		}
		nextSteps{paragraphs: warnings}.write(w)
		next().write(w)
	}
}
