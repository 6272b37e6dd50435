package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// Import returns the code with an import block. In a root that others run too, the block is for this
// deployment alone. If there can be none, why is the end of a sentence that says so.
func (c Code) Import(address string, id aks.ID) (_ Code, why string) {
	holder := c.now.root.at(address)
	for holder.caller != nil {
		holder = holder.caller
	}
	file := holder.block.at.Filename
	if imports := c.now.root.imports; len(imports) > 0 {
		file = imports[len(imports)-1].DefRange.Filename
	}
	_, native := holder.block.bodies[0].(*hclsyntax.Body)
	if c.cluster.ImportFile != "" {
		file, native = c.now.name(c.cluster.ImportFile), true
	}
	condition, since := cmp.Or(c.onlyOurs(), c.namesOurs()), "1.5.0"
	if c.cluster.SharedWith != "" {
		since = "1.7.0" // The first with for_each in an import block.
	}
	switch {
	case c.now.unit != nil, c.cluster.SharedWith != "" && condition == "":
		return c, cmp.Or(c.cluster.SharedWith, "every Terragrunt unit that uses the module") + " would import it too"
	case !c.now.admitsTerraform(since):
		return c, "required_version excludes Terraform " + since + ", which the block needs"
	case !native || strings.HasSuffix(file, ".json"):
		return c, file + " is in JSON"
	}
	if why := cmp.Or(c.cluster.commonCode(file), c.now.notSource(file)); why != "" {
		return c, why
	}
	var block syntax.Body
	body := block.Block("import")
	if condition != "" {
		body.Set("for_each", condition+" ? [1] : []").Gap()
	}
	body.Set("to", syntax.Expr(address)).Set("id", syntax.String(id))
	return c.after(c.now.with(file, func(src []byte) []byte {
		if src == nil {
			src = []byte("# These exist in Azure. This file can go once the imports are applied.")
		}
		return appended(src, indented(asText(&block), src, ""))
	})), ""
}

// onlyOurs returns a condition that holds in the user's deployment and in no other of a shared root, or "".
func (c Code) onlyOurs() syntax.Expr {
	root, others := c.now.root, c.cluster.others
	if !c.sharedBySiblingsAlone() {
		return ""
	}
	for _, inputs := range others.selectors {
		alike := func(e *evaluation) bool {
			return !slices.ContainsFunc(inputs, func(input string) bool { return !e.root.lookUp(input, nil).RawEquals(root.lookUp(input, nil)) })
		}
		if !slices.ContainsFunc(others.inRoot(), alike) && !slices.ContainsFunc(inputs, root.isSensitive) {
			tests := xslices.Map(inputs, func(input string) syntax.Expr { return syntax.Expr(input) + " == " + exprOf(root.lookUp(input, nil)) })
			return syntax.Expr(xslices.Join(tests, " && "))
		}
	}
	return ""
}

// sharedBySiblingsAlone reports whether others run the root, and no other root calls it.
func (c Code) sharedBySiblingsAlone() bool {
	calls := func(e *evaluation) bool { return e.used.Has(c.cluster.resource(c.cluster.original).root.module) }
	return c.cluster.SharedWith != "" && !slices.ContainsFunc(c.cluster.neighbours, calls)
}

func (s *scope) isSensitive(input string) bool {
	return s.blocks[input] != nil && s.top().value(s.blocks[input].attrs["sensitive"]).RawEquals(cty.True)
}

// namesOurs is [Code.onlyOurs] for a root whose deployments each have their own map or list of clusters. The condition
// is that this has the cluster's name and resource group.
func (c Code) namesOurs() syntax.Expr {
	if !c.sharedBySiblingsAlone() {
		return ""
	}
	var tests []syntax.Expr
	others := c.cluster.inRoot()
	for _, name := range []string{"name", "resource_group_name"} {
		passed := config{resource: c.now.root.at(c.cluster.codeAddress)}.trace(newTracer(null), name, nil).passed
		input, found := xslices.Find(passed, func(p passage) bool { return p.in.caller == nil && len(p.path) > 0 && text(p.value(c.now)) != "" })
		if !found || c.now.root.isSensitive(input.variable.address) {
			continue
		}
		ours, file := input.value(c.now), c.now.varFileWith(input.variable.typ)
		tests = append(tests, syntax.Call("try", input.reference(), "null")+" == "+exprOf(ours))
		others = xslices.Filter(others, func(e *evaluation) bool {
			ownFile := file >= 0 && slices.Contains(e.copied, c.now.varFiles[file].path)
			return !ownFile && (!input.value(e).IsKnown() || input.value(e).RawEquals(ours))
		})
	}
	if len(others) > 0 {
		return ""
	}
	return syntax.Expr(xslices.Join(tests, " && "))
}

// value returns the part of a root module's variable in a deployment.
func (p passage) value(e *evaluation) cty.Value {
	return valueAt(e.root.lookUp(p.variable.address, nil), p.path...)
}

// reference returns the code for it.
func (p passage) reference() syntax.Expr {
	ref := syntax.Expr(p.variable.address)
	for _, step := range p.path {
		if hclsyntax.ValidIdentifier(step) {
			ref += "." + syntax.Expr(step)
		} else {
			ref = ref.Index(syntax.String(step))
		}
	}
	return ref
}
