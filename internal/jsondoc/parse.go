package jsondoc

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Parse reads one JSON document. It accepts what package json does, and has its errors.
func Parse(data []byte) (Value, error) {
	d := NewDecoder(string(data), bytes.NewBuffer(data))
	v, err := d.Decode()
	if err != nil || len(bytes.TrimLeft(d.UnreadBuffer(), " \t\r\n")) > 0 {
		return Value{}, json.Unmarshal(data, new(json.RawMessage))
	}
	return v, nil
}

// Decoder builds values from tokens. They share the memory of its text, which
// counts for fleets and large plans.
type Decoder struct {
	*jsontext.Decoder
	// Guard may be nil. The last of two fields with one key then wins.
	Guard Guard
	text  string
	// members and items are stacks of what the open objects and arrays hold so far, so that each
	// is allocated once, at its size.
	members []placed
	items   []Value
}

// placed is a member, with the offset of its key.
type placed struct {
	Member
	offset int
}

// Guard may refuse input while it is decoded.
type Guard interface {
	// Admit is called before each value.
	Admit(jsontext.Kind) error
	// Repeated is called for a key, at an offset, that its object has already.
	Repeated(key string, offset int) error
}

// NewDecoder returns a decoder that finds tokens in r, and takes their content
// from the same offsets of text.
func NewDecoder(text string, r io.Reader) *Decoder {
	// Sorting an object shows its repeated keys. The library would keep a set of them.
	tokens := jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &Decoder{Decoder: tokens, text: text}
}

// Decode reads the next value. It returns [io.EOF] if there is none.
func (d *Decoder) Decode() (Value, error) {
	kind := d.PeekKind()
	if d.Guard != nil {
		if err := d.Guard.Admit(kind); err != nil {
			return Value{}, err
		}
	}
	switch kind {
	case jsontext.KindBeginObject:
		return d.object()
	case jsontext.KindBeginArray:
		return d.array()
	}
	token, err := d.scalar()
	switch {
	case err != nil, kind == jsontext.KindNull:
		return Value{}, err
	case kind == jsontext.KindString:
		return String(unquote(token)), nil
	case kind == jsontext.KindNumber:
		return Number(json.Number(token)), nil
	}
	return Bool(kind == jsontext.KindTrue), nil
}

func (d *Decoder) object() (Value, error) {
	base := len(d.members)
	defer func() { d.members = d.members[:base] }()
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != jsontext.KindEndObject {
		err = d.member()
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	if err != nil {
		return Value{}, err
	}
	return d.sorted(d.members[base:])
}

// sorted returns the object of the members that were read.
func (d *Decoder) sorted(read []placed) (Value, error) {
	slices.SortFunc(read, func(a, b placed) int {
		if order := strings.Compare(a.Key, b.Key); order != 0 {
			return order
		}
		return a.offset - b.offset
	})
	members := make([]Member, 0, len(read))
	for i, m := range read {
		switch {
		case i+1 == len(read) || read[i+1].Key != m.Key:
			members = append(members, m.Member)
		case d.Guard != nil:
			return Value{}, d.Guard.Repeated(m.Key, read[i+1].offset)
		}
	}
	return sortedObject(members), nil
}

func (d *Decoder) member() error {
	token, err := d.scalar()
	if err != nil {
		return err
	}
	offset := int(d.InputOffset()) - len(token)
	v, err := d.Decode()
	d.members = append(d.members, placed{Member{unquote(token), v}, offset})
	return err
}

func (d *Decoder) array() (Value, error) {
	base := len(d.items)
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != jsontext.KindEndArray {
		var item Value
		item, err = d.Decode()
		d.items = append(d.items, item)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	items := append([]Value{}, d.items[base:]...)
	d.items = d.items[:base]
	return Array(items...), err
}

// scalar returns the next token as the text spells it.
func (d *Decoder) scalar() (string, error) {
	token, err := d.ReadValue()
	end := int(d.InputOffset())
	return d.text[end-len(token) : end], err
}

func unquote(token string) string {
	if !strings.Contains(token, `\`) && utf8.ValidString(token) {
		return token[1 : len(token)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, token) // It only reports having put U+FFFD for what is not Unicode.
	return string(text)
}
