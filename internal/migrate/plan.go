// Package migrate moves a cluster to Azure CNI Overlay and Cilium: it plans the
// steps, checks their preconditions, and carries them out so that the same
// command can take up after any interruption.
package migrate

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// Target is where a migration goes.
type Target string

// The targets.
const (
	Overlay Target = "overlay"
	Cilium  Target = "cilium"
)

// Goal is what the user asked for.
type Goal struct {
	To Target
	// Engine is the one to end with. By default a cluster that had one keeps one.
	Engine aks.Engine
	// PodCIDR is the overlay's range. By default it is kept, or else proposed.
	PodCIDR netip.Prefix
	// Identity is the user-assigned identity for a cluster that has none.
	Identity aks.ID
	// Reconcile starts by finishing an operation that failed or was aborted.
	Reconcile bool
}

// Plan is the shortest legal way from where a cluster is to a goal.
type Plan struct {
	Cluster aks.ID      `json:"cluster"`
	From    aks.Network `json:"from"`
	To      aks.Network `json:"to"`
	// Underway is set if Azure is still working towards From.
	Underway bool   `json:"underway"`
	Steps    []Step `json:"steps"`
	// ProposedPodCIDR is set if akshift chose the range in To.
	ProposedPodCIDR bool `json:"proposedPodCidr"`
	// Preflight holds the findings of the checks.
	Preflight finding.List `json:"-"`

	goal Goal
	// engineBefore is the one that the cluster had when the migration began.
	engineBefore aks.Engine
	// identity holds the settings of the one that a step leads to, or has led to.
	identity aks.Changes
}

// NewPlan plans a migration and runs every check on it. The journal is that of
// an earlier run, or nil.
func NewPlan(c *aks.Cluster, goal Goal, journal *Journal) *Plan {
	p := aim(c, goal, journal)
	if len(p.Preflight) == 0 {
		p.chooseSteps(c, journal)
		p.Preflight = preflight(c, p, journal)
	}
	return p
}

// Ends returns the plan of a migration with neither steps nor checks. Its Preflight only says
// why the goal cannot be reached, if it cannot.
func Ends(c *aks.Cluster, goal Goal) *Plan { return aim(c, goal, nil) }

func aim(c *aks.Cluster, goal Goal, journal *Journal) *Plan {
	from := c.Network()
	p := &Plan{Cluster: c.ID(), From: from, To: from, Steps: []Step{}, goal: goal, engineBefore: from.Engine}
	p.Underway = underway(c, journal)
	if journal.Unfinished() {
		// Only a cluster with no engine needs to be told what it had. One with an
		// engine may have gained it since the journal was written.
		if from.Engine == aks.NoEngine {
			p.engineBefore = journal.EngineBefore
			if journal.To == goal.To {
				goal.Engine = cmp.Or(goal.Engine, journal.Engine)
			}
		}
		if kept, err := netip.ParsePrefix(journal.PodCIDR); err == nil && !goal.PodCIDR.IsValid() && from.Mode != aks.Overlay {
			goal.PodCIDR = kept
		}
	}
	if goal.To == Overlay || from.Mode == aks.Kubenet {
		p.To.Mode = aks.Overlay
	}
	p.To.Engine = finalEngine(c, goal, p.engineBefore)
	if p.To.Mode != from.Mode {
		p.choosePodCIDR(c, goal.PodCIDR)
	}
	p.Preflight = deadEnds(c, p)
	return p
}

func (p *Plan) chooseSteps(c *aks.Cluster, journal *Journal) {
	from, goal := p.From, p.goal
	actions := route(from, p.To)
	switch has := c.UserIdentity(); {
	case has == "" && goal.Identity != "":
		// It goes first: if it fails, or the run must wait for roles, the cluster still has its engine.
		p.identity, actions = identitySettings(c, goal.Identity), slices.Insert(actions, 0, ToIdentity)
	case has != "" && (has.Equal(goal.Identity) || journal.took(ToIdentity)):
		p.identity = identitySettings(c, has)
	}
	if len(actions) == 0 {
		p.Underway = c.Working()
	}
	if goal.Reconcile && len(failed(c)) > 0 && !p.Underway {
		actions = slices.Insert(actions, 0, Reconcile)
	}
	at := from
	for _, action := range actions {
		step := NewStep(c, action, at, p.To.PodCIDR)
		if action == ToIdentity {
			step = newIdentityStep(c, at, goal.Identity)
		}
		step.Reason = p.reason(c, step)
		// Cilium enforces nothing until the last node is done.
		step.Unenforced = p.engineBefore != aks.NoEngine && (at.Engine == aks.NoEngine || at.Engine != step.After.Engine)
		p.Steps, at = append(p.Steps, step), step.After
	}
}

