package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/xslices"
)

// ModuleCall is one instance of a call in a root module. The code may have it no longer.
type ModuleCall struct {
	// Address is as the state spells it, such as module.aks["prod"]. Block is that without a key.
	Address, Block string
	// Moves are the root module's moved blocks.
	Moves []Move

	key  cty.Value
	code *revision
	root *module
	// block is nil if the code has no such call.
	block *block
	// forgotten lists what the removed blocks with destroy = false name.
	forgotten []string
}

// Move is a moved block.
type Move struct {
	From, To string
	At       editor.Position

	header hcl.Range
}

// RootCallsOnly is the remedy for a call in a wrapper module.
const RootCallsOnly = "akshift replaces only a module call in the root module, so first move the call there with a moved block, and apply"

// Within reports whether an address is another one, or inside it.
func Within(address, outer string) bool { return within(address)(outer) }

// ModuleCall reads what the root module says of the call at an address.
func (r Root) ModuleCall(address string) (*ModuleCall, error) {
	ref, diags := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	if diags.HasErrors() || ref.RootName() != "module" || len(steps(ref)) < 2 {
		return nil, fmt.Errorf(`%s is not the address of a module call, such as module.aks or 'module.aks["prod"]'`, address)
	}
	c := &ModuleCall{Address: spell(ref), Block: spell(ref[:2]), code: &revision{disk: newDisk(r.Dir)}}
	rest := ref[2:]
	if key, ok := keyOf(rest); ok {
		c.key, rest = key, rest[1:]
	}
	switch {
	case strings.HasPrefix(spell(rest), ".module."):
		return nil, fmt.Errorf("%s is inside another module: %s", c.Address, RootCallsOnly)
	case len(rest) > 0:
		return nil, fmt.Errorf("%s is not a module call: give %s", c.Address, spell(ref[:len(ref)-len(rest)]))
	}

	var err error
	if c.root, err = c.code.module(c.code.name(filepath.Clean(r.Dir))); err != nil {
		return nil, err
	}
	c.block = c.root.blocks[c.Block]
	for _, path := range c.root.files {
		body, _ := c.code.parse(path) // It was parsed with the module.
		c.readRefactorings(body)
	}
	return c, nil
}

func (c *ModuleCall) readRefactorings(file hcl.Body) {
	for _, b := range Blocks(file, "moved") {
		c.Moves = append(c.Moves, Move{addressIn(b.Body, "from"), addressIn(b.Body, "to"), positionOf(b.DefRange), b.DefRange})
	}
	for _, b := range Blocks(file, "removed") {
		for _, lifecycle := range Blocks(b.Body, "lifecycle") {
			if destroy := attribute(lifecycle.Body, "destroy"); destroy != nil {
				if v, _ := destroy.Expr.Value(nil); v.RawEquals(cty.False) {
					c.forgotten = append(c.forgotten, addressIn(b.Body, "from"))
				}
			}
		}
	}
}

// addressIn returns the address that an attribute spells out, or "".
func addressIn(body hcl.Body, name string) string {
	attr := attribute(body, name)
	if attr == nil {
		return ""
	}
	ref, _ := hcl.AbsTraversalForExpr(attr.Expr)
	return spell(ref)
}

// spell returns a reference as the state would.
func spell(ref hcl.Traversal) string { return string(hclwrite.TokensForTraversal(ref).Bytes()) }

// keyOf returns the index that some steps start with.
func keyOf(steps hcl.Traversal) (key cty.Value, ok bool) {
	if len(steps) == 0 {
		return cty.NilVal, false
	}
	index, ok := steps[0].(hcl.TraverseIndex)
	return index.Key, ok
}

// Gone reports whether the code has no such call, or leaves this instance out of it.
func (c *ModuleCall) Gone() bool {
	if c.block == nil {
		return true
	}
	filter := c.filter()
	return filter != nil && strings.Contains(c.code.text(filter.Range()), c.exclusion())
}

// At returns the place of the call, which must not be gone.
func (c *ModuleCall) At() editor.Position { return positionOf(c.block.at) }

// Source returns where the call gets its module, and whether that is Azure/aks/azurerm.
func (c *ModuleCall) Source() (source string, retired bool) {
	from := c.block.origin()
	return from.String(), !from.local() && aksModule.MatchString(from.source)
}

// DependsOn returns the entries of the call's depends_on.
func (c *ModuleCall) DependsOn() []string {
	attr := c.block.attrs["depends_on"]
	if attr == nil {
		return nil
	}
	return xslices.Map(attr.Expr.Variables(), spell)
}

// Declares reports whether the root module has a resource or a data source, given without a key.
func (c *ModuleCall) Declares(address string) bool { return c.root.blocks[address] != nil }

// Follow returns where the moved blocks take an address, and whether a removed block forgets it there.
func (c *ModuleCall) Follow(address string) (to string, forgotten bool) {
	for range c.Moves {
		move, ok := xslices.Find(c.Moves, func(m Move) bool { return m.Takes(address) })
		if !ok {
			break
		}
		address = move.To + strings.TrimPrefix(address, move.From)
	}
	return address, slices.ContainsFunc(c.forgotten, within(address))
}

// Takes reports whether the move applies to an address.
func (m Move) Takes(address string) bool { return Within(address, m.From) && !Within(address, m.To) }
