package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
)

// shares reports whether two clusters must not run together.
func (m *Member) shares(other *Member) bool { return m.sharesRouting(other) || m.sharesCode(other) }

// sharesRouting reports whether two clusters may use one subnet or route table. AKS rewrites that
// table as nodes come and go, and takes it off the subnet at the end.
func (m *Member) sharesRouting(other *Member) bool {
	ours, oursKnown := m.routing()
	theirs, theirsKnown := other.routing()
	return !oursKnown || !theirsKnown || slices.ContainsFunc(ours, func(id aks.ID) bool { return slices.ContainsFunc(theirs, id.Equal) })
}

// routing returns the subnets of the nodes with their route tables, if all were read.
func (m *Member) routing() (ids []aks.ID, known bool) {
	ids = m.NodeSubnetIDs()
	for _, id := range ids {
		subnet, read := m.Find(id)
		if !read {
			return nil, false
		}
		if table := subnet.Ref("routeTable.id"); table != "" {
			ids = append(ids, table)
		}
	}
	return ids, true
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
	bySize := func(a, b *Member) int { return cmp.Or(a.Nodes()-b.Nodes(), cmp.Compare(a.ID.Key(), b.ID.Key())) }
	for _, m := range slices.SortedFunc(slices.Values(members), bySize) {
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
		for {
			next := -1
			if going && ctx.Err() == nil && len(running) < parallel {
				next = slices.IndexFunc(waiting, func(m *Member) bool { return !slices.ContainsFunc(running, m.shares) })
			}
			if next >= 0 {
				m := waiting[next]
				waiting, running = slices.Delete(waiting, next, next+1), append(running, m)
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
