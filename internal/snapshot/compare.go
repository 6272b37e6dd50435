package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// conflict is why two copies of a resource cannot count as one.
type conflict struct {
	// first and second are their positions among the copies.
	first, second   int
	problem, remedy string
}

func outOfDate(where string) conflict {
	return conflict{problem: "the two differ in " + where, remedy: "leave out the one that is out of date"}
}

// reconcile returns the position of the copy of a cluster that has all that the others have, and
// gives that copy the shares of all.
func reconcile(copies []*aks.Cluster) (used int, _ *conflict) {
	size := func(c *aks.Cluster) int { return len(c.Listed) + len(c.Related) + ownFacts(c).Len() }
	fullest := slices.MaxFunc(copies, func(a, b *aks.Cluster) int {
		return cmp.Or(size(a)-size(b), len(a.Unread)-len(b.Unread)) // A failed read must not go unreported.
	})
	used = slices.Index(copies, fullest)
	for i, other := range copies {
		if i == used {
			continue
		}
		first, second := min(i, used), max(i, used)
		a, b := copies[first], copies[second]
		if where := disagreement(a, b); where != "" {
			c := outOfDate(where)
			c.first, c.second = first, second
			return 0, &c
		}
		if extra(other, fullest) != "" {
			problem := fmt.Sprintf("only the first has %s, only the second %s", extra(a, b), extra(b, a))
			return 0, &conflict{first, second, problem, "leave one out, or take one snapshot with: akshift snapshot CLUSTER"}
		}
	}
	// What is shared depends on the other clusters of an input, so each copy may know of more.
	shares := slices.Concat(fullest.Shares, xslices.FlatMap(copies, func(c *aks.Cluster) []aks.Share { return c.Shares }))
	fullest.Shares = xslices.UniqueBy(shares, func(s aks.Share) string { return s.Resource.Key() })
	return used, nil
}

// disagreement says where two copies of a cluster contradict each other, or returns "". A part that
// only one of them has is no contradiction.
func disagreement(a, b *aks.Cluster) string {
	if path := firstDifference(a.Resource, b.Resource); path != "" {
		return path
	}
	inA, inB := byID(a.Related), byID(b.Related)
	for _, r := range slices.Concat(a.Related, b.Related) {
		key, part := r.Key(), forms[r.Kind()].part
		x, y := inA[key], inB[key]
		switch {
		case x.Doc.Exists() && y.Doc.Exists():
			if path := firstDifference(x, y); path != "" {
				return path + " of " + string(r.ID())
			}
		case !x.Doc.Exists() && a.Knows(part), !y.Doc.Exists() && b.Knows(part):
			return "whether " + string(r.ID()) + " exists"
		}
	}
	factsA, factsB := ownFacts(a), ownFacts(b)
	for key, fact := range factsA.Fields() {
		if other := factsB.Field(key); other.Exists() && !other.Equal(fact) {
			return "facts." + key
		}
	}
	return ""
}

// extra names something that a has and b lacks, or returns "".
func extra(a, b *aks.Cluster) string {
	if part, ok := xslices.Find(a.Listed, func(p aks.Part) bool { return !b.Knows(p) }); ok {
		return "the part " + string(part)
	}
	inB := byID(b.Related)
	if r, ok := xslices.Find(a.Related, func(r aks.Resource) bool { return !inB[r.Key()].Doc.Exists() }); ok {
		return string(r.ID())
	}
	factsB := ownFacts(b)
	if key, ok := xslices.Find(ownFacts(a).Keys(), func(key string) bool { return !factsB.Has(key) }); ok {
		return "facts." + key
	}
	return ""
}

func byID(resources []aks.Resource) map[string]aks.Resource {
	all := make(map[string]aks.Resource, len(resources))
	for _, r := range resources {
		all[r.Key()] = r
	}
	return all
}

// ownFacts returns the facts that do not depend on which other clusters were read with c.
func ownFacts(c *aks.Cluster) jsondoc.Value { return jsondoc.From(factsOf(c)).Without("shares") }

// firstDifference returns the dotted path of a value in which two copies of a resource differ, or "".
// A setting goes before what Azure changes by itself. It never gives a value, which may be a secret.
func firstDifference(a, b aks.Resource) string {
	paths := slices.DeleteFunc(differences(nil, nil, a.Doc, b.Doc), func(path jsondoc.Path) bool {
		switch key := path.String(); key {
		case "location":
			return a.Location() == b.Location()
		case "type", "kind": // Not every tool and API version prints these.
			return !a.Doc.Get(key).Exists() || !b.Doc.Get(key).Exists()
		}
		return false
	})
	if len(paths) == 0 {
		return ""
	}
	kind := a.Kind()
	setting := xslices.First(paths, func(path jsondoc.Path) bool { return aks.ClassOf(kind, path) == aks.Setting })
	return cmp.Or(setting.String(), paths[0].String())
}

// bookkeeping holds the keys that some of Azure's tools print and others leave out.
var bookkeeping = keySet{"eTag", "systemData"}

// differences appends the paths below at where a and b differ in more than what tools spell in their own
// way: the letter case of keys, IDs and enums, the order of named items, and whether an empty value is printed.
func differences(paths []jsondoc.Path, at jsondoc.Path, a, b jsondoc.Value) []jsondoc.Path {
	if a.Equal(b) {
		return paths
	}
	if a.Len() == 0 && b.Len() == 0 || a.Text() != "" || b.Text() != "" {
		if a.Len()+b.Len() == 0 && sameText(at, a.Text(), b.Text()) {
			return paths
		}
		return append(paths, at)
	}
	a, b = byName(a), byName(b)
	var steps []string
	for _, v := range []jsondoc.Value{a, b} {
		for step := range v.Children() {
			steps = append(steps, step)
		}
	}
	for _, step := range xslices.Unique(steps) {
		path := at.Join(step)
		x, y := childAt(a, path), childAt(b, path)
		switch {
		case x.Exists() != y.Exists() && (aks.UserEntry(path) || aks.ID(step).Valid()): // A tag or an identity is set by being there.
			paths = append(paths, path)
		case !bookkeeping.has(step) || inTextMap(path):
			paths = differences(paths, path, x, y)
		}
	}
	return paths
}

// enumValue matches what may be one.
var enumValue = lazyregexp.New(`^[\w-]+$`)

func sameText(at jsondoc.Path, a, b string) bool {
	if a == b || !strings.EqualFold(a, b) {
		return a == b
	}
	return aks.ID(a).Valid() || enumValue.MatchString(a) && !inTextMap(at) && !slices.ContainsFunc(at, texts.Has)
}

// inTextMap reports whether path is that of a tag, a label or the like, whose letter case is the user's.
func inTextMap(path jsondoc.Path) bool { return len(path) > 1 && textMaps.Has(path[len(path)-2]) }

// childAt returns the child of v for the last step of path.
func childAt(v jsondoc.Value, path jsondoc.Path) jsondoc.Value {
	last := path[len(path)-1:]
	if child := v.Child(last[0]); child.Exists() || inTextMap(path) {
		return child
	}
	return v.GetPath(last)
}

// byName turns an array whose items all have different names, such as that of node pools, into an
// object. It returns any other value as it is.
func byName(v jsondoc.Value) jsondoc.Value {
	named := jsondoc.Fields{}
	for _, item := range v.Items() {
		if name := item.Get("name").Text(); name != "" {
			named[name] = item
		}
	}
	if len(named) == 0 || len(named) != v.Len() {
		return v
	}
	return jsondoc.Object(named)
}
