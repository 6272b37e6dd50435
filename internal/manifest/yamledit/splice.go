package yamledit

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Each method here returns the source after one splice, or nil if there is none to make.

func (t *textPart) splice(s span, text string) []byte {
	return slices.Concat(t.source[:s.start], []byte(text), t.source[s.end:])
}

// change settles the first difference between the value of a slot and the wanted one.
func (t *textPart) change(s slot, have, want jsondoc.Value) []byte {
	switch {
	case have.Type() != want.Type(), len(s.value.Content) == 0, want.Len() == 0:
		return t.replace(s, want)
	case want.Type() == jsondoc.TypeArray:
		return t.changeSequence(s.children(), have.Items(), want.Items())
	}
	return t.changeMapping(s.children(), have, want)
}

func (t *textPart) changeSequence(items []slot, have, want []jsondoc.Value) []byte {
	i := 0
	for i < min(len(have), len(want)) && have[i].Equal(want[i]) {
		i++
	}
	switch {
	case i == len(have), len(want) > len(have) && slices.ContainsFunc(want[i:], have[i].Equal):
		return t.insert(items, i, jsondoc.Array(want[i]))
	case i == len(want), len(have) > 1 && slices.ContainsFunc(have[i:], want[i].Equal):
		return t.remove(items, i)
	}
	return t.change(items[i], have[i], want[i])
}

// changeMapping goes in the order of the text, in which an anchor precedes its aliases.
func (t *textPart) changeMapping(entries []slot, have, want jsondoc.Value) []byte {
	for _, e := range entries {
		if key := e.name(); want.Has(key) && !have.Field(key).Equal(want.Field(key)) {
			return t.change(e, have.Field(key), want.Field(key))
		}
	}
	if i := slices.IndexFunc(entries, func(e slot) bool { return have.Has(e.name()) && !want.Has(e.name()) }); i >= 0 && len(entries) > 1 {
		return t.remove(entries, i)
	}
	for key, v := range want.Fields() {
		if !have.Has(key) || !have.Field(key).Equal(v) { // The second is a key that comes from a merge.
			return t.insert(entries, placeFor(key, entries), jsondoc.Object(jsondoc.Fields{key: v}))
		}
	}
	return nil
}

// placeFor returns the index for a new key: the last, unless the keys are sorted. It is never the
// first, as the comment above that may be about the whole mapping. Kustomize has an order of its own, with patches late.
func placeFor(key string, entries []slot) int {
	fields := jsondoc.Fields{key: {}}
	for _, e := range entries {
		fields[e.name()] = jsondoc.Value{}
	}
	sorted := xslices.Map(slot{value: manifest.Node(jsondoc.Object(fields), "")}.children(), slot.name)
	i := slices.Index(sorted, key)
	if i > 0 && key != "patches" && slices.Equal(slices.Delete(sorted, i, i+1), xslices.Map(entries, slot.name)) {
		return i
	}
	return len(entries)
}

// insert puts the one entry or item of a collection before the sibling with an index, or after all.
func (t *textPart) insert(siblings []slot, i int, one jsondoc.Value) []byte {
	neighbour := siblings[max(i-1, 0)]
	at := t.extent(neighbour)
	if !isFlow(neighbour.parent) {
		column := t.column(at.start)
		if i == 0 {
			return t.splice(span{at.start, at.start}, t.block(one, column)+t.lineAt(column))
		}
		end := t.lineEnd(at.end)
		return t.splice(span{end, end}, t.lineAt(column)+t.block(one, column))
	}
	gap, text := " ", t.flowPart(one, neighbour)
	if t.startsLine(at.start) {
		gap = t.newline + t.indentation(at.start)
	}
	switch rest := string(t.source[at.end:t.lineEnd(at.end)]); {
	case i == 0:
		return t.splice(span{at.start, at.start}, text+","+gap)
	case gap == " " || !strings.HasPrefix(strings.TrimLeft(rest, ", \t"), "#"):
		return t.splice(span{at.end, at.end}, ","+gap+text)
	case strings.HasPrefix(strings.TrimSpace(rest), ","): // The comment stays with the neighbour.
		return t.splice(span{at.end, at.end + len(rest)}, rest+gap+text+",")
	default:
		return t.splice(span{at.end, at.end + len(rest)}, ","+rest+gap+text)
	}
}

// remove takes out one of several siblings. Its comments stay, on lines of their own.
func (t *textPart) remove(siblings []slot, i int) []byte {
	s, last := siblings[i], i == len(siblings)-1
	at := t.extent(s)
	column := t.column(at.start)
	switch {
	case isFlow(s.parent) && last:
		at.start = t.extent(siblings[i-1]).end
	case isFlow(s.parent), !t.startsLine(at.start) && !last: // The next one takes its place after the dash.
		at.end = t.extent(siblings[i+1]).start
	default:
		at.end = t.lineEnd(at.end)
	}
	kept := t.commentLines(s, at, column)
	switch {
	case isFlow(s.parent) && kept != "":
		return t.splice(at, " "+kept)
	case isFlow(s.parent), !t.startsLine(at.start):
		return t.splice(at, kept)
	case kept != "":
		return t.splice(at, strings.TrimRight(kept, " \r\n"))
	case at.end == len(t.source):
		return bytes.TrimRight(t.source[:at.start], " \r\n")
	}
	return t.splice(span{t.lineStart(at.start), at.end + bytes.IndexByte(t.source[at.end:], '\n') + 1}, "")
}

// commentLines returns the comments in a span, each followed by a new line up to a column.
func (t *textPart) commentLines(s slot, at span, column int) (text string) {
	for _, c := range t.comments(s, at) {
		text += c + t.lineAt(column)
	}
	return text
}

// replace writes another value in a slot.
func (t *textPart) replace(s slot, want jsondoc.Value) []byte {
	old, at := s.value, t.span(s.value)
	inline := old.Kind == yaml.ScalarNode && !isBlockScalar(old) || old.Kind == yaml.AliasNode || isFlow(old)
	switch {
	case isBlockScalar(old) && want.Type() == jsondoc.TypeString && at.end > t.lineEnd(at.start):
		return t.splice(at, t.literal(at, want.Text()))
	case isFlow(s.parent), inline && want.Len() == 0:
		text := t.flow(want, s)
		if at.start == at.end { // A key with no value.
			text = " " + text
		}
		return t.splice(at, t.commentLines(s, at, t.column(at.start))+text)
	case s.parent == nil:
		return t.splice(at, t.commentLines(s, at, 0)+t.block(want, 0))
	}
	one := jsondoc.Array(want)
	if s.key != nil {
		one = jsondoc.Object(jsondoc.Fields{s.name(): want})
	}
	at = t.extent(s)
	at.end = t.lineEnd(at.end)
	column := t.column(at.start)
	return t.splice(at, t.commentLines(s, at, column)+t.block(one, column))
}
