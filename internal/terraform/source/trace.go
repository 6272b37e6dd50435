package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/xslices"
)

// trail is where a value comes from.
type trail struct {
	// places are where it could be set. Not every one has that effect: they are there to be tried.
	places []place
	// ends are where it cannot be followed further.
	ends []deadEnd
	// types are those of the variables on the way that lack the value's own name, and so would drop it.
	types []nativeSite
	// passed holds the variables on the way.
	passed []passage
	// steps ends a trail that runs in a circle.
	steps int
}

// passage is a part of a variable that a value comes through.
type passage struct {
	in       *instance
	variable *block
	path     []string
}

const mostSteps = 2000

// rank says how readily a person would edit a place.
type rank int

const (
	// aSwitch selects the value.
	aSwitch rank = iota
	// natural is where the value is, or would be looked for.
	natural
	// fallback is a default, or a constant that a condition selects.
	fallback
	// bypass is a reference, which a constant would take the place of.
	bypass
)

// place is a site in the user's own code, with what to write there.
type place struct {
	site site
	rank rank
	at   editor.Position
	// name is what the value is called there.
	name string
	// in is set if the site takes any expression, and is where that would be evaluated.
	in *instance
	// value is set for a switch. current is what the setting or the switch is now.
	value, current cty.Value
	// The site takes an object like base, with the value at path.
	base cty.Value
	path []string
	// held is what is there now, if it is a list or the input of a variable. It may be a part of current.
	held cty.Value
	// inEntry is set if the trail has come by the key that its tracer looks out for, and text is the tracer's.
	inEntry bool
	text    string
	// inList is set if the place gives the only item of the list that is traced.
	inList bool
}

// share returns the part of a value that goes to the place. It is zero if the place cannot give that value.
func (p place) share(v cty.Value) cty.Value {
	switch {
	case !p.inList:
		return v
	case isCollection(v) && !isMapping(v) && v.LengthInt() == 1:
		return valueAt(v, "0")
	}
	return cty.NilVal
}

// deadEnd is a computed expression, a name whose value the code does not hold, or a value that an unknown one is made from.
type deadEnd struct {
	in   *instance
	expr hcl.Expression
	// name is as var.x, and path the part of it.
	name string
	path []string
	// at, label and why are for the user.
	at         editor.Position
	label, why string
}

// tracer follows a value along one branch of its trail.
type tracer struct {
	*trail
	// exact is set to follow only what makes the value now, and to offer no places.
	exact bool
	rank  rank
	// label and at say where the trail last passed through the user's own code.
	label          string
	at             editor.Position
	value, current cty.Value
	// base is the whole value that the part at the last baseDepth steps of the path is in.
	base      cty.Value
	baseDepth int
	// selected is set right inside a branch, or a default. constant is set where no references are allowed.
	selected, constant bool
	// removes says which entries are offered for removal. appends is set to offer one more item of a list.
	removes removable
	appends bool
	// toggles are values to try for whatever a condition tests for being there.
	toggles []cty.Value
	// key, if set, is traced in the place of the value, where a for expression makes keys of its items.
	key bool
	// entryKey is a key to look out for, and inEntry is set from there on.
	entryKey string
	inEntry  bool
	// text, if set, is the string that is wanted here.
	text string
	// entersLists is set to follow a list such as [var.id] into its only item, and inList from there on.
	entersLists, inList bool
}

// removable says which attributes and keys can be taken out to unset a value.
type removable int

const (
	none removable = iota
	constants
	all
)

// traceUnknown returns what keeps part of an expression from being known.
func traceUnknown(in *instance, expr hcl.Expression, path []string) []deadEnd {
	t := tracer{trail: new(trail), exact: true}
	t.follow(in, expr, path)
	return t.ends
}

func newTracer(current cty.Value) tracer {
	return tracer{trail: new(trail), rank: natural, current: current}
}

// ranked returns the places, the most natural first.
func (t *trail) ranked() []place {
	return slices.SortedStableFunc(slices.Values(t.places), func(a, b place) int { return cmp.Compare(a.rank, b.rank) })
}

// through notes that the trail passes a named value.
func (t tracer) through(in *instance, at hcl.Range, name string) tracer {
	t.inEntry = t.inEntry || name == t.entryKey
	if t.selected = false; !in.foreign && at.Filename != "" {
		t.label, t.at = name, positionOf(at)
	}
	return t
}

