package migrate

import (
	"context"
	"time"

	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/ui"
)

// Progress is told how the steps are going.
type Progress interface {
	ui.Progress
	Start(step Step, since time.Time)
	Tick(status string, pools []PoolProgress)
	End(Step)
	// Gate says what the gates are waiting for.
	Gate(status string)
}

// newRunner returns one that reports its progress, and has the code follow the cluster.
func (m *migration) newRunner() *Runner {
	var w watcher
	var urged bool
	tick := func(ctx context.Context, status string) {
		pools, holdouts := w.look(ctx)
		for _, h := range holdouts {
			m.Progress.Warn("%s", h)
		}
		if open := m.journal.open(); !urged && open != nil && open.Action == ToIdentity {
			urged = m.urgeRegistryRoles(ctx)
		}
		m.Progress.Tick(status, pools)
	}
	return &Runner{
		Updater:   azure.Updater{Client: m.Azure, Interval: m.Pace.Interval, Note: m.Progress.Warn, Tick: tick},
		Save:      func(j *Journal) error { return j.Save(m.journalPath()) },
		Displayed: m.writeEdit,
		Allowed:   func() bool { return m.limitReached() == "" },
		Started: func(step Step, since time.Time) {
			w = watcher{kube: m.inside, cluster: m.cluster, since: since}
			m.Started = true
			m.Progress.Start(step, since)
		},
		Ended: func(step Step) {
			m.Applied = append(m.Applied, step.Action)
			if !m.journal.lastDone().Foreign {
				m.taken++
			}
			m.Progress.End(step)
		},
	}
}
