package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/poll"
)

// Update is one change to a cluster.
type Update struct {
	// Edit returns the cluster's document with the change made.
	Edit func(jsondoc.Value) jsondoc.Value
	// Shown reports whether the cluster displays the change. If it is nil, the
	// change is sent whatever the cluster displays, and also if it has failed.
	Shown func(*aks.Cluster) bool
	// Expect, if not nil, says why the change is not for the cluster as it now is. It is asked
	// before each write, and after any wait. Its error stops the update unless one of a few
	// more reads gives another document, which it accepts.
	Expect func(*aks.Cluster) error

	// Waiting, if not nil, is called when another operation holds the write up.
	Waiting func()
	// Sending, if not nil, is called before each try. An error stops the update.
	Sending func() error
	// Accepted, if not nil, is called once Azure has the change, with the URL of
	// its operation if that is known. An error is returned when the operation ends.
	Accepted func(operation string) error
}

// Updater changes a running cluster so that no fault and no interruption makes it send a
// change twice, or send anything but that change.
//
// The live cluster is the only state. Each try reads it, edits its [aks.Resource.Request],
// and sends that under its eTag.
type Updater struct {
	Client *Client
	// Interval is the pause between reads, unless Azure asks for another.
	Interval time.Duration
	// Note, if not nil, is told why the updater waits or tries again.
	Note func(format string, args ...any)
	// Tick, if not nil, is called at each poll, with Azure's status.
	Tick func(ctx context.Context, status string)
}

// The ways in which a change that Azure accepted can end badly.
var (
	// ErrIgnored means that the operation succeeded and changed nothing. Journals store its text, and
	// it is recognised by that, so the text must stay as released.
	ErrIgnored = errors.New("the operation succeeded, and the cluster does not show the change")
	// ErrUnfinished wraps the reason why akshift stopped following an operation.
	ErrUnfinished = errors.New("akshift stopped waiting, but the operation may still be running in Azure")
)

// FailedError is an operation that failed or was aborted.
type FailedError struct{ Reason string }

func (e *FailedError) Error() string { return e.Reason }

const (
	// patience is how many faults in a row the updater sits out.
	patience = 8
	// rereads is how often the cluster is read again before bad news is believed. A read
	// may show the cluster as it was before its last operation.
	rereads = 3
	// longWait is the longest Retry-After that is obeyed in silence. Only throttling may
	// hold the updater for longer.
	longWait = 2 * time.Minute
)

// Apply makes a change and waits for it. It returns the cluster as it was just
// before and as it is after, with any secrets that Azure shows.
//
// If before is nil and the error does not wrap [ErrUnfinished], Azure has not taken the change.
func (u *Updater) Apply(ctx context.Context, id aks.ID, change Update) (before, after *aks.Cluster, err error) {
	before, operation, err := u.send(ctx, id, change)
	if err != nil {
		return nil, nil, err
	}
	var acceptErr error
	if change.Accepted != nil {
		acceptErr = change.Accepted(operation.URL)
	}
	after, err = u.Follow(ctx, id, operation, change.Shown)
	return before, after, errors.Join(err, acceptErr)
}

// send returns once Azure has the change, whether from this call or an earlier one.
func (u *Updater) send(ctx context.Context, id aks.ID, change Update) (*aks.Cluster, Operation, error) {
	var none Operation
	// doubt is set while a write may have landed though its reply was lost.
	doubt := false
	fail := func(err error) (*aks.Cluster, Operation, error) {
		if doubt {
			err = unfinished(err)
		}
		return nil, none, err
	}
	var last objection
	for faults, waiting := 0, false; ; {
		if change.Sending != nil {
			if err := change.Sending(); err != nil {
				return fail(err)
			}
		}
		live, err := u.read(ctx, id)
		switch {
		case err != nil:
			return fail(err)
		case change.Shown != nil && change.Shown(live), change.Shown == nil && doubt && (live.Working() || failure(live) == nil):
			return live, none, nil
		case live.Working():
			if change.Waiting != nil {
				change.Waiting()
			}
			if !waiting {
				u.note("waiting for another operation on the cluster to finish")
			}
			if waiting = true; poll.Sleep(ctx, u.Interval) != nil {
				return fail(ctx.Err())
			}
			continue
		}
		if last = last.renewed(change, live); last.err != nil {
			if last.reads > rereads || poll.Sleep(ctx, u.Interval) != nil {
				return fail(last.err)
			}
			continue
		}
		if ctx.Err() != nil {
			return fail(ctx.Err())
		}

		operation, err := u.Client.Put(ctx, live.Resource, change.Edit)
		if err == nil {
			return live, operation, nil
		}
		doubt = doubt || mayHaveLanded(err)
		if faults++; !Transient(err) || faults > patience {
			return fail(fmt.Errorf("updating %s: %w", id.Name(), err))
		}
		u.note("the update request failed, so akshift will read the cluster again before it retries: %v", err)
		if poll.Sleep(ctx, u.backoff(err)) != nil {
			return fail(ctx.Err())
		}
	}
}

// objection is why a change is not for a cluster at rest. With no err there is none.
type objection struct {
	err error
	doc jsondoc.Value
	// reads counts those in a row that drew an objection.
	reads int
}

// renewed returns the objection to a new read. One to the same document stands, so that
// Expect cannot be worn down by asking again.
func (o objection) renewed(change Update, live *aks.Cluster) objection {
	next := objection{doc: live.Doc, reads: o.reads + 1}
	switch {
	case o.err != nil && o.doc.Equal(live.Doc):
		next.err = o.err
	case change.Shown != nil && failure(live) != nil:
		next.err = failure(live)
	case change.Expect != nil:
		next.err = change.Expect(live)
	}
	if next.err == nil {
		return objection{}
	}
	return next
}

