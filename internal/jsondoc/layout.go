package jsondoc

import "unsafe"

// Value is a node of a JSON document. The zero Value is absent.
//
// Reading never fails: asking a value for a type that it does not have gives
// that type's zero, so lookups chain without checks.
type Value struct {
	_ [0]func() // == would compare addresses. Use [Value.Equal].

	// A value is a string or a slice, taken apart as in slog.Value. An interface would allocate a
	// header for each, and a fleet has millions. Only this file uses data and size.
	data unsafe.Pointer
	size uint32
	typ  Type
}

func scalar(typ Type, text string) Value {
	return Value{data: unsafe.Pointer(unsafe.StringData(text)), size: uint32(len(text)), typ: typ}
}

// Array returns an array of the items. It takes ownership of the slice.
func Array(items ...Value) Value {
	if items == nil {
		items = []Value{}
	}
	return Value{data: unsafe.Pointer(unsafe.SliceData(items)), size: uint32(len(items)), typ: TypeArray}
}

// sortedObject returns an object of members that are in order.
func sortedObject(members []Member) Value {
	return Value{data: unsafe.Pointer(unsafe.SliceData(members)), size: uint32(len(members)), typ: TypeObject}
}

// Text returns a string's content, and a number or boolean as JSON spells it.
func (v Value) Text() string {
	if v.typ == TypeArray || v.typ == TypeObject {
		return ""
	}
	return unsafe.String((*byte)(v.data), v.size)
}

// Items returns the items of an array. The caller must not change the slice.
func (v Value) Items() []Value {
	if v.typ != TypeArray {
		return nil
	}
	return unsafe.Slice((*Value)(v.data), v.size)
}

// Members returns the fields of an object, sorted by key. The caller must not change the slice.
func (v Value) Members() []Member {
	if v.typ != TypeObject {
		return nil
	}
	return unsafe.Slice((*Member)(v.data), v.size)
}

// Same reports, without looking inside, whether v and w are one value: equal scalars, or
// the very same array or object. An edit that changes nothing returns the same value.
func (v Value) Same(w Value) bool {
	if v.typ != w.typ || v.size != w.size {
		return false
	}
	return v.data == w.data || v.size == 0 || v.Text() != "" && v.Text() == w.Text()
}
