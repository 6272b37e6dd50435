package yamledit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
)

// This file writes new values in the manner of the text around them.

// style is how a text is laid out.
type style struct {
	newline string
	indent  int
	// compact is set if the dashes of a sequence are not indented below its key.
	compact bool
}

func styleOf(source []byte, parts []textPart) style {
	mapping, _ := stepOf(parts, yaml.MappingNode)
	sequence, found := stepOf(parts, yaml.SequenceNode)
	s := style{newline: "\n", indent: max(mapping, 2), compact: found && sequence == 0}
	if bytes.Contains(source, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	return s
}

// stepOf returns by how much the first block of a kind is indented below its key.
func stepOf(parts []textPart, kind yaml.Kind) (step int, found bool) {
	type located struct {
		slot
		in *textPart
	}
	var queue []located
	for i, t := range parts {
		for _, root := range t.roots {
			queue = append(queue, located{slot{value: root}, &parts[i]})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		s, t := queue[0].slot, queue[0].in
		if s.key != nil && s.value.Kind == kind && !isFlow(s.value) {
			return t.column(t.extent(s.children()[0]).start) - (s.key.Column - 1), true
		}
		for _, child := range s.children() {
			queue = append(queue, located{child, t})
		}
	}
	return 0, false
}

// lineAt returns a line break, and the spaces up to a column.
func (s style) lineAt(column int) string { return s.newline + strings.Repeat(" ", column) }

func (s style) encode(n *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(s.indent)
	if s.compact {
		encoder.CompactSeqIndent()
	}
	if err := cmp.Or(encoder.Encode(n), encoder.Close()); err != nil {
		panic(err) // Every node is well formed, and a builder takes all.
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// continued returns a text whose lines after the first are indented.
func (s style) continued(text, indentation string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = indentation + line
		}
	}
	return strings.Join(lines, s.newline)
}

// block returns a value in block style, for a place that starts at a column.
func (s style) block(v jsondoc.Value, column int) string {
	return s.continued(s.encode(manifest.Node(v, "")), strings.Repeat(" ", column))
}

// safeUnquoted matches text that is the same without quotes, in a block, and is no number or keyword.
var safeUnquoted = lazyregexp.New(`^(?:\d+(?:[smh%]|[A-Z]i)|[\w./-]+=[\w./-]*:\w+)$`)

// flow returns a value for one line, or in JSON that is spread over lines. It has the quotes of the value in a slot.
func (t *textPart) flow(v jsondoc.Value, like slot) string {
	if source := bytes.TrimPrefix(t.source, []byte(byteOrderMark)); json.Valid(source) {
		return t.json(v, t.extent(like).start)
	}
	n := manifest.Node(v, "")
	quotes := like.value.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	switch {
	case v.Type() != jsondoc.TypeString:
		n.Style = yaml.FlowStyle
	case strings.Contains(v.Text(), "\n"):
		n.Style = yaml.DoubleQuotedStyle
	case quotes != 0:
		n.Style = quotes
	case !isFlow(like.parent) && safeUnquoted.MatchString(v.Text()):
		n.Style = 0
	}
	return t.encode(n)
}

func (t *textPart) json(v jsondoc.Value, at int) string {
	if !t.startsLine(at) || len(t.roots[0].Content) == 0 {
		return v.String()
	}
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(v.String()), "", t.indentation(t.offset(t.roots[0].Content[0]))) // It is JSON.
	return t.continued(text.String(), t.indentation(at))
}

// flowPart returns the one entry or item of a collection, as a neighbour in a flow collection is written.
func (t *textPart) flowPart(one jsondoc.Value, neighbour slot) string {
	if neighbour.key == nil {
		return t.flow(one.Get("0"), neighbour)
	}
	key := one.Keys()[0]
	return t.flow(jsondoc.String(key), slot{parent: neighbour.parent, value: neighbour.key}) + ": " + t.flow(one.Field(key), neighbour)
}

var blockHeader = lazyregexp.New(`^[|>][\d+-]*`)

// literal returns another text for the block scalar in a span, with the same indentation and any comment on its header.
func (t *textPart) literal(old span, text string) string {
	first := t.lineEnd(old.start)
	header := "|-"
	if strings.HasSuffix(text, "\n") {
		header = "|"
	}
	body := t.source[first:old.end]
	indentation := t.indentation(old.end - len(bytes.TrimLeft(body, " \r\n")))
	return header + string(t.source[t.skip(old.start, blockHeader):first]) + t.continued("\n"+strings.TrimSuffix(text, "\n"), indentation)
}
