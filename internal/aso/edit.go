package aso

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Floating returns the fields of a resource's spec that Azure moves by itself.
func (k *Kind) Floating(c *aks.Cluster, r aks.Resource) (fields []string) {
	for field, floats := range map[string]bool{
		"kubernetesVersion":   k == Cluster && c.AutoUpgrades(),
		"orchestratorVersion": k == Pool && c.AutoUpgrades(),
		"count":               k == Pool && aks.Pool{Resource: r}.Autoscaled(),
		"version":             k == Extension && r.Property("autoUpgradeMinorVersion").True(),
	} {
		if floats {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}

// Pinned is [Kind.Spec] with the resource's name, and without what is floating.
func (k *Kind) Pinned(c *aks.Cluster, r aks.Resource, version string) (jsondoc.Value, []Loss) {
	spec, losses := k.Spec(r, version)
	for _, field := range k.Floating(c, r) {
		spec = spec.Without(field)
	}
	return spec.With("azureName", jsondoc.String(r.Name())), losses
}

// Copier copies settings from a resource into its object.
type Copier struct {
	// Object has the settings that were copied so far.
	Object  kube.Object
	request Request
	// wanted is the whole resource as an object, and losses what that lacks.
	wanted jsondoc.Value
	losses []Loss
}

// NewCopier returns one for an object of a known kind.
func NewCopier(o kube.Object, from aks.Resource) *Copier {
	kind := KindOf(o)
	spec, losses := kind.convert(Comparable(from), kind.nearest(o.Ref().Version()))
	return &Copier{o, kind.Request(o), jsondoc.Value{}.With("spec", spec), losses}
}

// Field returns the path in the object that holds the setting at a path of the resource. A list and a reference count as one value.
func (c *Copier) Field(setting jsondoc.Path) (field jsondoc.Path) {
	for _, step := range c.request.Origin(setting) {
		have := c.Object.At(field)
		if have.Type() == jsondoc.TypeArray || c.wanted.GetPath(field).Type() == jsondoc.TypeArray || step == "armId" {
			break
		}
		if !have.Has(step) && !aks.UserEntry(setting) { // Azure ignores the letter case of an add-on's name.
			step = cmp.Or(xslices.First(have.Keys(), func(key string) bool { return strings.EqualFold(key, step) }), step)
		}
		field = field.Join(step)
	}
	return field
}

// Copy gives the object the resource's value of a setting, or takes the setting out if the resource has none.
func (c *Copier) Copy(setting jsondoc.Path) error {
	field, version := c.Field(setting), c.Object.Ref().Version()
	value := c.wanted.GetPath(field)
	if aks.UserEntry(setting) {
		value = c.wanted.GetPath(field[:len(field)-1]).Field(field[len(field)-1])
	}
	loss, lost := xslices.Find(c.losses, func(l Loss) bool { return !l.Default && (l.Path.HasPrefix(setting) || setting.HasPrefix(l.Path)) })
	switch {
	case lost && loss.Reason == Redacted:
		return errors.New("its value contains a secret, which akshift does not write to files")
	case lost && loss.Reason == NoSpelling:
		return fmt.Errorf("API version %s has no enum value %s for this setting", version, loss.Value)
	case lost && !value.Exists():
		return fmt.Errorf("API version %s has no field for this setting", version)
	case !KindOf(c.Object).Knows(version) && value.Exists() && !inEveryVersion(field) && !c.Object.At(field).Exists():
		return fmt.Errorf("akshift has no schema for API version %s, so it cannot tell whether the field exists", version)
	}
	if value.Type() == jsondoc.TypeArray && !slices.Contains(ordered, field[len(field)-1]) {
		value = inOrderOf(c.Object.At(field), value)
	}
	c.Object.Value = manifest.Edit{Path: field, Value: value}.Apply(c.Object.Value)
	return nil
}

// ordered names the lists whose first item is the primary one. In any other, order means nothing.
var ordered = []string{"ipFamilies", "podCidrs", "serviceCidrs"}

// inOrderOf returns a list with the items that an old one has too in their old order, and new ones at the end.
// But a new mapping takes the place of one that goes, as that is most often the same with another value in it.
func inOrderOf(old, list jsondoc.Value) jsondoc.Value {
	rest, items := slices.Clone(list.Items()), make([]jsondoc.Value, len(old.Items()))
	for i, item := range old.Items() {
		if j := slices.IndexFunc(rest, func(other jsondoc.Value) bool { return strings.EqualFold(item.String(), other.String()) }); j >= 0 {
			items[i] = rest[j]
			rest = slices.Delete(rest, j, j+1)
		}
	}
	for i, item := range items {
		if !item.Exists() && len(rest) > 0 && rest[0].Type() == jsondoc.TypeObject {
			items[i], rest = rest[0], rest[1:]
		}
	}
	return jsondoc.Array(append(xslices.Filter(items, jsondoc.Value.Exists), rest...)...)
}

// inEveryVersion reports whether a field of an object is in one of the collections that every API version of its kind has.
func inEveryVersion(field jsondoc.Path) bool {
	return len(field) > 1 && slices.Contains([]string{"azureName", "tags", "nodeLabels", "nodeTaints", "addonProfiles"}, field[1])
}

// PinnedLike is [Kind.Pinned] in the API version of another object of the kind. If akshift has no
// schema of that, the spec has only the fields that the object shows to exist.
func (k *Kind) PinnedLike(c *aks.Cluster, r aks.Resource, model kube.Object) (jsondoc.Value, []Loss) {
	version := model.Ref().Version()
	spec, losses := k.Pinned(c, r, k.nearest(version))
	if k.Knows(version) {
		return spec, losses
	}
	o := jsondoc.Value{}.With("spec", spec)
	for _, e := range (manifest.Object{Object: model}).EditsTo(model.With("spec", spec)) {
		if !inEveryVersion(e.Path) && !model.At(e.Path).Exists() {
			o = manifest.Edit{Path: e.Path}.Apply(o)
		}
	}
	return o.Get("spec"), losses
}