// mayHaveLanded reports whether Azure may have taken a write that failed with err.
func mayHaveLanded(err error) bool {
	if refusal, refused := errors.AsType[*Error](err); refused {
		return refusal.Status >= http.StatusInternalServerError
	}
	_, unsent := errors.AsType[loginError](err)
	return !unsent
}

func unfinished(err error) error { return fmt.Errorf("%w: %w", ErrUnfinished, err) }

// Await follows an operation, if its URL is known, and then the cluster, until
// the cluster and every pool are at rest. It returns a [*FailedError] unless all
// succeeded.
func (u *Updater) Await(ctx context.Context, id aks.ID, operation Operation) (*aks.Cluster, error) {
	return u.await(ctx, id, operation, 0, failure)
}

// Follow is [Updater.Await] for an operation that should succeed. It returns [ErrIgnored]
// unless the cluster then displays the change, which a nil shown does not check. Neither
// that nor a failed state is taken from one read, since it may be stale.
func (u *Updater) Follow(ctx context.Context, id aks.ID, operation Operation, shown func(*aks.Cluster) bool) (*aks.Cluster, error) {
	return u.await(ctx, id, operation, rereads, func(live *aks.Cluster) error {
		if err := failure(live); err != nil || shown == nil || shown(live) {
			return err
		}
		return ErrIgnored
	})
}

// await returns the cluster once it is at rest, and the verdict on it. While that is an
// error, it reads again up to retries times.
func (u *Updater) await(ctx context.Context, id aks.ID, operation Operation, retries int, judge func(*aks.Cluster) error) (*aks.Cluster, error) {
	progress, err := u.pollOperation(ctx, operation)
	if err != nil {
		return nil, unfinished(err)
	}
	var live *aks.Cluster
	var verdict error
	err = poll.Until(ctx, u.Interval, func() (_ bool, err error) {
		switch live, err = u.read(ctx, id); {
		case err != nil:
			return true, err
		case live.Working():
			u.tick(ctx, live.State())
			return false, nil
		case progress.Failure != "":
			verdict = &FailedError{progress.Failure}
			return true, nil
		}
		verdict, retries = judge(live), retries-1
		return verdict == nil || retries < 0, nil
	})
	if err != nil {
		return nil, unfinished(err)
	}
	return live, verdict
}

// pollOperation polls an operation at Azure's pace. If it cannot be read, the cluster tells as much.
func (u *Updater) pollOperation(ctx context.Context, operation Operation) (progress Progress, err error) {
	if operation.URL == "" {
		return progress, nil
	}
	told := false // Each poll may repeat a long hint, and one note is enough.
	hinted := func(asked time.Duration) time.Duration {
		if asked > longWait && told {
			return longWait
		}
		told = told || asked > longWait
		return u.capped(asked)
	}
	const sliding = true
	faults, pause := 0, hinted(operation.Wait)
	err = wait.DelayFunc(func() time.Duration { return pause }).Until(ctx, pause <= 0, sliding, func(ctx context.Context) (bool, error) {
		var fault error
		if progress, fault = u.Client.Poll(ctx, operation.URL); progress.Ended || fault != nil && !Transient(fault) {
			return true, nil
		}
		if fault != nil {
			faults, pause = faults+1, u.backoff(fault)
		} else {
			faults, pause = 0, cmp.Or(hinted(progress.Wait), u.Interval)
			u.tick(ctx, progress.Status)
		}
		return faults == patience, nil
	})
	return progress, err
}

// read returns the cluster as Azure sends it, sitting out faults.
func (u *Updater) read(ctx context.Context, id aks.ID) (*aks.Cluster, error) {
	for faults := 1; ; faults++ {
		r, err := u.Client.Get(ctx, id)
		if err == nil {
			return &aks.Cluster{Resource: r}, nil
		}
		if !Transient(err) || faults == patience || poll.Sleep(ctx, u.backoff(err)) != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		u.note("retrying after an error: %v", err)
	}
}

// failure returns a [*FailedError] unless the cluster and every pool succeeded.
func failure(c *aks.Cluster) error {
	for _, r := range c.WithPools() {
		if !r.Succeeded() {
			return &FailedError{fmt.Sprintf("the provisioning state of %s is %s", r.Name(), r.State())}
		}
	}
	return nil
}

// backoff returns how long to wait after a fault: as Azure asked, or else the usual interval.
func (u *Updater) backoff(fault error) time.Duration {
	asked := RetryAfter(fault)
	if asked > longWait && Answered(fault, http.StatusTooManyRequests) {
		u.note("Azure is throttling requests: waiting %s, as its Retry-After header asks", asked.Round(time.Second))
		return asked
	}
	return cmp.Or(u.capped(asked), u.Interval)
}

// capped cuts a wait that Azure asked for to longWait, and says so.
func (u *Updater) capped(asked time.Duration) time.Duration {
	if asked > longWait {
		u.note("Azure's Retry-After header asks for %s: checking again in %s instead", asked.Round(time.Second), longWait)
	}
	return min(asked, longWait)
}

func (u *Updater) note(format string, args ...any) {
	if u.Note != nil {
		u.Note(format, args...)
	}
}

func (u *Updater) tick(ctx context.Context, status string) {
	if u.Tick != nil {
		u.Tick(ctx, status)
	}
}
