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
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/xslices"
)

// ErrLayout is the error for a text that cannot be given a value without being written anew.
var ErrLayout = errors.New("its encoding, anchors or layout would force a rewrite of the whole file")

// Text is a stream of documents. Empty ones do not count.
type Text struct {
	Source    []byte
	Documents []jsondoc.Value
	roots     []*yaml.Node
	// lines holds the offset at which each line starts.
	lines []int
}

const byteOrderMark = "\ufeff"

// Parse reads a text in UTF-8, as kubectl does.
func Parse(source []byte) (*Text, error) {
	documents, err := snapshot.Documents("", bytes.NewReader(source), "")
	if err != nil || !utf8.Valid(source) {
		return nil, ErrLayout
	}
	t := &Text{Source: source, Documents: xslices.Map(documents, func(d snapshot.Document) jsondoc.Value { return d.Value })}
	for decoder := yaml.NewDecoder(bytes.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, ErrLayout
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			t.roots = append(t.roots, root)
		}
	}
	t.lines = []int{len(source) - len(bytes.TrimPrefix(source, []byte(byteOrderMark)))}
	for _, end := range lineBreak.FindAllIndex(source, -1) {
		t.lines = append(t.lines, end[1])
	}
	if len(t.roots) != len(t.Documents) || bytes.ContainsAny(bytes.ReplaceAll(source, []byte("\r\n"), nil), "\r\u0085\u2028\u2029") {
		return nil, ErrLayout
	}
	return t, nil
}

// Update returns the text in which one document has a new value, and every other has its old one.
// A null is written as one. Where an anchor's value changes and an alias's must not, the alias gives way to the old value.
func (t *Text) Update(document int, want jsondoc.Value) (*Text, error) {
	all := slices.Clone(t.Documents)
	all[document] = want
	// Each splice settles one difference, and is read back before the next is worked out.
	for range size(want) + size(t.Documents[document]) {
		if t.Documents[document].Equal(want) {
			break
		}
		source := t.change(slot{value: t.roots[document]}, t.Documents[document], want)
		if source == nil {
			return nil, ErrLayout
		}
		var err error
		if t, err = Parse(source); err != nil || len(t.Documents) != len(all) {
			return nil, ErrLayout
		}
	}
	return t.holding(all)
}

// Append returns the text with more documents at its end.
func (t *Text) Append(documents ...jsondoc.Value) (*Text, error) {
	source := slices.Clone(t.Source)
	if len(source) > 0 && !bytes.HasSuffix(source, []byte("\n")) {
		source = append(source, t.newline()...)
	}
	if !bytes.HasSuffix(bytes.TrimSpace(source), []byte("\n---")) {
		source = append(source, "---"+t.newline()...)
	}
	longer, err := Parse(append(source, t.Like(documents...)...))
	if err != nil {
		return nil, err
	}
	return longer.holding(slices.Concat(t.Documents, documents))
}

// Like returns documents with the indentation and the line ends of t.
func (t *Text) Like(documents ...jsondoc.Value) []byte {
	texts := xslices.Map(documents, func(v jsondoc.Value) []byte { return []byte(t.block(v, 0) + t.newline()) })
	return bytes.Join(texts, []byte("---"+t.newline()))
}

func (t *Text) holding(documents []jsondoc.Value) (*Text, error) {
	if !slices.EqualFunc(t.Documents, documents, jsondoc.Value.Equal) {
		return nil, ErrLayout
	}
	return t, nil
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
func (t *Text) Scalars(match func(key string, v jsondoc.Value) bool) (texts []string) {
	var visit func(s slot, v jsondoc.Value)
	visit = func(s slot, v jsondoc.Value) {
		if match(s.name(), v) {
			for _, span := range t.scalars(s.value, false) {
				texts = append(texts, string(t.Source[span.start:span.end]))
			}
			return
		}
		for _, child := range s.children() {
			visit(child, v.Child(child.step()))
		}
	}
	for i, root := range t.roots {
		visit(slot{value: root}, t.Documents[i])
	}
	return texts
}
