package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// pairSurroundings takes along the included items that the code declares with the cluster. Those
// that it does not declare stay pending, unless code of their own could do harm.
func (c *comparison) pairSurroundings(items []surroundings.Item, folder Folder) (found finding.List) {
	companions := c.edited.Companions()
	declared := xslices.Filter(companions, func(r source.Companion) bool { return !c.state.Holds(r.Address) })
	for i, item := range items {
		holder := c.state.surroundingHolder(item.ID)
		blocks := xslices.Filter(declared, func(r source.Companion) bool { return c.mayStandFor(r, item) })
		rivals := xslices.Filter(items, func(other surroundings.Item) bool { return len(blocks) == 1 && c.mayStandFor(blocks[0], other) })
		switch {
		case slices.ContainsFunc(companions, func(r source.Companion) bool { return r.Address == holder }):
			items[i].Adopt(holder)
		case !item.Pending():
			if holder = cmp.Or(holder, folder.surroundingHolder(azurerm.Surroundings[item.ID.Kind()], item.ID)); holder != "" {
				items[i].Leave("Already managed in this folder as %s.", holder)
			}
		case len(rivals) == 1 && holder == "":
			r := blocks[0]
			c.pairs = append(c.pairs, pair{r.Resource, importID(item.ID), unread{}})
			items[i].Adopt(r.Address)
			f := finding.New(finding.CodeValueUnknown, r.Address, "This resource imports the %s. Only a plan can show whether the code matches it.", item.Description)
			found.Add(f.Fix("Run with --rehearse or --apply: a plan that only imports shows that they match.").At(r.At.File, r.At.Line))
		case len(blocks) > 0 && holder == "":
			items[i].Leave("May be %s, but akshift cannot tell from the code. If so, add the import block yourself.", blocks[0].Address)
		case c.code.SharedWith != "":
			items[i].Leave("Not declared by the module, and a separate resource block would also affect %s.", c.code.SharedWith)
		}
	}
	return found
}

// mayStandFor reports whether nothing that is known of a resource of the code tells it from a live one.
func (c *comparison) mayStandFor(r source.Companion, item surroundings.Item) bool {
	if r.Type != azurerm.Surroundings[item.ID.Kind()] {
		return false
	}
	document, _ := c.cluster.Find(item.ID)
	live := map[string]string{"name": item.ID.Name(), "resource_group_name": item.ID.Group()}
	if a := (aks.Assignment{Resource: document}); r.Type == azurerm.RoleAssignment {
		live["scope"], live["principal_id"], live["role_definition_id"] = string(item.ID.Parent()), a.Principal(), a.Definition().Name()
		if name := c.cluster.RoleName(a); name != a.Definition().Name() {
			live["role_definition_name"] = name
		}
	}
	if r.Type == azurerm.Federation {
		live["subject"] = document.Property("subject").Text()
	}
	for attribute, want := range live {
		v, _ := c.edited.Config(r.Address).Attribute(attribute)
		got := azurerm.JSON(v)
		if attribute == "role_definition_id" { // It may or may not start with a subscription.
			got = jsondoc.Optional(aks.ID(got.Text()).Name())
		}
		if got.Exists() && !strings.EqualFold(got.Text(), want) {
			return false
		}
	}
	return true
}

// GenerateSurroundings returns code for the pending items alone, with the cluster's own provider configuration.
func (a *Adoption) GenerateSurroundings(folder Folder, state State) *Code {
	c, items := a.syncer.cluster, slices.Clone(a.Surroundings)
	g := newGenerator(c, Options{Folder: folder, State: state})
	g.module.stem = g.module.label + "_surroundings"
	if name, alias, _ := strings.Cut(a.syncer.code.Provider(), "."); name == g.module.providers[0].name {
		g.module.providers[0].alias = alias
	}
	g.surround(items, folder, func() {})
	if len(g.module.resources) == 0 {
		return &Code{Surroundings: items, Findings: g.findings}
	}
	code := g.code(items)
	code.Findings = slices.Concat(folderFindings(folder, code), g.findings, settingFindings(c, code.Settings, g.module.variables))
	return code
}
