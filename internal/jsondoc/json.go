package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// MustParse is [Parse] for literals. It panics if text is not JSON.
func MustParse(text string) Value {
	v, err := Parse([]byte(text))
	if err != nil {
		panic("jsondoc.MustParse: " + err.Error())
	}
	return v
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(data)
	return err
}

// MarshalJSON implements [json.Marshaler]. Keys are sorted, so equal documents
// give equal bytes.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendTo(make([]byte, 0, 64)), nil }

// String returns v as compact JSON.
func (v Value) String() string { return string(v.appendTo(make([]byte, 0, 64))) }

func (v Value) appendTo(out []byte) []byte {
	switch v.typ {
	case TypeBool, TypeNumber:
		return append(out, cmp.Or(v.Text(), "0")...)
	case TypeString:
		return appendQuoted(out, v.Text())
	case TypeArray:
		out = append(out, '[')
		for i, item := range v.Items() {
			out = item.appendTo(appendComma(out, i))
		}
		return append(out, ']')
	case TypeObject:
		out = append(out, '{')
		for i, m := range v.Members() {
			out = m.Value.appendTo(append(appendQuoted(appendComma(out, i), m.Key), ':'))
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

func appendComma(out []byte, i int) []byte {
	if i > 0 {
		return append(out, ',')
	}
	return out
}

// appendQuoted leaves every escape to package json, whose choices are in stored files and their hashes.
func appendQuoted(out []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(out, '"'), s...), '"')
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // Any string can be encoded.
	return append(out, bytes.TrimSuffix(buf.Bytes(), []byte("\n"))...)
}

// From returns a Go value as its JSON. It panics if the type has none.
func From(x any) Value {
	data, err := json.Marshal(x)
	if err != nil {
		panic(err)
	}
	return MustParse(string(data))
}

// Into decodes v into the Go value that target points to.
func (v Value) Into(target any) error { return json.Unmarshal([]byte(v.String()), target) }
