package cli

import (
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/policy"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// These bound the flows in text for one policy, and the rows of a table in Markdown, which a comment on a pull request must hold.
const (
	flowsShown = 8
	rowsShown  = 100
)

func (o *policyCommand) show(r *policy.Result) error {
	switch o.output {
	case formatJSON:
		return o.Out.JSON(r)
	case formatHTML:
		return r.WriteHTML(o.Out)
	case formatMarkdown:
		policyMarkdown(o.Out, r)
	default:
		policyText(o.Out, r)
	}
	return nil
}

func policyText(w *ui.Writer, r *policy.Result) {
	w.Line(ui.Bold, "%s", r.Title())
	flows := map[string][]policy.Flow{}
	for _, f := range r.Flows {
		flows[f.Policy] = append(flows[f.Policy], f)
	}
	w.FindingsWith(r.Findings, func(f finding.Finding) {
		if f.Code == finding.PolicyFlowsDiffer {
			writeFlows(w, flows[f.Subject], policy.Flow.Where)
		}
	})
	if r.Fix != nil {
		w.Heading("Fix")
		w.Prose("  ", "%s", r.Summary())
		for _, section := range fixSections(r.Fix) {
			w.Break()
			w.Prose("  ", "%s:", section.title)
			for _, line := range section.lines {
				w.Prose("    - ", "%s", line)
			}
			writeFlows(w, section.flows, func(f policy.Flow) string { return f.Policy + ", " + f.Where() })
		}
	}
	if len(r.Assumptions) > 0 {
		w.Heading("Assumptions")
		for _, assumption := range r.Assumptions {
			w.Prose("  - ", "%s", assumption)
		}
	}
	w.Break()
	if basis := r.Basis(); basis != "" {
		w.Prose("", "%s", basis)
	}
	w.Line(ui.Bold, "%s", r.Conclusion())
}

func writeFlows(w *ui.Writer, flows []policy.Flow, where func(policy.Flow) string) {
	for _, f := range flows[:min(len(flows), flowsShown)] {
		from, to, ports := f.Ends()
		w.Prose("    ", "%s on %s, by %s", f.Verdict(), ports, where(f))
		w.Prose("      from: ", "%s", from)
		w.Prose("      to:   ", "%s", to)
	}
	if len(flows) > flowsShown {
		w.Prose("    ", "%s", moreFlows(len(flows)-flowsShown))
	}
}

func moreFlows(n int) string { return "`-o json` and `-o html` have " + ui.Count(n, "more flow") + "." }

// fixSection is something that a fix leaves.
type fixSection struct {
	title string
	flows []policy.Flow
	lines []string
}

func fixSections(f *policy.Fix) []fixSection {
	omitted := xslices.Map(f.Omitted, func(o policy.Omitted) string { return o.Policy + ", " + o.Where() + ": " + o.Reason })
	all := []fixSection{
		{title: "Before you apply the fix", lines: f.Cautions},
		{title: "Rules that the fix does not fully preserve", lines: omitted},
		{title: "Flows that differ from when Cilium starts until you apply the Cilium policies", flows: f.Meanwhile},
	}
	if f.Before+f.After > 0 {
		all = append(all, fixSection{title: "Flows that still differ with the complete fix", flows: f.Remaining})
	}
	return xslices.Filter(all, func(s fixSection) bool { return len(s.flows)+len(s.lines) > 0 })
}

func policyMarkdown(w *ui.Writer, r *policy.Result) {
	w.Line(ui.Plain, "### akshift: %s", ui.Markdown(r.Conclusion()))
	w.MarkdownParagraph(strings.TrimSpace(r.Title() + ". " + r.Basis()))
	w.MarkdownFindings(r.Findings)
	flowTable(w, r.Flows)
	if len(r.Assumptions) > 0 {
		w.MarkdownHeading(4, "Assumptions")
		w.MarkdownList(r.Assumptions)
	}
	if r.Fix == nil {
		return
	}
	w.MarkdownHeading(4, "Fix")
	w.MarkdownParagraph(r.Summary())
	for _, section := range fixSections(r.Fix) {
		w.MarkdownHeading(5, section.title)
		if len(section.lines) > 0 {
			w.MarkdownList(section.lines)
		}
		flowTable(w, section.flows)
	}
}

func flowTable(w *ui.Writer, flows []policy.Flow) {
	w.MarkdownTable([]string{"Policy", "Where", "Change", "From", "To", "Ports"}, xslices.Map(flows[:min(len(flows), rowsShown)], func(f policy.Flow) []string {
		from, to, ports := f.Ends()
		return []string{f.Policy, f.Where(), f.Verdict(), from, to, ports}
	}))
	if len(flows) > rowsShown {
		w.MarkdownParagraph(moreFlows(len(flows) - rowsShown))
	}
}
