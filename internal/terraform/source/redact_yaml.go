package source

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/lazyregexp"
)

var (
	// yamlProperties matches the anchor and the tag of a node, and all up to its content.
	yamlProperties = lazyregexp.New(`^(?:[&!]\S*\s+(?:#.*\s+)*)*`)
	yamlQuoted     = lazyregexp.New(`^(?:"(?:[^"\\]|\\(?s:.))*"|'(?:[^']|'')*')`)
	yamlHeader     = lazyregexp.New(`^[|>].*`)
	// yamlRemark matches what is free text between scalars: that of a comment or a tag.
	yamlRemark = lazyregexp.New(`#.*|!\S*`)
)

// literalsOfYAML finds what to hide in YAML.
func literalsOfYAML(src []byte) ([]span, bool) {
	f := yamlFile{src: src, lines: []int{len(src) - len(bytes.TrimPrefix(src, []byte("\ufeff")))}}
	for i, b := range src {
		if b == '\n' {
			f.lines = append(f.lines, i+1)
		}
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			f.skipTo(len(src))
			return f.spans, errors.Is(err, io.EOF)
		}
		if !f.visit(&document, false) {
			return nil, false
		}
	}
}

// yamlFile is one as redaction goes through it, from its start to its end.
type yamlFile struct {
	src []byte
	// lines holds the offset of each, and done that of the end of the last scalar.
	lines []int
	done  int
	spans []span
}

// visit reports whether it found each scalar below a node where the parser says that it is.
func (f *yamlFile) visit(node *yaml.Node, isKey bool) bool {
	for i, child := range node.Content {
		if !f.visit(child, node.Kind == yaml.MappingNode && i%2 == 0) {
			return false
		}
	}
	const quoted, block = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle, yaml.LiteralStyle | yaml.FoldedStyle
	if node.Kind != yaml.ScalarNode || node.Value == "" && node.Style&quoted == 0 {
		return true
	}
	start, found := f.offset(node)
	if !found {
		return false
	}
	start += len(yamlProperties.Find(f.src[start:]))
	if node.Style&block != 0 {
		start += len(yamlHeader.Find(f.src[start:]))
	}
	f.skipTo(start)
	var s span
	if node.Style&quoted != 0 {
		f.done += len(yamlQuoted.Find(f.src[start:]))
		s, found = span{start + 1, f.done - 1}, f.done > start
	} else {
		found = f.skipWords(node.Value)
		s = span{start, f.done}
	}
	if !isKey && node.Value != "~" && !aboutEdit(node.Value) && !onlyReference.MatchString(node.Value) {
		f.spans = append(f.spans, s)
	}
	return found
}

// offset returns where a node starts. The parser counts columns in characters.
func (f *yamlFile) offset(node *yaml.Node) (at int, found bool) {
	if node.Line > len(f.lines) {
		return 0, false
	}
	at = f.lines[node.Line-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(f.src[at:])
		at += size
	}
	return at, at >= f.done
}

// skipTo goes past what is between two scalars.
func (f *yamlFile) skipTo(end int) {
	for _, match := range yamlRemark.FindAllIndex(f.src[f.done:end], -1) {
		f.spans = append(f.spans, span{f.done + match[0] + 1, f.done + match[1]})
	}
	f.done = end
}

// skipWords goes past a scalar that has no escapes, and so differs from its value only in space.
func (f *yamlFile) skipWords(value string) (found bool) {
	for word := range strings.FieldsSeq(value) {
		rest, ok := bytes.CutPrefix(bytes.TrimLeftFunc(f.src[f.done:], unicode.IsSpace), []byte(word))
		if !ok {
			return false
		}
		f.done = len(f.src) - len(rest)
	}
	return true
}
