package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// migrationView prints the migration of one cluster.
type migrationView struct {
	*migrateCommand
	// shown holds the findings that have been printed.
	shown finding.List
}

// present prints the plan and its findings. With JSON or Markdown on standard output, it does
// so only ahead of a write, which some findings must precede.
func (v *migrationView) present(r migrate.Result) {
	if v.output != formatText && !v.consent.apply {
		return
	}
	w := v.beside()
	writePlan(w, r)
	if len(r.Steps) > 0 {
		w.Heading("Gates and limits")
		for _, line := range describeGates(r.GateSummary, v.control.limits) {
			w.Prose("   ", "%s", line)
		}
		for _, command := range r.GateSummary.Commands {
			w.Line(ui.Faint, "   %s", command)
		}
	}
	if r.Code != nil {
		writeEdit(w, r.Code.Address, r.Code)
		v.writeIfUnproved(w, r.Code)
	}
	if r.Manifests != nil {
		writeCommits(w, r.Manifests.Address, r.Manifests)
	}
	w.Findings(r.Findings)
	v.shown = slices.Clone(r.Findings)
}

// describeGates returns sentences, which the commands of the gates are to follow.
func describeGates(gates migrate.GateSummary, limits migrate.Limits) []string {
	lines := []string{fmt.Sprintf("Before each step, every preflight check is repeated. After each step, the workloads, Services and node pools that were healthy "+
		"must be healthy again within %.0f minutes, and a newly installed policy engine must run on every node.", migrate.RecoveryTime.Minutes())}
	if gates.Soak() > 0 {
		lines = append(lines, fmt.Sprintf("After each step, all health gates must keep passing for %s.", gates.Soak()))
	}
	if limits.Steps > 0 {
		lines = append(lines, "The run stops after "+ui.Count(limits.Steps, "step")+".")
	}
	if !limits.NotAfter.IsZero() {
		lines = append(lines, "No step starts after "+timestamp(limits.NotAfter)+".")
	}
	if len(gates.Commands) > 0 {
		lines = append(lines, "Before the first step and after each step, each of these commands must succeed:")
	}
	return lines
}

func writePlan(w *ui.Writer, p migrate.Result) {
	name := p.Cluster.Name()
	if p.From == p.To {
		w.Heading("%s: %s", name, p.From)
	} else {
		w.Heading("%s: %s → %s", name, p.From, p.To)
	}
	if len(p.Steps) > 0 {
		w.Line(ui.Plain, "%s, %s, about %s", ui.Count(len(p.Steps), "step"), ui.Count(p.Reimages(), "node reimage"), p.Duration)
	}
	if p.ProposedPodCIDR {
		w.Prose("", "The pod range %s is a proposal: it is large enough, and overlaps no range that akshift knows of. Pass --pod-cidr to choose another.", p.To.PodCIDR)
	}
	for i, step := range p.Steps {
		w.Heading("%d. %s", i+1, step.Title)
		for _, f := range step.Sets {
			w.Line(ui.Plain, "   %s", f)
		}
		if step.Reason != "" {
			w.Prose("   ", "%s", step.Reason)
		}
		facts := []string{"Reimages " + ui.Count(step.Reimages, "node") + ", all node pools at once.", "Cannot be undone."}
		if step.Reimages == 0 {
			facts[0] = "Reimages no node."
		}
		if step.Reversible {
			facts[1] = "Can be undone."
		}
		if step.Unenforced {
			facts = append(facts, "Network policy is not enforced.")
		}
		w.Prose("   ", "%s", strings.Join(facts, " "))
		w.Line(ui.Faint, "   %s", step.Command)
	}
}

// fail says where an error has left a migration that was begun.
func (v *migrationView) fail(r migrate.Result, err error) {
	if !r.Started && (r.Stop == nil || !r.Resumed) {
		return
	}
	writeStop(v.beside(), r.Stop)
	v.writeChangeRecord(r, err)
}

