package gitops

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Add puts new objects beside their models: in the same file, in a file of their own if the models
// have one, or in the overlay if the models come from a shared base. It adds all of them or none.
// Of several additions, all but the last take the first such place, so that the folder is rendered once for all.
func (d *Draft) Add(additions ...manifest.Addition) error {
	for _, a := range additions {
		for _, o := range a.Objects {
			if d.near(o, a.Models[0]).Exists() {
				return fmt.Errorf("the name of %s is already in use", o.Ref())
			}
		}
	}
	before, last := *d, len(additions)-1
	earlier := proposal{edits: d.edits}
	for _, a := range additions[:last] {
		var found bool
		if earlier, found = firstOf(d.search(earlier).additions(a)); !found {
			return errNoPlace
		}
	}
	if err := d.acceptFirst(d.search(earlier).additions(additions[last]), goal{added: additions}); err != nil {
		return err
	}
	// A patch for all objects of a kind applies to the new ones too.
	corrections := xslices.FlatMap(additions, func(a manifest.Addition) []manifest.Edit {
		return xslices.FlatMap(a.Objects, func(o kube.Object) []manifest.Edit { return d.near(o, a.Models[0]).EditsTo(o.Value) })
	})
	if refused := d.Set(corrections...); len(refused) > 0 {
		*d = before
		return fmt.Errorf("rendering would change its %s", refused[0].Path)
	}
	return nil
}

// near returns the rendered object with the name of o that is applied along with another, or an absent one.
func (r *Repository) near(o kube.Object, other manifest.Object) manifest.Object {
	// The plain files of a folder are one deployment each, under one name.
	own := r.find(other).build
	for _, b := range xslices.Filter(r.builds, func(b *build) bool { return own != nil && b.Name == own.Name }) {
		if found, ok := xslices.Find(b.Objects, func(rendered manifest.Object) bool { return rendered.Ref() == o.Ref() }); ok {
			return found
		}
	}
	return manifest.Object{}
}

// additions yields the proposals for new objects.
func (s search) additions(a manifest.Addition) iter.Seq2[proposal, error] {
	return func(yield func(proposal, error) bool) {
		models := xslices.Map(a.Models, func(o manifest.Object) target { return s.target(manifest.Edit{Object: o}) })
		if slices.ContainsFunc(models, func(t target) bool { return t.file == nil }) {
			return
		}
		for _, unrender := range []func(target, kube.Object, manifest.Addition) jsondoc.Value{asModel, withoutAffixes, verbatim} {
			documents := make([]jsondoc.Value, len(models))
			for i, t := range models {
				documents[i] = unrender(t, kube.Object{Value: t.located.escaped(nil, a.Objects[i].Value)}, a)
			}
			if !yield(s.besideModels(models, documents, a.Rename)) || !yield(s.besideModels(models, documents, strings.Clone)) {
				return
			}
			for _, h := range slices.Backward(s.holders(models[0])) {
				if h.file != nil && h.includes() && !yield(s.inOverlay(h.file, models[0], documents)) {
					return
				}
			}
		}
	}
}

// These are guesses at how to write an object so that it is rendered as it is.

func verbatim(_ target, o kube.Object, _ manifest.Addition) jsondoc.Value { return o.Value }

// withoutAffixes takes from the name the prefix and the suffix that the model's gets.
func withoutAffixes(model target, o kube.Object, _ manifest.Addition) jsondoc.Value {
	prefix, suffix, found := strings.Cut(model.Object.Name(), model.source.Name())
	if !found {
		return o.Value
	}
	return o.With("metadata.name", jsondoc.String(strings.TrimSuffix(strings.TrimPrefix(o.Name(), prefix), suffix)))
}

// asModel also uses the model's variables, and leaves out the metadata that the model gets on the way.
func asModel(model target, o kube.Object, a manifest.Addition) jsondoc.Value {
	document := withoutAffixes(model, o, a)
	for at, rendered := range model.Object.Leaves() {
		written := model.source.At(at)
		variable := len(variablesIn(written.Text())) > 0
		switch {
		case o.At(at).Equal(rendered) && (variable || at[0] == "metadata"):
			document = manifest.Edit{Path: at, Value: written}.Apply(document)
		case variable && o.At(at).Text() == a.Rename(rendered.Text()):
			document = manifest.Put(document, at, jsondoc.String(a.Rename(written.Text())))
		}
	}
	return document
}

