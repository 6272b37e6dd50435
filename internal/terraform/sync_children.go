package terraform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// editChildren finds the pools and other children that only one side has, and adds those that the code lacks.
func (c *comparison) editChildren(selected editor.Selection) {
	for _, p := range c.pairs {
		if p.Type != azurerm.Patch && c.state.addressOf(c.cluster.ID()) != "" && c.state.addressOf(p.id) == "" && !c.found.Imports(p.Address) {
			d := editor.Drift{
				Resource: p.Address, Name: p.Name, At: p.At, Impact: aks.Rejected, Harmful: true,
				Effect: "This resource is not in the state, so an apply tries to create it again, and fails.",
			}
			c.offer(d, selected, func(*editor.Drift) string { return c.addImport(Import{p.Address, p.id}).Remedy })
		}
	}
	for _, r := range c.missing {
		if _, doubtful := c.mayHold(r); doubtful {
			continue // The finding about that resource says so.
		}
		d := editor.Drift{
			Resource: string(childKinds[r.Kind()].typ) + "." + identifier(r.Name()), Name: r.Name(), At: c.code.At, Impact: aks.NoImpact,
			Effect: "This resource is in Azure but not in the code. An apply deletes it if it is in the state, and otherwise ignores it.",
		}
		if address := c.state.addressOf(r.ID()); address != "" {
			d.Resource, d.Impact, d.Harmful, d.Effect = address, aks.Replaces, true, "This resource is in the state but not in the code, so an apply deletes it."
		}
		c.offer(d, selected, func(d *editor.Drift) string { return c.addChild(r, d) })
	}
	for _, r := range c.twice {
		d := editor.Drift{Resource: r.Address, Name: r.Name, At: r.At, Impact: aks.Rejected, Harmful: true, Effect: "Another block declares this node pool too."}
		c.offer(d, selected, func(*editor.Drift) string { return oneBlockForAPool })
	}
	for _, r := range c.gone {
		d := editor.Drift{Resource: r.Address, Name: r.Name, At: r.At, Impact: aks.InPlace, Effect: "This resource no longer exists in Azure, so the next apply would create it again."}
		c.offer(d, selected, func(*editor.Drift) string {
			return "akshift never deletes a resource from the code. If you no longer want the resource, remove it yourself."
		})
	}
}

const oneBlockForAPool = "If default_node_pool names a node pool that no longer exists, the provider uses the first system node pool instead. " +
	"Describe that node pool in default_node_pool, and replace its own resource block with a removed block that has destroy = false."

// offer adds the drift of a whole resource. If that is selected, edit ends it or says why not.
func (c *comparison) offer(d editor.Drift, selected editor.Selection, edit func(*editor.Drift) (why string)) {
	if !selected(d) {
		d.Fix = editor.NotSelected
	} else if d.Why = edit(&d); d.Why != "" {
		d.Fix = editor.ByHand
	} else {
		d.Fix = editor.Edited
	}
	c.drift = append(c.drift, d)
}

// addChild adds a live resource to the code, with its import, and gives its drift the new address.
func (c *comparison) addChild(r aks.Resource, d *editor.Drift) (why string) {
	const byHand = "Add it by hand, with an import block: "
	switch elsewhere := c.found.HeldElsewhere(r.Name()); {
	case d.Harmful:
		return "Someone has removed it from the code. To keep the resource, restore its block at this address; to delete it, apply."
	case c.code.Azapi:
		return byHand + "akshift does not generate azapi resources."
	case r.Kind() == aks.KindPool && azurerm.PoolObstacle(aks.Pool{Resource: r}) != "":
		return "It cannot be imported: " + azurerm.PoolObstacle(aks.Pool{Resource: r}) + "."
	case r.Kind() == aks.KindPool && slices.ContainsFunc(c.pairs, func(p pair) bool { return c.rotation(p) == r.Name() }):
		return "It is the temporary node pool of an unfinished rotation. Apply the code to finish the rotation."
	case r.Kind() == aks.KindPool && elsewhere != "":
		return "The code in " + elsewhere + " may already manage it. If not, add it by hand, with an import block."
	}
	typ := childKinds[r.Kind()].typ
	live := c.translator.Translate(typ, r)
	spelt := live
	spelt.Items = c.release.Spelt(nil, azurerm.Item{Items: live.Items}).Items
	for trial, address := range c.edited.Additions(spelt, identifier(r.Name())) {
		p := pair{source.Resource{Address: address, Type: typ, Kind: r.Kind(), Name: r.Name()}, r.ID(), live}
		refusal := ""
		if differences := c.compare(trial, p).Differences; len(differences) > 0 {
			trial, refusal = c.settle(trial, p, differences)
		}
		if why = cmp.Or(why, refusal); refusal != "" {
			continue
		}
		c.edited, c.pairs, d.Resource = trial, append(c.pairs, p), address
		if f := c.addImport(Import{address, r.ID()}); f.Code != "" {
			c.unimported.Add(f)
		}
		return ""
	}
	if why != "" {
		return fmt.Sprintf("%sa new entry alone does not describe it fully. %s", byHand, why)
	}
	return byHand + "akshift found no for_each to add it to, and no file for a new block that only this cluster uses."
}

// addImport adds an import block to the edit. If it cannot, it returns the finding that gives the command.
func (c *comparison) addImport(i Import) (f finding.Finding) {
	next, why := c.edited.Import(i.Address, i.ID)
	if c.edited = next; why != "" {
		f = c.importByHand(i, why)
		f.Severity = finding.Unchecked // Work remains.
	}
	return f
}

// children returns those that a plan of the edited code must cover.
func (c *comparison) children() []child {
	all := xslices.Map(c.gone, func(r source.Resource) child { return child{Import{Address: r.Address}, true} })
	for _, p := range c.pairs {
		if p.Address != c.pairs[0].Address {
			all = append(all, child{Import{p.Address, p.id}, p.Type == azurerm.Patch || c.edited.Imports(p.Address)})
		}
	}
	for _, r := range c.missing {
		all = append(all, child{Import: Import{ID: r.ID()}}) // The state may hold it.
	}
	return all
}
