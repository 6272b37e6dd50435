package jsondoc

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Path is the keys and array indexes that lead to a value. Unlike the dotted
// form that [Value.Get] takes, its keys may hold dots.
type Path []string

// Split turns a dotted path into a Path.
func Split(dotted string) Path {
	if dotted == "" {
		return nil
	}
	return strings.Split(dotted, ".")
}

// String returns the dotted form of p.
func (p Path) String() string { return strings.Join(p, ".") }

// Join returns a new path: p, then the steps.
func (p Path) Join(steps ...string) Path { return slices.Concat(p, steps) }

// HasPrefix reports whether p starts with pattern, in any letter case. A "*" in
// the pattern stands for any one step.
func (p Path) HasPrefix(pattern Path) bool {
	if len(p) < len(pattern) {
		return false
	}
	// Tables are scanned with this, and their rows differ in the last step.
	for i, want := range slices.Backward(pattern) {
		if want != "*" && (len(want) != len(p[i]) || !strings.EqualFold(want, p[i])) {
			return false
		}
	}
	return true
}

// With returns v with x at the dotted path, making objects on the way. A key
// that exists keeps its spelling. An absent x removes the field.
func (v Value) With(path string, x Value) Value { return v.WithPath(Split(path), x) }

// Without returns v without the field at the dotted path.
func (v Value) Without(path string) Value { return v.With(path, Value{}) }

// WithPath is [Value.With] for a path whose keys may hold dots.
func (v Value) WithPath(path Path, x Value) Value {
	if len(path) == 0 {
		return x
	}
	if i, ok := v.index(path[0]); ok {
		items := slices.Clone(v.Items())
		items[i] = items[i].WithPath(path[1:], x)
		return Array(items...)
	}
	key := path[0]
	if i := findFold(v.Members(), key); i >= 0 {
		key = v.Members()[i].Key
	}
	return v.WithField(key, v.Field(key).WithPath(path[1:], x))
}

// WithField returns v with x under exactly this key. An absent x removes it.
func (v Value) WithField(key string, x Value) Value {
	members := v.Members()
	i := find(members, key)
	switch {
	case i < 0 && !x.Exists(), i >= 0 && x.Exists() && members[i].Value.Same(x):
		return v
	case i < 0:
		i, _ = search(members, key)
		return sortedObject(slices.Concat(members[:i], []Member{{key, x}}, members[i:]))
	case !x.Exists():
		return sortedObject(append(append(make([]Member, 0, len(members)-1), members[:i]...), members[i+1:]...))
	}
	members = slices.Clone(members)
	members[i].Value = x
	return sortedObject(members)
}

// Rewrite returns v with each leaf replaced by what replace returns for it. A
// field that is, or becomes, absent is removed. What does not change is shared
// with v. The path is valid only during the call.
func (v Value) Rewrite(replace func(Path, Value) Value) Value {
	return v.rewrite(make(Path, 0, 16), replace)
}

func (v Value) rewrite(at Path, replace func(Path, Value) Value) Value {
	switch {
	case v.Len() == 0:
		return replace(at, v)
	case v.Type() == TypeArray:
		return v.EditItems(func(i int, item Value) Value { return item.rewrite(append(at, strconv.Itoa(i)), replace) })
	}
	return v.EditMembers(func(m Member) Member { return Member{m.Key, m.Value.rewrite(append(at, m.Key), replace)} })
}

// EditItems returns the array v with what edit makes of each item, or v itself if that changes nothing.
func (v Value) EditItems(edit func(int, Value) Value) Value {
	var edited []Value
	for i, item := range v.Items() {
		if x := edit(i, item); !x.Same(item) {
			if edited == nil {
				edited = slices.Clone(v.Items())
			}
			edited[i] = x
		}
	}
	if edited == nil {
		return v
	}
	return Array(edited...)
}

// EditMembers returns the object v with what edit makes of each field, or v itself if that changes
// nothing. A field that is, or becomes, absent is removed. The others must keep different keys.
func (v Value) EditMembers(edit func(Member) Member) Value {
	var edited []Member
	members := v.Members()
	for i, m := range members {
		x := edit(m)
		if edited == nil {
			if x.Key == m.Key && x.Value.Exists() && x.Value.Same(m.Value) {
				continue
			}
			edited = append(make([]Member, 0, len(members)), members[:i]...)
		}
		if x.Value.Exists() {
			edited = append(edited, x)
		}
	}
	if edited == nil {
		return v
	}
	return ObjectOf(edited...)
}

// Leaves yields, in order, every value in v that has no children: scalars,
// nulls, and empty arrays and objects.
func (v Value) Leaves() iter.Seq2[Path, Value] {
	return func(yield func(Path, Value) bool) { v.leaves(nil, yield) }
}

func (v Value) leaves(at Path, yield func(Path, Value) bool) bool {
	if v.Len() == 0 {
		return yield(at, v)
	}
	for step, child := range v.Children() {
		if !child.leaves(at.Join(step), yield) {
			return false
		}
	}
	return true
}

// At follows a path of exact keys and array indexes.
func (v Value) At(path Path) Value {
	for _, step := range path {
		v = v.Child(step)
	}
	return v
}

// GetPath is [Value.Get] for a path whose keys may hold dots.
func (v Value) GetPath(path Path) Value {
	for _, step := range path {
		v = v.step(step)
	}
	return v
}

// Merge applies a JSON merge patch (RFC 7396), in which null removes a field.
func (v Value) Merge(patch Value) Value {
	if patch.Type() != TypeObject {
		return patch
	}
	if v.Type() != TypeObject {
		v = Object(nil)
	}
	for key, field := range patch.Fields() {
		v = v.WithField(key, v.Field(key).Merge(field))
	}
	return v
}

// PatchTo returns the merge patch that turns the object v into the object w.
func (v Value) PatchTo(w Value) Value {
	patch := map[string]Value{}
	for key := range v.Fields() {
		if !w.Field(key).Exists() {
			patch[key] = Value{}
		}
	}
	for key, want := range w.Fields() {
		switch have := v.Field(key); {
		case have.Equal(want):
		case have.Type() == TypeObject && want.Type() == TypeObject:
			patch[key] = have.PatchTo(want)
		default:
			patch[key] = want
		}
	}
	return Object(patch)
}

// Fields is short for the content of an object that code spells out.
type Fields = map[string]Value

// Of returns an object of the fields that are not absent, or is absent if all are.
func Of(fields Fields) Value {
	maps.DeleteFunc(fields, func(_ string, v Value) bool { return !v.Exists() })
	if len(fields) == 0 {
		return Value{}
	}
	return Object(fields)
}

// Optional returns s as a value, or is absent if s is empty.
func Optional[S ~string](s S) Value {
	if s == "" {
		return Value{}
	}
	return String(s)
}
