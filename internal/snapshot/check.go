package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

var typeNames = map[jsondoc.Type]string{
	jsondoc.Absent:     "null",
	jsondoc.TypeBool:   "a boolean",
	jsondoc.TypeNumber: "a number",
	jsondoc.TypeString: "a string",
	jsondoc.TypeArray:  "an array",
	jsondoc.TypeObject: "an object",
}

// identify returns the kind of the resource at n, going by its ID: Azure leaves
// the type out of some documents.
func identify(n node) (aks.Kind, *inputError) {
	id := aks.ID(n.Field("id").Text())
	kind := id.Kind()
	switch {
	case n.Type() != jsondoc.TypeObject:
		return "", n.fault("expected a cluster or another Azure resource, found %s", typeNames[n.Type()])
	case id == "":
		return "", n.fault(`this document has no "id", so it is not a cluster as Azure returns it`)
	case !plainID(id), kind == aks.KindCluster && id.Parent().Kind() != aks.KindGroup:
		return "", n.field("id").fault("the id is not of the form /subscriptions/ID/resourceGroups/GROUP/providers/TYPE/NAME")
	}
	return kind, nil
}

// plainID reports whether id is valid, and safe to put in a URL.
func plainID(id aks.ID) bool {
	return id.Valid() && !strings.ContainsFunc(string(id), func(r rune) bool { return r < ' ' || r == '?' || r == '#' })
}

// check refuses a resource that is partial or has a main field of the wrong
// type. A [jsondoc.Value] reads those as unset, which would misreport the cluster.
// The resource r is the ARM form of the input at n.
func check(n node, r aks.Resource, kind aks.Kind) *inputError {
	f := forms[kind]
	properties := node{r.Doc.Get("properties"), propertiesOf(n).path, n.locate}
	n.Value = r.Doc
	if err := envelopeShape.check(n); err != nil {
		return err
	}
	if len(f.vital) > 0 && !slices.ContainsFunc(f.vital, func(key string) bool { return properties.Get(key).Exists() }) {
		return n.fault("this is only a summary of %s, without its %s", r.Name(), f.vital[0])
	}
	// A property outside "properties" would be neither read nor redacted.
	for key := range r.Doc.Fields() {
		if !envelope.has(key) && key != "properties" && f.shape.names(key) {
			return n.field(key).fault(`%q belongs inside "properties"`, key)
		}
	}
	if err := f.check(properties); err != nil {
		return err
	}
	return checkPools(properties.field("agentPoolProfiles"))
}

// propertiesOf returns the object that holds the properties of the resource at
// n, which is n itself if az flattened it.
func propertiesOf(n node) node {
	if properties := n.field("properties"); properties.Exists() {
		return properties
	}
	return n
}

func (f form) check(properties node) *inputError {
	if len(f.nested) == 0 {
		return f.shape.check(properties)
	}
	for _, key := range slices.Sorted(maps.Keys(f.nested)) {
		if err := (shape{jsondoc.TypeObject: {key + ".*"}, jsondoc.TypeArray: {key}}).check(properties); err != nil {
			return err
		}
		for _, item := range properties.field(key).children() {
			if err := f.nested[key].check(item.field("properties")); err != nil {
				return err
			}
		}
	}
	return f.shape.check(properties)
}

func checkPools(profiles node) *inputError {
	names := map[string]bool{}
	for _, profile := range profiles.children() {
		name := profile.field("name")
		switch key := strings.ToLower(name.Text()); {
		case name.Type() != jsondoc.TypeString, key == "", strings.Contains(key, "/"):
			return name.fault("this node pool has no valid name")
		case names[key]:
			return name.fault("two node pools are named %q", name.Text())
		default:
			names[key] = true
		}
		if err := forms[aks.KindPool].check(profile); err != nil {
			return err
		}
	}
	return nil
}

// names reports whether s gives a type for key.
func (s shape) names(key string) bool {
	return jsondoc.String(key).Is(slices.Concat(slices.Collect(maps.Values(s))...)...)
}

func (s shape) check(n node) *inputError {
	// Arrays go first, so that an object in the place of one is blamed itself
	// and not through its fields.
	for _, want := range [...]jsondoc.Type{jsondoc.TypeArray, jsondoc.TypeObject, jsondoc.TypeString, jsondoc.TypeNumber, jsondoc.TypeBool} {
		for _, pattern := range s[want] {
			if path, got := mismatch(n.Value, pattern, want); path != nil {
				return n.locate(n.path.Join(path...)).fault("%q is %s, but should be %s", path, typeNames[got], typeNames[want])
			}
		}
	}
	return nil
}

// mismatch returns the path and type of the first value that matches pattern
// and is not of the wanted type, or a nil path.
func mismatch(v jsondoc.Value, pattern string, want jsondoc.Type) (jsondoc.Path, jsondoc.Type) {
	head, tail, each := strings.Cut(pattern, ".*")
	v = v.Get(head)
	if !each {
		if v.Exists() && v.Type() != want {
			return jsondoc.Split(head), v.Type()
		}
		return nil, want
	}
	for step, child := range v.Children() {
		if tail == "" && child.Type() != want {
			return jsondoc.Split(head).Join(step), child.Type()
		}
		if path, got := mismatch(child, strings.TrimPrefix(tail, "."), want); path != nil {
			return jsondoc.Split(head).Join(step).Join(path...), got
		}
	}
	return nil, want
}
