package snapshot

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// dialect is whose reading of a text counts.
type dialect struct {
	// kubectl reads yes, no, on and off as booleans, and JSON as YAML.
	kubectl bool
	// incomplete, if set, is told of az's warning that a result lacks rows, and may refuse it.
	incomplete func(*inputError) *inputError
}

// parseYAML reads a stream of YAML documents, and leaves out the empty ones.
func parseYAML(text string, d dialect) ([]node, error) {
	marks := xslices.Sum([]string{"\n", ",", "[", "{", "- -"}, func(mark string) int { return strings.Count(text, mark) })
	if marks > maxYAMLMarks {
		return nil, start.fault("this YAML is over the limit of %d million lines, commas and brackets", maxYAMLMarks/1_000_000).
			advise("split it, or use JSON").of(ErrLimit)
	}
	dec := yaml.NewDecoder(strings.NewReader(text))
	c := yamlConverter{dialect: d, anchors: map[*yaml.Node]anchor{}}
	var documents []node
	for {
		var document yaml.Node
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, yamlFault(err)
		}
		root := document.Content[0]
		v, err := c.value(root, 0)
		if err != nil {
			return nil, err
		}
		if v.Exists() {
			documents = append(documents, node{Value: v, locate: func(path jsondoc.Path) position { return seekYAML(root, path) }})
		}
	}
}

// The YAML library tells a syntax error's line only in its message.
var yamlMessage = lazyregexp.New(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func yamlFault(err error) error {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	at := position{max(line, 1), 1}
	switch {
	case strings.Contains(parts[2], "exceeded max depth"):
		return tooDeep(at)
	case strings.Contains(parts[2], "unknown anchor"): // Its name may be a password without quotes.
		return at.fault(`a YAML value starts with "*", but there is no anchor of that name`)
	}
	return at.fault("the input is neither JSON nor valid YAML: %s", parts[2])
}

// yamlConverter turns YAML nodes into values. An alias shares its anchor's
// value and is charged for it, so a bomb is refused without being built.
type yamlConverter struct {
	dialect
	anchors       map[*yaml.Node]anchor
	bytes, values int // so far, with aliases expanded
	deepest       int // the greatest depth inside the node being converted
}

// anchor is a converted node and what each use of it costs.
type anchor struct {
	value                 jsondoc.Value
	bytes, values, height int
}

// value converts a node that lies inside depth sequences and mappings.
func (c *yamlConverter) value(n *yaml.Node, depth int) (jsondoc.Value, error) {
	if n.Kind == yaml.AliasNode {
		a, done := c.anchors[n.Alias]
		if !done {
			return jsondoc.Value{}, yamlPosition(n).fault("this YAML alias refers to a key, or to a value that contains the alias")
		}
		return a.value, c.charge(n, a.bytes, a.values, depth+a.height)
	}
	before := *c
	c.deepest = depth
	v, err := c.convert(n, depth)
	if n.Anchor != "" {
		c.anchors[n] = anchor{v, c.bytes - before.bytes, c.values - before.values, c.deepest - depth}
	}
	c.deepest = max(c.deepest, before.deepest)
	return v, err
}

func (c *yamlConverter) convert(n *yaml.Node, depth int) (jsondoc.Value, error) {
	if n.Kind == yaml.ScalarNode {
		return c.scalar(n), c.charge(n, len(n.Value), 1, depth)
	}
	if err := c.charge(n, 0, 1, depth+1); err != nil {
		return jsondoc.Value{}, err
	}
	if n.Kind == yaml.MappingNode {
		return c.mapping(n, depth+1)
	}
	items := make([]jsondoc.Value, len(n.Content))
	for i, item := range n.Content {
		var err error
		if items[i], err = c.value(item, depth+1); err != nil {
			return jsondoc.Value{}, err
		}
	}
	return jsondoc.Array(items...), nil
}

func (c *yamlConverter) mapping(n *yaml.Node, depth int) (jsondoc.Value, error) {
	own, fields := map[string]jsondoc.Value{}, map[string]jsondoc.Value{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if key.Kind != yaml.ScalarNode {
			return jsondoc.Value{}, yamlPosition(key).fault("this YAML key is not text")
		}
		if _, seen := own[key.Value]; seen {
			return jsondoc.Value{}, repeatedKey(yamlPosition(key), key.Value)
		}
		c.bytes += len(key.Value)
		v, err := c.value(pair[1], depth)
		if err != nil {
			return jsondoc.Value{}, err
		}
		if key.Tag != "!!merge" {
			own[key.Value] = v
			continue
		}
		// Of the mappings that "<<" merges the first wins, and own keys win over all.
		for _, merged := range slices.Backward(append([]jsondoc.Value{v}, v.Items()...)) {
			maps.Insert(fields, merged.Fields())
		}
	}
	maps.Copy(fields, own)
	return jsondoc.Object(fields), nil
}

// charge counts a node against the limits.
func (c *yamlConverter) charge(n *yaml.Node, bytes, values, depth int) error {
	c.bytes, c.values, c.deepest = c.bytes+bytes, c.values+values, max(c.deepest, depth)
	switch {
	case depth > maxDepth:
		return tooDeep(yamlPosition(n))
	case c.bytes > MaxBytes, c.values > maxValues:
		return tooLarge(yamlPosition(n))
	}
	return nil
}

// scalar keeps a scalar as it is written: 1.30 keeps its zero, and dates and
// numbers that JSON could not spell, such as 007, are text.
func (d dialect) scalar(n *yaml.Node) jsondoc.Value {
	switch tag, word := n.ShortTag(), jsondoc.String(n.Value); {
	case d.kubectl && n.Style == 0 && word.Is("y", "yes", "on", "n", "no", "off"):
		return jsondoc.Bool(word.Is("y", "yes", "on"))
	case tag == "!!null":
		return jsondoc.Value{}
	case tag == "!!bool":
		return jsondoc.Bool(strings.EqualFold(n.Value, "true"))
	case (tag == "!!int" || tag == "!!float") && isNumber(n.Value):
		return jsondoc.Number(json.Number(n.Value))
	}
	return jsondoc.String(n.Value)
}

// isNumber reports whether word is a number as JSON spells them.
func isNumber(word string) bool {
	return strings.Trim(word, "0123456789+-.eE") == "" && json.Valid([]byte(word))
}

// seekYAML follows path from n, as far as it leads.
func seekYAML(n *yaml.Node, path jsondoc.Path) position {
	if n.Kind == yaml.SequenceNode && len(path) > 0 {
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(n.Content) {
			return seekYAML(n.Content[i], path[1:])
		}
	}
	for i, child := range n.Content {
		name := strconv.Itoa(i)
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			name = n.Content[i-1].Value
		}
		if len(path) > 0 && strings.EqualFold(name, path[0]) {
			return seekYAML(child, path[1:])
		}
	}
	return yamlPosition(n)
}

func yamlPosition(n *yaml.Node) position { return position{n.Line, n.Column} }
