package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/codemap"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/xslices"
)

// Member is one cluster of a fleet's migration.
type Member struct {
	ID       aks.ID           `json:"cluster"`
	Wave     string           `json:"wave,omitempty"`
	State    State            `json:"state"`
	Steps    []migrate.Step   `json:"steps"`
	Applied  []migrate.Action `json:"applied"`
	Findings finding.List     `json:"findings"`
	Error    string           `json:"error,omitempty"`
	History  []migrate.Entry  `json:"history"`
	// Stop is set if the migration was begun, and the run has left it unfinished.
	Stop *migrate.Stop `json:"stop,omitempty"`
	// Code is set if the cluster was found in the user's Terraform, and Manifests if in those.
	Code      *migrate.CodeResult      `json:"terraform,omitempty"`
	Manifests *migrate.ManifestsResult `json:"manifests,omitempty"`

	// Selected is the cluster as it was when the waves were arranged.
	Selected `json:"-"`
	// Migration is the result of the last work on it.
	Migration migrate.Result `json:"-"`
	// begun is set if a run has left it on the way, and paused if that was between two steps, in good health.
	begun, paused bool
	// codeOnly is set if it has migrated, and its code has yet to follow.
	codeOnly bool
	// location is that of its code. It is zero if there is none.
	location codemap.Location
	// routing is set as its wave starts.
	routing routing
}

// Result is the JSON of migrate for several clusters.
type Result struct {
	// Members is in the order of the waves.
	Members []*Member `json:"clusters"`
	Unread  []Gap     `json:"unread"`
	// Warnings are about the run as a whole, or would be lost in a table of blockers.
	Warnings finding.List `json:"warnings"`
	apply    bool
}

// Count returns how many members are in one of the states.
func (r Result) Count(states ...State) int {
	return len(xslices.Filter(r.Members, func(m *Member) bool { return slices.Contains(states, m.State) }))
}

// Scheduled returns the members that have a wave.
func (r Result) Scheduled() []*Member {
	return xslices.Filter(r.Members, func(m *Member) bool { return m.Wave != "" })
}

// Stuck returns a member that failed, that was begun and cannot go on, or that is not as it was approved. It may be nil.
func (r Result) Stuck() *Member {
	return xslices.First(r.Members, func(m *Member) bool {
		return m.State == Failed || m.begun && (m.State == Blocked || m.State == Unchecked) || m.Findings.Contains(finding.PlanDiffers)
	})
}

// Holding returns a member of a wave whose objects are not on skip yet, or nil. To go on without
// it would let a later wave overtake it.
func (r Result) Holding() *Member {
	return xslices.First(r.Scheduled(), func(m *Member) bool { return m.Manifests.At(migrate.StageSkip) })
}

// To returns where the migration goes.
func (r Result) To() migrate.Target {
	return cmp.Or(xslices.Map(r.Members, func(m *Member) migrate.Target { return m.Migration.Consent.To })...)
}

// Duration returns that of all waves. Clusters that share a network or code take longer, as they never run together.
func (r Result) Duration(parallel int) (total migrate.Estimate) {
	scheduled := r.Scheduled()
	for _, name := range xslices.Unique(xslices.Map(scheduled, func(m *Member) string { return m.Wave })) {
		for batch := range slices.Chunk(xslices.Filter(scheduled, func(m *Member) bool { return m.Wave == name }), parallel) {
			total = total.Plus(migrate.Longest(xslices.Map(batch, func(m *Member) migrate.Estimate { return m.Migration.Duration })))
		}
	}
	return total
}

// SavedPlan returns the plan to save, or nil if every cluster is blocked.
func (r Result) SavedPlan(opts Options) *migrate.SavedPlan {
	planned := xslices.Filter(r.Members, func(m *Member) bool { return m.Migration.Plan != nil })
	approvals := xslices.Map(planned, func(m *Member) migrate.Approval {
		approval := m.Migration.Consent.Approval
		approval.Blocked = m.State == Blocked || m.State == Failed
		return approval
	})
	if !slices.ContainsFunc(approvals, func(a migrate.Approval) bool { return !a.Blocked }) {
		return nil
	}
	plan := migrate.NewSavedPlan(opts.Migration.Gates, approvals...)
	plan.WaveTag, plan.Waves = opts.WaveTag, opts.Waves
	return plan
}

// Incomplete reports whether --apply must wait for what was not read. That may be the first wave,
// or a cluster that an earlier run broke.
func (r Result) Incomplete() bool { return r.apply && len(r.Unread) > 0 }

// Err returns a member's error, or else the verdict on the fleet.
func (r Result) Err() error {
	switch m := xslices.First(r.Members, func(m *Member) bool { return m.Error != "" }); {
	case m != nil:
		return fmt.Errorf("%s: %s", m.ID.Short(), m.Error)
	case r.Count(Failed, Blocked) > 0:
		return finding.ErrUnsafe
	case r.Count(Running, Paused, Unchecked) > 0, len(r.Unread) > 0, r.apply && r.Count(Ready, Rehearsed) > 0,
		slices.ContainsFunc(r.Members, func(m *Member) bool { return m.Manifests.Unfinished() }):
		return finding.ErrUndecided
	}
	return nil
}
