package source

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// refactoring is a rewrite that changes no value.
type refactoring struct {
	// kind says what was done, and in which module.
	kind string
	*revision
}

// refactorings returns ways to rewrite a shared place, after which the value can be set for one
// cluster alone. The best comes first, and none is of a kind that is done.
func (s *search) refactorings(r *revision, shared refusal, done []string) (all []refactoring) {
	p, in := shared.place, shared.in
	if in == nil || !p.current.IsWhollyKnown() {
		return nil
	}
	old, name := exprOf(p.current), s.name
	if at, ok := p.site.(replacement); ok && len(p.path) == 0 {
		old = syntax.Expr(r.text(hcl.Range(at)))
	}
	if p.value != cty.NilVal {
		name = switchName(p, s.setting)
	}
	add := func(kind string, next *revision) {
		if kind += " in " + in.callPath; !slices.Contains(done, kind) && next.parses() {
			all = append(all, refactoring{kind, next})
		}
	}
	keyedBy := func(kind, key, value string) {
		if value != "" {
			entry := syntax.Expr(inObjectKey(value)) + " = " + exprOf(p.current)
			add(kind, p.rewrite(r, syntax.Call("lookup", "{ "+entry+" }", syntax.Expr(key), old)))
		}
	}

	if (in.caller != nil || !shared.within) && !slices.Contains(done, "deployment in ") {
		add("variable", s.asVariable(r, p, name, old))
	}
	switch {
	case shared.within && in.block != nil && in.block.attrs["for_each"] != nil:
		if _, taken := fields(in.each)[name]; isMapping(in.each) && !taken {
			add("instance", p.rewrite(r, syntax.Call("try", syntax.Expr("each.value."+name), old)))
		}
		keyedBy("instance", "each.key", keyText(in.key))
	case shared.within && in.block != nil && in.block.attrs["count"] != nil:
		keyedBy("instance", "count.index", keyText(in.key))
	case !shared.within && in.caller == nil:
		for _, inputs := range s.selectors {
			key, values := inputs[0], xslices.Map(inputs, func(input string) string { return text(in.lookUp(input, nil)) })
			if len(inputs) > 1 {
				key = `"${` + strings.Join(inputs, "}/${") + `}"`
			}
			keyedBy("deployment", key, strings.Join(values, "/"))
		}
	}
	return all
}

// switchName returns a name for a variable that holds a switch.
func switchName(p place, s setting) string {
	if p.value.Type() == cty.Bool && p.value.True() {
		return cmp.Or(s.value, s.name) + "_enabled"
	}
	return strings.ReplaceAll(strings.TrimPrefix(p.name, "the default of var."), ".", "_")
}

// rewrite returns the code with an expression at a place.
func (p place) rewrite(r *revision, expr syntax.Expr) *revision {
	placeholder := cty.StringVal(another)
	whole := withValueAt(p.base, p.path, placeholder)
	if !whole.IsWhollyKnown() {
		whole = withValueAt(null, p.path, placeholder)
	}
	expr = syntax.Expr(strings.Replace(string(exprOf(whole)), string(exprOf(placeholder)), string(expr), 1))
	return r.with(p.site.file(), func(src []byte) []byte { return p.site.(nativeSite).write(src, expr) })
}

// asVariable returns the code with a new variable at a place, which changes nothing until it is set.
func (c *Cluster) asVariable(r *revision, p place, name string, old syntax.Expr) *revision {
	description := "The " + name + " of the AKS cluster."
	if p.value != cty.NilVal {
		description = "Selects the network of the AKS cluster."
	}
	name = xslices.First([]string{name, "aks_" + name, name + "_override", "cluster_" + name}, func(name string) bool {
		return p.in.blocks["var."+name] == nil && !c.givenElsewhere(p, name)
	})
	use, typ := syntax.Expr("var."+name), syntax.Expr("string")
	if p.current.Type() == cty.Bool {
		typ = "bool"
	}
	if p.rank == bypass {
		// A default cannot be a reference.
		use, old = use+" != null ? "+use+" : "+old, "null"
	}
	var declaration syntax.Body
	declaration.Block("variable", name).Set("description", syntax.String(description)).Set("type", typ).Set("default", old)
	r = p.rewrite(r, use)

	// With a file that is linked into several folders, the variable must be too.
	file := p.site.file()
	if link, _ := os.Readlink(file); link == "" {
		file = cmp.Or(p.in.variablesFile(), file)
	}
	return r.with(file, func(src []byte) []byte { return appended(src, indented(asText(&declaration), src, "")) })
}

// givenElsewhere reports whether another deployment has a value for a variable that is not declared
// yet, and would change if it were declared at a place.
func (c *Cluster) givenElsewhere(p place, name string) bool {
	return p.in.caller == nil && slices.ContainsFunc(c.all, func(e *evaluation) bool {
		if e.root.dir != p.in.dir {
			return false
		}
		v, given := e.rootInput(&block{typ: name})
		return given && v.IsKnown() && !v.RawEquals(p.current)
	})
}

// variablesFile returns the file in Terraform's own syntax that declares the most variables, or "".
func (m *module) variablesFile() (best string) {
	counts := map[string]int{}
	for _, b := range m.ofKind("variable") {
		file := b.at.Filename
		if counts[file]++; counts[file] > counts[best] && filepath.Ext(file) == ".tf" && !IsOverride(strings.TrimSuffix(filepath.Base(file), ".tf")) {
			best = file
		}
	}
	return best
}

func asText(body *syntax.Body) syntax.Expr { return syntax.Expr(bytes.TrimSpace(body.Bytes())) }