// Settings returns those of all steps, from where the cluster is to where it ends.
func (p *Plan) Settings() aks.Changes {
	return append(p.From.To(p.To), p.identity...)
}

// reason says what the user may not expect of a step: why the plan has it and how to do without it, or what comes with it.
func (p *Plan) reason(c *aks.Cluster, s Step) string {
	const refuses, none = "AKS refuses the move to overlay while %s is set, even with no policies.", " To skip this step and end with no policy engine, pass --policy none."
	chosen := p.goal.To == Cilium || p.goal.Engine != ""
	switch {
	case s.Action == ToIdentity && !c.HasIdentity():
		return "The kubelet also gets a new identity, which cannot pull from any registry until you assign it the registry roles."
	case s.Action == RemoveEngine && p.To.Mode != s.Before.Mode:
		return fmt.Sprintf(refuses, s.Before.Engine.Title())
	case s.Action == ToOverlay && p.goal.To == Cilium:
		return "Cilium does not run on kubenet."
	case s.Action == ToCilium && !chosen && s.Before.Engine != aks.NoEngine:
		return fmt.Sprintf(refuses, s.Before.Engine.Title()) + " Cilium replaces it in one step, so that the cluster keeps a policy engine." + none
	case s.Action == ToCilium && !chosen && c.DualStack():
		return "The cluster had a policy engine, and a dual-stack overlay allows only Cilium." + none
	case s.Action == InstallCalico && !chosen:
		return "The cluster had a policy engine before the migration, so it gets one again." + none
	}
	return ""
}

// Idle reports whether there is nothing to do or to wait for in Azure.
func (p *Plan) Idle() bool { return len(p.Steps) == 0 && !p.Underway }

// Takes reports whether the plan has a step with one of the actions.
func (p *Plan) Takes(actions ...Action) bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return slices.Contains(actions, s.Action) })
}

// Reimages returns how many times a node is reimaged in all.
func (p *Plan) Reimages() int {
	return xslices.Sum(p.Steps, func(s Step) int { return s.Reimages })
}

// finalEngine returns the policy engine to end with.
func finalEngine(c *aks.Cluster, goal Goal, before aks.Engine) aks.Engine {
	now := c.Network()
	switch {
	case goal.To == Cilium:
		return aks.Cilium
	case goal.Engine != "":
		return goal.Engine
	case now.Engine == aks.Cilium, now.Mode == aks.Overlay && now.Engine != aks.NoEngine:
		return now.Engine
	case before == aks.NoEngine:
		return now.Engine
	case hasWindows(c):
		return aks.Calico
	case now.Mode == aks.NodeSubnet && now.Engine != aks.NoEngine, c.DualStack():
		// On a node subnet Cilium takes the engine's place in one step, where any
		// other way takes two. A dual-stack overlay allows no other engine.
		return aks.Cilium
	}
	return aks.Calico
}

// route returns the actions that lead from one network to another. The mode and
// the data plane never change in one write, and no engine but Cilium may be
// present while the mode changes.
func route(at, to aks.Network) (actions []Action) {
	for at.Mode != to.Mode || at.Engine != to.Engine {
		var next Action
		switch {
		case to.Engine == aks.Cilium && at.Engine != aks.Cilium && at.Mode != aks.Kubenet:
			next, at.Engine = ToCilium, aks.Cilium
		case at.Engine != aks.NoEngine && at.Engine != aks.Cilium:
			next, at.Engine = RemoveEngine, aks.NoEngine
		case at.Mode != to.Mode:
			next, at.Mode = ToOverlay, to.Mode
		default:
			next, at.Engine = InstallCalico, to.Engine
		}
		actions = append(actions, next)
	}
	return actions
}

func (p *Plan) choosePodCIDR(c *aks.Cluster, asked netip.Prefix) {
	switch {
	case asked.IsValid():
		p.To.PodCIDR = asked.String()
	case p.From.Mode != aks.Kubenet || p.From.PodCIDR == "":
		p.To.PodCIDR = proposal(c)
		p.ProposedPodCIDR = p.To.PodCIDR != ""
	}
}

