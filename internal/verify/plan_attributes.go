package verify

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// values is the attributes of one resource on both sides of a plan.
type values struct {
	*resource
	before, after, unknown jsondoc.Value
	// masks say which of them are sensitive.
	masks [2]jsondoc.Value
}

func (r *resource) values() values {
	c := r.Change
	return values{r, parsed(c.Before), parsed(c.After), parsed(c.AfterUnknown), [2]jsondoc.Value{parsed(c.BeforeSensitive), parsed(c.AfterSensitive)}}
}

// marked reports whether a mask is true at, above or below a path.
func marked(mask jsondoc.Value, path jsondoc.Path) bool {
	for _, step := range path {
		if mask.True() {
			return true
		}
		mask = mask.Child(step)
	}
	return !mask.IsZero()
}

// key returns the name of an attribute without indexes, and its name as Terraform writes it.
func key(path jsondoc.Path) (bare, written string) {
	var names []string
	for _, step := range path {
		if isIndex(step) {
			written += "[" + step + "]"
		} else {
			names, written = append(names, step), written+"."+step
		}
	}
	return strings.Join(names, "."), strings.TrimPrefix(written, ".")
}

// changeAt returns the change to an attribute, with no impact yet.
func (v values) changeAt(path jsondoc.Path) change {
	bare, written := key(path)
	p, known := azurerm.PropertyOf(v.Type, bare)
	c := change{kind: p.Kind, subject: v.subject, attribute: written, unknown: marked(v.unknown, path)}
	c.Change = aks.Change{Path: p.Path, From: v.before.At(path), To: v.after.At(path)}
	c.sensitive = marked(v.masks[0], path) || marked(v.masks[1], path) || known && c.holdsSecret()
	return c
}

// holdsSecret finds the secrets that Terraform does not know for such.
func (c change) holdsSecret() bool {
	return slices.ContainsFunc([]jsondoc.Value{c.From, c.To}, func(value jsondoc.Value) bool {
		return aks.IsRedacted(aks.Redact(c.kind, jsondoc.Value{}.WithPath(c.Path, value)))
	})
}

// update judges each attribute that an update changes.
func (g *graph) update(r *resource) finding.List {
	v := r.values()
	request := Request{Live: v.document(v.before), Body: v.document(v.after)}
	for _, path := range v.differences(nil) {
		request.changes = append(request.changes, v.sent(path))
	}
	refused, judged := v.refused(), xslices.Map(request.judge(), v.caveat)
	return findingsOf(append(refused, superseded(judged, notRefused(g.violationsOf(v, request), refused))...))
}

func (r *resource) document(attributes jsondoc.Value) func() aks.Resource {
	return sync.OnceValue(func() aks.Resource { return r.identified(r.kind, azurerm.Document(r.Type, attributes).Doc) })
}

// differences returns the attributes below a block that differ, or may.
func (v values) differences(block jsondoc.Path) (paths []jsondoc.Path) {
	before, after, unknown := v.before.At(block), v.after.At(block), v.unknown.At(block)
	names := slices.Concat(before.Keys(), after.Keys(), unknown.Keys())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		old, wanted, open := before.Field(name), after.Field(name), unknown.Field(name)
		if open.IsZero() && alike(old, wanted) {
			continue
		}
		path := block.Join(name)
		bare, _ := key(path)
		p, _ := azurerm.PropertyOf(v.Type, bare)
		if azurerm.Inert(v.Type, bare) {
			continue
		}
		if !p.Block || open.True() || !singleBlock(old) || !singleBlock(wanted) || name == "route" {
			paths = append(paths, path)
			continue
		}
		inner := v.differences(path.Join("0"))
		if old.Len() != wanted.Len() && (len(inner) == 0 || p.Rebuilds || p.Switch) {
			inner = []jsondoc.Path{path}
		}
		paths = append(paths, inner...)
	}
	return paths
}

// alike reports whether two values are the same to the provider, which does not tell null from false, 0 or empty.
func alike(a, b jsondoc.Value) bool {
	return a.Equal(b) || azurerm.Blank(a) && azurerm.Blank(b) && a.Len() == b.Len() && slices.Equal(a.Keys(), b.Keys())
}

// singleBlock reports whether v is a list of no more than one block.
func singleBlock(v jsondoc.Value) bool {
	return !v.Exists() || v.Type() == jsondoc.TypeArray && v.Len() <= 1 && v.Get("0").Text() == ""
}

// sent returns the change to an attribute. It has an impact only if the provider decides that.
func (v values) sent(path jsondoc.Path) change {
	c := v.changeAt(path)
	bare, _ := key(path)
	switch p, known := azurerm.PropertyOf(v.Type, bare); {
	case !known:
		c.impact = aks.Unclassified
	case c.unknown && (p.Rebuilds || p.Block && v.Type == azurerm.Cluster && p.Kind != aks.KindMaintenance):
		return c.undecided()
	case c.unknown:
	case p.Rebuilds, bare == azurerm.DefaultPoolBlock+".os_sku" && (!azurerm.UpdatableOS(c.From) || !azurerm.UpdatableOS(c.To)):
		c.impact = aks.Rebuilds
		if cmp.Or(v.after.Get(defaultPool+rotation).Text(), v.after.Get(rotation).Text()) == "" {
			c.why = "The provider would delete the node pool and recreate it. Without " + rotation + ", the apply fails."
		}
	case p.Switch:
		c.impact = aks.ImpactOf(p.Kind, aks.Change{Path: p.Path, To: jsondoc.Bool(c.To.Len() > 0)})
	case c.wipes():
		c.deliberate = v.deliberate(c, func(earlier jsondoc.Value) jsondoc.Value { return earlier.At(path) })
	}
	return c
}

const rotation = "temporary_name_for_rotation"

// deliberate reports whether someone took the entries that a collection loses out of the
// code. It is an accident if all of them go, or any that the code never had. Given the
// attributes before the refresh, collection returns it as it was then.
func (v values) deliberate(c change, collection func(jsondoc.Value) jsondoc.Value) bool {
	lost := lostEntries(c.From, c.To)
	if c.To.Len() == 0 || v.Change.Importing != nil {
		return false
	}
	if v.drift == nil {
		return true
	}
	addedOutside := lostEntries(c.From, collection(parsed(v.drift.Change.Before)))
	return !slices.ContainsFunc(lost, func(key string) bool { return slices.Contains(addedOutside, key) })
}
