package source

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// This file follows conditions, to the switches that select a value.

// aboutNetwork matches the name of a switch that is there for the network. Any other, such as the
// name of an environment, selects more than akshift can see.
var aboutNetwork = lazyregexp.New(`(?i)net|cni|plugin|policy|plane|overlay|cilium|calico|ebpf`)

// conditional follows the branch that is taken, then the switches, and then the other branch: a
// value that is set there may be what the condition waits for.
func (t tracer) conditional(in *instance, e *hclsyntax.ConditionalExpr, path []string) {
	taken, other, condition := e.TrueResult, e.FalseResult, keyText(in.eval(e.Condition))
	if condition == "false" {
		taken, other = other, taken
	}
	if condition == "" {
		t.stop(in, e.Condition, nil)
	}
	t.asDefault().follow(in, taken, path)
	t.switches(in, e.Condition)
	if !t.exact || condition == "" {
		t.asDefault().follow(in, other, path)
	}
}

// switches offers the places that may turn a condition round.
func (t tracer) switches(in *instance, condition hcl.Expression) {
	if t.exact {
		return
	}
	switch e := condition.(type) {
	case *hclsyntax.ParenthesesExpr:
		t.switches(in, e.Expression)
		return
	case *hclsyntax.UnaryOpExpr:
		t.switches(in, e.Val)
		return
	case *hclsyntax.BinaryOpExpr:
		for _, sides := range [][2]hclsyntax.Expression{{e.LHS, e.RHS}, {e.RHS, e.LHS}} {
			switch constant := in.analyse(sides[1]).constant; {
			case constant != cty.NilVal && len(t.toggles) > 0 && (constant.IsNull() || constant.RawEquals(cty.StringVal(""))):
				t.toggle(in, sides[0])
			case text(constant) != "":
				t.set(in, sides[0], constant)
			case in.analyse(sides[0]).constant == cty.NilVal:
				t.switches(in, sides[0])
			}
		}
		return
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "length" && len(e.Args) == 1 {
			t.toggle(in, e.Args[0])
		}
		if e.Name == "contains" && len(e.Args) == 2 {
			for _, item := range texts(in.eval(e.Args[0])) {
				t.set(in, e.Args[1], cty.StringVal(item))
			}
			return
		}
	}
	if now := keyText(in.eval(condition)); now == "true" || now == "false" {
		t.set(in, condition, cty.BoolVal(now == "false"))
	}
}

// choose offers the other keys of a collection for the expression that picks one.
func (t tracer) choose(in *instance, key, collection hcl.Expression) {
	if t.exact || !aboutNetwork.MatchString(in.text(key.Range())) || in.analyse(key).constant != cty.NilVal {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(fields(in.eval(collection)))) {
		t.set(in, key, cty.StringVal(name))
	}
}

// set offers the places that give a switch a value.
func (t tracer) set(in *instance, expr hcl.Expression, value cty.Value) {
	now := in.eval(expr)
	if now.RawEquals(value) || text(value) != "" && !aboutNetwork.MatchString(in.text(expr.Range())+text(value)) {
		return
	}
	// The switch's own dead ends are not those of the value.
	inner := tracer{trail: &trail{steps: t.steps}, rank: aSwitch, label: t.label, at: t.at, value: value, current: now, constant: t.constant, toggles: t.toggles}
	if value.IsNull() {
		inner.removes = constants
	}
	inner.follow(in, expr, nil)
	t.steps, t.places = inner.steps, append(t.places, inner.places...)
}

// toggle offers the places that give an input each of the toggles.
func (t tracer) toggle(in *instance, expr hcl.Expression) {
	for _, value := range t.toggles {
		t.set(in, expr, value)
	}
}

// generators offers the switches that decide whether a dynamic block is generated.
func (t tracer) generators(in *instance, d dynamicBlock) {
	items := tracer{trail: new(trail), rank: natural, label: d.iterator, at: positionOf(d.forEach.Range()), toggles: t.toggles}
	switch e := d.forEach.(type) {
	case *hclsyntax.SplatExpr:
		items.toggle(in, e.Source)
	case *hclsyntax.ScopeTraversalExpr:
		items.toggle(in, e)
	}
	items.follow(in, d.forEach, []string{"0"})
	t.places = append(t.places, slices.DeleteFunc(items.places, func(p place) bool { return p.value == cty.NilVal })...)
}
