package source

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/xslices"
)

// analysis is what an expression is made of.
type analysis struct {
	refs []hcl.Traversal
	// attributes are the names after any dot, and strings the keys and the quoted text.
	attributes, calls, strings []string
	// collections are what keys are looked up in.
	collections []hcl.Expression
	// constant is the value, if that is the same everywhere.
	constant cty.Value
}

func (d *disk) analyse(expr hcl.Expression) *analysis {
	return d.analyses.get(expr, func() *analysis {
		a := &analysis{refs: expr.Variables()}
		dotted := func(ref hcl.Traversal) {
			for _, step := range ref {
				if attr, ok := step.(hcl.TraverseAttr); ok {
					a.attributes = append(a.attributes, attr.Name)
				}
			}
		}
		for _, ref := range a.refs {
			dotted(ref)
		}
		native, isNative := expr.(hclsyntax.Expression)
		if isNative {
			_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
				switch node := node.(type) {
				case *hclsyntax.RelativeTraversalExpr:
					dotted(node.Traversal)
				case *hclsyntax.FunctionCallExpr:
					if a.calls = append(a.calls, node.Name); node.Name == "lookup" && len(node.Args) > 0 {
						a.collections = append(a.collections, node.Args[0])
					}
				case *hclsyntax.IndexExpr:
					a.collections = append(a.collections, node.Collection)
				case *hclsyntax.ObjectConsKeyExpr:
					a.strings = append(a.strings, hcl.ExprAsKeyword(node))
				case *hclsyntax.LiteralValueExpr:
					a.strings = append(a.strings, text(node.Val))
				}
				return nil
			})
		}
		a.attributes, a.calls = xslices.Unique(a.attributes), xslices.Unique(a.calls)
		if isNative && len(a.refs)+len(a.calls) == 0 {
			a.constant, _ = expr.Value(nil)
		}
		return a
	})
}

// The names of functions that [tolerateUnknowns] calls. No code can spell them.
const (
	unlessFalse = "unless false"
	onceKnown   = "once known"
)

// tolerateUnknowns rewrites each for expression that filters an object, so that an unknown
// condition makes that one value unknown. HCL would make the whole object so.
func tolerateUnknowns(body hcl.Body) {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		return
	}
	var loops []*hclsyntax.ForExpr
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		if e, ok := node.(*hclsyntax.ForExpr); ok && e.KeyExpr != nil && e.CondExpr != nil && !e.Group {
			loops = append(loops, e)
		}
		return nil
	})
	call := func(name string, args ...hclsyntax.Expression) hclsyntax.Expression {
		return &hclsyntax.FunctionCallExpr{Name: name, Args: args, NameRange: args[0].Range(), CloseParenRange: args[0].Range()}
	}
	for _, e := range loops {
		e.ValExpr, e.CondExpr = call(onceKnown, e.ValExpr, e.CondExpr), call(unlessFalse, e.CondExpr)
	}
}
