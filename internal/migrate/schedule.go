package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Estimate is how long something is likely to take.
type Estimate struct {
	Least int `json:"leastMinutes"`
	Most  int `json:"mostMinutes"`
}

// EstimateBasis says where an [Estimate] comes from.
const EstimateBasis = "Each step is estimated at 3 to 8 minutes, plus 2 to 6 minutes and the node soak time for each batch of surge nodes in the slowest node pool, plus --soak. " +
	"This range covers the six steps recorded in the Azure CLI's tests, which took 9 to 23 minutes on 1 to 3 nodes with no workloads. " +
	"Pods that are slow to evict can add the drain timeout for each batch, and pods that are slow to become ready can add 15 minutes for each step."

func (e Estimate) String() string { return fmt.Sprintf("%d to %d minutes", e.Least, e.Most) }

// Plus returns the estimate of one thing after another.
func (e Estimate) Plus(next Estimate) Estimate {
	return Estimate{e.Least + next.Least, e.Most + next.Most}
}

// Longest returns the estimate of things that happen side by side.
func Longest(estimates []Estimate) (longest Estimate) {
	for _, e := range estimates {
		longest = Estimate{max(longest.Least, e.Least), max(longest.Most, e.Most)}
	}
	return longest
}

// Min returns the least time.
func (e Estimate) Min() time.Duration { return time.Duration(e.Least) * time.Minute }

// Max returns the most time.
func (e Estimate) Max() time.Duration { return time.Duration(e.Most) * time.Minute }

// updateTime is that of an update that reimages no node.
var updateTime = Estimate{3, 8}

// reimageTime returns that of an update that reimages all pools at once.
func reimageTime(c *aks.Cluster) Estimate {
	return updateTime.Plus(Longest(xslices.Map(c.Pools(), func(pool aks.Pool) Estimate {
		size := max(pool.Surge(pool.Count()), pool.Unavailable(), 1)
		batches, soak := (pool.Count()+size-1)/size, pool.Property("upgradeSettings.nodeSoakDurationInMinutes").Int()
		return Estimate{batches * (2 + soak), batches * (6 + soak)}
	})))
}

// Duration returns that of some steps, each with its soak time.
func (g Gates) Duration(steps []Step) (total Estimate) {
	soak := int((g.Soak + time.Minute - 1) / time.Minute)
	for _, step := range steps {
		total = total.Plus(step.Duration).Plus(Estimate{soak, soak})
	}
	return total
}

// Limits stop a run between steps. The zero value stops none.
type Limits struct {
	// Steps is how many one run may take.
	Steps int
	// NotAfter is the last time at which one may start.
	NotAfter time.Time
}

func (l Limits) passed(at time.Time) bool { return !l.NotAfter.IsZero() && at.After(l.NotAfter) }

// checkSchedule says what the limits would do to a run that starts now.
func (m *migration) checkSchedule(now time.Time) (found finding.List) {
	steps := m.Steps
	if len(steps) == 0 {
		return nil
	}
	startOf := func(i int) Estimate { return m.Gates.Duration(steps[:i]) }
	unenforced := func(i int) bool {
		return steps[i].Before.Engine == aks.NoEngine && m.engineBefore != aks.NoEngine && m.To.Engine != aks.NoEngine
	}
	allowed := len(steps)
	if m.Limits.Steps > 0 {
		allowed = min(allowed, m.Limits.Steps)
	}
	if allowed < len(steps) && unenforced(allowed) {
		found.Add(m.about(finding.StopUnenforced, "--steps %d stops before %q, while the cluster has no policy engine and network policy is not enforced.", allowed, steps[allowed].Title))
	}
	for i, step := range steps[:allowed] {
		if unenforced(i) && m.Limits.passed(now.Add(startOf(i).Max())) {
			found.Add(m.about(finding.StopUnenforced, "--not-after may stop the run before %q, while the cluster has no policy engine and network policy is not enforced.", step.Title))
		}
		if m.Limits.passed(now.Add(startOf(i).Min())) {
			break
		}
		if m.Limits.passed(now.Add(startOf(i).Plus(step.Duration).Max())) {
			found.Add(m.about(finding.StepOverruns, "%q takes %s, and may end after %s.", step.Title, step.Duration, m.Limits.NotAfter.Format(time.RFC3339)))
		}
	}
	// A plan with no date gives the same bytes on any day.
	if m.Apply || m.Limits != (Limits{}) {
		found.Add(m.checkFreezes(now, now.Add(startOf(allowed).Max()))...)
	}
	return found
}

// checkLogin warns of one that the run may outlast.
func (m *migration) checkLogin() finding.List {
	if m.Azure == nil || m.Idle() || m.Azure.LoginLimit() == "" {
		return nil
	}
	return finding.List{m.about(finding.LoginExpires, "%s", m.Azure.LoginLimit())}
}

// checkFreezes looks for a period that is not allowed during the run, or at --not-after.
func (m *migration) checkFreezes(start, end time.Time) (found finding.List) {
	for _, config := range m.cluster.All(aks.KindMaintenance) {
		for _, p := range freezes(config) {
			if p.overlaps(start, end) || p.overlaps(m.Limits.NotAfter, m.Limits.NotAfter) {
				found.Add(finding.New(finding.MaintenanceForbids, config.Name(), "This maintenance configuration does not allow maintenance from %s.", p.text))
			}
		}
	}
	if !m.cluster.Knows(aks.PartMaintenance) && m.Limits != (Limits{}) {
		found.Add(m.about(finding.NotChecked, "The maintenance windows were not read. Not checked: whether they forbid the date.").Fix(readFromAzure).Soften())
	}
	return found
}

type period struct {
	start, end time.Time
	text       string
}

func (p period) overlaps(start, end time.Time) bool {
	return start.Before(p.end) && !end.Before(p.start)
}

// freezes returns the periods that a maintenance configuration forbids, in both of its forms.
func freezes(config aks.Resource) (periods []period) {
	window := config.Property("maintenanceWindow")
	// A date stands for all of that day, in the window's own time zone.
	parse := func(v jsondoc.Value, days int) time.Time {
		if day, err := time.Parse("2006-01-02Z07:00", v.Text()+cmp.Or(window.Get("utcOffset").Text(), "Z")); err == nil {
			return day.AddDate(0, 0, days)
		}
		at, _ := time.Parse(time.RFC3339, v.Text())
		return at
	}
	for _, span := range slices.Concat(window.Get("notAllowedDates").Items(), config.Property("notAllowedTime").Items()) {
		start, end := span.Get("start"), span.Get("end")
		periods = append(periods, period{parse(start, 0), parse(end, 1), start.Text() + " to " + end.Text()})
	}
	return periods
}
