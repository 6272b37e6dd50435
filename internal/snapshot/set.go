package snapshot

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Set gathers the clusters of several inputs, so that each counts once. The zero Set is empty and
// ready to use.
type Set struct {
	// Wants selects clusters. If it is nil, all are wanted.
	Wants func(aks.Resource) bool
	// IgnoreShares is that of [aks.Catalog].
	IgnoreShares bool

	paging  paging
	members []Member
	byID    map[string]int // positions in members
	repeats []repeat
}

// Member is a cluster of a [Set].
type Member struct {
	*aks.Cluster
	// Origin names the input whose copy is used.
	Origin string
}

// repeat is a cluster that came twice.
type repeat struct {
	overlap
	name string
}

// overlap is two inputs that have clusters in common.
type overlap struct {
	used, other string
	// fuller is set if the one that is used has more of them.
	fuller bool
}

// Read adds the clusters in r, as [Read] reads them. The pages of a Resource Graph result may be
// in several inputs.
func (s *Set) Read(name string, r io.Reader, warners ...Warner) error {
	in := newInventory(name, &s.paging)
	in.catalog.IgnoreShares = s.IgnoreShares
	clusters, err := in.read(r, warners)
	if err != nil {
		return err
	}
	return s.Add(name, clusters...)
}

// Add adds clusters from one input. It refuses a cluster that disagrees with an earlier copy.
func (s *Set) Add(origin string, clusters ...*aks.Cluster) error {
	if s.byID == nil {
		s.byID = make(map[string]int, len(clusters))
	}
	for _, c := range clusters {
		key := c.Key()
		i, seen := s.byID[key]
		if !seen {
			s.byID[key], s.members = len(s.members), append(s.members, Member{c, origin})
			continue
		}
		if !s.wants(s.members[i]) && !s.wants(Member{Cluster: c}) {
			continue
		}
		used, err := s.choose(s.members[i], Member{c, origin})
		if err != nil {
			return err
		}
		s.members[i] = used
	}
	return nil
}

func (s *Set) wants(m Member) bool { return s.Wants == nil || s.Wants(m.Resource) }

// choose returns the copy of a cluster that has all that the other has.
func (s *Set) choose(a, b Member) (Member, error) {
	name := a.ID().Short()
	if where := disagreement(a.Cluster, b.Cluster); where != "" {
		return a, fmt.Errorf("%s is in both %s and %s, and the two differ in %s: leave out the one that is out of date", name, a.Origin, b.Origin, where)
	}
	onlyA, onlyB := extra(a.Cluster, b.Cluster), extra(b.Cluster, a.Cluster)
	switch {
	case onlyA != "" && onlyB != "":
		return a, fmt.Errorf("%s is in both %s and %s, and only the first has %s, only the second %s: leave one out, or take one snapshot with: akshift snapshot CLUSTER",
			name, a.Origin, b.Origin, onlyA, onlyB)
	case onlyB != "", onlyA == "" && len(b.Unread) > len(a.Unread): // A failed read must not go unreported.
		a, b = b, a
	}
	// What is shared depends on the other clusters of an input, so each copy may know of more.
	a.Shares = xslices.UniqueBy(slices.Concat(a.Shares, b.Shares), func(s aks.Share) string { return s.Resource.Key() })
	s.repeats = append(s.repeats, repeat{overlap{a.Origin, b.Origin, cmp.Or(onlyA, onlyB) != ""}, name})
	return a, nil
}

// Members empties the set, and returns the wanted clusters in the order in which they first came.
// It refuses a result that still lacks pages. The warners are told of clusters that came twice.
func (s *Set) Members(warners ...Warner) ([]Member, error) {
	defer func() { *s = Set{} }()
	if err := s.paging.check(warners); err != nil {
		return nil, err
	}
	names := map[overlap][]string{}
	for _, r := range s.repeats {
		names[r.overlap] = append(names[r.overlap], r.name)
	}
	for _, r := range xslices.UniqueBy(s.repeats, func(r repeat) overlap { return r.overlap }) {
		for _, w := range warners {
			w.Warn("%s", r.describe(names[r.overlap]))
		}
	}
	return xslices.Filter(s.members, s.wants), nil
}

func (o overlap) describe(names []string) string {
	text := fmt.Sprintf("%s and %s have %s in common, counted once: %s", o.used, o.other, ui.Count(len(names), "cluster"), ui.Some(names, 3, ", and %d more"))
	if o.fuller {
		text += fmt.Sprintf("; using %s, which has more of the related resources", o.used)
	}
	return text
}
