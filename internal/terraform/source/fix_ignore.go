package source

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// ignoreChanges adds the location to the resource's ignore_changes. That takes no variable, so the block must be
// this resource's alone.
func (f *fixer) ignoreChanges() *revision {
	in := f.resource()
	body, native := in.block.bodyWithBlock("lifecycle").(*hclsyntax.Body)
	if in.foreign || !native {
		f.refuse("the block is in JSON, or in a downloaded module")
		return nil
	}
	file, entry := body.SrcRange.Filename, syntax.Expr(f.Attribute())
	for _, key := range f.Inner {
		entry = entry.Index(syntax.String(key))
	}
	// An argument in the same block reaches the same resources.
	probe := &fixer{Code: f.Code, address: f.address, Location: azurerm.Location{Name: "probe"}}
	probed := f.now.with(file, func(src []byte) []byte { return inBody(body, probe.Name).set(src, cty.True) })
	if refused := probe.conflict(f.now.revision, probed); refused.why != "" {
		if refused.within {
			refused.why = "the block also declares other resources"
		}
		f.refuse(refused.why)
		return nil
	}
	next := f.now.with(file, func(src []byte) []byte { return withIgnored(src, body, entry, f.note) })
	next, _ = f.check(next, func(in *instance) bool { return in.ignores(f.Names()) })
	return next
}

// withIgnored returns a file in which a resource's ignore_changes has one more entry, under its reason.
func withIgnored(src []byte, resource *hclsyntax.Body, entry syntax.Expr, why string) []byte {
	const name = "ignore_changes"
	list := syntax.Column(entry.Commented(why))
	lifecycle, found := xslices.Find(resource.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "lifecycle" })
	if !found {
		var block syntax.Body
		block.Block("lifecycle").Set(name, list)
		return withLastBlock(src, resource, &block)
	}
	attr := lifecycle.Body.Attributes[name]
	if attr == nil {
		return inBody(lifecycle.Body, name).(nativeSite).write(src, list)
	}
	switch entries, ok := attr.Expr.(*hclsyntax.TupleConsExpr); {
	case !ok:
		return src
	case len(entries.Exprs) == 0:
		return replacement(entries.SrcRange).write(src, list)
	case entries.Exprs[len(entries.Exprs)-1].Range().End.Line == entries.SrcRange.End.Line:
		return newItem{entries}.append(src, entry)
	default:
		return newItem{entries}.append(src, entry.Commented(why))
	}
}
