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
	Pools []string `json:"nodePools,omitempty"`
	// Resolves names features. It is empty if the move only prepares a later one.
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
	// Where rules conflict, the earlier one wins.
	for _, prerequisites := range []func(guide) []*Move{a.namedBy, a.versionFor, a.newNodesFor} {
		for _, m := range a.moves {
			for _, first := range prerequisites(guides[m.Action]) {
				m.follow(first)
			}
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

func (a *assessment) namedBy(g guide) []*Move {
	return xslices.Filter(a.moves, func(m *Move) bool { return slices.Contains(g.after, m.Action) })
}

func (a *assessment) versionFor(g guide) []*Move {
	return xslices.Filter(a.moves, func(m *Move) bool { return m.Action == Upgrade && aks.Older(a.Version(), g.needs) })
}

func (a *assessment) newNodesFor(g guide) []*Move {
	return xslices.Filter(a.moves, func(m *Move) bool { return m.unblocks && g.reimages })
}
