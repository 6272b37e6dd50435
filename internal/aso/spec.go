package aso

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// Loss is a setting of a live resource that its spec does not hold.
type Loss struct {
	Resource aks.ID        `json:"resource"`
	Path     jsondoc.Path  `json:"-"`
	Property string        `json:"property"`
	Value    jsondoc.Value `json:"value"`
	Reason   LossReason    `json:"reason"`
	// Default is set if the value is what Azure would choose anyway.
	Default bool `json:"default"`
	// Elsewhere lists the API versions that could hold it.
	Elsewhere []string `json:"versions,omitempty"`
}

// LossReason says why a spec does not hold a setting.
type LossReason string

// The reasons.
const (
	NoField    LossReason = "no-field"    // the API version has no field for it
	NoSpelling LossReason = "no-spelling" // the field has no word for its value
	Redacted   LossReason = "redacted"    // it holds a secret
)

// Spec returns the spec that describes a resource in an API version, without its
// name and owner, and the settings that it lacks.
func (k *Kind) Spec(r aks.Resource, version string) (jsondoc.Value, []Loss) {
	r = Comparable(r)
	spec, losses := k.convert(r, version)
	for i, loss := range losses {
		for _, other := range slices.Sorted(maps.Keys(schemas[k]())) {
			if loss.Default || loss.Reason == Redacted || other == version {
				continue
			}
			_, there := k.convert(r, other)
			if !slices.ContainsFunc(there, func(l Loss) bool { return l.Path.HasPrefix(loss.Path) || loss.Path.HasPrefix(l.Path) }) {
				losses[i].Elsewhere = append(losses[i].Elsewhere, other)
			}
		}
	}
	return spec, losses
}

func (k *Kind) convert(r aks.Resource, version string) (jsondoc.Value, []Loss) {
	c := toSpec{id: r.ID(), kind: k.ARM}
	root := schemas[k]()[version]
	spec := maps.Collect(c.object(root, nil, r.Doc.Without("properties")).Fields())
	maps.Insert(spec, c.object(root, jsondoc.Path{"properties"}, r.Property("").Without("agentPoolProfiles")).Fields())
	return jsondoc.Object(spec), c.losses
}

// toSpec converts one ARM document.
type toSpec struct {
	id     aks.ID
	kind   aks.Kind
	losses []Loss
}

func (c *toSpec) lose(path jsondoc.Path, v jsondoc.Value, reason LossReason) jsondoc.Value {
	c.losses = append(c.losses, Loss{
		Resource: c.id, Path: path, Property: aks.Change{Path: path}.Property(), Value: v, Reason: reason, Default: aks.IsDefault(c.kind, path, v),
	})
	return jsondoc.Value{}
}

func (c *toSpec) object(f *field, path jsondoc.Path, v jsondoc.Value) jsondoc.Value {
	fields := jsondoc.Fields{}
	for key, value := range v.Fields() {
		at := path.Join(key)
		switch child := f.forProperty(key); {
		case aks.ClassOf(c.kind, at) != aks.Setting, value.Text() == "" && value.Len() == 0:
		case child == nil && value.Type() == jsondoc.TypeObject:
			c.object(new(field), at, value)
		case child == nil:
			c.lose(at, value, NoField)
		default:
			fields[child.name] = c.value(child, at, value)
		}
	}
	return jsondoc.Of(fields)
}

func (c *toSpec) value(f *field, path jsondoc.Path, v jsondoc.Value) jsondoc.Value {
	switch {
	case f.name == "userAssignedIdentities" && v.Type() == jsondoc.TypeObject:
		return jsondoc.Strings(v.Keys()...).Map(func(id jsondoc.Value) jsondoc.Value { return jsondoc.Value{}.With("reference.armId", id) })
	case f.child(eachItem) != nil && v.Type() == jsondoc.TypeArray:
		var items []jsondoc.Value
		for i, item := range v.Items() {
			if item = c.value(f.child(eachItem), path.Join(strconv.Itoa(i)), item); item.Exists() {
				items = append(items, item)
			}
		}
		return jsondoc.Array(items...)
	case f.child(eachEntry) != nil:
		entries := jsondoc.Fields{}
		for key, entry := range v.Fields() {
			if aks.ClassOf(c.kind, path.Join(key)) == aks.Setting {
				entries[key] = c.value(f.child(eachEntry), path.Join(key), entry)
			}
		}
		return jsondoc.Of(entries)
	case f.typ == "" && f.child(eachItem) == nil && v.Type() == jsondoc.TypeObject:
		return c.object(f, path, v)
	case f.typ == typeSecret: // The spec would refer to a Secret.
		return c.lose(path, jsondoc.String(aks.Redaction), Redacted)
	case f.typ == typeJSON && !aks.IsRedacted(v):
		return v
	case f.typ == "" || v.Len() > 0:
		return c.lose(path, v, NoField) // It has another shape in this version.
	case aks.IsRedacted(v):
		return c.lose(path, v, Redacted)
	}
	return c.scalar(f, path, v)
}

func (c *toSpec) scalar(f *field, path jsondoc.Path, v jsondoc.Value) jsondoc.Value {
	switch f.typ {
	case typeReference:
		return reference(aks.ID(v.Text()))
	case typeEnum:
		if word := f.spelling(v); word != "" {
			return jsondoc.String(word)
		}
		return c.lose(path, v, NoSpelling)
	case "string":
		return jsondoc.String(v.Text())
	case "boolean":
		return jsondoc.Bool(v.True())
	case "integer":
		// Azure reports 0 for some durations that are not set, and the schema refuses it.
		if v.Int() == 0 && strings.HasSuffix(f.name, "TimeoutInMinutes") {
			return jsondoc.Value{}
		}
		return jsondoc.Int(v.Int())
	}
	return v
}

func reference(id aks.ID) jsondoc.Value {
	return jsondoc.Object(jsondoc.Fields{"armId": jsondoc.String(id)})
}