func writeStop(w *ui.Writer, s *migrate.Stop) {
	if s == nil {
		return
	}
	w.Break()
	w.Prose("State:       ", "%s", s.State)
	w.Prose("Policy:      ", "%s", s.Policy)
	w.Prose("To continue: ", "%s", s.GoOn)
	w.Prose("To revert:   ", "%s", s.GoBack)
}

// conclude prints what happened after the plan was presented. In another format, the log still
// says why and where the run stopped.
func (v *migrationView) conclude(r migrate.Result) {
	if v.output != formatText && r.Stop == nil {
		return
	}
	w := v.beside()
	w.Findings(xslices.Filter(r.Findings, func(f finding.Finding) bool { return !slices.Contains(v.shown, f) }))
	code := cmp.Or(r.Code, new(migrate.CodeResult))
	writeRehearsal(w, r, code)
	if proof := code.Proof; proof != nil {
		w.Heading("Terraform plans %s.", proof.Plan)
		if proof.ImportFile != "" {
			w.Prose("  ", importPending, proof.ImportFile)
		}
		if proof.Backup != "" {
			w.Prose("  ", "The state is refreshed. A backup of the previous state is in %s.", proof.Backup)
		}
	}

	writeStop(w, r.Stop)
	w.Heading("%s", v.conclusion(r))
}

// conclusion sums a result up.
func (o *migrateCommand) conclusion(r migrate.Result) string {
	name, apply := r.Cluster.Name(), o.consent.apply
	switch between := commitsConclusion(r); {
	case between != "" && !r.Findings.Has(finding.Blocker):
		return between
	case o.code.write && !r.Manifests.At(migrate.StageDone):
		return writeConclusion(r)
	case r.Findings.Contains(finding.StepFailed) && r.Started:
		return "Not finished. Fix the cause, then add --reconcile."
	case r.Findings.Has(finding.Blocker) && !r.Started:
		return "Blocked."
	case r.Findings.Has(finding.Blocker) && r.Stop != nil:
		return "Not finished. akshift stopped at a blocker, and started no further step."
	case apply && !r.Started && !r.Resumed && slices.Contains(r.Findings.Codes(finding.Unchecked), finding.NotChecked):
		return "Undecided, so no step was started. Provide what the checks could not read, or pass --allow-unchecked."
	case r.Stop != nil:
		return "Not finished. Run the same command to continue."
	case r.Arrived && !apply && r.Findings.Contains(finding.StepsRemain):
		return fmt.Sprintf("%s is on %s, but has not passed its last health gates. Add --apply to run them.", name, r.To)
	case r.Arrived && !apply && r.Code != nil && r.Code.Diff != "":
		return fmt.Sprintf("%s is already on %s, but its code is not. Add --apply to edit the code.", name, r.To)
	case r.Arrived && len(r.Applied) == 0 && !r.Resumed:
		return fmt.Sprintf("%s is already on %s.", name, r.To)
	case r.Arrived:
		return fmt.Sprintf("%s is now on %s.", name, r.To)
	case r.Findings.Without(finding.CommitPending).Has(finding.Unchecked):
		return "Undecided: no blocker was found, but some checks could not run or an operation is still in progress."
	}
	return "Ready. Add --apply to run the migration."
}

func writeAbortPlan(w *ui.Writer, c *aks.Cluster, apply bool) {
	if !c.Busy() {
		w.Prose("", "No operation is in progress on %s, so there is nothing to abort.", c.Name())
		return
	}
	w.Prose("", "%s is %s. Aborting undoes nothing: Azure still reports %s, and reimaged nodes keep the new network while the "+
		"others keep the old network. Pods on the two kinds of node may not reach each other, and a policy engine that was removed stays removed. "+
		"The only way to recover is to finish the step, with --reconcile.", c.Name(), c.State(), c.Network())
	if !apply {
		w.Heading("Add --apply to abort.")
	}
}
