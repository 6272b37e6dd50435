package gitops

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/manifest/yamledit"
	"github.com/akshift/akshift/internal/xslices"
)

// holder is a kustomization or a controller's object, as something that has patches.
type holder struct {
	// settings is the block with the patches.
	settings jsondoc.Value
	// file is that of a kustomization, and includes reports whether the target is among its resources, which is costly to find out.
	file     *file
	includes func() bool
	// set proposes a new value for a path in the settings.
	set func(jsondoc.Path, jsondoc.Value) bool
}

// holders returns those that may have a say over a target, the outermost first.
func (s search) holders(t target) (all []holder) {
	b := t.located.build
	if c := controllerOf(b.By); c.Kind != "" && (c.patchesPlainFiles || s.loader.kustomizationIn(b.dir) != nil) {
		all = append(all, holder{settings: b.By.Get(c.settings), includes: func() bool { return true }, set: func(path jsondoc.Path, v jsondoc.Value) bool {
			return s.carried(manifest.Edit{Object: b.By, Path: jsondoc.Split(c.settings).Join(path...), Value: v})
		}})
	}
	for _, k := range xslices.Filter(b.read, (*file).isKustomization) {
		text, err := s.text(k)
		if err != nil || len(text.Documents) == 0 {
			continue
		}
		includes := func() bool {
			return !k.isComponent() && (t.file == nil || slices.Contains(s.loader.closure(k), t.file))
		}
		all = append(all, holder{text.Documents[0], k, includes, func(path jsondoc.Path, v jsondoc.Value) bool {
			return s.rewriteFile(k, b, manifest.Edit{Path: path, Value: v}.Apply)
		}})
	}
	return all
}

// rewritePatches proposes a rewrite of each patch of a holder that may be for a target, the last first.
// The rewrite is told whether the patch is for one name only.
func (s search) rewritePatches(t target, h holder, change func(patch jsondoc.Value, named bool) jsondoc.Value) bool {
	for _, field := range []string{"patchesJson6902", "patches", "patchesStrategicMerge"} {
		for i, entry := range slices.Backward(h.settings.Get(field).Items()) {
			selector := entry.Get("target")
			mine := func(patch jsondoc.Value) jsondoc.Value {
				if !selector.Exists() && !t.isNamed(patch.Get("kind").Text(), regexp.QuoteMeta(patch.Get("metadata.name").Text())) {
					return jsondoc.Value{}
				}
				return change(patch, !selector.Exists() || plainName.MatchString(selector.Get("name").Text()))
			}
			if t.isNamed(selector.Get("kind").Text(), selector.Get("name").Text()) && !s.rewritePatch(t, h, jsondoc.Path{field, strconv.Itoa(i)}, mine) {
				return false
			}
		}
	}
	return true
}

var plainName = lazyregexp.New(`^[\w.-]+$`)

// isNamed reports whether a selector's patterns, which may be empty, fit the target at some stage of its rendering.
func (t target) isNamed(kind, name string) bool {
	fits := func(pattern, text string) bool {
		matched, _ := regexp.MatchString("^(?:"+cmp.Or(pattern, ".*")+")$", text) // kustomize has compiled it.
		return matched
	}
	between := strings.Contains(t.Object.Name(), name) && strings.Contains(name, t.source.Name())
	return fits(kind, t.Object.Kind()) && (fits(name, t.Object.Name()) || fits(name, t.source.Name()) || between)
}

// rewritePatch proposes a rewrite of the patch that an entry of a holder has or names.
func (s search) rewritePatch(t target, h holder, at jsondoc.Path, change rewrite) bool {
	entry, b := h.settings.At(at), t.located.build
	if name := cmp.Or(entry.Get("path").Text(), entry.Text()); h.file != nil && name != "" && s.loader.isFile(beside(h.file, name)) {
		return s.rewriteFile(s.loader.fileAt(beside(h.file, name)), b, change)
	}
	inline := at
	if entry.Has("patch") {
		inline = at.Join("patch")
	}
	text, err := yamledit.Parse([]byte(h.settings.At(inline).Text()))
	if err != nil {
		return true
	}
	for i, patch := range text.Documents {
		want := change(patch)
		if !want.Exists() || want.Equal(patch) {
			continue
		}
		if want.Len() == 0 { // kustomize refuses a patch with no operation.
			index, _ := strconv.Atoi(at[1]) // It was made from one.
			return h.set(at[:1], without(h.settings.Get(at[0]), index))
		}
		if edited, err := text.Update(i, want); err == nil && !h.set(inline, jsondoc.String(string(edited.Source))) {
			return false
		}
	}
	return true
}

func without(list jsondoc.Value, i int) jsondoc.Value {
	return jsondoc.Array(slices.Delete(slices.Clone(list.Items()), i, i+1)...)
}

func with(list jsondoc.Value, items ...jsondoc.Value) jsondoc.Value {
	return jsondoc.Array(slices.Concat(list.Items(), items)...)
}

// patchesThatSet proposes the edit in each patch that gives the field its value now.
func (s search) patchesThatSet(t target, holders []holder) bool {
	return !slices.ContainsFunc(holders, func(h holder) bool {
		return !s.rewritePatches(t, h, func(patch jsondoc.Value, _ bool) jsondoc.Value {
			if patch.Type() == jsondoc.TypeArray {
				return t.inOperations(patch)
			}
			return t.inMergePatch(patch)
		})
	})
}

