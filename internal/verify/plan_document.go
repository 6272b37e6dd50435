package verify

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// document is a value from a plan, and the same without what is sensitive. Whatever is made
// of one is made of both, so a secret stays known as one wherever it ends up.
type document struct{ whole, public jsondoc.Value }

// concealed returns a value whose sensitive parts a mask gives.
func concealed(v, mask jsondoc.Value) document { return document{v, conceal(v, mask)} }

func conceal(v, mask jsondoc.Value) jsondoc.Value {
	if mask.True() {
		return jsondoc.String(aks.Redaction)
	}
	for step, inner := range mask.Children() {
		if child := v.Child(step); child.Exists() && !inner.IsZero() {
			v = v.WithPath(jsondoc.Path{step}, conceal(child, inner))
		}
	}
	return v
}

func (d document) apply(f func(jsondoc.Value) jsondoc.Value) document {
	return document{f(d.whole), f(d.public)}
}

func (d document) merge(patch document) document {
	return document{merged(d.whole, patch.whole), merged(d.public, patch.public)}
}

// hides reports whether the value at a path is sensitive, or holds one that is.
func (d document) hides(path jsondoc.Path) bool {
	return !d.whole.GetPath(path).Equal(d.public.GetPath(path))
}

var profilesPath = jsondoc.Split("properties.agentPoolProfiles")

// pools returns the function that gives a cluster's profile of a name, as a document of its own.
func (d document) pools() func(name string) document {
	whole, public := profilesOf(d.whole), profilesOf(d.public)
	return func(name string) document {
		return document{whole[strings.ToLower(name)], public[strings.ToLower(name)]}
	}
}

func profilesOf(cluster jsondoc.Value) map[string]jsondoc.Value {
	byName := map[string]jsondoc.Value{}
	for _, profile := range slices.Backward(cluster.GetPath(profilesPath).Items()) { // The first of two wins.
		if name := profile.Get("name"); name.Text() != "" {
			byName[strings.ToLower(name.Text())] = jsondoc.Of(jsondoc.Fields{"name": name, "properties": profile.Without("name")})
		}
	}
	return byName
}

func indexNamed(items []jsondoc.Value, name string) int {
	return slices.IndexFunc(items, func(item jsondoc.Value) bool { return name != "" && item.Get("name").Is(name) })
}

// merged applies a patch as azapi does. Unlike a JSON merge patch, it pairs the items of two
// lists by name, and keeps those that the patch lacks.
func merged(v, patch jsondoc.Value) jsondoc.Value {
	switch {
	case !patch.Exists():
		return v
	case v.Type() == jsondoc.TypeObject && patch.Type() == jsondoc.TypeObject:
		for key, field := range patch.Fields() {
			if field.Exists() {
				field = merged(v.GetPath(jsondoc.Path{key}), field)
			}
			v = v.WithPath(jsondoc.Path{key}, field)
		}
		return v
	case v.Get("0.name").Exists() && patch.Get("0.name").Exists():
		items := slices.Clone(v.Items())
		for _, item := range patch.Items() {
			if i := indexNamed(items, item.Get("name").Text()); i >= 0 {
				items[i] = merged(items[i], item)
			} else {
				items = append(items, item)
			}
		}
		return jsondoc.Array(items...)
	}
	return patch
}
