package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/drift"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// present prints the drift and the edit. In another format they come with the result, unless the user is to confirm them.
func (o *syncCommand) present(r drift.Result) {
	if o.output != formatText && (!o.consent.apply || o.consent.yes) {
		return
	}
	w := o.beside()
	if len(r.Drift) > 0 {
		w.Heading("Drift of %s", r.ID.Short())
	}
	for i, d := range r.Drift {
		if i == 0 || d.Resource != r.Drift[i-1].Resource {
			w.Line(ui.Bold, "  %s", d.Resource)
		}
		style := ui.Yellow
		if d.Harmful {
			style = ui.Red
		}
		w.Line(style, "    %s  %s  [%s]", settingOf(d), d.At, impactOf(d))
		if d.Attribute != "" {
			w.Prose("      code:     ", "%s", d.Shown(d.Code))
			w.Prose("      cluster:  ", "%s", d.Shown(d.Live))
		}
		w.Prose("      on apply: ", "%s", d.Effect)
		if d.Fix != editor.Edited {
			w.Prose("      no edit:  ", "%s", whyNoEdit(d))
		}
	}
	if unheld := xslices.Filter(r.LeftAlone, inexpressible); len(unheld) > 0 {
		w.Heading("What the code of %s cannot express", r.ID.Short())
		for _, s := range unheld {
			w.Prose("  ", "%s", leftAlone(s))
		}
	}
	if r.Diff != "" {
		w.Heading("The edit")
		w.Diff(r.Diff)
	}
}

func settingOf(d editor.Drift) string { return cmp.Or(d.Attribute, "the whole resource") }

// impactOf marks the harmful drift whose impact alone sounds harmless.
func impactOf(d editor.Drift) string {
	if d.Harmful && d.Impact == aks.InPlace {
		return string(d.Impact) + ", harmful"
	}
	return string(d.Impact)
}

func whyNoEdit(d editor.Drift) string { return cmp.Or(d.Why, "--only does not select this setting.") }

func inexpressible(s editor.LeftAlone) bool { return s.Reason == editor.Inexpressible }

func leftAlone(s editor.LeftAlone) string {
	if s.Live == "" {
		return fmt.Sprintf("%s, %s. %s", s.Resource, s.Setting, s.Detail)
	}
	return fmt.Sprintf("%s, %s: %s. %s", s.Resource, s.Setting, editor.Drift{}.Shown(s.Live), s.Detail)
}

// view ends the run of one cluster.
func (o *syncCommand) view(r drift.Result) {
	if o.output == formatMarkdown {
		o.writeMarkdown(memberSync{Result: r})
		return
	}
	o.writeOutcome(memberSync{Result: r})
}

// writeOutcome prints what follows the drift and the edit.
func (o *syncCommand) writeOutcome(m memberSync) {
	o.Out.Findings(m.Findings.Without(drift.Codes...))
	o.Out.Break()
	for _, sentence := range syncDetails(m.Result) {
		o.Out.Prose("", "%s", sentence)
	}
	o.Out.Line(ui.Bold, "%s: %s", m.ID.Short(), o.conclusion(m))
}

// syncDetails returns sentences on what was left alone, and on the proofs.
func syncDetails(r drift.Result) (all []string) {
	if floating := slices.DeleteFunc(slices.Clone(r.LeftAlone), inexpressible); len(floating) > 0 {
		names := xslices.Unique(xslices.Map(floating, func(s editor.LeftAlone) string { return s.Setting }))
		all = append(all, "Not compared, because they are ignored, secret or changed by Azure itself: "+ui.Some(names, 6, ", and %d more, which `-o json` lists")+".")
	}
	if r.Rehearsal != nil {
		all = append(all, fmt.Sprintf("Rehearsal with the edit: %s.", r.Rehearsal))
	}
	if r.Proof == nil {
		return all
	}
	all = append(all, fmt.Sprintf("Plan after the edit: %s.", r.Proof.Plan))
	if r.Proof.ImportFile != "" {
		all = append(all, fmt.Sprintf(importPending, r.Proof.ImportFile))
	}
	if r.Proof.Backup != "" {
		all = append(all, "The state is up to date. The previous state is backed up in "+r.Proof.Backup+".")
	}
	return all
}

