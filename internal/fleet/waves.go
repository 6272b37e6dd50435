package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// shares reports whether two clusters must not run together.
func (m *Member) shares(other *Member) bool { return m.sharesRouting(other) || m.sharesCode(other) }

// sharesRouting reports whether two clusters may use one subnet or route table. AKS rewrites that
// table as nodes come and go, and takes it off the subnet at the end.
func (m *Member) sharesRouting(other *Member) bool {
	ours, theirs := m.routing, other.routing
	return ours.unknown || theirs.unknown || slices.ContainsFunc(ours.ids, func(id string) bool { return slices.Contains(theirs.ids, id) })
}

// routing is the subnets of a cluster's nodes with their route tables, unless one was not read.
type routing struct {
	ids     []string
	unknown bool
}

func routingOf(c *aks.Cluster) (r routing) {
	for _, id := range c.NodeSubnetIDs() {
		subnet, read := c.Find(id)
		if !read {
			return routing{unknown: true}
		}
		r.ids = append(r.ids, id.Key())
		if table := subnet.Ref("routeTable.id"); table != "" {
			r.ids = append(r.ids, table.Key())
		}
	}
	return r
}

// network returns a key that two members have in common only if they share routing.
func (m *Member) network() string {
	switch ids := m.routing.ids; {
	case m.routing.unknown:
		return ""
	case len(ids) > 0:
		return ids[len(ids)-1]
	}
	return m.ID.Key()
}

// wave is clusters that may run side by side.
type wave struct {
	name    string
	members []*Member
}

// The waves that no tag names.
const (
	Resumed = "resumed"
	Canary  = "canary"
	Others  = "others"
)

// arrange orders clusters: those that were begun and not just paused or that need only their code
// edited, then one canary, then a wave for each value of a tag, and last those that have none of the
// values. The canary is the smallest cluster of the first wave that has any, and in a wave small
// ones go first.
func arrange(members []*Member, tag string, values []string) []wave {
	waves := []wave{{name: Resumed}, {name: Canary}}
	const fixed = 2
	for _, name := range append(slices.Clip(values), Others) {
		waves = append(waves, wave{name: name})
	}
	for _, m := range bySize(members) {
		value, _ := Tag(m.Resource, tag)
		at := len(waves) - 1
		if i := slices.IndexFunc(values, func(v string) bool { return strings.EqualFold(v, value) }); m.begun && !m.paused || m.codeOnly {
			at = 0
		} else if i >= 0 {
			at = fixed + i
		}
		waves[at].members = append(waves[at].members, m)
	}
	if i := slices.IndexFunc(waves[fixed:], func(w wave) bool { return len(w.members) > 0 }); i >= 0 {
		first := &waves[fixed+i]
		waves[1].members, first.members = first.members[:1], first.members[1:]
	}
	return slices.DeleteFunc(waves, func(w wave) bool { return len(w.members) == 0 })
}

// bySize returns the members with the fewest nodes first.
func bySize(members []*Member) []*Member {
	type sized struct {
		member *Member
		nodes  int
		key    string
	}
	all := xslices.Map(members, func(m *Member) sized { return sized{m, m.Nodes(), m.ID.Key()} })
	slices.SortFunc(all, func(a, b sized) int { return cmp.Or(a.nodes-b.nodes, strings.Compare(a.key, b.key)) })
	return xslices.Map(all, func(s sized) *Member { return s.member })
}

// dispatch calls work for each cluster, wave by wave and at most parallel at a time. Once a
// call has returned false or ctx has ended, it starts no more, and waits for the rest.
func dispatch(ctx context.Context, waves []wave, parallel int, work func(*Member) bool) {
	type result struct {
		*Member
		ok bool
	}
	results, going := make(chan result), true
	for _, w := range waves {
		waiting, running := slices.Clone(w.members), []*Member(nil)
		// queued counts the waiting clusters by network, which spares a search when all wait for those that run.
		queued := map[string]int{}
		for _, m := range waiting {
			m.routing = routingOf(m.Cluster)
			queued[m.network()]++
		}
		for {
			next := -1
			blocked := xslices.Sum(running, func(m *Member) int { return queued[m.network()] })
			if going && ctx.Err() == nil && len(running) < parallel && blocked < len(waiting) {
				next = slices.IndexFunc(waiting, func(m *Member) bool { return !slices.ContainsFunc(running, m.shares) })
			}
			if next >= 0 {
				m := waiting[next]
				copy(waiting[1:], waiting[:next]) // Few are ahead of it, and many behind.
				waiting, running = waiting[1:], append(running, m)
				queued[m.network()]--
				go func() { results <- result{m, work(m)} }()
				continue
			}
			if len(running) == 0 {
				break
			}
			ended := <-results
			running, going = slices.DeleteFunc(running, func(m *Member) bool { return m == ended.Member }), going && ended.ok
		}
	}
}
