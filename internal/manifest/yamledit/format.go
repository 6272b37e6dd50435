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

func (t *Text) newline() string {
	if bytes.Contains(t.Source, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// lineAt returns a line break, and the spaces up to a column.
func (t *Text) lineAt(column int) string { return t.newline() + strings.Repeat(" ", column) }

// stepOf returns by how much the first block of a kind is indented below its key.
func (t *Text) stepOf(kind yaml.Kind) (step int, found bool) {
	var queue []slot
	for _, root := range t.roots {
		queue = append(queue, slot{value: root})
	}
	for ; len(queue) > 0; queue = append(queue[1:], queue[0].children()...) {
		if s := queue[0]; s.key != nil && s.value.Kind == kind && !isFlow(s.value) {
			return t.column(t.extent(s.children()[0]).start) - (s.key.Column - 1), true
		}
	}
	return 0, false
}

func (t *Text) encode(n *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	step, _ := t.stepOf(yaml.MappingNode)
	encoder.SetIndent(max(step, 2))
	if step, found := t.stepOf(yaml.SequenceNode); found && step == 0 {
		encoder.CompactSeqIndent()
	}
	if err := cmp.Or(encoder.Encode(n), encoder.Close()); err != nil {
		panic(err) // Every node is well formed, and a builder takes all.
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// continued returns a text whose lines after the first are indented.
func (t *Text) continued(text, indentation string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = indentation + line
		}
	}
	return strings.Join(lines, t.newline())
}

// block returns a value in block style, for a place that starts at a column.
func (t *Text) block(v jsondoc.Value, column int) string {
	return t.continued(t.encode(manifest.Node(v, "")), strings.Repeat(" ", column))
}

// safeUnquoted matches text that is the same without quotes, in a block, and is no number or keyword.
var safeUnquoted = lazyregexp.New(`^(?:\d+(?:[smh%]|[A-Z]i)|[\w./-]+=[\w./-]*:\w+)$`)

// flow returns a value for one line, or in JSON that is spread over lines. It has the quotes of the value in a slot.
func (t *Text) flow(v jsondoc.Value, like slot) string {
	if source := bytes.TrimPrefix(t.Source, []byte(byteOrderMark)); json.Valid(source) {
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

func (t *Text) json(v jsondoc.Value, at int) string {
	if !t.startsLine(at) || len(t.roots[0].Content) == 0 {
		return v.String()
	}
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(v.String()), "", t.indentation(t.offset(t.roots[0].Content[0]))) // It is JSON.
	return t.continued(text.String(), t.indentation(at))
}

// flowPart returns the one entry or item of a collection, as a neighbour in a flow collection is written.
func (t *Text) flowPart(one jsondoc.Value, neighbour slot) string {
	if neighbour.key == nil {
		return t.flow(one.Get("0"), neighbour)
	}
	key := one.Keys()[0]
	return t.flow(jsondoc.String(key), slot{parent: neighbour.parent, value: neighbour.key}) + ": " + t.flow(one.Field(key), neighbour)
}

var blockHeader = lazyregexp.New(`^[|>][\d+-]*`)

// literal returns another text for the block scalar in a span, with the same indentation and any comment on its header.
func (t *Text) literal(old span, text string) string {
	first := t.lineEnd(old.start)
	header := "|-"
	if strings.HasSuffix(text, "\n") {
		header = "|"
	}
	body := t.Source[first:old.end]
	indentation := t.indentation(old.end - len(bytes.TrimLeft(body, " \r\n")))
	return header + string(t.Source[t.skip(old.start, blockHeader):first]) + t.continued("\n"+strings.TrimSuffix(text, "\n"), indentation)
}
