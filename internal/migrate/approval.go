package migrate

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// Approval is consent to one cluster's exact steps. Its JSON is stored in saved plans.
type Approval struct {
	Cluster aks.ID `json:"cluster"`
	UID     string `json:"resourceUID,omitempty"`
	To      Target `json:"to"`
	// Engine, PodCIDR and Identity are what the steps end with.
	Engine   aks.Engine     `json:"engine"`
	PodCIDR  string         `json:"podCidr,omitempty"`
	Identity aks.ID         `json:"identity,omitempty"`
	Steps    []ApprovedStep `json:"steps"`
	// Blocked is set for a cluster of a fleet that the plan leaves alone.
	Blocked bool `json:"blocked,omitempty"`
}

// ApprovedStep is the part of a [Step] that must not differ.
type ApprovedStep struct {
	Action   Action      `json:"action"`
	Title    string      `json:"title"`
	Settings aks.Changes `json:"settings"`
}

// Consent is an approval with the cluster as it was shown, which must not change hands afterwards.
type Consent struct {
	Approval
	cluster *aks.Cluster
}

func approve(c *aks.Cluster, p *Plan) Approval {
	a := Approval{Cluster: p.Cluster, UID: c.UID(), To: p.goal.To, Engine: p.To.Engine, Identity: p.goal.Identity}
	a.Steps = xslices.Map(p.Steps, func(s Step) ApprovedStep { return ApprovedStep{s.Action, s.Title, s.Settings} })
	if p.Takes(ToOverlay) {
		a.PodCIDR = p.To.PodCIDR
	}
	return a
}

func (a Approval) steps() []Step {
	return xslices.Map(a.Steps, func(s ApprovedStep) Step { return Step{Action: s.Action, Title: s.Title, Settings: s.Settings} })
}

// pin returns a goal with the approved choices for those that it leaves open.
func (a Approval) pin(goal Goal) Goal {
	podCIDR, _ := netip.ParsePrefix(a.PodCIDR)
	goal.To, goal.Engine = cmp.Or(goal.To, a.To), cmp.Or(goal.Engine, a.Engine)
	goal.PodCIDR, goal.Identity = cmp.Or(goal.PodCIDR, podCIDR), cmp.Or(goal.Identity, a.Identity)
	return goal
}

// covers returns a finding unless a plan's steps are the last of those that were approved. A
// reconcile changes no setting, and needs only its flag.
func (a Approval) covers(c *aks.Cluster, p *Plan) finding.List {
	approved, needed := xslices.Filter(a.steps(), changesSettings), xslices.Filter(p.Steps, changesSettings)
	var difference string
	switch {
	case a.UID != "" && c.UID() != "" && a.UID != c.UID():
		difference = fmt.Sprintf("The approval is for an earlier cluster of this name: its resourceUID was %s, and this one's is %s.", a.UID, c.UID())
	case a.Blocked && !p.Idle():
		return finding.List{finding.New(finding.NotApproved, c.Name(), "The cluster was blocked when the plan was saved.")}
	case slices.ContainsFunc(approved, func(s Step) bool { return s.Action == ToIdentity }) && !cmp.Or(c.UserIdentity(), a.Identity).Equal(a.Identity):
		difference = fmt.Sprintf("The approval is for the identity %s, and the cluster now has %s.", a.Identity, c.UserIdentity())
	case p.goal.To != a.To || p.To.Engine != a.Engine:
		difference = fmt.Sprintf("The approval is for --to %s with %s, and the command asks for --to %s with %s.", a.To, a.Engine.Title(), p.goal.To, p.To.Engine.Title())
	default:
		difference = stepsDiffer(approved[max(len(approved)-len(needed), 0):], needed)
	}
	if difference == "" {
		return nil
	}
	return finding.List{finding.New(finding.PlanDiffers, c.Name(), "%s", difference)}
}

// journalUpTo stands in for a journal that was lost: it holds the approved steps that a plan no
// longer needs, with no record of health and no gate passed. It is nil if there are none.
func (a Approval) journalUpTo(c *aks.Cluster, p *Plan) *Journal {
	approved := xslices.Filter(a.steps(), changesSettings)
	done := len(approved) - len(xslices.Filter(p.Steps, changesSettings))
	if done <= 0 || a.Blocked || len(a.covers(c, p)) > 0 || p.Preflight.Contains(finding.NoMigrationPath) {
		return nil
	}
	j := &Journal{To: a.To, EngineBefore: approved[0].Settings.Reversed().Network(c).Engine, Engine: a.Engine, PodCIDR: a.PodCIDR}
	j.Entries = xslices.Map(approved[:done], func(s Step) Entry {
		return Entry{Action: s.Action, Title: s.Title, Settings: s.Settings, After: s.Settings.Network(c), State: EntryDone}
	})
	if c.Working() || len(failed(c)) > 0 {
		j.Entries[done-1].State = EntryAccepted
	}
	return j
}