func (o *syncCommand) conclusion(m memberSync) string {
	if m.Error != "" {
		return "Failed: " + m.Error
	}
	var sentences []string
	if len(m.Edited) > 0 {
		sentences = append(sentences, "Edited "+ui.Count(len(m.Edited), "file")+".")
	}
	others := m.Findings.Without(drift.Codes...)
	accepted := xslices.Filter(m.Findings, func(f finding.Finding) bool { return f.Accepted && slices.Contains(drift.Codes, f.Code) })
	switch harmful := xslices.Filter(m.Remaining, func(d editor.Drift) bool { return d.Harmful }); {
	case len(m.Remaining) > 0:
		left := ""
		if len(m.Edited) > 0 {
			left = " left"
		}
		sentences = append(sentences, fmt.Sprintf("%s%s, %d harmful.", ui.Count(len(m.Remaining), "difference"), left, len(harmful)))
		if len(accepted) > 0 {
			sentences = append(sentences, fmt.Sprintf("%d accepted.", len(accepted)))
		}
	case others.Verdict() == finding.Safe && slices.ContainsFunc(others, func(f finding.Finding) bool { return f.Accepted }):
		sentences = append(sentences, "No drift in what was compared.")
	case others.Verdict() == finding.Safe:
		sentences = append(sentences, "No drift.")
	case m.Address == "":
		sentences = append(sentences, "Not compared.")
	}
	if n := others.Count(finding.Blocker) + others.Count(finding.Unchecked); n > 0 {
		sentences = append(sentences, ui.Count(n, "finding")+" to resolve.")
	}
	if m.Diff != "" && len(m.Edited) == 0 {
		sentences = append(sentences, "Add --write to make the edit.")
	}
	return strings.Join(sentences, " ")
}

func (o *syncCommand) viewFleet(r fleetSync) {
	header := []string{"Cluster", "Result"}
	rows := xslices.Map(r.Clusters, func(m memberSync) []string { return []string{m.ID.Short(), o.conclusion(m)} })
	if o.output == formatText {
		o.Out.Break()
		o.Out.Table("", header, rows)
		writeGaps(o.Out, r.Unread)
		return
	}
	for _, gap := range r.Unread {
		rows = append(rows, []string{string(gap.Scope), "Not read: " + gap.Reason + "."})
	}
	o.Out.Line(ui.Plain, "## akshift sync: %s", ui.Count(len(r.Clusters), "cluster"))
	o.Out.MarkdownTable(header, rows)
	for _, m := range r.Clusters {
		if len(m.Drift)+len(m.Findings) > 0 {
			o.Out.Break()
			o.writeMarkdown(m)
		}
	}
}

// writeMarkdown writes one cluster's part of the body of a pull request.
func (o *syncCommand) writeMarkdown(m memberSync) {
	w := o.Out
	w.Line(ui.Plain, "### %s", ui.Markdown(m.ID.Short()+": "+o.conclusion(m)))
	w.MarkdownTable([]string{"Resource", "Setting", "Code", "Cluster", "Where", "Impact", "Applying the stale code", "Edit"},
		xslices.Map(m.Drift, func(d editor.Drift) []string {
			code, live, fix := d.Shown(d.Code), d.Shown(d.Live), "Yes."
			if d.Attribute == "" {
				code, live = "", ""
			}
			if d.Fix != editor.Edited {
				fix = "No. " + whyNoEdit(d)
			}
			return []string{d.Resource, settingOf(d), code, live, d.At.String(), impactOf(d), d.Effect, fix}
		}))
	if unheld := xslices.Filter(m.LeftAlone, inexpressible); len(unheld) > 0 {
		w.MarkdownHeading(4, "What the code cannot express")
		w.MarkdownTable([]string{"Resource", "Setting", "Cluster", "Detail"}, xslices.Map(unheld, func(s editor.LeftAlone) []string {
			return []string{s.Resource, s.Setting, s.Live, s.Detail}
		}))
	}
	if m.Diff != "" {
		w.MarkdownCode("diff", m.Diff)
	}
	w.MarkdownFindings(m.Findings.Without(drift.Codes...))
	for _, sentence := range syncDetails(m.Result) {
		w.MarkdownParagraph(sentence)
	}
}
