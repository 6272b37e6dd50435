// Package jsondoc holds JSON documents whole.
//
// A typed model drops the fields that it does not know, and for a cluster a
// dropped field is a lost setting. A [Value] keeps every field and every digit.
// Values are immutable: an edit returns a new document that shares what it did
// not touch, so they are safe to hand to other goroutines.
package jsondoc

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// Type is the JSON type of a value.
type Type uint8

// The JSON types. A null and a missing key are both Absent, as they are to
// Azure Resource Manager.
const (
	Absent Type = iota
	TypeBool
	TypeNumber
	TypeString
	TypeArray
	TypeObject
)

// String returns s as a value.
func String[S ~string](s S) Value { return scalar(TypeString, string(s)) }

// Bool returns b as a value.
func Bool(b bool) Value { return scalar(TypeBool, strconv.FormatBool(b)) }

// Int returns n as a value.
func Int(n int) Value { return Number(json.Number(strconv.Itoa(n))) }

// Number returns n, which must be a valid JSON number, as a value.
func Number(n json.Number) Value { return scalar(TypeNumber, string(n)) }

// Strings returns an array of strings.
func Strings[S ~string](items ...S) Value { return Array(xslices.Map(items, String)...) }

// Type returns the JSON type of v.
func (v Value) Type() Type { return v.typ }

// Exists reports whether v is present and not null.
func (v Value) Exists() bool { return v.typ != Absent }

// Is reports whether v's text is one of the words, in any letter case. Azure
// does not keep to one case in its enumerations.
func (v Value) Is(words ...string) bool {
	text := v.Text()
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(text, w) })
}

// True reports whether v is true, or the string "true" that some Azure
// settings use in its place.
func (v Value) True() bool { return v.Is("true") }

// Int returns v as a whole number, reading digits in a string too.
func (v Value) Int() int {
	whole, _, _ := strings.Cut(v.Text(), ".")
	n, _ := strconv.Atoi(whole)
	return n
}

// Texts returns the text of each item of an array.
func (v Value) Texts() []string { return xslices.Map(v.Items(), Value.Text) }

// Pluck returns the text at a dotted path in each item of an array.
func (v Value) Pluck(path string) []string {
	return xslices.Map(v.Items(), func(item Value) string { return item.Get(path).Text() })
}

// Map returns the array of what f makes of each item.
func (v Value) Map(f func(Value) Value) Value { return Array(xslices.Map(v.Items(), f)...) }

// Len returns the number of items of an array, or of fields of an object.
func (v Value) Len() int { return len(v.Items()) + len(v.Members()) }

// Keys returns those of an object, sorted.
func (v Value) Keys() []string {
	return xslices.Map(v.Members(), func(m Member) string { return m.Key })
}

// Fields yields the fields of an object, sorted by key.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range v.Members() {
			if !yield(m.Key, m.Value) {
				return
			}
		}
	}
}

// Children yields the fields of an object or, by index, the items of an array.
func (v Value) Children() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range v.Members() {
			if !yield(m.Key, m.Value) {
				return
			}
		}
		for i, item := range v.Items() {
			if !yield(strconv.Itoa(i), item) {
				return
			}
		}
	}
}

// Field returns the field with exactly this key. Use it for keys that users
// chose, such as tags, which may hold dots and differ only in case.
func (v Value) Field(key string) Value {
	members := v.Members()
	if i := find(members, key); i >= 0 {
		return members[i].Value
	}
	return Value{}
}

// Has reports whether v has a field with exactly this key, even a null one.
func (v Value) Has(key string) bool { return find(v.Members(), key) >= 0 }

// Child returns what [Value.Children] yields for this key or index.
func (v Value) Child(step string) Value {
	if i, ok := v.index(step); ok {
		return v.Items()[i]
	}
	return v.Field(step)
}

// Get follows a dotted path of keys, matched in any letter case, and of array
// indexes. The empty path is v itself.
func (v Value) Get(path string) Value {
	for path != "" && v.Exists() {
		dot := strings.IndexByte(path, '.') //nolint:modernize // Cut is slower, and this is the hottest loop of a scan.
		if dot < 0 {
			return v.step(path)
		}
		v, path = v.step(path[:dot]), path[dot+1:]
	}
	return v
}

// IsZero reports whether v says nothing: it is absent, false, 0 or "", or it
// holds only such values. The strings "false" and "0" say something.
func (v Value) IsZero() bool {
	switch v.typ {
	case TypeBool:
		return !v.True()
	case TypeNumber:
		f, err := strconv.ParseFloat(v.Text(), 64)
		return err == nil && f == 0
	case TypeString:
		return v.Text() == ""
	}
	for _, m := range v.Members() {
		if !m.Value.IsZero() {
			return false
		}
	}
	return !slices.ContainsFunc(v.Items(), func(item Value) bool { return !item.IsZero() })
}

// Equal reports whether v and w are the same document. Keys and strings are
// compared exactly.
func (v Value) Equal(w Value) bool {
	switch {
	case v.Type() != w.Type():
		return false
	case v.Type() == TypeArray:
		return slices.EqualFunc(v.Items(), w.Items(), Value.Equal)
	case v.Type() == TypeObject:
		return slices.EqualFunc(v.Members(), w.Members(), func(a, b Member) bool { return a.Key == b.Key && a.Value.Equal(b.Value) })
	}
	return v.Text() == w.Text()
}

// index reads step as the position of one of v's items.
func (v Value) index(step string) (int, bool) {
	if v.Type() != TypeArray {
		return 0, false
	}
	i, err := strconv.Atoi(step)
	return i, err == nil && i >= 0 && i < v.Len()
}

// step returns the item at an index, or the field with a key in any letter case.
func (v Value) step(step string) Value {
	members := v.Members()
	if i := findFold(members, step); i >= 0 {
		return members[i].Value
	}
	if i, ok := v.index(step); ok {
		return v.Items()[i]
	}
	return Value{}
}
