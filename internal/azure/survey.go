package azure

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// parts is what every survey reads, sorted.
var parts = slices.Sorted(slices.Values([]aks.Part{
	aks.PartPools, aks.PartGroup, aks.PartMaintenance, aks.PartExtensions,
	aks.PartTrustedAccess, aks.PartFleet, aks.PartLocks, aks.PartNetwork, aks.PartGrants, aks.PartQuota,
}))

// read is one request of a survey.
type read struct {
	part  aks.Part
	scope aks.ID
	// kind is what to list in scope, or "" to get scope itself.
	kind aks.Kind
	// optional is set if the part is complete without this read.
	optional bool
	// next, if not nil, returns the reads that a resource found leads to.
	next func(aks.Resource) []read
	// instead, if not nil, makes a request that is no plain get or list.
	instead func() ([]aks.Resource, error)
	// wanted, if not nil, picks from a reply that is the same for many clusters. The client asks for that once.
	wanted func(aks.Resource) bool
}

func get(part aks.Part, id aks.ID) read { return read{part: part, scope: id} }

func list(part aks.Part, scope aks.ID, kind aks.Kind) read {
	return read{part: part, scope: scope, kind: kind}
}

func (r read) neededIf(needed bool) read {
	r.optional = !needed
	return r
}

func (r read) each(next func(aks.Resource) []read) read {
	r.next = next
	return r
}

func (r read) picking(wanted func(aks.Resource) bool) read {
	r.wanted = wanted
	return r
}

func (r read) key() string { return r.scope.Key() + " " + string(r.kind) }

// unread records that the read failed.
func (r read) unread(err error) aks.Unread {
	reason := tidy(err.Error())
	if refusal, ok := errors.AsType[*Error](err); ok {
		reason = refusal.reason()
	}
	return aks.Unread{Part: r.part, Scope: r.scope.Canonical(), Permission: r.permission(), Reason: reason}
}

// permission returns the Azure action that the read needs.
func (r read) permission() string {
	kind := cmp.Or(r.kind, r.scope.Kind())
	if kind == aks.KindGroup {
		return "Microsoft.Resources/subscriptions/resourceGroups/read"
	}
	return string(kind) + "/read"
}

// survey runs reads side by side, each address once, and gathers what they
// find. It lasts for one call of [Client.Cluster].
type survey struct {
	// lasting outlives ctx, for the requests whose replies other surveys wait for.
	ctx, lasting context.Context
	client       *Client
	parts        []aks.Part
	running      sync.WaitGroup
	replies      replies

	mu      sync.Mutex
	catalog aks.Catalog
	unread  []aks.Unread
	grants  []aks.Grant
	quotas  []aks.Quota
}

func (s *survey) start(reads ...read) {
	for _, r := range reads {
		s.running.Go(func() {
			growStack()
			s.run(r)
		})
	}
}

// growStack gives a new goroutine, in one step, the stack that a request needs. Left to itself, the runtime
// copies the stack several times from deep in the SDK's pipeline, which takes 5% of the time of adopt.
//
//go:noinline
func growStack() {
	var frame [10 << 10]byte
	runtime.KeepAlive(&frame)
}

// run waits for a read, starts those that it leads to, and returns what it found.
func (s *survey) run(r read) []aks.Resource {
	found, err := s.find(r)
	if err != nil && !r.optional {
		s.fail(r, err)
	}
	if r.next != nil {
		for _, resource := range found {
			s.start(r.next(resource)...)
		}
	}
	return found
}

// runAll is run for several reads, side by side.
func (s *survey) runAll(reads ...read) {
	var running sync.WaitGroup
	for _, r := range reads {
		running.Go(func() { s.run(r) })
	}
	running.Wait()
}

func (s *survey) find(r read) ([]aks.Resource, error) {
	if r.wanted != nil {
		all, err := s.client.common.once(r, func() ([]aks.Resource, error) { return s.client.request(s.lasting, r) })
		found := xslices.Filter(all, r.wanted)
		s.add(found...)
		return found, err
	}
	return s.replies.once(r, func() ([]aks.Resource, error) {
		found, err := s.client.request(s.ctx, r)
		s.add(found...)
		return found, err
	})
}

// replies remembers what each read found. It is safe for concurrent use.
type replies struct{ byKey sync.Map }

// once makes the request of r, or waits for the read that has made it already.
func (rs *replies) once(r read, request func() ([]aks.Resource, error)) ([]aks.Resource, error) {
	first, made := rs.byKey.LoadOrStore(r.key(), &reply{done: make(chan struct{})})
	rep := first.(*reply)
	if !made {
		rep.found, rep.err = request()
		close(rep.done)
	}
	<-rep.done
	return rep.found, rep.err
}

// reply is the outcome of a request, once done is closed. Simulated time would stand still for
// those who wait on a [sync.Once].
type reply struct {
	done  chan struct{}
	found []aks.Resource
	err   error
}

func (c *Client) request(ctx context.Context, r read) ([]aks.Resource, error) {
	if r.instead != nil {
		return r.instead()
	}
	if r.kind != "" {
		return c.list(ctx, r.scope, r.kind)
	}
	resource, err := c.get(ctx, r.scope)
	if err != nil {
		return nil, err
	}
	return []aks.Resource{resource}, nil
}

func (s *survey) add(resources ...aks.Resource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalog.Add(resources...)
}

func (s *survey) fail(r read, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = append(s.unread, r.unread(err))
}

// cluster assembles what has been found so far, in an order that does not
// depend on which reply came first.
func (s *survey) cluster(id aks.ID) *aks.Cluster {
	s.mu.Lock()
	defer s.mu.Unlock()
	byRead := func(a, b aks.Unread) int {
		return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Scope.Key(), b.Scope.Key()), cmp.Compare(a.Permission, b.Permission))
	}
	c := s.catalog.Cluster(id)
	c.Quotas = s.quotas
	c.Grants = slices.Compact(slices.SortedFunc(slices.Values(s.grants), func(a, b aks.Grant) int {
		return cmp.Or(cmp.Compare(a.On, b.On), cmp.Compare(a.Role, b.Role))
	}))
	c.Unread = slices.SortedFunc(slices.Values(s.unread), func(a, b aks.Unread) int {
		return cmp.Or(byRead(a, b), cmp.Compare(a.Scope, b.Scope)) // One scope may be spelled two ways.
	})
	c.Unread = slices.CompactFunc(c.Unread, func(a, b aks.Unread) bool { return byRead(a, b) == 0 })
	c.Listed = complete(c, s.parts...)
	return c
}

// complete returns those of the parts of which no read failed.
func complete(c *aks.Cluster, parts ...aks.Part) []aks.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(part aks.Part) bool { return len(c.Failures(part)) > 0 })
}
