package retirement

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// Move is a change to a cluster that takes it off retiring features.
type Move struct {
	Action Action `json:"action"`
	Title  string `json:"title"`
	// Pools is empty if the move is one of the whole cluster.
	Pools    []string `json:"nodePools,omitempty"`
	Resolves []string `json:"resolves"`
	// Due is the first date on which one of those ends, or "" if none has a date.
	Due    Date   `json:"due,omitempty"`
	Note   string `json:"note"`
	Source string `json:"source"`

	// after holds the moves that must come first.
	after []*Move
	// unblocks is set if, until the move, some node pool cannot get new nodes.
	unblocks bool
}

// String returns the title, with the node pools.
func (m Move) String() string { return withPoolNames(m.Title, m.Pools) }

// withPoolNames returns text followed by the names of node pools, if there are any.
func withPoolNames(text string, pools []string) string {
	switch len(pools) {
	case 0:
		return text
	case 1:
		return text + " (node pool " + pools[0] + ")"
	}
	return text + " (node pools " + strings.Join(pools, ", ") + ")"
}

// move returns the cluster's move with a title, which it adds if it is new. There is one upgrade.
func (a *assessment) move(action Action, title string) *Move {
	m, found := xslices.Find(a.moves, func(m *Move) bool { return m.Action == action && (action == Upgrade || m.Title == title) })
	if !found {
		m = &Move{Action: action, Resolves: []string{}, Note: guides[action].note, Source: aksDocs + guides[action].page}
		a.moves = append(a.moves, m)
	}
	m.Title = title
	return m
}

func is(action Action) func(*Move) bool { return func(m *Move) bool { return m.Action == action } }

// all returns the cluster's moves of some actions, in the order of these.
func (a *assessment) all(actions ...Action) []*Move {
	return xslices.FlatMap(actions, func(action Action) []*Move { return xslices.Filter(a.moves, is(action)) })
}

func (m *Move) resolve(n *Notice, pool string, today Date) {
	if !slices.Contains(m.Resolves, n.Feature) {
		m.Resolves = append(m.Resolves, n.Feature)
	}
	if m.Action != Upgrade && m.Action != VMPools {
		m.Pools = withPool(m.Pools, pool)
	}
	if n.Date.Compare(m.Due) < 0 {
		m.Due = n.Date
	}
	m.unblocks = m.unblocks || n.Removal != "" && n.Removal <= today
}

// follow has m wait for another move, unless that already waits for m.
func (m *Move) follow(first *Move) {
	if !first.reaches(m) && !slices.Contains(m.after, first) {
		m.after = append(m.after, first)
	}
}

func (m *Move) reaches(other *Move) bool {
	return m == other || slices.ContainsFunc(m.after, func(first *Move) bool { return first.reaches(other) })
}

// orderedMoves returns the moves by due date, each preceded by what it needs.
func (a *assessment) orderedMoves() []Move {
	slices.SortStableFunc(a.moves, func(x, y *Move) int { return x.Due.Compare(y.Due) })
	for _, m := range a.moves {
		for _, first := range a.prerequisites(guides[m.Action]) {
			m.follow(first)
		}
	}
	var order []*Move
	var add func(*Move)
	add = func(m *Move) {
		if slices.Contains(order, m) {
			return
		}
		for _, first := range m.after {
			add(first)
		}
		order = append(order, m)
	}
	for _, m := range a.moves {
		add(m)
	}
	return xslices.Map(order, func(m *Move) Move { return *m })
}

func (a *assessment) prerequisites(g guide) (first []*Move) {
	if aks.Older(a.Version(), g.needs) {
		first = a.all(Upgrade)
	}
	if g.reimages {
		first = append(first, xslices.Filter(a.moves, func(m *Move) bool { return m.unblocks })...)
	}
	return append(first, a.all(g.after...)...)
}