// proposal returns a pod range that fits and overlaps nothing known, or "".
func proposal(c *aks.Cluster) string {
	taken := xslices.Map(network.Around(c), func(r network.Range) netip.Prefix { return r.Prefix })
	if p, ok := network.Propose(peakNodes(c.Pools()), taken); ok {
		return p.String()
	}
	return ""
}

// peakNodes returns how many nodes there are if every pool is reimaged at its largest.
func peakNodes(pools []aks.Pool) int {
	return xslices.Sum(pools, func(p aks.Pool) int { return p.MaxCount() + p.Surge(p.MaxCount()) })
}

func hasWindows(c *aks.Cluster) bool { return slices.ContainsFunc(c.Pools(), aks.Pool.Windows) }

// underway reports whether the cluster is busy with what may be a step of a
// migration. With no journal, that is any update of a network that a step could
// have led to. Waiting for someone else's update does no harm.
func underway(c *aks.Cluster, journal *Journal) bool {
	if !c.Working() {
		return false
	}
	if journal.running(c) {
		return true
	}
	n := c.Network()
	return c.Property("provisioningState").Is("Updating") && (n.Mode == aks.Overlay || n.Engine == aks.NoEngine || n.Engine == aks.Cilium)
}

// failed returns the cluster and the pools whose last operation failed or was aborted.
func failed(c *aks.Cluster) []aks.Resource {
	return slices.DeleteFunc(c.WithPools(), func(r aks.Resource) bool { return r.Busy() || r.Succeeded() || r.State() == "" })
}

// deadEnds returns the reasons why no sequence of steps reaches the goal.
func deadEnds(c *aks.Cluster, p *Plan) finding.List {
	stop := func(code finding.Code, format string, args ...any) finding.List {
		return finding.List{finding.New(code, c.Name(), format, args...)}
	}
	switch {
	case p.From.Mode == "":
		return stop(finding.DocumentIncomplete, "The cluster's networkProfile has no networkPlugin that akshift recognises.")
	case p.From.Mode == aks.OwnCNI:
		return stop(finding.NoMigrationPath, "The cluster uses a bring-your-own CNI plugin.")
	case p.From.Mode == aks.PodSubnet && p.To.Mode == aks.Overlay:
		return stop(finding.PodSubnet, "Pods get their addresses from a pod subnet in %s.", poolNames(c.Pools(), func(pool aks.Pool) bool { return pool.Ref("podSubnetID") != "" }))
	case p.From.Engine == aks.Cilium && p.To.Engine != aks.Cilium:
		return stop(finding.NoMigrationPath, "The cluster runs Cilium, and AKS documents no way back from it.")
	case p.From.Mode == aks.Overlay && p.goal.PodCIDR.IsValid() && p.goal.PodCIDR.String() != p.From.PodCIDR:
		return stop(finding.NoMigrationPath, "The cluster is already on overlay, with the pod range %s. --pod-cidr applies only to the move to overlay.", p.From.PodCIDR)
	case p.To.Mode != aks.Overlay && p.goal.PodCIDR.IsValid():
		return stop(finding.NoMigrationPath, "--pod-cidr applies only to an overlay, and this cluster can move to Cilium without one. To get both overlay and Cilium, pass --to overlay --policy cilium.")
	}
	return nil
}

// OneWrite returns what happens if one update takes a cluster from a network to
// another, pod ranges aside, and why.
func OneWrite(from, to aks.Network) (aks.Impact, string) {
	switch {
	case from.Mode == to.Mode && from.Engine == to.Engine:
		return aks.NoImpact, ""
	case from.Engine == aks.Cilium && to.Engine != aks.Cilium:
		return aks.Rejected, "There is no way back from Cilium."
	case from.Mode != to.Mode && (to.Mode != aks.Overlay || from.Mode != aks.Kubenet && from.Mode != aks.NodeSubnet):
		return aks.Rejected, "The only move that AKS allows is from kubenet or a node subnet to overlay."
	case to.Mode == aks.Kubenet && to.Engine == aks.Cilium:
		return aks.Rejected, "Cilium does not run on kubenet."
	}
	switch actions := route(from, to); {
	case len(actions) > 1:
		return aks.Rejected, fmt.Sprintf("AKS refuses this in one update. It takes %d updates, because the network mode must change in an update of its own, while no policy engine other than Cilium is installed.", len(actions))
	case actions[0] == ToOverlay || actions[0] == ToCilium:
		return aks.Irreversible, "Every node pool is reimaged at once, without the preflight checks of `akshift migrate`, and there is no way back."
	}
	return aks.Reimages, "Every node pool is reimaged at once."
}
