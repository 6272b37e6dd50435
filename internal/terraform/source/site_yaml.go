package source

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// yaml follows a path through a YAML file.
func (t tracer) yaml(in *instance, file string, src []byte, path []string) {
	var document yaml.Node
	if yaml.Unmarshal(src, &document) == nil && len(document.Content) == 1 {
		t.yamlNode(in, file, document.Content[0], path)
	}
}

func (t tracer) yamlNode(in *instance, file string, node *yaml.Node, path []string) {
	line := func(n *yaml.Node) hcl.Range { return hcl.Range{Filename: file, Start: hcl.Pos{Line: n.Line}} }
	switch t.steps++; {
	case t.steps > mostSteps:
	case node.Kind == yaml.AliasNode:
		t.yamlNode(in, file, node.Alias, path)
		t.offer(in, yamlScalar{file, node}, path)
	case node.Kind == yaml.ScalarNode && (len(path) == 0 || node.Tag == "!!null"):
		t.offer(in, yamlScalar{file, node}, path)
	case len(path) == 0:
	case node.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(node.Content) {
			t.yamlNode(in, file, node.Content[i], path[1:])
		}
	case node.Kind == yaml.MappingNode:
		var merged []*yaml.Node
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == path[0] {
				t.through(in, line(pair[0]), path[0]).yamlNode(in, file, pair[1], path[1:])
				return
			}
			if pair[0].Tag == "!!merge" && pair[1].Alias != nil {
				merged = append(merged, pair[1].Alias)
			}
		}
		t.through(in, line(node), path[0]).offer(in, yamlEntry{file, path[0], node}, path[1:])
		for _, defaults := range merged {
			t.yamlNode(in, file, defaults, path)
		}
	}
}

// offset returns where a node starts. Its column counts characters, and no byte order mark.
func offset(src []byte, node *yaml.Node) int {
	at := len(src) - len(bytes.TrimPrefix(src, []byte("\ufeff")))
	for range node.Line - 1 {
		at += bytes.IndexByte(src[at:], '\n') + 1
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(src[at:])
		at += size
	}
	return at
}

// plainWord matches what needs no quotes, of the words and address ranges that akshift writes.
var plainWord = regexp.MustCompile(`^([a-z]{4,}|[\d.]+/\d+)$`)

func yamlText(v cty.Value, style yaml.Style) string {
	switch word := text(v); {
	case !plainWord.MatchString(word), style&yaml.DoubleQuotedStyle != 0:
		return strings.ReplaceAll(jsonText(v), `":`, `": `)
	case style&yaml.SingleQuotedStyle != 0:
		return "'" + word + "'"
	default:
		return word
	}
}

// yamlScalar is a scalar or an alias on one line, which a value takes the place of.
type yamlScalar struct {
	path string
	node *yaml.Node
}

func (y yamlScalar) file() string { return y.path }

// yamlToken matches any anchor, and the scalar after it.
var yamlToken = regexp.MustCompile(`^(&\S+[ \t]+)?("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s,\]}]*)`)

func (y yamlScalar) set(src []byte, v cty.Value) []byte {
	at, value := offset(src, y.node), yamlText(v, y.node.Style)
	if y.node.Tag == "!!null" && y.node.Value == "" {
		return splice(src, at, at, " "+value)
	}
	token := yamlToken.FindSubmatchIndex(src[at:])
	return splice(src, at+token[4], at+token[5], value)
}

// yamlEntry is a new key of a mapping.
type yamlEntry struct {
	path, key string
	mapping   *yaml.Node
}

func (y yamlEntry) file() string { return y.path }

func (y yamlEntry) set(src []byte, v cty.Value) []byte {
	entry, entries := y.key+": "+yamlText(v, 0), y.mapping.Content
	if len(entries) == 0 {
		at := offset(src, y.mapping)
		at += bytes.IndexByte(src[at:], '{') + 1
		return splice(src, at, at, entry)
	}
	first := offset(src, entries[0])
	if y.mapping.Style&yaml.FlowStyle != 0 {
		return splice(src, first, first, entry+", ")
	}
	// It follows the last entry that is on one line. If there is none, it comes first.
	newLine := lineEnding(src) + strings.Repeat(" ", entries[0].Column-1)
	for _, pair := range slices.Backward(slices.Collect(slices.Chunk(entries, 2))) {
		value := pair[1]
		if len(value.Content) == 0 && value.Line == pair[0].Line && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 && !strings.Contains(value.Value, " ") {
			at := endOfLine(src, offset(src, value))
			return splice(src, at, at, newLine+entry)
		}
	}
	return splice(src, first, first, entry+newLine)
}
