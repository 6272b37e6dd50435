package jsondoc

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Parse reads one JSON document. It accepts what package json does, and has its errors.
func Parse(data []byte) (Value, error) {
	d := NewDecoder(bytes.NewBuffer(data), len(data))
	v, err := d.Decode()
	if err != nil || len(bytes.TrimLeft(d.UnreadBuffer(), " \t\r\n")) > 0 {
		return Value{}, json.Unmarshal(data, new(json.RawMessage))
	}
	return v, nil
}

// Decoder builds values from tokens. They do not keep its input in memory.
type Decoder struct {
	*jsontext.Decoder
	// Guard may be nil. The last of two fields with one key then wins.
	Guard Guard
	// recent holds short strings that have no escape, by their hash, so that a fleet's documents share their keys and enum values.
	recent []string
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

// NewDecoder returns a decoder for r, which has about this many bytes.
func NewDecoder(r io.Reader, size int) *Decoder {
	// Sorting an object shows its repeated keys. The library would keep a set of them.
	tokens := jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &Decoder{Decoder: tokens, recent: make([]string, min(size/64+1, 4096))}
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
	token, err := d.ReadValue()
	switch {
	case err != nil, kind == jsontext.KindNull:
		return Value{}, err
	case kind == jsontext.KindString:
		return String(d.unquote(token)), nil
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
	token, err := d.ReadValue()
	if err != nil {
		return err
	}
	key, offset := d.unquote(token), int(d.InputOffset())-len(token)
	v, err := d.Decode()
	if n := len(d.members); n == cap(d.members) { // append would grow a huge object in small steps, and leave five times its size behind.
		d.members = append(make([]placed, 0, max(2*n, 16)), d.members...)
	}
	d.members = append(d.members, placed{Member{key, v}, offset})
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

func (d *Decoder) unquote(token []byte) string {
	const longest = 40 // IDs and the like seldom repeat.
	raw, slot := token[1:len(token)-1], new(string)
	if len(raw) <= longest {
		slot = &d.recent[uint32(maphash.Bytes(seed, raw))%uint32(len(d.recent))]
	}
	switch {
	case *slot == string(raw):
	case bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw):
		*slot = string(raw)
	default:
		text, _ := jsontext.AppendUnquote(nil, token) // It only reports having put U+FFFD for what is not Unicode.
		return string(text)
	}
	return *slot
}

var seed = maphash.MakeSeed()
