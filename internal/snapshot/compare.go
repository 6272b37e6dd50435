package snapshot

import (
	"cmp"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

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
	paths := differences(nil, nil, a.Doc, b.Doc)
	if len(paths) == 0 {
		return ""
	}
	kind := a.Kind()
	setting := xslices.First(paths, func(path jsondoc.Path) bool { return aks.ClassOf(kind, path) == aks.Setting })
	return cmp.Or(setting.String(), paths[0].String())
}

// bookkeeping holds the keys that some of Azure's tools print and others leave out.
var bookkeeping = keySet{"eTag", "systemData"}

// differences appends the paths below at where a and b differ in more than what tools spell in
// their own way: the letter case of IDs, and whether an empty value is printed.
func differences(paths []jsondoc.Path, at jsondoc.Path, a, b jsondoc.Value) []jsondoc.Path {
	if a.Equal(b) {
		return paths
	}
	if a.Len() == 0 && b.Len() == 0 {
		id := aks.ID(a.Text())
		if a.Text() == b.Text() && !aks.UserEntry(at) || id.Valid() && id.Equal(aks.ID(b.Text())) {
			return paths
		}
		return append(paths, at)
	}
	if a.Text() != "" || b.Text() != "" {
		return append(paths, at)
	}
	var steps []string
	for _, v := range []jsondoc.Value{a, b} {
		for step := range v.Children() {
			steps = append(steps, step)
		}
	}
	for _, step := range xslices.Unique(steps) {
		if path := at.Join(step); !bookkeeping.has(step) || aks.UserEntry(path) {
			paths = differences(paths, path, a.Child(step), b.Child(step))
		}
	}
	return paths
}
