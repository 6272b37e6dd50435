package aks

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Class says who sets a property.
type Class int

// The classes of property.
const (
	// Setting is a property that the owner chooses. Any property that the table
	// does not list is one, so that a field new to AKS is never overlooked.
	Setting Class = iota
	// ReadOnly is reported by Azure, which ignores it in a request.
	ReadOnly
	// Moved is writable, but the service changes it in its daily work.
	Moved
	// Secret is never stored or shown.
	Secret
)

// property is a row of the table. Its class, impact and omission also hold below its
// path, unless a more specific row gives another.
type property struct {
	// path is below "properties" unless it starts with a slash. A "*" is any one step, and "\." a dot in a key.
	path  string
	class Class
	// impact is that of any change. A row has that, or a rule.
	impact Impact
	rule   rule
	// omitted says what becomes of it in an update that leaves it out. It is not needed where
	// every change is [Rejected]: such a setting is kept.
	omitted omission
	// defaults lists the values that Azure chooses, unless that is false, zero or empty.
	defaults string
	// source is where the class or the impact is documented, or the defaults of a row that gives nothing else.
	source string

	steps jsondoc.Path
}

// readOnly returns a row that several paths share, as there is no more to say about them.
func readOnly(paths string) property { return property{path: paths, class: ReadOnly} }

// column holds the rows that give one fact, the most specific first.
type column []*property

func (c column) at(path jsondoc.Path) *property {
	for _, row := range c {
		if path.HasPrefix(row.steps) {
			return row
		}
	}
	return &unlisted
}

var unlisted = property{impact: Unclassified}

// table is the rows of one kind, arranged for look-up.
type table struct{ class, secret, impact, omitted, defaults column }

func onePathEach(rows []property) (all column) {
	for _, row := range rows {
		for path := range strings.FieldsSeq(row.path) {
			one := row
			one.path, one.steps = path, stepsOf(path)
			all = append(all, &one)
		}
	}
	return all
}

// stepsOf returns the path in a document that a row names.
func stepsOf(path string) jsondoc.Path {
	const dot = "\x00"
	dotted := strings.TrimPrefix("properties."+strings.ReplaceAll(path, `\.`, dot), "properties./")
	return xslices.Map(jsondoc.Split(dotted), func(step string) string { return strings.ReplaceAll(step, dot, ".") })
}

func newTable(rows []property) *table {
	all := onePathEach(slices.Concat(commonProperties, rows))
	slices.SortStableFunc(all, func(a, b *property) int { return cmp.Compare(b.specificity(), a.specificity()) })
	return &table{
		class:    xslices.Filter(all, func(p *property) bool { return p.class != Setting }),
		secret:   xslices.Filter(all, func(p *property) bool { return p.class == Secret }),
		impact:   xslices.Filter(all, func(p *property) bool { return p.impact != "" || p.rule != nil }),
		omitted:  xslices.Filter(all, func(p *property) bool { return p.omitted.outcome != Undocumented }),
		defaults: xslices.Filter(all, func(p *property) bool { return p.defaults != "" }),
	}
}

// specificity grows with the length of the path. A name counts for more than a "*".
func (p *property) specificity() int { return 2*len(p.steps) - strings.Count(p.path, "*") }

var tables = sync.OnceValue(func() map[Kind]*table {
	all := map[Kind]*table{"": newTable(nil)}
	for kind, rows := range properties {
		all[kind] = newTable(rows)
	}
	return all
})

func tableOf(kind Kind) *table {
	if t, listed := tables()[kind]; listed {
		return t
	}
	return tables()[""]
}

// poolProfiles is where a cluster's document holds its pools' properties.
var poolProfiles = jsondoc.Split("properties.agentPoolProfiles.*")

// ClassOf returns the class of the property at path in a document of this kind.
func ClassOf(kind Kind, path jsondoc.Path) Class {
	if kind == KindCluster && path.HasPrefix(poolProfiles) {
		return ClassOf(KindPool, jsondoc.Path{"properties"}.Join(path[len(poolProfiles):]...))
	}
	return tableOf(kind).class.at(path).class
}

// secretsOf returns a test for the paths of class [Secret] in a document of this kind. It is asked
// of every value that is read, so it looks at the few secret rows before the others.
func secretsOf(kind Kind) func(jsondoc.Path) bool {
	own, pools := tableOf(kind).secret, tableOf(KindPool).secret
	return func(path jsondoc.Path) bool {
		suspect := own.at(path).class == Secret || kind == KindCluster && len(pools) > 0 && path.HasPrefix(poolProfiles)
		return suspect && ClassOf(kind, path) == Secret
	}
}

// ImpactOf returns what Azure does when an update changes a setting.
func ImpactOf(kind Kind, d Change) Impact {
	row := tableOf(kind).impact.at(d.Path)
	if row.rule != nil {
		return row.rule(d)
	}
	return row.impact
}

// Dangerous reports whether some change to the setting at path is worse than [InPlace].
func Dangerous(kind Kind, path jsondoc.Path) bool {
	return tableOf(kind).impact.at(path).impact != InPlace
}

// IsDefault reports whether the value of a setting is one that Azure would choose
// by itself. An absent value is.
func IsDefault(kind Kind, path jsondoc.Path, v jsondoc.Value) bool {
	row := tableOf(kind).defaults.at(path)
	switch {
	case v.Type() == jsondoc.TypeObject:
		for key, field := range v.Fields() {
			if !IsDefault(kind, path.Join(key), field) {
				return false
			}
		}
		return true
	case row.defaults == "" || len(row.steps) < len(path) || v.Text() == "" && v.Len() == 0:
		return unset(path, v)
	case v.Len() == 1:
		v = v.Items()[0]
	}
	return v.Is(strings.Fields(row.defaults)...)
}
