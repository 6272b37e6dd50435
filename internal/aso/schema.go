package aso

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

//go:generate go -C ../../e2e run ./asotables ../internal/aso/tables

//go:embed tables
var tables embed.FS

// The steps of a table's paths that are not names.
const (
	eachItem  = "[]"
	eachEntry = "{}"
)

// The types of a table's fields that are not JSON's.
const (
	typeEnum      = "enum"
	typeReference = "reference"
	typeSecret    = "secret"
	// typeJSON takes any value.
	typeJSON = "object"
	// typeConfig takes its value from a ConfigMap.
	typeConfig = "config"
)

// field is a node of the schema of a spec.
type field struct {
	name string
	// property is its name in Azure, but for letter case.
	property string
	// typ is "" for an array, a map or an object.
	typ      string
	words    []string
	children []*field
	// enums are those of the children that are an enum, or have one below.
	enums []*field
}

func (f *field) child(name string) *field {
	return xslices.First(f.children, func(c *field) bool { return c.name == name })
}

// forProperty returns the child that holds a property of an ARM document, or nil.
func (f *field) forProperty(key string) *field { return forProperty(f.children, key) }

func forProperty(fields []*field, key string) *field {
	return xslices.First(fields, func(c *field) bool { return len(c.property) == len(key) && strings.EqualFold(c.property, key) })
}

// spelling returns the word of an enumeration that v is in any letter case, or "".
func (f *field) spelling(v jsondoc.Value) string {
	return xslices.First(f.words, func(word string) bool { return v.Is(word) })
}

// property returns the name in Azure of a field of a spec, but for letter case.
// ASO renames the fields that hold resource IDs.
func property(name string) string {
	switch name {
	case "reference":
		return "id"
	case "applicationSecurityGroupsReferences":
		return "applicationSecurityGroups"
	}
	if stem, plural, ok := strings.Cut(name, "Reference"); ok && len(plural) <= 1 {
		return stem + "Id" + plural
	}
	return name
}

// schemas holds the schema of each kind by version. A table is read on first use.
var schemas = func() map[*Kind]func() map[string]*field {
	all := map[*Kind]func() map[string]*field{}
	for _, kind := range slices.Concat(Kinds, Surroundings) {
		all[kind] = sync.OnceValue(func() map[string]*field { return readTable(kind) })
	}
	return all
}()

func readTable(kind *Kind) map[string]*field {
	table, err := tables.ReadFile("tables/" + kind.Name + ".txt")
	if err != nil {
		panic(err)
	}
	lines := strings.Split(strings.TrimSpace(string(table)), "\n")
	roots := map[string]*field{}
	for i, version := range strings.Fields(lines[1]) {
		roots[version] = new(field)
		for _, line := range lines[2:] {
			if line[i] != 'x' {
				continue
			}
			words := strings.Fields(line)
			f := roots[version]
			for step := range strings.SplitSeq(words[1], ".") {
				if f.child(step) == nil {
					f.children = append(f.children, &field{name: step, property: property(step)})
				}
				f = f.child(step)
			}
			f.typ, f.words = words[2], words[3:]
		}
		roots[version].findEnums()
	}
	return roots
}

// Knows reports whether akshift has the schema of a version of the kind.
func (k *Kind) Knows(version string) bool { return schemas[k]()[version] != nil }

// nearest returns the known version whose schema stands in for that of another.
func (k *Kind) nearest(version string) string {
	switch {
	case k.Knows(version):
		return version
	case version > OldestVersion, strings.HasSuffix(version, "preview"): // A preview has the fields of later versions.
		return k.beside(DefaultVersion)
	}
	return k.beside(OldestVersion)
}
