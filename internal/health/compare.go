package health

import (
	"maps"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// Unhealthy returns the items that lack something.
func (r *Record) Unhealthy() []Item {
	return xslices.Filter(r.Items, func(i Item) bool { return !i.Healthy() })
}

// Knows reports whether there is a record, and it holds this kind.
func (r *Record) Knows(kind Kind) bool { return r != nil && r.Unread[kind] == "" }

// Without returns the record less the items that match.
func (r *Record) Without(match func(Item) bool) *Record {
	rest := *r
	rest.Items = slices.DeleteFunc(slices.Clone(r.Items), match)
	return &rest
}

// Extended returns the record, which may be nil, brought up to a later one: with all that is healthy
// in that, and with the kinds that only it holds. What has got worse stays as it was.
func (r *Record) Extended(later *Record) *Record {
	if r == nil {
		return later
	}
	both := &Record{Taken: r.Taken, Unread: maps.Clone(r.Unread)}
	newer := xslices.Filter(later.Items, func(i Item) bool {
		// A Service with no workload behind it may be as short-lived as a batch job's driver.
		lasting := i.Kind != Service || len(i.Backends) > 0
		return i.Healthy() && i.Desired > 0 && lasting || !r.Knows(i.Kind)
	})
	both.Items = xslices.UniqueBy(append(newer, r.Items...), Item.Key)
	maps.DeleteFunc(both.Unread, func(kind Kind, _ string) bool { return later.Knows(kind) })
	return both
}

// Comparison is what has become of the items of a record. Each is as it is now.
type Comparison struct {
	// Lost were healthy and are not. Their Desired is what they need to be so again.
	Lost []Item
	// Worse were unhealthy, and have even less ready.
	Worse []Item
	// Gone are the workloads that were healthy, and have been deleted or scaled to zero.
	Gone []Item
}

// Compare returns what has become of the record's items, in the kinds that both records hold.
// The cluster says how large each pool is meant to be now.
//
// An item needs no more than it had, and no more than is now desired of it, so scaling in either
// direction loses nothing.
func (r *Record) Compare(now *Record, c *aks.Cluster) (result Comparison) {
	current := index{}
	for _, item := range now.Items {
		current[item.Key()] = item
	}
	pools := map[string]aks.Pool{}
	for _, pool := range c.Pools() {
		pools[pool.Name()] = pool
	}
	emptied := slices.ContainsFunc(r.Items, current.emptied)
	for _, was := range xslices.Filter(r.Items, func(i Item) bool { return now.Knows(i.Kind) }) {
		is := current[was.Key()]
		is.Kind, is.Name = was.Kind, was.Name
		var needed int
		switch was.Kind {
		case Pool:
			needed = min(was.Ready, poolSize(pools, is))
		case Service:
			needed = current.endpointsNeeded(was)
		default:
			needed = podsNeeded(was, is, emptied)
		}
		switch workload := was.Kind != Pool && was.Kind != Service; {
		case is.Ready < needed:
			is.Desired = needed
			result.Lost = append(result.Lost, is)
		case workload && !was.Healthy() && is.Ready < min(was.Ready, is.Desired):
			result.Worse = append(result.Worse, is)
		case workload && was.Healthy() && was.Desired > 0 && is.Desired == 0:
			result.Gone = append(result.Gone, is)
		}
	}
	return result
}

// index holds the items of a record by key.
type index map[string]Item

// emptied reports whether an earlier item is a pool that has no node left. The nodes that are in
// no pool come and go singly.
func (now index) emptied(was Item) bool {
	left := now[was.Key()].Desired
	return was.Kind == Pool && (left == 0 || was.Name == "" && left < was.Desired)
}

func (now index) endpointsNeeded(was Item) int {
	_, exists := now[was.Key()]
	runs := func(backend string) bool { return now[backend].Desired > 0 }
	if !exists || len(was.Backends) > 0 && !slices.ContainsFunc(was.Backends, runs) {
		return 0
	}
	return min(was.Ready, 1)
}

func podsNeeded(was, is Item, poolEmptied bool) int {
	switch unedited := was.Generation > 0 && is.Generation == was.Generation; {
	case !was.Healthy():
		return 0
	case is.Desired == 0 && unedited && !poolEmptied: // The nodes have lost a label that it selects.
		return was.Desired
	}
	return min(was.Desired, is.Desired)
}

// poolSize returns how many nodes a pool is meant to have. Only of a pool that keeps its size can
// Azure tell that a node is missing altogether.
func poolSize(pools map[string]aks.Pool, nodes Item) int {
	pool, known := pools[nodes.Name]
	switch {
	case !known:
		return nodes.Desired
	case pool.Stopped():
		return 0
	case pool.Autoscaled(), pool.Spot():
		return min(pool.Count(), max(nodes.Desired, pool.Property("minCount").Int()))
	}
	return pool.Count()
}
