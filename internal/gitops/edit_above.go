package gitops

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// This file holds what includes or applies a draft's folder from outside it.

// origin is where an object was written, whichever path led there.
type origin struct {
	kind, file string
	line       int
}

func (o located) origin() origin {
	at := o.Place(nil)
	if f := xslices.First(o.build.read, func(f *file) bool { return f.path == at.File }); f != nil {
		return origin{o.Kind(), f.real, at.Line}
	}
	return origin{kind: o.Kind(), file: o.Name()}
}

// covers reports whether a build of the checkout starts where one of the folder does, or further out.
func (b *build) covers(inner *build) bool {
	if inner.entry == nil {
		return b.parent != nil && b.dir == inner.dir && b.By.Name() == inner.By.Name() && b.parent.covers(inner.parent)
	}
	return slices.ContainsFunc(b.read, func(f *file) bool { return f.real == inner.entry.real })
}

// outside returns the function that gives what a checkout makes of an object of a repository, if that is about the subject still.
func (d *Draft) outside(r *Repository, c *checkout) func(located) []located {
	above := &Repository{builds: xslices.Filter(c.builds, func(b *build) bool { return slices.ContainsFunc(r.builds, b.covers) })}
	above.Deployments = xslices.Map(above.builds, func(b *build) Deployment { return b.Deployment })
	all := xslices.Filter(xslices.Map(d.subject(above), above.find), func(o located) bool { return o.Exists() })
	return func(o located) []located {
		return xslices.Filter(all, func(outer located) bool { return outer.build.covers(o.build) && outer.origin() == o.origin() })
	}
}

// alters reports whether an object of the checkout differs in a field from the one that the folder has.
func (o located) alters(inner located, field jsondoc.Path) bool {
	return !equivalent(o.At(field), inner.At(field)) || len(o.unsetAt(field)) > 0 && inner.build.templates == nil
}

// start returns the file at which the rendering of a build starts.
func (b *build) start() string {
	for b.parent != nil {
		b = b.parent
	}
	return b.entry.path
}

// Overridden returns a finding for each thing outside the folder that renders one of some fields of the subject's objects otherwise.
func (d *Draft) Overridden(fields ...jsondoc.Path) (found finding.List) {
	if d.isWhole() {
		return nil
	}
	outside := d.outside(d.Repository, d.around())
	for _, o := range xslices.Filter(xslices.Map(d.subject(d.Repository), d.find), func(o located) bool { return o.Exists() }) {
		for _, outer := range outside(o) {
			if start := outer.build.start(); slices.ContainsFunc(fields, func(field jsondoc.Path) bool { return outer.alters(o, field) }) {
				found.Add(finding.New(finding.InputUnread, start, "This file is outside %s, and modifies the %s %s before it is applied.", d.dir, o.Kind(), o.Name()).
					At(start, 1).Fix("Pass the folder %s instead.", shell.Quote(path.Dir(start))))
			}
		}
	}
	return xslices.UniqueBy(found, func(f finding.Finding) string { return f.Subject })
}

// ErrOverridden is the error for an edit that something outside the folder would undo.
var ErrOverridden = errors.New("the value would be overridden")

// checkAbove returns an error if a value that the folder gets is not what the checkout makes of it.
func (d *Draft) checkAbove(after *Repository, c *checkout, required []manifest.Edit) error {
	if d.isWhole() {
		return nil
	}
	outside := d.outside(after, c)
	for _, e := range required {
		o := after.find(e.Object)
		if outer, found := xslices.Find(outside(o), func(outer located) bool { return outer.alters(o, e.Path) }); found {
			start := outer.build.start()
			return fmt.Errorf("%w by %s, so pass the folder %s instead", ErrOverridden, start, path.Dir(start))
		}
	}
	return nil
}
