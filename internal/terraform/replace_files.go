package terraform

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

func movedFile(stem string) string { return stem + "_moved.tf" }

// files returns the code, and the blocks that bring the state to it. The call stays if it has other instances.
func (p *plainResources) files(callStays bool) []safefile.File {
	stem := unique(p.module.label, func(stem string) bool {
		return p.folder.file(codeFile(stem)).name+p.folder.file(movedFile(stem)).name != "" || source.IsOverride(stem)
	})
	return []safefile.File{{Name: codeFile(stem), Data: p.code()}, {Name: movedFile(stem), Data: p.moves(callStays)}}
}

func (p *plainResources) code() []byte {
	w := newWriter(p.module)
	w.locals = xslices.Filter(w.locals, func(l local) bool {
		return !slices.ContainsFunc(p.module.resources, func(res resource) bool { return p.references(res)[l.id] != "" })
	})
	f := w.start()
	for _, res := range p.module.resources {
		w.addresses, w.given = p.references(res), map[string]syntax.Expr{}
		if after := p.replacement.call.DependsOn(); res.Type == azurerm.Cluster && len(after) > 0 {
			w.given["depends_on"] = syntax.List(xslices.Map(after, func(address string) syntax.Expr { return syntax.Expr(address) })...)
			res.Items = slices.Concat(res.Items, []azurerm.Item{{}, {Name: "depends_on"}})
		}
		if why := keptBecause[res.Type]; why != "" {
			f.Comment(why)
		}
		w.resource(f.Block("resource", string(res.Type), res.label), res)
	}
	return f.Bytes()
}

func (p *plainResources) moves(callStays bool) []byte {
	r := p.replacement
	f := p.module.newFile("Delete this file once it is applied, and not before.")
	move := func(from, to string) { f.Block("moved").Set("from", syntax.Expr(from)).Set("to", syntax.Expr(to)) }
	module, removed := r.Module, r.call.Block
	if callStays {
		module = "module." + unique(identifier("retired_"+strings.TrimPrefix(r.Module, "module.")), func(name string) bool {
			return r.call.Declares("module."+name) || p.module.taken["module."+name]
		})
		removed = module
		f.Comment("A removed block cannot name an instance key, so this instance is first moved to its own address.")
		move(r.Module, module)
	}
	for _, res := range p.module.resources {
		if origin, moved := p.origins[res.address()]; moved {
			move(module+strings.TrimPrefix(origin.Address, r.Module), res.address())
		}
	}
	for _, i := range p.imports {
		f.Block("import").Set("to", syntax.Expr(i.Address)).Set("id", syntax.String(i.ID))
	}
	f.Comment("The rest of the module is removed from the state, and not destroyed.")
	for _, in := range r.Instances {
		if in.Fate == Forgotten {
			f.Comment("- " + strings.TrimPrefix(in.Address, r.Module+".") + ": " + in.Reason)
		}
	}
	f.Block("removed").Set("from", syntax.Expr(removed)).Block("lifecycle").Set("destroy", syntax.Bool(false))
	return f.Bytes()
}