// inMergePatch edits a strategic merge patch that has the field, a list around it, or a null above it.
func (t target) inMergePatch(patch jsondoc.Value) jsondoc.Value {
	for i, step := range t.Path {
		switch parent := patch.At(t.Path[:i]); {
		case parent.Type() == jsondoc.TypeArray, parent.Has(step) && (i == len(t.Path)-1 || !parent.Field(step).Exists()):
			return t.applyAt(patch, t.Path)
		case !parent.Has(step):
			return jsondoc.Value{}
		}
	}
	return jsondoc.Value{}
}

// inOperations edits the last operation of a JSON patch that is about the field, or about a value around it.
func (t target) inOperations(operations jsondoc.Value) jsondoc.Value {
	for i, operation := range slices.Backward(operations.Items()) {
		path := pointerTo(operation, t.Path)
		if len(path) > len(t.Path) || !slices.Equal(path, t.Path[:len(path)]) || operation.Get("op").Is("test") {
			continue
		}
		switch exact := len(path) == len(t.Path); {
		case operation.Get("op").Is("add", "replace") && (t.Value.Exists() || !exact):
			edited := t.applyAt(operations, jsondoc.Path{strconv.Itoa(i), "value"}.Join(t.Path[len(path):]...))
			if !edited.Exists() || edited.Items()[i].Has("value") {
				return edited
			}
			return without(operations, i)
		case exact && operation.Get("op").Is("add"):
			return without(operations, i)
		case exact:
			return operations.With(strconv.Itoa(i), t.operation(true))
		}
		break
	}
	return jsondoc.Value{}
}

// otherPatches proposes to add the field to each patch that there is for the object. One that
// selects by kind or label counts only if it is about the same part, such as the spec.
func (s search) otherPatches(t target, holders []holder) bool {
	return !slices.ContainsFunc(holders, func(h holder) bool {
		return !s.rewritePatches(t, h, func(patch jsondoc.Value, named bool) jsondoc.Value {
			near := func(pointer string) bool { return strings.HasPrefix(pointer, "/"+t.Path[0]+"/") }
			switch {
			case !named && !patch.Has(t.Path[0]) && !slices.ContainsFunc(patch.Pluck("path"), near):
				return jsondoc.Value{}
			case patch.Type() == jsondoc.TypeArray:
				return with(patch, t.operation(t.Object.At(t.Path).Exists()))
			}
			return t.merging(patch)
		})
	})
}

// newPatches proposes a patch of its own in each holder that includes the object, the innermost first.
func (s search) newPatches(t target, holders []holder) bool {
	for _, h := range slices.Backward(xslices.Filter(holders, func(h holder) bool { return h.includes() })) {
		for _, name := range xslices.Unique([]string{cmp.Or(t.source.Name(), t.Object.Name()), t.Object.Name()}) {
			selector := jsondoc.Object(jsondoc.Fields{"kind": jsondoc.String(t.Object.Kind()), "name": jsondoc.String(name)})
			merge := t.merging(kube.New(t.Object.Ref().In("", name)).Value)
			for _, patch := range []jsondoc.Value{merge, jsondoc.Array(t.operation(t.Object.At(t.Path).Exists()))} {
				entry := jsondoc.Object(jsondoc.Fields{"target": selector, "patch": jsondoc.String(string(manifest.YAML(patch)))})
				if patch.Exists() && !h.set(jsondoc.Path{"patches"}, with(h.settings.Get("patches"), entry)) {
					return false
				}
			}
		}
	}
	return true
}

// merging returns a strategic merge patch with the edit. It is absent for a field within a list, which such a patch can only replace whole.
func (t target) merging(patch jsondoc.Value) jsondoc.Value {
	if t.appended().Exists() {
		return jsondoc.Value{}
	}
	for i := range t.Path {
		if t.Object.At(t.Path[:i]).Type() == jsondoc.TypeArray {
			return jsondoc.Value{}
		}
	}
	return manifest.Put(patch, t.Path, t.Value)
}

// appended returns the mapping that the edit adds to the end of a list, if that is all it does.
func (t target) appended() jsondoc.Value {
	old := t.Object.At(t.Path)
	if last := t.Value.Get(strconv.Itoa(old.Len())); old.Len() > 0 && last.Type() == jsondoc.TypeObject && with(old, last).Equal(t.Value) {
		return last
	}
	return jsondoc.Value{}
}

var pointerEscaping = strings.NewReplacer("~", "~0", "/", "~1")

// operation returns the edit as one of a JSON patch.
func (t target) operation(exists bool) jsondoc.Value {
	op, path, value := "replace", t.Path, t.Value
	switch {
	case !value.Exists():
		op = "remove"
	case t.appended().Exists():
		op, path, value = "add", path.Join("-"), t.appended()
	case !exists:
		op = "add"
		for ; len(path) > 1 && !t.Object.At(path[:len(path)-1]).Exists(); path = path[:len(path)-1] {
			value = jsondoc.Object(jsondoc.Fields{path[len(path)-1]: value})
		}
	}
	pointer := "/" + strings.Join(xslices.Map(path, pointerEscaping.Replace), "/")
	return jsondoc.Of(jsondoc.Fields{"op": jsondoc.String(op), "path": jsondoc.String(pointer), "value": value})
}
