package azurerm

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Imported is a resource as the state has it right after an import: without what the provider never reads back.
type Imported struct{ Resource }

// neverRead lists what only an apply puts into the state. Code that has it plans an update after an import.
var neverRead = []struct {
	typ Type
	// block is "" at the top of the resource.
	block, name, note string
	secret            bool
}{
	{Cluster, DefaultPoolBlock, "temporary_name_for_rotation", onlyInState, false},
	{Pool, "", "temporary_name_for_rotation", onlyInState, false},
	{Cluster, "service_principal", "client_secret", "Azure never returns this secret, so the apply resets the cluster's credential to the code's value.", true},
	{Cluster, "windows_profile", "admin_password", "Azure never returns this password, so the apply sets it to the code's value.", true},
}

const onlyInState = "An import does not record this setting in the state, so the apply sends the code's values as an update."

// State returns the attributes as a plan has them after an import.
func (r Imported) State() jsondoc.Value {
	if r.Type != Cluster {
		return r.Resource.State()
	}
	return r.Resource.State().WithField("resource_group_name", jsondoc.String(r.ID.Group()))
}

// Compare returns how code differs from the live resource, in the plan that imports that.
func (r Imported) Compare(code Config, release Release) Comparison {
	compared := r.Resource.Compare(code, release)
	c := comparer{Comparison: &Comparison{Unknown: compared.Unknown, Skipped: compared.Skipped}, release: release, code: code}
	c.fromID(r, "name", r.ID.Name())
	if r.Type == Cluster {
		c.fromID(r, "resource_group_name", r.ID.Group())
		c.storageProfile(r)
		c.bootstrapProfile(r)
	}
	c.neverRead(r)
	compared.Differences = slices.Concat(grouped(c.Differences), compared.Differences)
	compared.Unknown, compared.Skipped = c.Unknown, c.Skipped
	return compared
}

func (c comparer) fromID(r Imported, name, live string) {
	attribute, n := text(name, ""), len(c.Differences)
	c.attribute(field{name: name, id: r.ID, path: jsondoc.Path{"id"}, attribute: &attribute, state: jsondoc.String(live)})
	for i := range c.Differences[n:] {
		d := &c.Differences[n+i]
		d.Impact, d.Note = aks.Replaces, "The provider takes this value from the import ID, including its letter case, so the difference forces a replacement."
	}
}

// bootstrapProfile finds code that leaves that block to Azure for a cluster with no outbound access. The provider
// looks for it in the code.
func (c comparer) bootstrapProfile(r Imported) {
	const name = "bootstrap_profile"
	blocks, known := c.code.Blocks(name)
	item, live := xslices.Find(r.Items, func(item Item) bool { return item.Name == name })
	if live && known && len(blocks) == 0 && r.State().Get("network_profile.0.outbound_type").Is("none") {
		c.differ(field{name: name, id: r.ID, path: jsondoc.Path{"properties", "bootstrapProfile"}}, Difference{
			Location: Location{Name: name}, Block: true, Live: JSON(item.Content()), Fixes: []Fix{{Action: AddBlock, Block: item}},
			Impact: aks.Rejected, Note: "With the outbound type \"none\", the provider refuses to plan without this attribute.", planned: r.State().Get(name),
		})
	}
}

func (c comparer) storageProfile(r Imported) {
	const name = "storage_profile"
	if blocks, _ := c.code.Blocks(name); len(blocks) > 0 {
		c.differ(field{name: name, id: r.ID, path: jsondoc.Path{"properties", "storageProfile"}}, Difference{
			Location: Location{Name: name}, Block: true, Code: JSON(blocks[0].Value()), Note: onlyInState,
			Fixes: []Fix{{Action: RemoveBlock}, {Action: IgnoreChanges}}, planned: r.State().Get(name),
		})
	}
}

func (c comparer) neverRead(r Imported) {
	for _, row := range neverRead {
		holder, at := c.code, Location{Name: row.name}
		if blocks, _ := c.code.Blocks(row.block); len(blocks) > 0 {
			holder, at.Blocks = blocks[0], jsondoc.Path{row.block, "0"}
		}
		value, _ := holder.Attribute(row.name)
		if row.typ != r.Type || value.IsNull() || value.RawEquals(cty.StringVal("")) {
			continue
		}
		d := Difference{Location: at, Code: JSON(value), Note: row.note, Fixes: []Fix{unset}, statePath: at.Path(), planned: JSON(value)}
		if row.secret {
			d.Code, d.planned = jsondoc.Value{}, jsondoc.String("sensitive")
			d.Sensitive, d.Fixes = true, []Fix{{Action: IgnoreChanges}}
		}
		c.differ(field{name: row.name, id: r.ID}, d)
	}
}

// Unset returns the places of the values that generated code would have, and that some code leaves to Azure.
func (r Resource) Unset(code Config) []Skip { return unsetIn(code, nil, r.Items) }

func unsetIn(code Config, blocks jsondoc.Path, items []Item) (all []Skip) {
	for _, item := range items {
		at := Skip{Location: Location{Blocks: blocks, Name: item.Name}, Live: item.Value}
		value, _ := code.Attribute(item.Name)
		switch inner, known := code.Blocks(item.Name); {
		case item.Name == "", item.Secret != nil, item.Repeats:
		case !item.Block && value.IsNull() && !Blank(item.Value):
			all = append(all, at)
		case item.Block && known && len(inner) == 0:
			at.Live = JSON(item.Content())
			all = append(all, at)
		case item.Block && known:
			all = append(all, unsetIn(inner[0], blocks.Join(item.Name, "0"), item.Items)...)
		}
	}
	return all
}
