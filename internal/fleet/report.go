package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/retirement"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Report is the result of a scan.
type Report struct {
	Scan     Scan     `json:"scan"`
	Summary  Summary  `json:"summary"`
	Blockers []Hurdle `json:"blockers"`
	// Timeline is in order of date. Legacy features, which have none, come last.
	Timeline []Deadline `json:"timeline"`
	// Clusters is in order of need: blocked ones first.
	Clusters []Row `json:"clusters"`
	Unread   []Gap `json:"unread"`
}

// Scan says what was scanned, and how.
type Scan struct {
	// Version is that of akshift.
	Version string `json:"version"`
	// Arguments are the files and clusters that were named. With none, Azure was searched.
	Arguments []string `json:"arguments"`
	// Flags holds each that was given, as a shell would take it.
	Flags []string `json:"flags"`
	Deep  bool     `json:"deep"`
	// RetirementsAsOf is the date of the table of retirements.
	RetirementsAsOf retirement.Date `json:"retirementsAsOf"`
}

// Deadline is an entry of the table of retirements, with how many clusters it affects.
type Deadline struct {
	*retirement.Notice
	Clusters int `json:"clusters"`
}

// Summary is the answer in numbers.
type Summary struct {
	Clusters  int `json:"clusters"`
	Kubenet   int `json:"kubenet"`
	Ready     int `json:"ready"`
	Blocked   int `json:"blocked"`
	Unchecked int `json:"unchecked"`
	// DaysLeft counts from AsOf to Deadline.
	AsOf     string `json:"asOf"`
	Deadline string `json:"deadline"`
	DaysLeft int    `json:"daysLeft"`
}

// Hurdle is a blocker, with how many clusters it holds back.
type Hurdle struct {
	Code     finding.Code `json:"code"`
	Title    string       `json:"title"`
	Clusters int          `json:"clusters"`
}

// Gap is something that a scan could not read.
type Gap struct {
	Scope  aks.ID `json:"scope"`
	Reason string `json:"reason"`
}

// Gaps returns what could not be read of a cluster. A scan needs none of its surroundings.
func Gaps(c *aks.Cluster) (gaps []Gap) {
	needed := xslices.Filter(c.Unread, func(u aks.Unread) bool { return !slices.Contains(aks.Surroundings, u.Part) })
	gaps = xslices.Map(needed, func(u aks.Unread) Gap { return Gap{u.Scope, u.Reason + ". The read needs " + u.Permission} })
	if c.Inside != nil {
		for _, reason := range c.Inside.Unread {
			gaps = append(gaps, Gap{c.ID(), "from Kubernetes: " + reason})
		}
	}
	return gaps
}

// NewReport sums rows up, as of a day.
func NewReport(scan Scan, rows []Row, gaps []Gap, day time.Time) *Report {
	deadline, _ := time.Parse(time.DateOnly, finding.KubenetEnds) // It is a constant.
	scan.RetirementsAsOf = retirement.TableDate
	r := &Report{Scan: scan, Blockers: []Hurdle{}, Timeline: timeline(rows), Clusters: append([]Row{}, rows...), Unread: append([]Gap{}, gaps...)}
	slices.SortFunc(r.Clusters, func(a, b Row) int {
		return cmp.Or(slices.Index(byNeed, a.Verdict)-slices.Index(byNeed, b.Verdict), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(r.Unread, func(a, b Gap) int { return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Reason, b.Reason)) })
	r.Unread = slices.Compact(r.Unread)

	count, held, kubenet := map[State]int{}, map[finding.Code]int{}, 0
	for _, row := range rows {
		if count[row.Verdict]++; row.Network.Mode == aks.Kubenet {
			kubenet++
		}
		for _, code := range row.Blockers {
			held[code]++
		}
	}
	r.Summary = Summary{
		Clusters: len(rows), Kubenet: kubenet, Ready: count[Ready], Blocked: count[Blocked], Unchecked: count[Unchecked],
		AsOf: day.Format(time.DateOnly), Deadline: finding.KubenetEnds, DaysLeft: int(deadline.Sub(day.Truncate(24*time.Hour)).Hours() / 24),
	}
	for code, n := range held {
		rule, _ := finding.Lookup(code)
		r.Blockers = append(r.Blockers, Hurdle{code, rule.Title, n})
	}
	slices.SortFunc(r.Blockers, func(a, b Hurdle) int { return cmp.Or(b.Clusters-a.Clusters, cmp.Compare(a.Code, b.Code)) })
	return r
}

func timeline(rows []Row) []Deadline {
	affected := map[*retirement.Notice]int{}
	for _, row := range rows {
		for _, r := range slices.Concat(row.Retirements, row.Legacy) {
			affected[r.Notice]++
		}
	}
	all := []Deadline{}
	for _, notice := range retirement.Table() {
		if n := affected[notice]; n > 0 {
			all = append(all, Deadline{notice, n})
		}
	}
	return all
}

// String returns the answer as a sentence.
func (s Summary) String() string {
	migrating := s.Ready + s.Blocked + s.Unchecked
	switch {
	case s.Clusters == 0:
		return "No cluster is selected."
	case s.Kubenet == 0 && migrating == 0:
		return fmt.Sprintf("0 of %s on kubenet.", ui.Count(s.Clusters, "cluster"))
	}
	left := fmt.Sprintf("kubenet retires in %s, on %s.", ui.Count(s.DaysLeft, "day"), s.Deadline)
	if s.DaysLeft <= 0 {
		left = "kubenet retired on " + s.Deadline + "."
	}
	judged := ""
	if migrating != s.Kubenet {
		judged = fmt.Sprintf(". Of the %d that were checked for a migration", migrating)
	}
	return fmt.Sprintf("%d of %s on kubenet%s: %d ready, %d blocked, %d unchecked. %s", s.Kubenet, ui.Count(s.Clusters, "cluster"), judged, s.Ready, s.Blocked, s.Unchecked, left)
}