func changesSettings(s Step) bool { return s.Action != Reconcile }

// stepsDiffer says how the steps that a cluster needs differ from the approved ones, if they do.
func stepsDiffer(approved, needed []Step) string {
	actions := func(steps []Step) string {
		return cmp.Or(xslices.Join(xslices.Map(steps, func(s Step) Action { return s.Action }), ", "), "none")
	}
	if actions(approved) != actions(needed) {
		return fmt.Sprintf("The approved steps are: %s. The cluster now needs: %s.", actions(approved), actions(needed))
	}
	for i, step := range needed {
		was, is := spellOut(approved[i].Settings), spellOut(step.Settings)
		if was, is = notAmong(was, is), notAmong(is, was); len(was)+len(is) > 0 {
			return fmt.Sprintf("The step %s was approved with %s, and now has %s.", step.Action, cmp.Or(strings.Join(was, ", "), "fewer settings"), cmp.Or(strings.Join(is, ", "), "fewer settings"))
		}
	}
	return ""
}

func spellOut(settings aks.Changes) []string {
	return xslices.Map(settings, func(d aks.Change) string {
		return fmt.Sprintf("%s %s → %s", d.Property(), cmp.Or(text(d.From), "unset"), cmp.Or(text(d.To), "unset"))
	})
}

// notAmong returns the texts that others lack. Azure does not keep letter case.
func notAmong(settings, others []string) []string {
	return xslices.Filter(settings, func(s string) bool {
		return !slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(s, other) })
	})
}

// checkApproval holds the plan to the saved one, and to the consent that was given earlier.
func (m *migration) checkApproval() (found finding.List) {
	if m.Consented != nil {
		found = append(changedHands(m.Consented.cluster, m.cluster), m.Consented.covers(m.cluster, m.Plan)...)
	}
	if m.Approved == nil {
		return found
	}
	approval, listed := m.Approved.For(m.cluster.ID())
	if !listed {
		names := xslices.Map(m.Approved.Clusters, func(a Approval) string { return string(a.Cluster) })
		return finding.List{m.about(finding.PlanDiffers, "The saved plan is not for this cluster, but for %s.", some(names))}
	}
	if found.Add(approval.covers(m.cluster, m.Plan)...); len(m.Steps) == 0 && (!m.Resumed || !m.Apply) {
		return found
	}
	saved := m.Approved.Gates
	if lacking := notAmong(saved.Commands, m.GateSummary.Commands); len(lacking) > 0 {
		found.Add(m.about(finding.GatesDiffer, "The plan was saved with the gates %q.", lacking))
	}
	if saved.Soak() > m.Gates.Soak {
		found.Add(m.about(finding.GatesDiffer, "The plan was saved with --soak %s.", saved.Soak()))
	}
	return found
}

// makePlan plans towards the goal that the options and the approvals make up.
func (m *migration) makePlan() {
	// What failed in other hands stays blocked.
	m.Goal.Reconcile = m.Goal.Reconcile && (m.journal.Begun() || !m.OwnFailuresOnly)
	if m.Consented != nil {
		m.Goal = m.Consented.pin(m.Goal)
	}
	var approval Approval
	if m.Approved != nil {
		approval, _ = m.Approved.For(m.cluster.ID())
		m.Goal = approval.pin(m.Goal)
		m.Goal.To = cmp.Or(m.Goal.To, m.Approved.Clusters[0].To)
		// An approved reconcile is for the failure that was known then, and for no later one.
		m.Goal.Reconcile = m.Goal.Reconcile || len(approval.Steps) > 0 && approval.Steps[0].Action == Reconcile && !m.journal.took(Reconcile)
	}
	m.Plan = NewPlan(m.cluster, m.Goal, m.journal)
	if m.journal != nil || m.Azure == nil {
		return
	}
	if m.journal = approval.journalUpTo(m.cluster, m.Plan); m.journal != nil {
		m.Plan = NewPlan(m.cluster, m.Goal, m.journal)
	}
}
