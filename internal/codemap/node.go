package codemap

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// pair is a key of a mapping, with its value.
type pair struct{ key, value *yaml.Node }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// resolved returns what an alias stands for, or any other node as it is.
func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// pairs returns those of a mapping, which may be nil. No two keys may have the same normal form.
func (r *reader) pairs(node *yaml.Node, what string, normal func(string) string) (pairs []pair) {
	if node == nil || isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		r.fail(node, "%s is not a mapping: write a `key: value` on each line below it", what)
		return nil
	}
	lines := map[string]int{}
	for both := range slices.Chunk(node.Content, 2) {
		key := both[0]
		switch line, repeated := lines[normal(key.Value)]; {
		case key.ShortTag() == "!!merge":
			r.fail(key, "akshift does not support the merge key `<<`: write the keys out, or use an alias for a whole value")
		case repeated:
			name, _, _ := strings.Cut(key.Value, "=")
			r.fail(key, "%s is on line %d too: keep one of them", name, line)
		default:
			lines[normal(key.Value)], pairs = key.Line, append(pairs, pair{key, resolved(both[1])})
		}
	}
	return pairs
}

// fields returns the values of a mapping that takes only some keys.
func (r *reader) fields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for _, p := range r.pairs(node, what, strings.TrimSpace) {
		if values[p.key.Value] = p.value; !slices.Contains(known, p.key.Value) {
			r.fail(p.key, "%s has an unknown key %q: choose from %s", what, p.key.Value, strings.Join(known, ", "))
		}
	}
	return values
}

// items returns those of a sequence, which may be nil.
func (r *reader) items(node *yaml.Node, what string) []*yaml.Node {
	switch {
	case node == nil || isNull(node):
		return nil
	case node.Kind != yaml.SequenceNode:
		r.fail(node, "%s is not a list: write it as in [a, b]", what)
		return nil
	}
	return node.Content
}

// word returns a scalar that must not be empty, or "" after a mistake.
func (r *reader) word(node *yaml.Node, what string) string {
	value := resolved(node)
	if value.Kind != yaml.ScalarNode || isNull(value) || strings.TrimSpace(value.Value) == "" {
		r.fail(node, "%s must be a single, non-empty value", what)
		return ""
	}
	return value.Value
}
