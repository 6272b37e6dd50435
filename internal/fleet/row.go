package fleet

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/retirement"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/target"
	"github.com/akshift/akshift/internal/xslices"
)

// Row is what a scan says of one cluster.
type Row struct {
	ID           aks.ID            `json:"id"`
	Name         string            `json:"name"`
	Group        string            `json:"resourceGroup"`
	Subscription string            `json:"subscription"`
	Location     string            `json:"location"`
	Tags         map[string]string `json:"tags"`
	Network      aks.Network       `json:"network"`
	Version      string            `json:"version"`
	Nodes        int               `json:"nodes"`
	retirement.Outlook
	Managers []aks.Tool `json:"managers"`
	// Targets are those of adopt that can take the cluster.
	Targets []string `json:"targets"`

	Verdict  State          `json:"verdict"`
	Steps    []migrate.Step `json:"steps"`
	Reimages int            `json:"reimages"`
	Blockers []finding.Code `json:"blockers"`
	Findings finding.List   `json:"findings"`
	Ranges   []Range        `json:"ranges"`
	// Command plans the migration afresh, and changes nothing. It is empty if none is needed.
	Command string `json:"command,omitempty"`
}

// Criteria are what a scan judges each cluster by.
type Criteria struct {
	// To is where every cluster is to go. With none, only clusters on kubenet need to move, and they to overlay.
	To        migrate.Target
	Overrides finding.Overrides
	// Day is the one that counts as today.
	Day time.Time
}

// State is how far a cluster's migration has come.
type State string

// The states. Those of a plan agree with the exit code of migrate.
const (
	Blocked   State = "blocked"
	Unchecked State = "unchecked"
	Ready     State = "ready"
	NotNeeded State = "not-needed"

	Rehearsed State = "rehearsed"
	Running   State = "running"
	Paused    State = "paused"
	// Committing is for a cluster that has migrated, and whose manifests have yet to follow.
	Committing State = "committing"
	Migrated   State = "migrated"
	Failed     State = "failed"
)

// byNeed lists the states of a plan, the one that most needs attention first.
var byNeed = []State{Blocked, Unchecked, Ready, NotNeeded}

// stateOf returns that of a plan, given its findings as they are reported.
func stateOf(plan *migrate.Plan, findings finding.List) State {
	verdict := findings.Verdict()
	if verdict == finding.Safe && plan.Idle() {
		return NotNeeded
	}
	return map[finding.Verdict]State{finding.Unsafe: Blocked, finding.Undecided: Unchecked, finding.Safe: Ready}[verdict]
}

// Describe returns the row of a cluster.
func Describe(c *aks.Cluster, by Criteria) Row {
	id := c.ID()
	row := Row{
		ID: id, Name: id.Name(), Group: id.Group(), Subscription: id.Subscription(), Location: c.Location(),
		Tags: tags(c), Network: c.Network(), Version: c.Version(), Nodes: c.Nodes(),
		Outlook: retirement.Of(c, retirement.DateOf(by.Day)), Managers: append([]aks.Tool{}, c.Managers()...), Targets: target.Fitting(c),
		Verdict: NotNeeded, Steps: []migrate.Step{}, Findings: finding.List{},
	}
	pods := row.Network.PodCIDR
	// A move that failed, or is under way, shows as overlay already, and a network that is
	// not known may be kubenet.
	if by.To != "" || c.Kubenet() || row.Network.Mode == "" || row.Network.Mode == aks.Overlay && c.State() != "" && !c.Succeeded() {
		to := cmp.Or(by.To, migrate.Overlay)
		plan := migrate.NewPlan(c, migrate.Goal{To: to}, nil)
		row.Findings, row.Steps, row.Reimages, pods = by.Overrides.Apply(plan.Preflight), plan.Steps, plan.Reimages(), plan.To.PodCIDR
		if row.Verdict = stateOf(plan, row.Findings); row.Verdict != NotNeeded {
			row.Command = shell.Join(slices.Concat([]string{"akshift", "migrate", string(id), "--to", string(to)}, acceptFlags(row.Findings, by.Overrides))...)
		}
	}
	row.Blockers = row.Findings.Codes(finding.Blocker)
	row.Ranges = ranges(c, pods)
	return row
}

// acceptFlags returns the overrides that the verdict on some findings rests on, as flags.
func acceptFlags(found finding.List, overrides finding.Overrides) (flags []string) {
	for _, code := range overrides.Codes {
		if found.Contains(code) {
			flags = append(flags, "--accept", string(code))
		}
	}
	for _, c := range overrides.Cases {
		if slices.ContainsFunc(found, finding.Overrides{Cases: []finding.Case{c}}.Accepts) {
			flags = append(flags, "--accept", string(c.Code)+":"+c.What)
		}
	}
	return flags
}

func tags(c *aks.Cluster) map[string]string {
	all := map[string]string{}
	for key, value := range c.Doc.Get("tags").Fields() {
		all[key] = value.Text()
	}
	return all
}

// Range is an address range around a cluster.
type Range struct {
	network.Range
	// Overlaps is set if it overlaps the pod range, or is that and overlaps another.
	Overlaps bool `json:"overlaps"`
}

// ranges returns the pod range and those around it. Of other people's subnets it keeps
// only the ones that are in the way.
func ranges(c *aks.Cluster, podCIDR string) []Range {
	pods := network.Prefixes(podCIDR)
	all := xslices.Map(pods, func(p netip.Prefix) Range { return Range{Range: network.Range{Prefix: p, Use: network.UsePods}} })
	own := c.NodeSubnetIDs()
	for _, r := range network.Around(c) {
		overlaps := len(pods) > 0 && pods[0].Overlaps(r.Prefix)
		if overlaps {
			all[0].Overlaps = true
		}
		if overlaps || r.Use != network.UseSubnet || slices.ContainsFunc(own, func(id aks.ID) bool { return id.Name() == r.Name }) {
			all = append(all, Range{r, overlaps})
		}
	}
	return all
}
