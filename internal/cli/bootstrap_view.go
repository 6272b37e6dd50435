package cli

import (
	"context"

	"github.com/akshift/akshift/internal/bootstrap"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func (o *bootstrapCommand) confirm(ctx context.Context, r bootstrap.Result) error {
	writeSteps(o.Err, r)
	o.Err.Findings(r.Findings)
	return o.consent.ask(o.app, r.ID)(ctx)
}

func (o *bootstrapCommand) presentPlan(plan terraform.Summary) { writeList(o.Err, plan.Changes) }

func writeSteps(w *ui.Writer, r bootstrap.Result) {
	w.Heading("Azure Service Operator on %s", r.ID.Name())
	w.Table("  ", nil, xslices.Map(r.Steps, func(s bootstrap.Step) []string { return []string{string(s.State), s.Title} }))
}

func (o *bootstrapCommand) view(r bootstrap.Result) {
	w, blocked := o.Out, r.Findings.Has(finding.Blocker)
	w.Table("", nil, xslices.Map(r.Links, func(l bootstrap.Link) []string { return []string{string(l.Status), l.Name, l.Detail} }))
	if !o.opts.CheckOnly && !o.opts.Apply {
		writeSteps(w, r)
	}
	switch {
	case o.opts.CheckOnly, o.opts.Dir != "", blocked:
	case r.ID.Subscription() == bootstrap.AnySubscription:
		w.Heading("To see the az and helm commands, pass --subscription.")
	default:
		w.Heading("To install without Terraform, run these commands in order, in the same shell:")
		for _, step := range r.Steps {
			writeList(w, step.Commands)
		}
	}
	w.Findings(r.Findings)
	switch {
	case r.Proven:
		w.Heading("ASO works: it logged in to Azure, and reconciled a test ResourceGroup to Succeeded.")
	case o.opts.CheckOnly, o.opts.Apply && !blocked:
	case blocked:
		w.Heading("Nothing was installed.")
	case o.opts.Dir == "":
		w.Heading("Next: pass --dir to write the installation as Terraform.")
	default:
		w.Heading("Next: review the code, then run the same command with --apply.")
	}
}
