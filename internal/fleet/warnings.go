package fleet

import (
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// everyCluster is the subject of a finding about the whole fleet.
const everyCluster = "every cluster"

// raised holds the warnings of a member that the user must see before confirming, and whether each is the same for all.
var raised = map[finding.Code]bool{
	finding.StopUnenforced: false, finding.MaintenanceForbids: false, finding.KubeletIdentityChanges: false,
	finding.GatesDiffer: true, finding.LoginExpires: true, finding.PausePipeline: true,
}

// warnings returns those for waves that start now.
func (r Result) warnings(opts Options, now time.Time) finding.List {
	var all finding.List
	for _, m := range r.Scheduled() {
		for _, f := range m.Findings {
			if common, ok := raised[f.Code]; ok {
				f.Subject = map[bool]string{true: everyCluster, false: m.ID.Short()}[common]
				all.Add(f)
			}
		}
	}
	return xslices.Unique(slices.Concat(r.overrun(opts, now), r.leftOut(opts.Migration.Approved), all))
}

// overrun warns if the waves may outlast --not-after. Each cluster knows only of its own steps.
func (r Result) overrun(opts Options, now time.Time) (found finding.List) {
	limit, duration := opts.Migration.Limits.NotAfter, r.Duration(opts.Parallel)
	if !limit.After(now) || !now.Add(duration.Max()).After(limit) {
		return nil
	}
	found.Add(finding.New(finding.StepOverruns, everyCluster, "The waves take %s, and a step may end after %s.", duration, limit.Format(time.RFC3339)))
	if slices.ContainsFunc(r.Scheduled(), func(m *Member) bool {
		return slices.ContainsFunc(m.Steps, func(s migrate.Step) bool { return s.Unenforced && s.Before.Engine == aks.NoEngine })
	}) {
		found.Add(finding.New(finding.StopUnenforced, everyCluster, "--not-after may stop a cluster while it has no policy engine, and network policy is not enforced."))
	}
	return found
}

// leftOut warns of the clusters of a saved plan that are not selected, as they may be earlier waves.
func (r Result) leftOut(plan *migrate.SavedPlan) finding.List {
	if plan == nil {
		return nil
	}
	selected := map[string]bool{}
	for _, m := range r.Members {
		selected[m.ID.Key()] = true
	}
	left := xslices.Filter(plan.Clusters, func(a migrate.Approval) bool { return !selected[a.Cluster.Key()] && !a.Blocked && len(a.Steps) > 0 })
	if len(left) == 0 {
		return nil
	}
	names := xslices.Map(left, func(a migrate.Approval) string { return a.Cluster.Short() })
	return finding.List{finding.New(finding.PlanInPart, everyCluster, "The saved plan also has steps for: %s.", ui.Some(names, 8, " and %d more"))}
}