// besideModels proposes each document in the file of its model, or in one like it if that has nothing else and gets another name.
func (s search) besideModels(models []target, documents []jsondoc.Value, rename func(string) string) (_ proposal, err error) {
	for _, f := range xslices.Unique(xslices.Map(models, func(t target) *file { return t.file })) {
		var own []jsondoc.Value
		for i, t := range models {
			if t.file == f {
				own = append(own, documents[i])
			}
		}
		b, name := models[0].located.build, rename(filepath.Base(f.location))
		if err = s.mayEdit(f, b); err != nil {
			return proposal{}, err
		}
		if len(f.objects) == len(own) && name != filepath.Base(f.location) {
			s.from, err = s.inFileLike(f, b, name, own)
		} else {
			s.from, err = s.appended(f, own)
		}
		if err != nil {
			return proposal{}, err
		}
	}
	return s.from, nil
}

func (s search) appended(f *file, documents []jsondoc.Value) (proposal, error) {
	text, err := s.text(f)
	if err != nil {
		return proposal{}, err
	}
	if isJSON(f.path) {
		return proposal{}, fmt.Errorf("%s is a JSON file, which can contain only one document", f.path)
	}
	if text, err = text.Append(documents...); err != nil {
		return proposal{}, fmt.Errorf("%s: %w", f.path, err)
	}
	return s.from.with(f, text.Source), nil
}

func isJSON(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

// inFileLike proposes a new file beside another, and in each list of resources that has the other.
func (s search) inFileLike(model *file, b *build, name string, documents []jsondoc.Value) (_ proposal, err error) {
	if isJSON(name) {
		name = strings.TrimSuffix(name, path.Ext(name)) + ".yaml"
	}
	if s.from, err = s.newFile(model, name, model, documents); err != nil {
		return proposal{}, err
	}
	for _, k := range xslices.Filter(b.read, func(k *file) bool { return slices.Contains(s.loader.includes(k), model) }) {
		entries := k.objects[0].Get("resources").Texts()
		if i := slices.IndexFunc(entries, func(entry string) bool { return s.loader.entryAt(beside(k, entry)) == model }); i >= 0 {
			return s.listed(k, b, i+1, strings.TrimSuffix(entries[i], path.Base(entries[i]))+name)
		}
	}
	return s.from, nil
}

// inOverlay proposes a new file in the folder and the resources of a kustomization.
func (s search) inOverlay(k *file, model target, documents []jsondoc.Value) (_ proposal, err error) {
	name := kube.Object{Value: documents[0]}.Name() + ".yaml"
	if !filepath.IsLocal(name) || strings.ContainsAny(name, "$/") {
		return proposal{}, errNoPlace
	}
	if s.from, err = s.newFile(k, name, model.file, documents); err != nil {
		return proposal{}, err
	}
	return s.listed(k, model.located.build, k.objects[0].Get("resources").Len(), name)
}

// newFile proposes one in the folder of a neighbour, in the style of a model.
func (s search) newFile(neighbour *file, name string, model *file, documents []jsondoc.Value) (proposal, error) {
	f := &file{path: path.Join(path.Dir(neighbour.path), name), real: safefile.RealPath(beside(neighbour, name))}
	if _, err := os.Lstat(f.real); !errors.Is(err, os.ErrNotExist) || s.loader.isFile(f.real) {
		return proposal{}, fmt.Errorf("%s already exists", f.path)
	}
	text, err := s.text(model)
	if err != nil {
		return proposal{}, err
	}
	return s.from.with(f, text.Like(documents...)), nil
}

// listed proposes one more entry in the resources of a kustomization, at an index.
func (s search) listed(k *file, b *build, i int, entry string) (p proposal, err error) {
	err = errNoPlace
	s.yield = func(listed proposal, why error) bool {
		p, err = listed, why
		return false
	}
	s.rewriteFile(k, b, func(document jsondoc.Value) jsondoc.Value {
		// It follows the entries that the proposal has added there already.
		entries, rendered := document.Get("resources").Texts(), k.objects[0].Get("resources").Texts()
		at := len(entries)
		if i < len(rendered) {
			at = slices.Index(entries, rendered[i])
		}
		return document.With("resources", jsondoc.Strings(slices.Insert(entries, max(at, 0), entry)...))
	})
	return p, err
}