// offer adds a site, which takes the part of a value that is above path.
func (t tracer) offer(in *instance, s site, path []string) {
	if t.exact || in.foreign || s == nil || s.file() == "" || slices.Contains(path, "0") && !t.appends {
		return
	}
	p := place{site: s, rank: t.rank, at: t.at, name: strings.Join(append([]string{t.label}, path...), "."), value: t.value, current: t.current, path: path}
	if p.inEntry, p.text, p.inList = t.inEntry, t.text, t.inList; t.selected {
		p.rank = max(p.rank, fallback)
	}
	if len(path) == t.baseDepth && t.base != cty.NilVal {
		p.base, p.held = t.base, valueAt(t.base, path...)
	}
	if list, ok := s.(listLiteral); ok {
		p.held = cty.TupleVal(list.values)
	}
	if _, native := s.(nativeSite); native && !t.constant && isCode(s.file()) {
		p.in = in
	}
	t.places = append(t.places, p)
}

func (t tracer) stop(in *instance, expr hcl.Expression, path []string) {
	t.ends = append(t.ends, deadEnd{in: in, expr: expr, path: path, at: t.at, label: t.label, why: "its value is computed"})
}

// attribute follows an attribute of a body, or the part of it at path.
func (t tracer) attribute(in *instance, body hcl.Body, name string, path []string) {
	if attr := unencoded(attribute(body, name)); attr != nil {
		t.entry(in, attr.Range, name, attr.Expr, path)
		return
	}
	t.through(in, body.MissingItemRange(), name).offer(in, inBody(body, name), path)
}

// entry follows the value of an attribute, or of a key in an object.
func (t tracer) entry(in *instance, at hcl.Range, name string, expr hcl.Expression, path []string) {
	t = t.through(in, at, name)
	if len(path) == 0 && (t.removes == all || t.removes == constants && len(in.analyse(expr).refs) == 0) {
		t.offer(in, removal(hcl.RangeBetween(at, expr.Range())), nil)
	}
	t.follow(in, expr, path)
	if _, native := expr.(hclsyntax.Expression); native && !t.exact && len(path) == 0 && t.value == cty.NilVal && in.analyse(expr).constant == cty.NilVal {
		t.rank = bypass
		t.offer(in, replacement(expr.Range()), nil)
	}
}

// unencoded returns an attribute without a call of jsonencode around its value.
func unencoded(attr *hcl.Attribute) *hcl.Attribute {
	if attr == nil {
		return nil
	}
	if call, ok := attr.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "jsonencode" && len(call.Args) == 1 {
		return &hcl.Attribute{Name: attr.Name, Expr: call.Args[0], Range: attr.Range}
	}
	return attr
}

// follow follows the part of an expression's value that is at path.
func (t tracer) follow(in *instance, expr hcl.Expression, path []string) {
	if t.steps++; t.steps > mostSteps {
		return
	}
	if t.exact {
		if v := valueAt(in.eval(expr), path...); v.IsWhollyKnown() {
			if !v.IsNull() {
				t.ends = append(t.ends, deadEnd{in: in, name: v.GoString()})
			}
			return
		}
	}
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		t.follow(in, e.Expression, path)
	case *hclsyntax.TemplateWrapExpr:
		t.follow(in, e.Wrapped, path)
	case *hclsyntax.ScopeTraversalExpr:
		t.reference(in, slices.Concat(stepNames(e.Traversal), path))
	case *hclsyntax.RelativeTraversalExpr:
		t.follow(in, e.Source, slices.Concat(stepNames(e.Traversal), path))
	case *hclsyntax.IndexExpr:
		t.index(in, e, e.Collection, e.Key, path)
	case *hclsyntax.ConditionalExpr:
		t.conditional(in, e, path)
	case *hclsyntax.FunctionCallExpr:
		t.call(in, e, path)
	case *hclsyntax.SplatExpr:
		t.splat(in, e, path)
	case *hclsyntax.ForExpr:
		t.loop(in, e, path)
	case *hclsyntax.TemplateExpr:
		t.template(in, e, path)
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		if t.stop(in, expr, path); t.value != cty.NilVal {
			t.switches(in, expr)
		}
	default:
		t.literal(in, expr, path)
	}
}

