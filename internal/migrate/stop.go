package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// Stop is what someone must know who finds a migration unfinished.
type Stop struct {
	// Network is what Azure displays.
	Network aks.Network `json:"network"`
	// PolicyEnforced is false also if that is not known.
	PolicyEnforced bool `json:"policyEnforced"`
	// The rest is in sentences.
	State  string `json:"state"`
	Policy string `json:"policy"`
	GoOn   string `json:"goOn"`
	GoBack string `json:"goBack"`
}

// azureState is how the last operation on the cluster stands.
type azureState int

const (
	atRest azureState = iota
	working
	broken
)

// see takes a fresh reading for the cluster.
func (m *migration) see(c *aks.Cluster) {
	m.cluster, m.displayed, m.azureState = c, c.Network(), atRest
	switch {
	case c.Working():
		m.azureState = working
	case len(failed(c)) > 0:
		m.azureState = broken
	}
}

// stop describes where an unfinished run has left the cluster.
func (m *migration) stop() *Stop {
	s := &Stop{Network: m.displayed, State: m.describeState(), GoOn: m.wayOn(), GoBack: m.wayBack()}
	s.PolicyEnforced, s.Policy = m.describePolicy()
	return s
}

// warnIfUnenforced says so in the log too, as the result may go elsewhere.
func (m *migration) warnIfUnenforced() {
	if m.Started && (m.displayed.Engine == aks.NoEngine || m.azureState != atRest) && !m.Stop.PolicyEnforced && m.engineBefore != aks.NoEngine && m.To.Engine != aks.NoEngine {
		m.Progress.Warn("network policy is not enforced on %s until the migration ends", m.cluster.Name())
	}
}

func (m *migration) recreated() bool { return m.cluster.UID() != m.Consent.cluster.UID() }

func (m *migration) describeState() string {
	name := m.cluster.Name()
	var state string
	switch {
	case m.recreated():
		return fmt.Sprintf("%s is a new cluster, on %s. akshift has sent it nothing.", name, m.displayed)
	case m.cluster.Stopped():
		state = fmt.Sprintf("%s is stopped, on %s.", name, m.displayed)
	case m.azureState == working:
		state = fmt.Sprintf("Azure is still working on %s. Azure reports %s, but some nodes may not run that network yet.", name, m.displayed)
	case m.azureState == broken:
		state = fmt.Sprintf("The last operation on %s failed. Azure reports %s, but some nodes may not run that network.", name, m.displayed)
	default:
		state = fmt.Sprintf("%s is on %s.", name, m.displayed)
	}
	if !m.journal.sent() {
		return state + " akshift has changed nothing."
	}
	// A step that Azure has taken up is no longer ahead, however it ends.
	ahead := xslices.Filter(m.remaining, func(s Step) bool { return s.Before == s.After || s.After != m.displayed })
	if len(ahead) > 0 {
		state += " Remaining steps: " + strings.Join(xslices.Map(ahead, func(s Step) string { return s.Title }), ", ") + "."
	}
	return state
}

func (m *migration) describePolicy() (enforced bool, _ string) {
	engine := m.displayed.Engine
	switch {
	case engine == aks.NoEngine && (m.engineBefore == aks.NoEngine || m.recreated()):
		return false, "Network policy is not enforced, as the cluster has no policy engine."
	case engine == aks.NoEngine:
		return false, "Network policy is not enforced: " + m.engineBefore.Title() + " is removed, and every pod can reach every other pod."
	case m.azureState != atRest && m.journal.installing():
		return false, "Network policy is not enforced until " + engine.Title() + " runs on every node."
	case m.Findings.Contains(finding.EngineNotRunning):
		return false, "Network policy is not enforced on the nodes where " + engine.Title() + " does not run."
	case m.journal.took(ToCilium, InstallCalico) && !m.engineSeen:
		return false, "Network policy may not be enforced: Azure says that " + engine.Title() + " is installed, and this run has not seen its pods on every node."
	}
	return true, "Network policy is enforced, by " + engine.Title() + "."
}

func (m *migration) wayOn() string {
	switch unchecked := m.Findings.Codes(finding.Unchecked); {
	case m.azureState == broken && !m.Goal.Reconcile:
		return "Fix the cause, then run the same command with --reconcile."
	case slices.Contains(m.Findings.Codes(finding.Blocker), finding.PlanDiffers) && m.Approved != nil:
		return "Make a new plan, have it approved, and run the new plan."
	case m.Findings.Has(finding.Blocker):
		return "Clear the blockers, then run the same command."
	case slices.Contains(unchecked, finding.NotChecked):
		return "Provide what the checks could not read, or pass --allow-unchecked, and run the same command."
	case m.azureState == working:
		return "Run the same command: it waits for Azure, and sends no step twice."
	case m.Limits.passed(m.Ended):
		return "Run the same command with a later --not-after."
	}
	return "Run the same command."
}

func (m *migration) wayBack() string {
	if m.recreated() || !m.journal.sent() {
		return "akshift has sent nothing, so there is nothing to undo."
	}
	var sentences []string
	if m.journal.took(RemoveEngine) && m.displayed.Engine == aks.NoEngine && m.engineBefore != aks.NoEngine && !m.stands(ToOverlay) {
		sentences = m.wayToOldEngine()
	}
	for _, final := range finalActions {
		if m.stands(final.action) {
			sentences = append(sentences, "There is no way back from "+final.what+".")
		}
	}
	return cmp.Or(strings.Join(sentences, " "), "akshift knows no way back from here.")
}

// stands reports whether a step with this action was sent, and Azure did not ignore it.
func (m *migration) stands(action Action) bool {
	return m.journal.last(func(e *Entry) bool { return e.Action == action && e.Error != azure.ErrIgnored.Error() }) != nil
}

func (m *migration) wayToOldEngine() []string {
	back := fmt.Sprintf("`%s --network-policy %s` reinstalls %s.", az(m.cluster, "aks update"), m.engineBefore, m.engineBefore.Title())
	if m.azureState != atRest {
		back = "Once the operation has succeeded, " + back
	}
	sentences := []string{back, "That reimages every node, and AKS then refuses the move to overlay again."}
	if m.displayed.Mode == aks.Overlay {
		sentences[1] = "That reimages every node."
	}
	switch {
	case m.Code != nil:
		sentences = append(sentences, "Also revert the edit of the Terraform code.")
	case m.Manifests != nil:
		sentences = append(sentences, "Revert the network edit in the manifests before you remove the reconcile policy skip.")
	}
	return sentences
}
