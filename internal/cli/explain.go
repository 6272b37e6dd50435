package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

type explainCommand struct {
	command
}

func newExplain(a *app) *cobra.Command {
	o := &explainCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "explain [CODE]",
		Short: "Explain a finding code, or list all codes",
		Long: `Show why akshift reports a finding, how to fix it, and the upstream documentation
or code that the rule is based on. Without a CODE, list every finding code.`,
		Example: `  akshift explain
  akshift explain setting-at-risk`,
		Args:              takes(0, 1, "at most one CODE"),
		ValidArgsFunction: completeCodes,
		RunE:              a.runs(o.run),
	}
	o.output.declare(o.cmd)
	return o.cmd
}

func (o *explainCommand) run(_ context.Context, args []string) error {
	if len(args) == 0 {
		return o.report(finding.Rules(), o.list, nil)
	}
	rule, err := lookUpRule(args[0])
	if err != nil {
		return err
	}
	return o.report(rule, func() { o.view(rule) }, nil)
}

func (o *explainCommand) view(rule finding.Rule) {
	o.Out.Line(ui.Bold, "%s (%s): %s", rule.Code, rule.Severity, rule.Title)
	o.Out.Break()
	o.Out.Prose("Why:     ", "%s", rule.Reason)
	o.Out.Prose("Remedy:  ", "%s", rule.Remedy)
	o.Out.Prose("Source:  ", "%s", rule.Source)
	if rule.Final {
		o.Out.Prose("Accept:  ", "--accept cannot override this finding.")
	}
}

func (o *explainCommand) list() {
	cells := func(r finding.Rule) []string { return []string{string(r.Code), string(r.Severity), r.Title} }
	o.Out.Table("", []string{"Code", "Severity", "Meaning"}, xslices.Map(finding.Rules(), cells))
}

// lookUpRule returns the rule of a code that the user typed.
func lookUpRule(typed string) (finding.Rule, error) {
	code := strings.ToLower(strings.TrimSpace(typed))
	if rule, ok := finding.Lookup(finding.Code(code)); ok {
		return rule, nil
	}
	likeness := func(r finding.Rule) float64 { return levenshtein.Match(code, string(r.Code), nil) }
	nearest := slices.MaxFunc(finding.Rules(), func(a, b finding.Rule) int { return cmp.Compare(likeness(a), likeness(b)) })
	if likeness(nearest) > 0.6 {
		return finding.Rule{}, fmt.Errorf("no finding has the code %q: did you mean %s?", typed, nearest.Code)
	}
	return finding.Rule{}, fmt.Errorf("no finding has the code %q: run `akshift explain` to list the codes", typed)
}

func completeCodes(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	described := func(r finding.Rule) cobra.Completion { return cobra.CompletionWithDesc(string(r.Code), r.Title) }
	return xslices.Map(finding.Rules(), described), cobra.ShellCompDirectiveNoFileComp
}
