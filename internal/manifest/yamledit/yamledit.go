// Package yamledit changes values in YAML or JSON that somebody wrote. It takes positions from the
// parser and splices the text, so comments, order, indentation, quotes and line ends stay.
package yamledit

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/xslices"
)

// ErrLayout is the error for a text that cannot be given a value without being written anew.
var ErrLayout = errors.New("its encoding, anchors or layout would force a rewrite of the whole file")

// Text is a stream of documents. Empty ones do not count.
type Text struct {
	Source    []byte
	Documents []jsondoc.Value
	// parts make up Source. An edit parses only its own part again, so that its cost does not grow with the stream.
	parts []textPart
	style style
}

// textPart is one or more documents that can be parsed without the others.
type textPart struct {
	style
	source    []byte
	documents []jsondoc.Value
	roots     []*yaml.Node
	// lines holds the offset at which each line starts.
	lines []int
}

const byteOrderMark = "\ufeff"

var documentStart = lazyregexp.New(`\n---\s`)

// Parse reads a text in UTF-8, as kubectl does.
func Parse(source []byte) (*Text, error) {
	starts := xslices.Map(documentStart.FindAllIndex(source, -1), func(match []int) int { return match[0] + 1 })
	parts, err := parseParts(source, starts)
	if err != nil { // An alias or a directive may tie two documents together.
		parts, err = parseParts(source, nil)
	}
	if err != nil {
		return nil, err
	}
	return joined(parts, styleOf(source, parts)), nil
}

// parseParts cuts a source at some offsets, and parses each part.
func parseParts(source []byte, cuts []int) (parts []textPart, _ error) {
	start := 0
	for _, end := range append(cuts, len(source)) {
		part, err := parsePart(source[start:end])
		if err != nil {
			return nil, err
		}
		parts, start = append(parts, part), end
	}
	return parts, nil
}

func parsePart(source []byte) (textPart, error) {
	documents, err := snapshot.Documents("", bytes.NewReader(source), "")
	if err != nil || !utf8.Valid(source) {
		return textPart{}, ErrLayout
	}
	t := textPart{source: source, documents: xslices.Map(documents, func(d snapshot.Document) jsondoc.Value { return d.Value })}
	for decoder := yaml.NewDecoder(bytes.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return textPart{}, ErrLayout
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			t.roots = append(t.roots, root)
		}
	}
	t.lines = []int{len(source) - len(bytes.TrimPrefix(source, []byte(byteOrderMark)))}
	for _, end := range lineBreak.FindAllIndex(source, -1) {
		t.lines = append(t.lines, end[1])
	}
	if len(t.roots) != len(t.documents) || bytes.ContainsAny(bytes.ReplaceAll(source, []byte("\r\n"), nil), "\r\u0085\u2028\u2029") {
		return textPart{}, ErrLayout
	}
	return t, nil
}

func joined(parts []textPart, s style) *Text {
	return &Text{
		Source:    bytes.Join(xslices.Map(parts, func(t textPart) []byte { return t.source }), nil),
		Documents: xslices.FlatMap(parts, func(t textPart) []jsondoc.Value { return t.documents }),
		parts:     parts, style: s,
	}
}

// Update returns the text in which one document has a new value, and every other has its old one.
// A null is written as one. Where an anchor's value changes and an alias's must not, the alias gives way to the old value.
func (t *Text) Update(document int, want jsondoc.Value) (*Text, error) {
	i := 0
	for ; document >= len(t.parts[i].documents); i++ {
		document -= len(t.parts[i].documents)
	}
	part, all := t.parts[i], slices.Clone(t.parts[i].documents)
	all[document] = want
	// Each splice settles one difference, and is read back before the next is worked out.
	for range size(want) + size(part.documents[document]) {
		if part.documents[document].Equal(want) {
			break
		}
		part.style = t.style
		source := part.change(slot{value: part.roots[document]}, part.documents[document], want)
		if source == nil {
			return nil, ErrLayout
		}
		var err error
		if part, err = parsePart(source); err != nil || len(part.documents) != len(all) {
			return nil, ErrLayout
		}
	}
	return t.replacing(i, all, part)
}

// Append returns the text with more documents at its end.
func (t *Text) Append(documents ...jsondoc.Value) (*Text, error) {
	last := len(t.parts) - 1
	source := slices.Clone(t.parts[last].source)
	if len(source) > 0 && !bytes.HasSuffix(source, []byte("\n")) {
		source = append(source, t.style.newline...)
	}
	if !bytes.HasSuffix(bytes.TrimSpace(t.Source), []byte("\n---")) {
		source = append(source, "---"+t.style.newline...)
	}
	longer, err := Parse(append(source, t.Like(documents...)...))
	if err != nil {
		return nil, err
	}
	return t.replacing(last, slices.Concat(t.parts[last].documents, documents), longer.parts...)
}

// Like returns documents with the indentation and the line ends of t.
func (t *Text) Like(documents ...jsondoc.Value) []byte {
	texts := xslices.Map(documents, func(v jsondoc.Value) []byte { return []byte(t.style.block(v, 0) + t.style.newline) })
	return bytes.Join(texts, []byte("---"+t.style.newline))
}

// replacing returns the text with other parts in the place of one, if those hold the wanted documents.
func (t *Text) replacing(i int, want []jsondoc.Value, parts ...textPart) (*Text, error) {
	if !slices.EqualFunc(joined(parts, t.style).Documents, want, jsondoc.Value.Equal) {
		return nil, ErrLayout
	}
	return joined(slices.Concat(t.parts[:i], parts, t.parts[i+1:]), t.style), nil
}

func size(v jsondoc.Value) int {
	n := 1
	for _, child := range v.Children() {
		n += size(child)
	}
	return n
}

// Scalars returns the text, as it is written, of each scalar within the values that match.
// Match is also given the key of a value, which is "" for a document or an item.
func (t *Text) Scalars(match func(key string, v jsondoc.Value) bool) []string {
	return xslices.FlatMap(t.parts, func(part textPart) []string { return part.matching(match) })
}

func (t *textPart) matching(match func(key string, v jsondoc.Value) bool) (texts []string) {
	var visit func(s slot, v jsondoc.Value)
	visit = func(s slot, v jsondoc.Value) {
		if match(s.name(), v) {
			for _, span := range t.scalars(s.value, false) {
				texts = append(texts, string(t.source[span.start:span.end]))
			}
			return
		}
		for _, child := range s.children() {
			visit(child, v.Child(child.step()))
		}
	}
	for i, root := range t.roots {
		visit(slot{value: root}, t.documents[i])
	}
	return texts
}
