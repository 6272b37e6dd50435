package terraform

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// usedByCluster reports whether the cluster's block may refer to a type, which then comes before it.
func usedByCluster(typ azurerm.Type) bool {
	return slices.Contains([]azurerm.Type{azurerm.Identity, azurerm.PrivateZone, azurerm.PublicIP, azurerm.PublicIPPrefix}, typ)
}

// surround adds the pending items before and after the cluster, and notes in each what became of it.
func (g *generator) surround(items []surroundings.Item, folder Folder, addCluster func()) {
	g.module.keepLabels(xslices.Filter(folder.resources(), func(d declaration) bool { return slices.Contains(g.own, d.address) }))
	add := func(before bool) {
		for i, item := range items {
			if typ := azurerm.Surroundings[item.ID.Kind()]; item.Pending() && usedByCluster(typ) == before {
				g.addSurrounding(typ, &items[i])
			}
		}
	}
	add(true)
	addCluster()
	add(false)
}

func (g *generator) addSurrounding(typ azurerm.Type, item *surroundings.Item) {
	holder := g.state.surroundingHolder(item.ID)
	if holder == "" || slices.Contains(g.own, holder) {
		holder = g.folder.surroundingHolder(typ, item.ID)
	}
	if holder != "" {
		item.Leave("Already managed in this folder as %s.", holder)
		return
	}
	if obstacle := g.translator.Obstacle(typ, item.Resource); obstacle != "" {
		item.Leave("%s", obstacle)
		g.skip(finding.ResourceNotAdopted, item.ID, "The %s is not imported. %s", item.Description, obstacle)
		return
	}
	if a := (aks.Assignment{Resource: item.Resource}); typ == azurerm.RoleAssignment {
		g.module.localNames[a.Definition().Key()] = g.cluster.RoleName(a) + "_role"
	}
	r := g.translator.Translate(typ, item.Resource)
	item.Adopt(g.module.add(r, item.Name))
	if typ == azurerm.Flux && slices.ContainsFunc(allItems(r.Items), func(i *azurerm.Item) bool { return i.Secret != nil }) {
		g.findings.Add(finding.New(finding.SettingAtRisk, item.ID.Name(),
			"Azure never returns the credential of this Flux configuration, so the provider sends every update without the credential.").
			Fix("Before you change anything in %s, set its variable and remove its line from ignore_changes.", item.As))
	}
}

// surroundingHolder is [Folder.holder] for a cluster's surroundings. The name of a child says
// nothing, as every cluster has one of that name.
func (f Folder) surroundingHolder(typ azurerm.Type, id aks.ID) string {
	if typ == azurerm.RoleAssignment || id.Parent().Kind() == aks.KindGroup {
		return f.holder(typ, id)
	}
	imports := xslices.FlatMap(f.files, func(s sourceFile) []Import { return s.imports })
	return xslices.First(imports, func(i Import) bool { return i.ID.Equal(importID(id)) }).Address
}

// surroundingHolder returns the address under which the state holds a resource around a cluster, or "".
func (s State) surroundingHolder(id aks.ID) string {
	return xslices.First(slices.Concat(s.byID[id.Key()], s.byID[importID(id).Key()]), func(h held) bool {
		return h.typ == azurerm.Generic && h.ID.Equal(id) || h.typ != azurerm.Patch && h.ID.Equal(importID(id))
	}).Address
}

func importID(id aks.ID) aks.ID {
	return azurerm.Resource{Type: azurerm.Surroundings[id.Kind()], ID: id}.ImportID()
}

// LocalState returns the state of a root's workspace. It reports false if a backend has that, or it cannot be read.
func LocalState(root source.Root) (State, bool) {
	path, _ := root.LocalState()
	state, err := readStateFile(path)
	return state, path != "" && err == nil
}

// HasOtherCode reports whether the folder has resources or modules besides those that akshift wrote for a cluster.
func (f Folder) HasOtherCode(cluster aks.ID) bool {
	return slices.ContainsFunc(f.besides(cluster).files, func(s sourceFile) bool { return len(s.resources) > 0 || s.callsModules })
}
