package source

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// This file follows values through names: from one module to another, and into files.

// reference follows a name, with the path after it.
func (t tracer) reference(in *instance, ref []string) {
	t.selected = false
	if it, ok := in.iterators[ref[0]]; ok {
		t.iterator(it, ref[1:])
		return
	}
	name := referent(ref)
	path := ref[min(strings.Count(name, ".")+1, len(ref)):]
	local, isLocal := strings.CutPrefix(name, "local.")
	switch b := in.blocks[name]; {
	case isLocal && in.locals[local] != nil:
		t.entry(in.top(), in.locals[local].Range, local, in.locals[local].Expr, path)
	case in.config != nil:
		if file, rest := in.config.included(ref); file != nil {
			t.config(file, rest)
			return
		}
		t.halt(in, name, path, "its value comes from "+name)
	case (ref[0] == "each" || ref[0] == "count") && in.key != cty.NilVal && !in.key.IsKnown():
		t.stop(in.top(), cmp.Or(in.block.attrs["for_each"], in.block.attrs["count"]).Expr, ref)
	case name == "each.value" && in.block != nil && in.block.attrs["for_each"] != nil:
		t.follow(in.top(), in.block.attrs["for_each"].Expr, append([]string{keyText(in.key)}, path...))
	case b == nil, b.kind == fixedVariable:
	case b.kind == "variable":
		t.variable(in, b, path)
	default:
		t.export(in, b, path)
	}
}

// halt ends the trail at a name.
func (t tracer) halt(in *instance, name string, path []string, why string) {
	t.ends = append(t.ends, deadEnd{in: in, name: name, path: path, at: t.at, label: t.label, why: why})
}

func (t tracer) iterator(it iterator, path []string) {
	switch {
	case it.collection == nil, it.pair && (len(path) == 0 || path[0] != "value"):
	case it.key == "":
		t.stop(it.in, it.collection, path)
	case it.pair:
		t.follow(it.in, it.collection, append([]string{it.key}, path[1:]...))
	default:
		t.follow(it.in, it.collection, append([]string{it.key}, path...))
	}
}

// export follows the output of a module, or the argument of a resource.
func (t tracer) export(in *instance, b *block, path []string) {
	for _, from := range in.instances(b) {
		rest := path
		if from.key != cty.NilVal && len(rest) > 0 && rest[0] == keyText(from.key) {
			rest = rest[1:]
		} else if from.key != cty.NilVal {
			continue
		}
		switch child := from.child(); {
		case len(rest) == 0:
		case child != nil && child.blocks["output."+rest[0]] != nil:
			t.attribute(child.top(), child.blocks["output."+rest[0]].bodyWith("value"), "value", rest[1:])
			return
		case t.exact && b.kind != "module" && !from.get(rest[0]).IsNull():
			t.follow(from, b.attrs[rest[0]].Expr, rest[1:])
			return
		}
	}
	t.halt(in, b.address, path, "its value comes from "+b.address)
}

// variable follows a variable to its caller, or to wherever a root module gets it.
func (t tracer) variable(in *instance, b *block, path []string) {
	name := b.typ
	t.base, t.baseDepth, t.passed = in.input(b), len(path), append(t.passed, passage{in, b, path})
	if declared := b.attrs["type"]; declared != nil && !in.foreign && !t.inList {
		t.types = append(t.types, lackedBy(declared.Expr, path)...)
	}
	if in.caller != nil {
		// A module's default is everyone's. Its caller can say otherwise.
		t.attribute(in.caller, in.caller.block.bodyWith(name), name, path)
		return
	}
	e, files := in.evaluation, &instance{scope: &scope{module: in.module, evaluation: in.evaluation, context: in.context}}
	t.constant = true
	option, external := e.external(name)
	script, overridden := e.pipelines.overrides(e, name)
	_, given := e.rootInput(b)
	winner := e.varFileWith(name)
	switch {
	case overridden && !t.exact:
		t.at, t.label = script, b.address
		t.halt(in, b.address, path, "that pipeline overrides the value in the code, so both must change")
		return
	case external:
		t.through(in, b.at, b.address).through(files, option.from.at, b.address).halt(in, b.address, path, "its value comes from "+option.from.name+", which akshift does not edit")
		return
	case winner >= 0:
		t.attribute(files, e.varFiles[winner].body, name, path)
	case e.unit != nil:
		t.config(e.unit, append([]string{"inputs", name}, path...))
		return
	case !given && b.attrs["default"] == nil:
		t.through(in, b.at, b.address).halt(in, b.address, path, "the variable has no value: pass the --var-file or --var that you plan with")
		return
	default:
		t.through(in, b.attrs["default"].Range, "the default of "+b.address).follow(in.top(), b.attrs["default"].Expr, path)
	}
	for _, file := range slices.Backward(e.varFiles[winner+1:]) {
		t.attribute(files, file.body, name, path)
	}
}

// lackedBy returns where a type constraint would name the last step of a path, if it is an object's and does not.
func lackedBy(typ hcl.Expression, path []string) []nativeSite {
	call, ok := typ.(*hclsyntax.FunctionCallExpr)
	switch {
	case !ok || len(call.Args) == 0 || len(path) == 0:
		return nil
	case call.Name == "optional":
		return lackedBy(call.Args[0], path)
	case call.Name != "object":
		return lackedBy(call.Args[0], path[1:])
	}
	pairs, _ := hcl.ExprMap(call.Args[0])
	if pair, named := xslices.Find(pairs, func(pair hcl.KeyValuePair) bool { return hcl.ExprAsKeyword(pair.Key) == path[0] }); named {
		return lackedBy(pair.Value, path[1:])
	}
	if at, native := inObject(call.Args[0], path[0]).(nativeSite); native && len(path) == 1 {
		return []nativeSite{at}
	}
	return nil
}

// config follows the locals or the inputs of a file of Terragrunt's.
func (t tracer) config(c *terragruntConfig, path []string) {
	switch {
	case len(path) < 2:
	case path[0] == "locals":
		t.reference(c.scope.top(), append([]string{"local"}, path[1:]...))
	case path[0] == "inputs":
		for _, file := range slices.Backward(c.merged()) {
			// Of the files that the unit includes, only one that has the input is edited.
			if _, has := fields(file.get(file.body, "inputs"))[path[1]]; has || file.terragruntConfig == c || t.exact {
				t.attribute(file.scope.top(), file.body, "inputs", path[1:])
			}
		}
	}
}

// file follows a value into a YAML or JSON file.
func (t tracer) file(in *instance, file string, path []string) {
	file = in.name(resolve(in.baseDir(), file))
	src, err := in.read(file)
	if err != nil || in.foreign && !safefile.Within(in.absolute(file), in.absolute(in.Dir)) || strings.Contains(file, ".terraform"+string(filepath.Separator)) {
		return
	}
	own := &instance{scope: &scope{module: in.module, evaluation: in.evaluation, context: in.context}}
	switch t.constant = true; {
	case isVarFile(file) && len(path) > 0:
		if body, err := in.parse(file); err == nil {
			t.attribute(own, body, path[0], path[1:])
		}
	case filepath.Ext(file) == ".json":
		if expr := parseJSON(file, src); expr != nil {
			t.follow(own, expr, path)
		}
	default:
		t.yaml(own, file, src, path)
	}
}

// baseDir returns the folder that the scope's paths are relative to.
func (s *scope) baseDir() string {
	if s.config != nil {
		return s.config.dir
	}
	return s.workDir
}
