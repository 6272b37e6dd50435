package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// plainResources are those that take the place of a module.
type plainResources struct {
	*generator
	replacement *Replacement
	state       State
	// origins maps the address of each resource that is moved to its instance in the module.
	origins map[string]held
	imports []Import
}

// plainResources chooses the resources to write, and gives each instance of the module its fate.
func (r *Replacement) plainResources(folder Folder, name string) *plainResources {
	c := r.asInState()
	g := newGenerator(c, Options{Folder: folder, Name: name})
	g.translator.DefaultPool, _ = r.defaultPool()
	g.addCluster()
	p := &plainResources{generator: g, replacement: r, state: r.state, origins: map[string]held{}, imports: []Import{}}

	live, instances := g.module.resources, r.state.under(r.Module)
	g.module.resources = nil
	for _, res := range live {
		if h, ok := xslices.Find(instances, func(h held) bool { return h.typ == res.Type && h.ID.Equal(res.ID) }); ok {
			res.Items = withUnread(res.Items, r.state.attributes(h))
			p.move(h, res)
		} else {
			p.adopt(res)
		}
	}
	for _, h := range instances {
		if arguments[h.typ] != "" {
			p.move(h, p.fromState(h))
		}
	}
	for _, h := range instances {
		if to := p.successorOf(h.Address); to != "" {
			r.Instances = append(r.Instances, Instance{h.Address, Moved, to, keptBecause[h.typ]})
		} else {
			p.forget(h)
		}
	}
	return p
}

func (p *plainResources) move(h held, res resource) {
	res.provider = p.providerLike(h)
	p.module.resources = append(p.module.resources, res)
	p.origins[res.address()] = h
}

// providerLike returns the configuration that the call gave the module for an instance.
func (p *plainResources) providerLike(h held) provider {
	name, alias := p.state.providerOf(h)
	if name != providerSource {
		return provider{name: defaultProvider} // Its type implies it.
	}
	required, _ := p.folder.requirement()
	return provider{name: required.name, alias: alias}
}

// adopt imports a pool or another child that the module does not hold, unless something else does.
func (p *plainResources) adopt(res resource) {
	holder := cmp.Or(p.state.addressOf(res.ID), p.folder.holder(res.Type, res.ID))
	if holder != "" && !source.Within(holder, p.replacement.Module) {
		p.skip(finding.ResourceLeftAlone, res.ID, "This folder already manages the resource as %s.", holder)
		return
	}
	res.provider = p.providerLike(p.replacement.main)
	p.module.resources = append(p.module.resources, res)
	p.imports = append(p.imports, Import{res.address(), res.ID})
}

func (p *plainResources) forget(h held) {
	reason, helper := whyForgotten(h.typ)
	if h.typ == azurerm.Pool {
		reason = "The cluster, as akshift read it, has no such node pool."
		if pool, ok := xslices.Find(p.cluster.Pools(), func(pool aks.Pool) bool { return pool.ID().Equal(h.ID) }); ok {
			reason = "The node pool stays in Azure, but is not moved: " + cmp.Or(azurerm.PoolObstacle(pool), "it is the default node pool") + "."
		}
	}
	p.replacement.forget(h, reason)
	if !helper {
		p.findings.Add(finding.New(finding.ResourceForgotten, h.Address, "%s", reason))
	}
}

// successorOf returns the address that an instance of the module moves to, or "".
func (p *plainResources) successorOf(address string) string {
	for to, h := range p.origins {
		if h.Address == address {
			return to
		}
	}
	return ""
}

// fromState returns a resource that is no part of the cluster's documents.
func (p *plainResources) fromState(h held) resource {
	attributes := p.state.attributes(h)
	res := resourceFromState(h, p.state.doc.Get(h.path))
	named := map[string]aks.ID{"resource_group_name": h.ID.GroupID(), "workspace_name": aks.ID(attributes.Get("workspace_resource_id").Text())}
	for i, item := range res.Items {
		if id := named[item.Name]; id.Name() == item.Value.Text() {
			res.Items[i].NameOf = id
		}
	}
	// The module's own name for it, with its key, tells what it is for.
	_, name, _ := strings.Cut(strings.TrimPrefix(h.Address, p.replacement.Module), string(h.typ)+".")
	name = strings.TrimSuffix(name, "[0]")
	if name == "main" {
		name = ""
	}
	return resource{Resource: res, label: p.module.claim(string(h.typ), p.module.label+"_"+name)}
}

// inAzure returns the addresses of the resources that stand for something in Azure and were in the module.
func (p *plainResources) inAzure() []syntax.Expr {
	moved := xslices.Filter(p.module.resources, func(res resource) bool {
		return p.origins[res.address()].Address != "" && keptBecause[res.Type] == ""
	})
	return xslices.Map(moved, func(res resource) syntax.Expr { return syntax.Expr(res.address()) })
}

// settings returns those of the documents that have a resource in the code.
func (p *plainResources) settings() []azurerm.Setting {
	return xslices.Filter(p.translator.Settings(), func(s azurerm.Setting) bool {
		leftOut := slices.Contains([]aks.Kind{aks.KindPool, aks.KindExtension, aks.KindTrustedAccess, aks.KindFleetMember}, s.Resource.Kind())
		written := slices.ContainsFunc(p.module.resources, func(res resource) bool { return res.ID.Equal(s.Resource) })
		return !leftOut || written || s.Resource.Equal(p.translator.DefaultPool.ID())
	})
}

// references returns, by ID, what a resource can refer to: the cluster, and what the state says that
// it depends on already. So no reference makes a cycle.
func (p *plainResources) references(res resource) map[aks.ID]string {
	main := p.replacement.main
	addresses := map[aks.ID]string{}
	if res.Type != azurerm.Cluster {
		addresses[main.ID] = p.successorOf(main.Address)
	}
	origin, moved := p.origins[res.address()]
	if !moved {
		origin = main
	}
	dependencies := p.state.doc.Get(origin.path + ".dependencies").Texts()
	for _, h := range append(p.state.instances(), p.state.inMode("data")...) {
		block := withoutKeys(h.Address)
		// An association has the ID of its subnet.
		owner := strings.HasPrefix(string(h.typ), "azurerm_") && !strings.HasSuffix(string(h.typ), "_association")
		switch {
		case !owner || !slices.Contains(dependencies, block) || addresses[h.ID] != "":
		case p.replacement.call.Declares(block):
			addresses[h.ID] = h.Address
		default:
			addresses[h.ID] = p.successorOf(h.Address)
		}
	}
	return addresses
}