// template follows a string. If the text that is wanted has all of it but one unknown part, that part is to give the rest.
func (t tracer) template(in *instance, e *hclsyntax.TemplateExpr, path []string) {
	t.literal(in, e, path)
	if t.text == "" {
		return
	}
	unknown := func(part hclsyntax.Expression) bool { return !in.eval(part).IsKnown() }
	at := slices.IndexFunc(e.Parts, unknown)
	if at < 0 || slices.ContainsFunc(e.Parts[at+1:], unknown) {
		return
	}
	joined := func(parts []hclsyntax.Expression) string {
		return strings.Join(xslices.Map(parts, func(part hclsyntax.Expression) string { return keyText(in.eval(part)) }), "")
	}
	rest, starts := strings.CutPrefix(t.text, joined(e.Parts[:at]))
	rest, ends := strings.CutSuffix(rest, joined(e.Parts[at+1:]))
	if t.text = rest; starts && ends && rest != "" {
		t.follow(in, e.Parts[at], path)
	}
}

// literal follows a list, an object or a constant, in either syntax.
func (t tracer) literal(in *instance, expr hcl.Expression, path []string) {
	items, notList := hcl.ExprList(expr)
	pairs, notObject := hcl.ExprMap(expr)
	_, native := expr.(hclsyntax.Expression)
	if len(path) == 0 && len(items) == 1 {
		t.onlyItem(in, items[0])
	}
	switch v, diags := expr.Value(nil); {
	case len(path) > 0 && notList == nil:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(items) {
			if len(path) == 1 && t.removes == all {
				t.offer(in, removal(items[i].Range()), nil)
			}
			t.follow(in, items[i], path[1:])
		} else if t.appends && i == len(items) && err == nil && native {
			t.offer(in, newItem{expr.(*hclsyntax.TupleConsExpr)}, path[1:])
		}
	case notList == nil && native && !t.exact && in.eval(expr).IsWhollyKnown():
		t.offer(in, listLiteral{expr.(*hclsyntax.TupleConsExpr), xslices.Map(items, in.eval)}, nil)
	case len(path) > 0 && notObject == nil:
		for _, pair := range slices.Backward(pairs) {
			if keyText(in.eval(pair.Key)) == path[0] {
				t.entry(in, pair.Key.Range(), path[0], pair.Value, path[1:])
				return
			}
		}
		t.through(in, expr.Range(), path[0]).offer(in, inObject(expr, path[0]), path[1:])
	case !native && isCode(expr.Range().Filename) && strings.Contains(text(v), "${"):
		// With no file name, what is inside the string is followed and not edited.
		if template, diags := hclsyntax.ParseTemplate([]byte(text(v)), "", hcl.InitialPos); !diags.HasErrors() {
			t.follow(in, template, path)
		}
	case diags.HasErrors():
		t.stop(in, expr, path)
	case len(path) > 0 && text(v) != "":
		t.label = strings.Join(append([]string{t.label}, path...), ".")
		t.halt(in, "", path, "its value is part of a string")
	case len(path) > 0 && !v.IsNull():
	case native:
		t.offer(in, replacement(expr.Range()), path)
	default:
		t.offer(in, jsonValue(expr.Range()), path)
	}
}

// onlyItem follows the item of a list that has no other, if that refers to something.
func (t tracer) onlyItem(in *instance, item hcl.Expression) {
	if t.entersLists && t.value == cty.NilVal && len(in.analyse(item).refs) > 0 {
		t.entersLists, t.inList, t.removes = false, true, none
		t.current, t.base = valueAt(t.current, "0"), cty.NilVal
		t.follow(in, item, nil)
	}
}

func stepNames(ref hcl.Traversal) []string {
	names := make([]string, len(ref))
	for i, step := range ref {
		names[i] = stepName(step)
	}
	return names
}

func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return keyText(step.Key)
	}
	return ""
}

// index follows the item at a key of a collection, and reports whether the key is known.
func (t tracer) index(in *instance, whole, collection, key hcl.Expression, path []string) bool {
	at := in.eval(key)
	if !isSet(at) {
		t.stop(in, whole, path)
		return false
	}
	t.follow(in, collection, append([]string{keyText(at)}, path...))
	t.choose(in, key, collection)
	return true
}
