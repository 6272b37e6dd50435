// Package source reads and edits Terraform code that other people wrote, without
// running Terraform.
//
// It evaluates what can be known from the code alone, follows a value back to the places
// where it could be set, and tries each. An edit stands only if evaluating again shows that
// the cluster has the value, and that nothing else in any deployment has changed.
package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/xslices"
)

// module is a folder of Terraform files.
type module struct {
	dir   string
	files []string
	// realFiles are the files, with links followed.
	realFiles sets.Set[string]
	locals    map[string]*hcl.Attribute
	// blocks holds resources, data sources, calls, variables and outputs, each under
	// the name by which code refers to it.
	blocks map[string]*block
	// objects are the resources, data sources and calls, in order of address.
	objects []*block
	// settings are the terraform blocks.
	providers, imports, settings []*hcl.Block
}

// block is a top-level block, with those that override it.
type block struct {
	// kind is the block's keyword, and typ its first label.
	kind, typ, address string
	at                 hcl.Range
	bodies             []hcl.Body
	attrs              hcl.Attributes
}

// declarations lists the kinds of block that code can refer to.
var declarations = []struct {
	kind, prefix string
	labels       []string
}{
	{"resource", "", []string{"type", "name"}},
	{"data", "data.", []string{"type", "name"}},
	{"module", "module.", []string{"name"}},
	{"variable", "var.", []string{"name"}},
	{"output", "output.", []string{"name"}},
}

func newModule(dir string, files []string, bodies ...hcl.Body) *module {
	m := &module{dir: dir, files: files, locals: map[string]*hcl.Attribute{}, blocks: map[string]*block{}}
	for _, body := range bodies {
		m.add(body)
	}
	m.objects = m.ofKind("resource", "data", "module")
	return m
}

func (m *module) add(file hcl.Body) {
	for _, d := range declarations {
		for _, found := range Blocks(file, d.kind, d.labels...) {
			address := d.prefix + strings.Join(found.Labels, ".")
			if m.blocks[address] == nil {
				m.blocks[address] = &block{kind: d.kind, typ: found.Labels[0], address: address, at: found.DefRange, attrs: hcl.Attributes{}}
			}
			b := m.blocks[address]
			b.bodies = append(b.bodies, found.Body)
			maps.Copy(b.attrs, allAttributes(found.Body))
		}
	}
	for _, found := range Blocks(file, "locals") {
		maps.Copy(m.locals, allAttributes(found.Body))
	}
	m.providers = append(m.providers, Blocks(file, "provider", "name")...)
	m.imports = append(m.imports, Blocks(file, "import")...)
	m.settings = append(m.settings, Blocks(file, "terraform")...)
}

// ofKind returns the blocks with one of some keywords, in order of address.
func (m *module) ofKind(kinds ...string) (blocks []*block) {
	for _, b := range m.blocks {
		if slices.Contains(kinds, b.kind) {
			blocks = append(blocks, b)
		}
	}
	slices.SortFunc(blocks, func(a, b *block) int { return cmp.Compare(a.address, b.address) })
	return blocks
}

// bodyWith returns the body whose attribute of a name counts, or else the first.
func (b *block) bodyWith(name string) hcl.Body {
	for _, body := range slices.Backward(b.bodies) {
		if attribute(body, name) != nil {
			return body
		}
	}
	return b.bodies[0]
}

// everything returns all the attributes in the block, at any depth.
func (b *block) everything() []*hcl.Attribute { return xslices.FlatMap(b.bodies, attributesBelow) }

func attributesBelow(body hcl.Body) []*hcl.Attribute {
	all := slices.Collect(maps.Values(allAttributes(body)))
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, b := range native.Blocks {
			// These name addresses, and use no value.
			if b.Type != "removed" && b.Type != "moved" {
				all = append(all, attributesBelow(b.Body)...)
			}
		}
	}
	return all
}

// usedIn reports whether an attribute, which may be nil, refers to the block.
func (b *block) usedIn(attr *hcl.Attribute) bool {
	refers := func(ref hcl.Traversal) bool { return referent(steps(ref)) == b.address }
	return attr != nil && slices.ContainsFunc(attr.Expr.Variables(), refers)
}

// steps returns the names at the start of a reference.
func steps(ref hcl.Traversal) []string {
	path := []string{ref.RootName()}
	for _, step := range ref[1:] {
		attr, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		path = append(path, attr.Name)
	}
	return path
}

// referent returns the name of what a reference starts at: var.x, or data.type.name.
func referent(path []string) string {
	n := 2
	if path[0] == "data" {
		n = 3
	}
	return strings.Join(path[:min(n, len(path))], ".")
}
