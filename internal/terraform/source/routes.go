package source

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// managedTable matches the name that AKS gives the route table which it makes for kubenet.
var managedTable = lazyregexp.New(`(?i)aks-agentpool-.*-routetable`)

// InRouteTable returns the resources and data sources in the cluster's deployment that are in the
// route table which AKS keeps in the node resource group, or that need it.
func (c *Cluster) InRouteTable(nodeGroup string) (found []Reference) {
	e := c.original.evaluate(c.chosen())
	e.nodeGroups = map[string]string{strings.ToLower(c.id.Name()): nodeGroup}
	cluster := e.root.at(c.codeAddress)
	inGroup := func(in *instance, attr, group string) bool {
		return strings.EqualFold(group, nodeGroup) && group != "" ||
			group == "" && (managedTable.MatchString(in.describe(attr)) || strings.Contains(in.describe(attr), nodeGroup) || in.readsNodeGroup(attr, cluster))
	}
	var tables []*instance
	// Data sources come first, since resources refer to them.
	all := slices.SortedStableFunc(e.root.walk(), func(a, b *instance) int { return strings.Compare(a.block.kind, b.block.kind) })
	for _, in := range all {
		var lives bool
		switch attr := tableAttribute(in); attr {
		case "":
		case "resource_group_name":
			group := text(in.get(attr))
			lives = inGroup(in, attr, group) || inGroup(in, "route_table_name", group)
		default:
			lives = inGroup(in, attr, aks.ID(text(in.get(attr))).Group()) || slices.ContainsFunc(tables, func(table *instance) bool { return in.refersTo(attr, table) })
		}
		if lives {
			tables = append(tables, in)
			found = append(found, Reference{in.position(), in.address()})
		}
	}
	return xslices.Unique(found)
}

// tableAttribute returns the attribute that says where an instance's route table is, or "" if it has none.
func tableAttribute(in *instance) string {
	switch typ := in.block.typ; {
	case in.block.kind == "module":
	case typ == "azurerm_route", typ == "azurerm_route_table":
		return "resource_group_name"
	case typ == "azurerm_subnet_route_table_association":
		return "route_table_id"
	case in.isAzapi() && strings.HasPrefix(strings.ToLower(in.armType()), "microsoft.network/routetables"):
		return ownerAttributes[typ]
	}
	return ""
}

// describe returns an attribute's value or, if that is unknown, what it is made from.
func (in *instance) describe(attr string) string {
	var d describer
	if given := in.block.attrs[attr]; given != nil {
		d.expression(in, given.Expr)
	}
	return d.String()
}

// readsNodeGroup reports whether an attribute comes from the node resource group of a cluster whose name is computed.
func (in *instance) readsNodeGroup(attr string, cluster *instance) bool {
	return strings.Contains(in.describe(attr), cluster.block.address+"[node_resource_group")
}
