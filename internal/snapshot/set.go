package snapshot

import (
	"fmt"
	"io"
	"maps"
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
	// Picked says that the user named one cluster, so that a list which lacks others gets only a warning.
	Picked bool

	paging  paging
	members []Member
	byID    map[string]int   // positions in members
	again   map[int][]Member // the later copies of members, by position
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
	clusters, err := s.Parse(name, r, warners...)
	s.Add(name, clusters...)
	return err
}

// Parse is like [Set.Read], but returns the clusters and does not add them. There are none if
// the input is only an empty page.
func (s *Set) Parse(name string, r io.Reader, warners ...Warner) ([]*aks.Cluster, error) {
	s.paging.picked = s.Picked
	in := newInventory(name, &s.paging)
	in.catalog.IgnoreShares = s.IgnoreShares
	return in.read(r, warners)
}

// Add adds clusters from one input.
func (s *Set) Add(origin string, clusters ...*aks.Cluster) {
	if s.byID == nil {
		s.byID, s.again = make(map[string]int, len(clusters)), map[int][]Member{}
	}
	for _, c := range clusters {
		key := c.Key()
		if i, seen := s.byID[key]; seen {
			s.again[i] = append(s.again[i], Member{c, origin})
		} else {
			s.byID[key], s.members = len(s.members), append(s.members, Member{c, origin})
		}
	}
}

func (s *Set) wants(m Member) bool { return s.Wants == nil || s.Wants(m.Resource) }

// reconcile keeps one copy of each wanted cluster, and returns the others.
func (s *Set) reconcile() (repeats []repeat, _ error) {
	for _, i := range slices.Sorted(maps.Keys(s.again)) {
		copies := append([]Member{s.members[i]}, s.again[i]...)
		if !slices.ContainsFunc(copies, s.wants) {
			continue
		}
		name := copies[0].ID().Short()
		used, c := reconcile(xslices.Map(copies, func(m Member) *aks.Cluster { return m.Cluster }))
		if c != nil {
			return nil, fmt.Errorf("%s is in both %s and %s, and %s: %s", name, copies[c.first].Origin, copies[c.second].Origin, c.problem, c.remedy)
		}
		kept := copies[used]
		for _, other := range slices.Delete(copies, used, used+1) {
			repeats = append(repeats, repeat{overlap{kept.Origin, other.Origin, extra(kept.Cluster, other.Cluster) != ""}, name})
		}
		s.members[i] = kept
	}
	return repeats, nil
}

// Members empties the set, and returns the wanted clusters in the order in which they first came.
// It refuses a result that still lacks pages, and copies of a cluster that conflict. The warners are
// told of clusters that came twice.
func (s *Set) Members(warners ...Warner) ([]Member, error) {
	defer func() { *s = Set{} }()
	if err := s.paging.check(warners); err != nil {
		return nil, err
	}
	repeats, err := s.reconcile()
	if err != nil {
		return nil, err
	}
	names := map[overlap][]string{}
	for _, r := range repeats {
		names[r.overlap] = append(names[r.overlap], r.name)
	}
	for _, r := range xslices.UniqueBy(repeats, func(r repeat) overlap { return r.overlap }) {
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
