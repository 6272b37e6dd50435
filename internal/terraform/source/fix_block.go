package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// count returns the test that a resource has some more blocks at the location than now, and no more errors.
func (f *fixer) count(more int) func(*instance) bool {
	before := f.resource()
	n, failing := len(f.holder(before).nested(f.Name))+more, before.failing()
	return func(in *instance) bool {
		blocks, known := f.holder(in).Blocks(f.Name)
		return known && len(blocks) == n && in.failing() <= failing
	}
}

// switches returns the places that decide what the dynamic blocks at the location generate.
func (f *fixer) switches(in *instance, toggles ...cty.Value) tracer {
	t, holder := newTracer(null), f.holder(in)
	t.toggles = toggles
	for _, d := range holder.dynamic(f.Name) {
		t.generators(holder.withBlocks(f.Name).in, d)
	}
	t.places = slices.DeleteFunc(t.places, func(p place) bool { return p.rank != aSwitch })
	return t
}

func (f *fixer) addBlock() *revision {
	block, holder := f.fix.Block, f.holder(f.resource())
	a := aim{fixer: f, holds: f.count(1), input: f.input(typeOfBlock(block))}
	if len(holder.dynamic(f.Name)) > 0 {
		a.places = func(in *instance) *trail {
			// An input that it waits for gets the block's own values, before it is tried with none.
			var content gathering
			content.blocks(f.holder(in), block)
			switches := f.switches(in, cty.EmptyObjectVal).places
			for i, p := range switches {
				if p.value.Type() != cty.Bool {
					switches[i].rank = natural
				}
			}
			return &trail{places: append(content.places(false), switches...)}
		}
		next, _ := a.search(f.now.revision, natural, false)
		return next
	}
	body := holder.withBlocks(f.Name).body
	native, isNative := body.(*hclsyntax.Body)
	if holder.resource.foreign || slices.ContainsFunc(block.Items, func(item azurerm.Item) bool { return item.Secret != nil }) {
		f.refuse("the block needs a secret")
		return nil
	}
	var static, dynamic syntax.Body
	azurerm.Write(&static, []azurerm.Item{block}, literal)
	file := body.MissingItemRange().Filename
	next := f.now.with(file, func(src []byte) []byte {
		if isNative {
			return withBlock(src, native, &static)
		}
		return inBody(body, f.Name).set(src, block.Content())
	})
	if next, shared := f.check(next, a.holds); !shared || !isNative {
		return next
	}

	// In shared code, the block is generated from an input that is null for the others.
	writeGenerated(&dynamic, block, "null[*]")
	a.tries = func(place) []cty.Value { return []cty.Value{block.Content()} }
	a.places = func(in *instance) *trail {
		t, holder := newTracer(null), f.holder(in)
		if splat, ok := holder.dynamic(f.Name)[0].forEach.(*hclsyntax.SplatExpr); ok {
			t.through(in, splat.Range(), f.Name).follow(holder.withBlocks(f.Name).in, splat.Source, nil)
		}
		return t.trail
	}
	next, _ = a.search(f.now.with(file, func(src []byte) []byte { return withBlock(src, native, &dynamic) }), natural, false)
	return next
}

func literal(item azurerm.Item) syntax.Expr { return azurerm.Literal(item.Value, syntax.String) }

// writeGenerated writes a dynamic block for each item of a list, whose items are like the block's content.
func writeGenerated(body *syntax.Body, block azurerm.Item, list syntax.Expr) {
	writeContent(body.Block("dynamic", block.Name).Set("for_each", list).Gap().Block("content"), block, syntax.Expr(block.Name+".value"))
}

func writeContent(body *syntax.Body, block azurerm.Item, from syntax.Expr) {
	for _, item := range xslices.UniqueBy(block.Items, func(item azurerm.Item) string { return item.Name }) {
		switch value := from + "." + syntax.Expr(item.Name); {
		case item.Name == "":
		case item.Repeats:
			writeGenerated(body, item, value)
		case item.Block:
			writeContent(body.Block(item.Name), item, value)
		default:
			body.Set(item.Name, value)
		}
	}
}

func typeOfBlock(block azurerm.Item) cty.Type {
	types := map[string]cty.Type{}
	for _, item := range block.Items {
		switch {
		case item.Name == "":
		case item.Repeats:
			types[item.Name] = cty.List(typeOfBlock(item))
		case item.Block:
			types[item.Name] = typeOfBlock(item)
		default:
			types[item.Name] = typeOf(azurerm.Value(item.Value))
		}
	}
	return cty.Object(types)
}

func (f *fixer) removeBlock() *revision {
	holder := f.holder(f.resource())
	block, around := holder.nested(f.Name)[f.fix.Index], holder.withBlocks(f.Name)
	a := aim{fixer: f, holds: f.count(-1), input: f.input(cty.Bool), tries: func(place) []cty.Value { return []cty.Value{null} }}
	a.places = func(in *instance) *trail {
		t := f.switches(in, null, cty.EmptyTupleVal, cty.StringVal(""))
		if it, generated := f.generator(in); generated {
			item := newTracer(cty.DynamicVal)
			item.removes = all
			item.follow(it.in, it.collection, []string{it.key})
			t.places = append(t.places, xslices.Filter(item.places, func(p place) bool { return isRemoval(p.site) })...)
		}
		return t.trail
	}
	if block.in != around.in {
		next, _ := a.search(f.now.revision, natural, false)
		return next
	}
	native, isNative := around.body.(*hclsyntax.Body)
	if holder.resource.foreign {
		f.refuse("that module has no input for it")
		return nil
	}
	at := cmp.Or(attribute(around.body, f.Name), new(hcl.Attribute)).Range
	if isNative {
		at = xslices.First(native.Blocks, func(b *hclsyntax.Block) bool { return b.Body == block.body }).Range()
	}
	next := f.now.with(at.Filename, func(src []byte) []byte { return removal(at).set(src, null) })
	if next, shared := f.check(next, a.holds); !shared || !isNative {
		return next
	}

	// In shared code, the block goes behind a switch that is on for the others.
	content := syntax.Expr(f.now.text(at)[len(f.Name):])
	next, _ = a.search(f.now.with(at.Filename, func(src []byte) []byte {
		margin, newline := marginAt(src, at.Start.Byte), lineEnding(src)
		inner := strings.ReplaceAll(strings.ReplaceAll(string(content), "\n", "\n  "), "\n  "+newline, "\n"+newline)
		head := indented("dynamic "+syntax.String(f.Name)+" {\n  for_each = true ? [1] : []", src, margin)
		return splice(src, at.Start.Byte, at.End.Byte, head+newline+newline+margin+"  content"+inner+newline+margin+"}")
	}), aSwitch, false)
	return next
}

// generator returns the item that the block at the location is generated from, if it is generated.
func (f *fixer) generator(in *instance) (iterator, bool) {
	holder := f.holder(in)
	if blocks := holder.nested(f.Name); f.fix.Index < len(blocks) {
		for _, d := range holder.dynamic(f.Name) {
			if it := blocks[f.fix.Index].in.iterators[d.iterator]; it.collection == d.forEach {
				return it, true
			}
		}
	}
	return iterator{}, false
}

func isRemoval(s site) bool {
	_, ok := s.(removal)
	return ok
}
