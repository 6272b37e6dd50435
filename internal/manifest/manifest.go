// Package manifest reads and writes Kubernetes manifests, and keeps track of where
// each field came from.
package manifest

import (
	"io"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/xslices"
)

// Object is a Kubernetes object that knows where it was written.
type Object struct {
	kube.Object
	// Locate returns the place of a field. It is nil for an object that is in no file.
	Locate func(jsondoc.Path) Place
	// Scope is a path that it shares with the objects that it is applied with, such as its
	// file or its kustomization. An [Index] goes by it.
	Scope string
}

// Place is where a value was written, or would have to be.
type Place struct {
	File string
	Line int
	// Field is the path in the object that stands there.
	Field jsondoc.Path
}

// Of returns objects that are in no file.
func Of(objects ...kube.Object) []Object {
	return xslices.Map(objects, func(o kube.Object) Object { return Object{Object: o} })
}

// Place returns the place of a field.
func (o Object) Place(path jsondoc.Path) Place {
	if o.Locate == nil {
		return Place{Field: path}
	}
	return o.Locate(path)
}

// Finding returns a finding about the field at a dotted path.
func (o Object) Finding(code finding.Code, path, format string, args ...any) finding.Finding {
	at := o.Place(jsondoc.Split(path))
	return finding.New(code, o.Kind()+" "+o.Name(), format, args...).At(at.File, at.Line)
}

// Embedded returns the objects in an array of o.
func (o Object) Embedded(path string) (all []Object) {
	for i, item := range o.Get(path).Items() {
		prefix := jsondoc.Split(path).Join(strconv.Itoa(i))
		locate := func(path jsondoc.Path) Place { return o.Place(prefix.Join(path...)) }
		all = append(all, Object{kube.Object{Value: item}, locate, o.Scope})
	}
	return all
}

// Take returns o with a value that stands somewhere else: at a path of another object.
func (o Object) Take(path string, v jsondoc.Value, from Object, fromPath string) Object {
	return Object{o.Set(path, v), func(p jsondoc.Path) Place {
		if taken := jsondoc.Split(path); p.HasPrefix(taken) {
			return from.Place(jsondoc.Split(fromPath).Join(p[len(taken):]...))
		}
		return o.Place(p)
	}, o.Scope}
}

// Read reads a stream. It gives the items of lists and arrays in their place, and documents
// that are no objects as they are, with no kind. The warners are told if the encoding is a guess.
func Read(name string, r io.Reader, warners ...snapshot.Warner) ([]Object, error) {
	documents, err := snapshot.Documents(name, r, "give manifests as kubectl takes them", warners...)
	return xslices.FlatMap(documents, func(d snapshot.Document) []Object {
		locate := func(path jsondoc.Path) Place { return Place{name, d.Line(path), path} }
		return Object{kube.Object{Value: d.Value}, locate, name}.Flatten()
	}), err
}

// Flatten returns the items of a list or an array, at any depth, and any other object itself.
func (o Object) Flatten() []Object {
	switch {
	case o.Type() == jsondoc.TypeArray:
		return xslices.FlatMap(o.Embedded(""), Object.Flatten)
	case o.Kind() == "" || o.Get("items").Type() != jsondoc.TypeArray:
		return []Object{o}
	}
	items := xslices.FlatMap(o.Embedded("items"), Object.Flatten)
	for i, item := range items { // In a list from the API server, the built-in kinds do not repeat theirs.
		if kind, typed := strings.CutSuffix(o.Kind(), "List"); typed && kind != "" && item.Kind() == "" && item.Name() != "" {
			items[i].Object = item.Set("apiVersion", o.Get("apiVersion")).Set("kind", jsondoc.String(kind))
		}
	}
	if strings.HasSuffix(o.Kind(), "List") && !o.Has("spec") {
		return items
	}
	// kubectl takes any object with items for a list, and other tools do not.
	o.Value = o.Without("items")
	return append([]Object{o}, items...)
}
