package gitops

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// This file holds the places that give a value to a field from afar.

var variableName = lazyregexp.New(`\w+`)

// variable proposes a new value for the one variable of Flux in a field.
func (s search) variable(t target) bool {
	b := t.located.build
	if b.templates == nil || !t.Value.Exists() {
		return true
	}
	template, text := b.templates[t.located.index].At(t.Path), t.Value.Text()
	if template.Len() == 1 && t.Value.Len() == 1 {
		template, text = template.Get("0"), t.Value.Get("0").Text()
	}
	for _, at := range expression.FindAllStringIndex(template.Text(), -1) {
		fill := func(part string) string { return expression.ReplaceAllStringFunc(part, b.variables.evaluate) }
		value, before := strings.CutPrefix(text, fill(template.Text()[:at[0]]))
		value, after := strings.CutSuffix(value, fill(template.Text()[at[1]:]))
		name := variableName.FindString(template.Text()[at[0]:at[1]])
		if !before || !after || name == "" || value == "" || b.variables.secret[name] {
			continue
		}
		// Flux puts the value into YAML, where text that looks like a number needs quotes of its own.
		if t.Value.Type() == jsondoc.TypeString && value == text && !isPlainText(value) {
			value = jsondoc.String(value).String()
		}
		own := manifest.Edit{Object: b.By, Path: jsondoc.Split(substitute).Join(name)}
		for _, e := range []manifest.Edit{b.variables.definitions[name], own} {
			if e.Value = jsondoc.String(value); e.Object.Exists() && !s.around().lendsVariables(e.Object, b.By) && !s.carried(e) {
				return false
			}
		}
	}
	return true
}

// isPlainText reports whether YAML reads a text without quotes as that text.
func isPlainText(text string) bool {
	var read any
	return yaml.Unmarshal([]byte(text), &read) == nil && read == any(text)
}

// generator proposes a new value for an entry of a ConfigMap that kustomize generates, in its literals or a file of them.
func (s search) generator(t target) bool {
	if t.file != nil || !t.Object.IsA(kube.ConfigMap) || len(t.Path) != 2 || !t.Value.Exists() {
		return true
	}
	b, key := t.located.build, t.Path[1]+"="
	line := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(key) + `[^\r\n]*`)
	for _, h := range xslices.Filter(s.holders(t), func(h holder) bool { return h.file != nil }) {
		for i, generator := range h.settings.Get("configMapGenerator").Items() {
			if !strings.Contains(t.Object.Name(), generator.Get("name").Text()) {
				continue
			}
			j := slices.IndexFunc(generator.Get("literals").Texts(), line.MatchString)
			if j >= 0 && !h.set(jsondoc.Path{"configMapGenerator", strconv.Itoa(i), "literals", strconv.Itoa(j)}, jsondoc.String(key+t.Value.Text())) {
				return false
			}
			for _, name := range generator.Get("envs").Texts() {
				f := s.loader.fileAt(beside(h.file, name))
				if data := s.content(f); line.Match(data) && !s.yield(s.from.with(f, line.ReplaceAllLiteral(data, []byte(key+t.Value.Text()))), s.mayEdit(f, b)) {
					return false
				}
			}
		}
	}
	return true
}

// configValues proposes the value for each entry of a ConfigMap that a replacement may copy it from.
func (s search) configValues(t target) bool {
	old, b := t.Object.At(t.Path).Text(), t.located.build
	replaces := func(f *file) bool {
		return f.isKustomization() && len(f.objects) > 0 && f.objects[0].Has("replacements")
	}
	if old == "" || t.Value.Text() == "" || t.Object.IsA(kube.ConfigMap) || !slices.ContainsFunc(b.read, replaces) {
		return true
	}
	// entries returns the edits of those that have the old value.
	entries := func(o manifest.Object) (edits []manifest.Edit) {
		for key, value := range o.Get("data").Fields() {
			if o.IsA(kube.ConfigMap) && value.Text() == old {
				edits = append(edits, manifest.Edit{Object: o, Path: jsondoc.Path{"data", key}, Value: jsondoc.String(t.Value.Text())})
			}
		}
		return edits
	}
	for _, f := range b.read { // One that serves only replacements is not rendered.
		for _, e := range xslices.FlatMap(f.objects, entries) {
			if e.Object.Annotation("config.kubernetes.io/local-config") != "" && !s.source(target{e, t.located, f, e.Object}.escaped()) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(xslices.FlatMap(b.Objects, entries), func(e manifest.Edit) bool { return !s.carried(e) })
}
