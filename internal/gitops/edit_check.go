package gitops

import (
	"errors"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// proposal is a draft's edits with one more.
type proposal struct {
	edits edits
	// carried holds the edits of ConfigMaps and of controllers' objects that get a value to its object.
	carried []manifest.Edit
}

// goal is what a proposal must do, and all that it may.
type goal struct {
	required, allowed []manifest.Edit
	added             []manifest.Addition
}

// sharedError says that an edit would reach further than its object.
type sharedError string

func (e sharedError) Error() string { return string(e) }

func wouldChange(o located) error {
	return sharedError(fmt.Sprintf("the edit would also change %s, as rendered by %s", o.Ref(), o.build.Name))
}

// accept renders a proposal, and keeps it if it reaches the goal.
func (d *Draft) accept(p proposal, g goal) error {
	options := d.options
	options.edits = p.edits
	after, err := Load([]string{d.dir}, options)
	if err != nil || failures(after.builds) > failures(d.builds) {
		return errors.New("the manifests could not be rendered after the edit")
	}
	added := xslices.FlatMap(g.added, func(a manifest.Addition) []manifest.Object {
		return xslices.Map(a.Objects, func(o kube.Object) manifest.Object { return after.near(o, a.Models[0]) })
	})
	if slices.ContainsFunc(g.required, func(e manifest.Edit) bool { return !after.shows(e) }) || len(xslices.Filter(added, manifest.Object.Exists)) < len(added) {
		return errors.New("a later transformation, such as a replacement or a common annotation, overrides the edit")
	}
	changes := changesBetween(d.builds, after.builds)
	carriers := xslices.Map(p.carried, func(e manifest.Edit) manifest.Object { return e.Object })
	exempt, allowed := identities(slices.Concat(carriers, added)), map[identity][]manifest.Edit{}
	for _, e := range g.allowed {
		allowed[identityOf(e.Object)] = append(allowed[identityOf(e.Object)], e)
	}
	for _, c := range changes {
		if id := identityOf(c.after.Object); !exempt.Has(id) && !c.within(allowed[id]) {
			return wouldChange(c.object())
		}
	}
	around, err := d.checkAround(options, changes, carriers)
	if err == nil {
		err = d.checkAbove(after, around, g.required)
	}
	if err == nil {
		d.Repository, d.edits, d.checkout = after, p.edits, around
	}
	return err
}

func failures(builds []*build) int {
	return xslices.Sum(builds, func(b *build) int { return len(b.failure) })
}

// change is a rendered object before and after a proposal. Either may be absent.
type change struct{ before, after located }

func (c change) object() located {
	if c.before.Exists() {
		return c.before
	}
	return c.after
}

// within reports whether some of the edits of its object account for the whole change.
func (c change) within(edits []manifest.Edit) bool {
	expected := c.before.Value
	for _, e := range edits {
		if equivalent(c.after.At(e.Path), e.Value) {
			expected = e.Apply(expected)
		}
	}
	return equivalent(expected, c.after.Value)
}

// equivalent is equality but for nulls and empty mappings, which patches drop or leave as they please.
func equivalent(a, b jsondoc.Value) bool {
	mapping := func(v jsondoc.Value) bool { return v.Type() == jsondoc.TypeObject || !v.Exists() }
	switch {
	case mapping(a) && mapping(b):
		keys := slices.Concat(a.Keys(), slices.DeleteFunc(b.Keys(), a.Has))
		return !slices.ContainsFunc(keys, func(key string) bool { return !equivalent(a.Field(key), b.Field(key)) })
	case a.Type() == jsondoc.TypeArray && b.Type() == jsondoc.TypeArray:
		return slices.EqualFunc(a.Items(), b.Items(), equivalent)
	}
	return a.Equal(b)
}

func changesBetween(before, after []*build) []change {
	var all []change
	unmatched := map[identity][]int{}
	for _, b := range before {
		for i, o := range b.Objects {
			k := identityOf(o)
			unmatched[k], all = append(unmatched[k], len(all)), append(all, change{before: located{o, b, i}})
		}
	}
	for _, b := range after {
		for i, o := range b.Objects {
			if k := identityOf(o); len(unmatched[k]) > 0 {
				all[unmatched[k][0]].after, unmatched[k] = located{o, b, i}, unmatched[k][1:]
			} else {
				all = append(all, change{after: located{o, b, i}})
			}
		}
	}
	return xslices.Filter(all, func(c change) bool { return !c.before.Equal(c.after.Value) })
}
