package verify

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// put is an ARM body that is sent as it is, in the place of a live resource.
type put struct {
	live    aks.Resource
	body    jsondoc.Value
	subject string
	// unknown holds the paths in body whose values are not known yet.
	unknown []jsondoc.Path
	// inexpressible holds those that the sender has no field for, and reports by itself.
	inexpressible []jsondoc.Path
}

// request returns the update, with each setting that it changes or leaves out.
func (p put) request() Request {
	live, kind := p.live, p.live.Kind()
	// Secrets are compared as what is left of them, and so are never shown.
	p.body = respelt(nil, aks.Redact(kind, p.body), live.Doc)
	if strings.EqualFold(aks.Resource{Doc: p.body}.Location(), live.Location()) {
		p.body = p.body.With("location", live.Doc.Get("location"))
	}
	for _, path := range xslices.Filter(p.unknown, aks.UserEntry) { // A tag is there, whatever its value.
		if entries := p.body.GetPath(path[:len(path)-1]); entries.Exists() {
			key := path[len(path)-1]
			p.body = p.body.WithPath(path[:len(path)-1], entries.WithField(key, live.Doc.GetPath(path[:len(path)-1]).Field(key)))
		}
	}
	differences := aks.Diff(kind, live.Doc, p.body)
	r := Request{
		Live: func() aks.Resource { return live },
		Body: sync.OnceValue(func() aks.Resource { return p.filledIn(differences) }),
	}

	// These are judged whole, and not by the differences inside them.
	whole := slices.Clone(p.unknown)
	for _, path := range aks.Collections(kind) {
		if c := p.changeAt(path); c.wipes() && !slices.ContainsFunc(p.unknown, path.HasPrefix) {
			r.changes, whole = append(r.changes, c), append(whole, path)
		}
	}
	// A value from another object may well be the live one, so it counts only where another would do harm.
	for _, path := range xslices.Filter(p.unknown, func(path jsondoc.Path) bool { return aks.Dangerous(kind, path) }) {
		c := p.changeAt(path)
		c.To, c.unknown = jsondoc.Value{}, true
		r.changes = append(r.changes, c)
	}
	for _, d := range differences {
		if c, matters := p.effect(d); matters && !slices.ContainsFunc(whole, d.Path.HasPrefix) {
			r.changes = append(r.changes, c)
		}
	}
	// A diff passes over these, because the service moves them too.
	for _, path := range []string{"properties.powerState.code", "properties.nodeImageVersion"} {
		c := p.changeAt(jsondoc.Split(path))
		if kind == aks.KindPool && !c.To.Is("", c.From.Text()) && (live.Stopped() || !c.To.Is("Running")) {
			r.changes = append(r.changes, c)
		}
	}
	return r
}

// respelt returns the value at a path of a body, with each property in the letter case that the
// live resource has it in. Azure ignores that case, but for the keys that users choose.
func respelt(at jsondoc.Path, v, live jsondoc.Value) jsondoc.Value {
	if v.Type() != jsondoc.TypeObject || live.Type() != jsondoc.TypeObject {
		return v
	}
	fields := make(jsondoc.Fields, v.Len())
	for key, field := range v.Fields() {
		if !live.Has(key) && !aks.UserEntry(at.Join(key)) {
			key = cmp.Or(xslices.First(live.Keys(), func(k string) bool { return strings.EqualFold(k, key) && !v.Has(k) }), key)
		}
		fields[key] = respelt(at.Join(key), field, live.Field(key))
	}
	return jsondoc.Object(fields)
}

func (p put) change(d aks.Change) change {
	return change{Change: d, kind: p.live.Kind(), subject: p.subject, attribute: d.Property()}
}

func (p put) changeAt(path jsondoc.Path) change {
	return p.change(aks.Change{Path: path, From: p.live.Doc.GetPath(path), To: p.body.GetPath(path)})
}

// filledIn returns the body with the settings that it leaves out and Azure keeps, and with all that Azure alone sets.
func (p put) filledIn(differences aks.Changes) aks.Resource {
	doc := p.live.Doc.Merge(p.body)
	for _, d := range xslices.Filter(differences, omits) {
		if outcome, _ := aks.OutcomeOf(p.live, p.body, d.Path); outcome == aks.Kept {
			doc = doc.WithPath(d.Path, d.From)
		} else {
			doc = doc.WithPath(d.Path, jsondoc.Value{})
		}
	}
	return aks.Resource{Doc: doc}
}

// effect returns what comes of a difference between the live resource and the body, and whether that is anything.
func (p put) effect(d aks.Change) (change, bool) {
	c := p.change(d)
	switch {
	case slices.ContainsFunc(aks.Collections(c.kind), d.Path.HasPrefix):
		return c, !restored(d)
	case omits(d):
		return p.omission(c)
	}
	return c, d.From.Exists() || !aks.IsDefault(c.kind, d.Path, d.To)
}

// omission is [put.effect] for a setting that the body leaves out.
func (p put) omission(c change) (change, bool) {
	overlaps := func(lost jsondoc.Path) bool { return c.Path.HasPrefix(lost) || lost.HasPrefix(c.Path) }
	if slices.ContainsFunc(p.inexpressible, overlaps) {
		return c, false
	}
	switch outcome, value := aks.OutcomeOf(p.live, p.body, c.Path); outcome {
	case aks.Kept, aks.Unused:
		return c, false
	case aks.Replaced:
		return c, !c.From.IsZero() || c.From.Type() == jsondoc.TypeObject
	case aks.Reset:
		c.To, c.reset = value, true
		return c, !value.Equal(c.From)
	}
	c.impact, c.code, c.why = aks.Unclassified, finding.SettingOmitted, "The setting is omitted, and AKS may either keep it or reset it."
	return c, !aks.IsDefault(c.kind, c.Path, c.From)
}

// omits reports whether a request says nothing of a setting. An empty list says that there is to be none.
func omits(d aks.Change) bool {
	empty := d.To.Text() == "" && d.To.Len() == 0 && d.To.Type() != jsondoc.TypeArray
	return !d.To.Exists() || empty && !aks.UserEntry(d.Path)
}

// restored reports whether a collection differs only by entries that it lacks and AKS puts back.
// One that lacks any other is wiped, and judged whole.
func restored(d aks.Change) bool {
	own := func(list jsondoc.Value) []string {
		items := xslices.Filter(list.Items(), func(item jsondoc.Value) bool { return !aks.SetByAKS(item.Text()) })
		return slices.Sorted(slices.Values(xslices.Map(items, jsondoc.Value.String)))
	}
	return !d.To.Exists() || d.To.Type() == jsondoc.TypeArray && d.To.Len() < d.From.Len() && slices.Equal(own(d.From), own(d.To))
}
