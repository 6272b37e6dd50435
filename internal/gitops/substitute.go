package gitops

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	substitute     = "spec.postBuild.substitute"
	substituteFrom = "spec.postBuild.substituteFrom"
)

// variables are those that a Flux Kustomization puts into its objects after kustomize has run.
type variables struct {
	values map[string]string
	// definitions holds the field that gives each value.
	definitions map[string]manifest.Edit
	// secret holds the names that a Secret gives. Their values are not read.
	secret map[string]bool
	// open is set if a source of more is not in the repository.
	open bool
}

// source returns the ConfigMap or Secret that an entry of substituteFrom names, if that is applied from the object's own folder.
func (f *follower) source(p pointer, ref jsondoc.Value) manifest.Object {
	if o := f.nearestSource(p, ref); o.Exists() && safefile.Within(o.Scope, path.Dir(p.entry.path)) {
		return o
	}
	return manifest.Object{}
}

func (f *follower) nearestSource(p pointer, ref jsondoc.Value) manifest.Object {
	return f.objects.Find(manifest.Name{Kind: ref.Get("kind").Text(), Namespace: p.Namespace(), Name: ref.Get("name").Text()}, p.Object)
}

// straySource is [follower.source] for one elsewhere, that no controller applies and no other is nearer to.
func (f *follower) straySource(p pointer, ref jsondoc.Value) manifest.Object {
	o := f.nearestSource(p, ref)
	ours := func(c manifest.Object) bool { return safefile.Within(c.Scope, path.Dir(p.entry.path)) }
	if o.Exists() && !f.applied[f.fileOf(o)] && slices.ContainsFunc(f.objects.Nearest(anyController, o), ours) {
		return o
	}
	return manifest.Object{}
}

func (f *follower) lacksConfigMap(p pointer) bool {
	return slices.ContainsFunc(p.Get(substituteFrom).Items(), func(ref jsondoc.Value) bool {
		return ref.Get("kind").Is(kube.ConfigMap.Kind) && !f.source(p, ref).Exists()
	})
}

func (f *follower) variablesOf(p pointer) variables {
	v := variables{values: map[string]string{}, definitions: map[string]manifest.Edit{}, secret: map[string]bool{}}
	set := func(o manifest.Object, field string) {
		for name, value := range o.Get(field).Fields() {
			v.definitions[name] = manifest.Edit{Object: o, Path: jsondoc.Split(field).Join(name)}
			v.values[name], v.secret[name] = strings.ReplaceAll(value.Text(), "\n", ""), false
		}
	}
	for _, ref := range p.Get(substituteFrom).Items() {
		source := f.source(p, ref)
		if !source.Exists() {
			source = f.straySource(p, ref)
		}
		switch {
		case !source.Exists():
			v.open = true
		case source.IsA(kube.ConfigMap) && !source.Has("sops"):
			set(source, "data")
		default:
			for _, name := range slices.Concat(source.Get("data").Keys(), source.Get("stringData").Keys()) {
				v.secret[name] = true
			}
		}
	}
	set(p.Object, substitute)
	return v
}

// expression matches a variable in the shell's syntax, and an escaped dollar sign.
var expression = lazyregexp.New(`\$\$|\$\{(?:[^{}]|\{[^{}]*\})*\}`)

const escapedDollar = "$$"

// variablesIn returns the variables of a text that is yet to be substituted.
func variablesIn(text string) []string {
	return xslices.Filter(expression.FindAllString(text, -1), func(e string) bool { return e != escapedDollar })
}

// appliesTo reports whether Flux substitutes in an object. It does not if there are no variables.
func (v variables) appliesTo(o manifest.Object) bool {
	const optOut = "kustomize.toolkit.fluxcd.io/substitute"
	return (len(v.values)+len(v.secret) > 0 || v.open) && cmp.Or(o.Annotation(optOut), o.Label(optOut)) != "disabled"
}

// substitute returns an object with each variable filled in whose value is known. Like Flux, it
// works on the YAML, so a value may become a number or a list.
func (v variables) substitute(o manifest.Object) manifest.Object {
	if !v.appliesTo(o) {
		return o
	}
	text := o.String()
	if !strings.Contains(text, "${") && !strings.Contains(text, escapedDollar) {
		return o
	}
	data, err := yaml.JSONToYAML([]byte(text))
	if err == nil {
		data, err = yaml.YAMLToJSON([]byte(expression.ReplaceAllStringFunc(string(data), v.evaluate)))
	}
	if err == nil { // Otherwise the variables stay, and count as unknown.
		o.Value = jsondoc.MustParse(string(data))
	}
	return o
}

// unset returns the variables in a text whose values are not known.
func (v variables) unset(text string) []string {
	return xslices.Filter(variablesIn(text), func(e string) bool { return v.evaluate(e) == e })
}

// noteLiterals fills in [Deployment.Literal] for an object before and after its substitution.
func (b *build) noteLiterals(template, o manifest.Object) {
	if !b.variables.appliesTo(template) {
		return
	}
	for path, v := range o.Leaves() {
		if text := v.Text(); strings.Contains(text, "${") {
			literal, seen := b.Literal[text]
			b.Literal[text] = (literal || !seen) && template.At(path).Exists() && len(b.variables.unset(template.At(path).Text())) == 0
		}
	}
}

// unsetAt returns the variables that Flux's substitution has left in a field.
func (o located) unsetAt(path jsondoc.Path) []string {
	if o.build.templates == nil || !o.build.variables.appliesTo(o.Object) {
		return nil
	}
	return o.build.variables.unset(o.build.templates[o.index].At(path).String())
}

// dollars matches what Flux does not take as it stands.
var dollars = lazyregexp.New(expression.String() + `|\$\{`)

// escaped returns what to write in an object for a field to get a value. The variables that are left in that field stay.
func (o located) escaped(path jsondoc.Path, value jsondoc.Value) jsondoc.Value {
	if !o.build.variables.appliesTo(o.Object) {
		return value
	}
	unset := o.unsetAt(path)
	escape := func(found string) string {
		if slices.Contains(unset, found) {
			return found
		}
		return strings.ReplaceAll(found, "$", escapedDollar)
	}
	for at, leaf := range value.Leaves() {
		if text := dollars.ReplaceAllStringFunc(leaf.Text(), escape); text != leaf.Text() {
			value = manifest.Put(value, at, jsondoc.String(text))
		}
	}
	return value
}

// evaluate returns the value of an expression, or the expression itself if that is not known.
func (v variables) evaluate(expression string) string {
	known := true
	value, err := envsubst.Eval(expression, func(name string) (string, bool) {
		value, set := v.values[name]
		known = known && !v.secret[name] && (set || !v.open)
		return value, set
	})
	if err != nil || !known {
		return expression
	}
	return value
}
