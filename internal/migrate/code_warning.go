package migrate

import (
	"strings"

	"github.com/akshift/akshift/internal/aks"
)

// warnOfCode says, however the run has ended, which code would harm the cluster if it were applied now.
func (m *migration) warnOfCode() {
	code := m.Code
	if code == nil {
		return
	}
	network, ahead, differs := m.displayed, "is", m.codeDiffers
	// No answer came to the last write, so the code was not edited for it.
	if sending := m.journal.open(); m.Started && sending != nil && sending.State == EntrySending && !sending.Foreign && !m.codeIsFinal {
		network, ahead, differs = sending.After, "may be", true
	}
	switch plans := stalePlan(network); {
	case (m.codeIsFinal || code.Ahead && len(code.Edited) == 0) && len(m.remaining) > 0:
		code.Warning = strings.TrimSpace("Do not apply the edited code yet, or merge it where a pipeline applies it: the cluster has not migrated. " + code.EarlyApply)
		if m.moved() {
			code.Warning += " Do not apply a copy without the edit either: the old code now plans " + plans + "."
		}
	case m.moved() && differs:
		code.Stale = true
		code.Warning = "Do not apply the Terraform code: Azure " + ahead + " ahead of it, and the old code now plans " + plans + ". " +
			"The same is true of every other copy, until the edit is made and merged."
	case m.planFailed:
		code.Warning = "Do not apply the Terraform code until Terraform can plan it, and the plan is empty. Any copy from before the migration now plans " + plans + "."
	case code.Proof != nil && !code.Proof.Plan.Empty():
		code.Warning = "Do not apply the Terraform code: its plan is not empty. Any copy from before the migration now plans " + plans + "."
	case m.moved() && (m.Started || len(code.Edited) > 0):
		code.Warning = "Any copy of the Terraform code without the edit now plans " + plans + ". Merge the edit before any pipeline runs again."
	}
}

// moved reports whether Azure has had a step, or shows the end of the migration.
func (m *migration) moved() bool {
	return m.Resumed || len(m.Steps) == 0 && m.From == m.To || m.taken > 0 || m.journal.sent()
}

// stalePlan says what code from before the migration plans for a cluster that has reached a network.
func stalePlan(reached aks.Network) string {
	if reached.Mode == aks.Overlay || reached.Engine == aks.Cilium {
		return "a replacement of the cluster"
	}
	return "to undo a step, and a replacement once the cluster is on overlay or Cilium"
}
