package migrate

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/xslices"
)

// fewLooks is how often akshift looks before it believes what may only be lagging behind.
const fewLooks = 12

// lagging holds the findings that a step can leave for a moment: a budget's status, a surge node,
// a read that failed, and one that still shows the old values.
var lagging = []finding.Code{finding.BudgetBlocksDrain, finding.NodeCountDiffers, finding.NotChecked, finding.PlanDiffers}

// lookAgain reads the cluster and repeats every check. It returns the next step, unless something
// now stands in its way. If it had to wait for someone else's operation, it returns [errMoved].
func (m *migration) lookAgain(ctx context.Context) (Step, error) {
	for looks := 1; ; looks++ {
		next, found, err := m.recheck(ctx)
		open := m.Overrides.Apply(found)
		switch {
		case errors.Is(err, errBusy):
			return next, m.awaitOthers(ctx)
		case ctx.Err() != nil:
			return next, ctx.Err()
		}
		mayPass := azure.Transient(err) || open.Err() != nil && open.Without(lagging...).Err() == nil
		if !mayPass || !m.Started || looks == fewLooks || m.timedOut() {
			return next, m.Check(xslices.Filter(found, m.isNews), err)
		}
		if err := poll.Sleep(ctx, m.Pace.Interval); err != nil {
			return next, err
		}
	}
}

var errBusy = errors.New("another operation is under way")

// awaitOthers waits for an operation that is no step of this migration, and returns [errMoved] if that ends well.
func (m *migration) awaitOthers(ctx context.Context) error {
	m.Progress.Waiting("waiting for another operation on the cluster to end")
	ctx, cancel := m.untilTimeout(ctx)
	defer cancel()
	updater := azure.Updater{Client: m.Azure, Interval: m.Pace.Interval, Note: m.Progress.Warn}
	switch _, err := updater.Follow(ctx, m.cluster.ID(), azure.Operation{}, nil); {
	case errors.Is(err, azure.ErrUnfinished):
		return err
	case err != nil:
		m.azureState = broken
		return m.Check(finding.List{m.about(finding.ClusterFailed, "An operation that akshift did not start has failed: %v.", err)}, nil)
	}
	m.azureState = atRest
	return errMoved
}

// recheck plans from where the cluster now is, and requires the steps that remain.
func (m *migration) recheck(ctx context.Context) (next Step, found finding.List, _ error) {
	now, err := m.Azure.Cluster(ctx, m.cluster.ID())
	if err != nil {
		return next, nil, err
	}
	m.see(now)
	if changed := changedHands(m.Consent.cluster, now); len(changed) > 0 {
		return next, changed, nil
	}
	if now.Working() {
		return next, nil, errBusy
	}
	m.inside = m.Inspect(ctx, now)
	goal := m.Consent.pin(m.Goal)
	goal.Reconcile = m.remaining[0].Action == Reconcile

	plan := NewPlan(now, goal, m.journal)
	found = slices.Concat(plan.Preflight, m.checkIdentity(ctx, plan))
	switch difference := stepsDiffer(m.remaining, plan.Steps); {
	case difference == "":
		next = plan.Steps[0]
	case len(plan.Steps) > 0 || !m.Overrides.Apply(found).Has(finding.Blocker):
		found.Add(m.about(finding.PlanDiffers, "%s", difference).Fix("Find out who changed the cluster. The same command makes a new plan from the cluster's current state."))
	}
	return next, found, nil
}

// refresh reads the cluster's own document again, for the sizes of its pools, and reports whether it
// has changed hands. If Azure does not answer, the cluster counts as it was until the next write's checks.
func (m *migration) refresh(ctx context.Context) (changed finding.List) {
	live, err := m.Azure.Get(ctx, m.cluster.ID())
	if err != nil {
		return nil
	}
	now := *m.cluster
	now.Resource = live.Redacted()
	m.cluster = &now
	if changed = changedHands(m.Consent.cluster, &aks.Cluster{Resource: live}); len(changed) > 0 {
		m.see(m.cluster)
	}
	return changed
}

// isNews reports whether a finding of a repeated check is worth a second mention. Its wording may
// differ from the first only in a count.
func (m *migration) isNews(f finding.Finding) bool {
	stands := m.Overrides.Apply(finding.List{f}).Err() != nil
	return stands || !slices.ContainsFunc(m.Findings, func(old finding.Finding) bool { return old.Code == f.Code && old.Subject == f.Subject })
}

// changedHands reports what takes consent away, whatever was accepted.
func changedHands(was, now *aks.Cluster) finding.List {
	stop := func(format string, args ...any) finding.List {
		return finding.List{finding.New(finding.ClusterChanged, now.Name(), format, args...)}
	}
	newOwners := xslices.Filter(now.Managers(), func(tool aks.Tool) bool { return !slices.Contains(was.Managers(), tool) })
	switch {
	case now.UID() != was.UID():
		return stop("The cluster was recreated under the same name: its resourceUID was %s, and is %s.", was.UID(), now.UID())
	case now.Stopped() && !was.Stopped():
		return append(stop("The cluster has been stopped."), stoppedCluster(now))
	case now.CAPZOwner() != "" && now.CAPZOwner() != was.CAPZOwner():
		return append(stop("The cluster has a new Cluster API owner tag."), ownedByCAPZ(now))
	case len(newOwners) > 0:
		return stop("The cluster has a new tag that says that %s manages it.", xslices.Join(newOwners, " and "))
	}
	return nil
}

// errMoved says that a write was not sent, as the cluster is no longer as it was checked.
var errMoved = errors.New("the cluster has changed since it was checked")

// unmoved reports whether the document that is about to be sent is the one that was checked. The
// eTag alone does not tell: a pool or a tag can come under the same one.
func unmoved(checked, live *aks.Cluster) bool {
	names := sets.New(xslices.Map(checked.Pools(), aks.Pool.Name)...)
	added := slices.ContainsFunc(live.Pools(), func(p aks.Pool) bool { return !names.Has(p.Name()) })
	return checked.Doc.Get("eTag").Equal(live.Doc.Get("eTag")) && !added && len(changedHands(checked, live)) == 0
}
