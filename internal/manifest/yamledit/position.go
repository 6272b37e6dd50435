package yamledit

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// The parser tells where a node starts. This file finds where it ends.

// slot is a document, an entry of a mapping or an item of a sequence.
type slot struct {
	// parent is nil for a document, and key for all but an entry.
	parent, key, value *yaml.Node
	index              int
}

func (s slot) children() (all []slot) {
	n := s.value
	if n.Kind == yaml.SequenceNode {
		for i, item := range n.Content {
			all = append(all, slot{n, nil, item, i})
		}
		return all
	}
	for pair := range slices.Chunk(n.Content, 2) {
		all = append(all, slot{n, pair[0], pair[1], len(all)})
	}
	return all
}

func (s slot) name() string {
	if s.key == nil {
		return ""
	}
	return s.key.Value
}

func (s slot) step() string {
	if s.key == nil {
		return strconv.Itoa(s.index)
	}
	return s.key.Value
}

func isFlow(n *yaml.Node) bool { return n != nil && n.Style&yaml.FlowStyle != 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// span is a range of bytes.
type span struct{ start, end int }

var (
	lineBreak = lazyregexp.New(`\n`)
	// properties matches a node's anchor and tag, and filler what may stand between the parts of a flow collection.
	properties   = lazyregexp.New(`^(?:[&!][^\s,\]}]*\s*)*`)
	filler       = lazyregexp.New(`^(?:[\s,]|#.*)*`)
	quotedScalar = lazyregexp.New(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	comment      = lazyregexp.New(`#[^\r\n]*`)
)

// offset returns where a node starts, with its anchor and tag.
func (t *textPart) offset(n *yaml.Node) int {
	at := t.lines[min(n.Line, len(t.lines))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRune(t.source[at:])
		at += size
	}
	return at
}

func (t *textPart) skip(at int, pattern *lazyregexp.Regexp) int {
	return at + len(pattern.Find(t.source[at:]))
}

// span returns that of a node, without its anchor and tag.
func (t *textPart) span(n *yaml.Node) span {
	start := t.skip(t.offset(n), properties)
	end := start
	switch {
	case n.Kind == yaml.AliasNode:
		end += len("*" + n.Value)
	case isFlow(n) && len(n.Content) == 0:
		end = t.skip(start+1, filler) + 1
	case isFlow(n):
		end = t.skip(t.span(n.Content[len(n.Content)-1]).end, filler) + 1
	case n.Kind != yaml.ScalarNode:
		end = t.span(n.Content[len(n.Content)-1]).end
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		end = t.skip(start, quotedScalar)
	case isBlockScalar(n):
		end = t.pastWords(t.lineEnd(start), n.Value)
		end = t.lineEnd(end)
	case n.Value == "":
		return span{t.offset(n), t.offset(n)}
	default:
		end = t.pastWords(start, n.Value)
	}
	return span{start, min(end, len(t.source))}
}

// pastWords returns the end of a text that may be folded over lines.
func (t *textPart) pastWords(at int, text string) int {
	for word := range strings.FieldsSeq(text) {
		at += max(bytes.Index(t.source[at:], []byte(word))+len(word), 0)
	}
	return at
}

// extent returns the span of a slot: from its key or its dash to the end of its value.
func (t *textPart) extent(s slot) span {
	start := t.offset(s.value)
	switch {
	case s.key != nil:
		start = t.offset(s.key)
	case s.parent != nil && !isFlow(s.parent):
		start = t.dashBefore(start)
	}
	return span{start, t.span(s.value).end}
}

// dashBefore returns the dash of the item whose value starts at an offset, which may be on a later line.
func (t *textPart) dashBefore(at int) int {
	for at > 0 {
		start := t.lineStart(at)
		code, _, _ := bytes.Cut(t.source[start:at], []byte("#"))
		if i := bytes.LastIndexByte(code, '-'); i >= 0 {
			return start + i
		}
		at = start - 1
	}
	return 0
}

func (t *textPart) lineStart(at int) int {
	i, found := slices.BinarySearch(t.lines, at)
	if !found {
		i = max(i-1, 0)
	}
	return min(t.lines[i], at)
}

// lineEnd returns the offset of the next line break, or of the end of the text.
func (t *textPart) lineEnd(at int) int {
	if i := bytes.IndexAny(t.source[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(t.source)
}

func (t *textPart) column(at int) int { return utf8.RuneCount(t.source[t.lineStart(at):at]) }

// startsLine reports whether only white space precedes an offset on its line.
func (t *textPart) startsLine(at int) bool {
	return len(bytes.TrimSpace(t.source[t.lineStart(at):at])) == 0
}

// indentation returns that of the line that has an offset.
func (t *textPart) indentation(at int) string {
	line := string(t.source[t.lineStart(at):t.lineEnd(at)])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// scalars returns the spans of those in a node, in order. Of a block scalar that is the text below its header.
func (t *textPart) scalars(n *yaml.Node, keys bool) (all []span) {
	if n.Kind == yaml.ScalarNode {
		s := t.span(n)
		if isBlockScalar(n) {
			s.start = t.lineEnd(s.start)
		}
		return []span{s}
	}
	for i, child := range n.Content {
		if keys || n.Kind == yaml.SequenceNode || i%2 == 1 {
			all = append(all, t.scalars(child, keys)...)
		}
	}
	return all
}

// comments returns those in a span around a slot.
func (t *textPart) comments(s slot, around span) (all []string) {
	text := slices.Clone(t.source[around.start:around.end])
	spans := t.scalars(s.value, true)
	if s.key != nil {
		spans = append(spans, t.span(s.key))
	}
	for _, scalar := range spans {
		for i := max(scalar.start, around.start); i < min(scalar.end, around.end); i++ {
			text[i-around.start] = '\n'
		}
	}
	return append(comment.FindAllString(string(text), -1), embeddedComments(s.value)...)
}

// embeddedComments returns those in the block scalars of a node that are YAML themselves, as inline patches are.
func embeddedComments(n *yaml.Node) (all []string) {
	if !isBlockScalar(n) {
		return xslices.FlatMap(n.Content, embeddedComments)
	}
	if inner, err := parsePart([]byte(n.Value)); err == nil && len(inner.roots) == 1 && len(inner.roots[0].Content) > 0 {
		all = inner.comments(slot{value: inner.roots[0]}, span{0, len(inner.source)})
	}
	return all
}
