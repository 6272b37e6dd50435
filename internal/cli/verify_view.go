package cli

import (
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// show writes a report. In SARIF, a finding that is in no file is put in input.
func (o *verifyCommand) show(r *verify.Report, input string) error {
	switch o.output {
	case formatJSON:
		return o.Out.JSON(r)
	case formatSARIF:
		return o.Out.SARIF(r.Findings, input, version())
	case formatMarkdown:
		o.Out.Line(ui.Plain, "### akshift: %s", r.Findings.Verdict())
		o.Out.MarkdownParagraph(conclusion(r))
		for _, s := range sections(r) {
			if s.title != "" {
				o.Out.MarkdownHeading(4, s.title)
			}
			o.Out.MarkdownFindings(s.findings)
		}
		o.Out.MarkdownParagraph(accounting(r))
	default:
		for _, s := range sections(r) {
			if s.title != "" {
				o.Out.Heading("%s", s.title)
			}
			o.Out.Findings(s.findings)
		}
		o.Out.Break()
		o.Out.Line(ui.Plain, "%s", accounting(r))
		o.Out.Line(ui.Bold, "%s", conclusion(r))
	}
	return nil
}

// section is the findings about one cluster of several, or the rest.
type section struct {
	title    string
	findings finding.List
}

func sections(r *verify.Report) []section {
	byCluster := map[aks.ID]finding.List{}
	for _, f := range r.Findings {
		byCluster[aks.ID(f.Cluster)] = append(byCluster[aks.ID(f.Cluster)], f)
	}
	all := []section{{findings: byCluster[""]}}
	for _, id := range r.Clusters {
		title := fmt.Sprintf("%s: %s", id.Short(), byCluster[id].Verdict())
		if byCluster[id].Verdict() == finding.Safe && byCluster[""].Verdict() != finding.Safe {
			title = id.Short() + ": no blocker in the input that could be read"
		}
		all = append(all, section{title, byCluster[id]})
	}
	return all
}

func accounting(r *verify.Report) string {
	n := r.Counts
	return fmt.Sprintf("%s: %d checked, %d ignored, %d undecided. `-o json` lists them, with reasons.", ui.Count(len(r.Inputs), "input"), n.Judged, n.SetAside, n.Undecided)
}

// effects says what a change of each impact does, as the predicate of a sentence.
var effects = map[aks.Impact]string{
	aks.InPlace:      "is an in-place update",
	aks.Reimages:     "reimages nodes",
	aks.Rebuilds:     "rebuilds a node pool",
	aks.Irreversible: "is irreversible",
	aks.Rejected:     "would be rejected",
	aks.Replaces:     "replaces or deletes a resource",
}

// conclusion gives the verdict with its cause, and then the worst change, if there is one.
func conclusion(r *verify.Report) string {
	verdict, resources := r.Findings.Verdict(), ui.Count(len(r.Checked), "resource")
	var cause string
	switch {
	case verdict == finding.Undecided:
		cause = "could not " + leftOpen(r.Findings)
	case verdict != finding.Safe:
		cause = "found " + ui.Count(r.Findings.Count(finding.Blocker), "blocker")
	case r.Impact == aks.NoImpact:
		cause = "found no changes in " + resources
	default:
		cause = "found no blockers"
		if accepted := xslices.Filter(r.Findings, isAcceptedBlocker); len(accepted) > 0 {
			cause += fmt.Sprintf(" except %d that you accepted", len(accepted))
		}
	}
	summary := fmt.Sprintf("%s: akshift %s.", verdict, cause)
	if r.Impact != aks.NoImpact {
		summary += fmt.Sprintf(" It checked %s, and the worst change %s.", resources, effects[r.Impact])
	}
	return summary
}

func isAcceptedBlocker(f finding.Finding) bool { return f.Accepted && f.Severity == finding.Blocker }

// leftOpen says what akshift could not do, going by the unchecked findings.
func leftOpen(found finding.List) string {
	isChange := func(f finding.Finding) bool { return f.Change != nil && f.Code != finding.VariableUnset }
	changes := xslices.Filter(found, isChange).Count(finding.Unchecked)
	var tasks []string
	if changes > 0 {
		tasks = append(tasks, "classify "+ui.Count(changes, "change"))
	}
	if checks := found.Count(finding.Unchecked) - changes; checks > 0 {
		tasks = append(tasks, "complete "+ui.Count(checks, "check"))
	}
	return strings.Join(tasks, " or ")
}
