package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
)

// The types of resource that can hold a cluster, or part of one.
const (
	clusterType   = "azurerm_kubernetes_cluster"
	automaticType = "azurerm_kubernetes_automatic_cluster"
	poolType      = "azurerm_kubernetes_cluster_node_pool"
	azapiType     = "azapi_resource"
	patchType     = "azapi_update_resource"
)

// mayBeCluster goes by the block alone.
func (b *block) mayBeCluster() bool {
	switch {
	case b.kind != "resource":
		return false
	case b.typ == azapiType || b.typ == patchType:
		typ := Literal(b.attrs["type"])
		return typ == "" || isKind(typ, aks.KindCluster)
	}
	return b.typ == clusterType || b.typ == automaticType
}

// isKind reports whether the type of an azapi resource is a kind, in any API version.
func isKind(typ string, kind aks.Kind) bool {
	name, _, _ := strings.Cut(typ, "@")
	return strings.EqualFold(name, string(kind))
}

func (in *instance) isAzapi() bool { return in.is(azapiType) || in.is(patchType) }

// armType returns the type of an azapi resource, as far as it is known.
func (in *instance) armType() string { return knownPrefix(in.get("type")) }

// isCluster reports whether an instance holds a cluster, or patches one.
func (in *instance) isCluster() bool {
	return in.block.mayBeCluster() && (!in.isAzapi() || isKind(in.armType(), aks.KindCluster))
}

// knownPrefix returns a string, or as much of its start as is known.
func knownPrefix(v cty.Value) string {
	if !v.IsKnown() && v.Type() == cty.String {
		return v.Range().StringPrefix()
	}
	return text(v)
}

// group returns the resource group, or "" if that is not known.
func (in *instance) group() string {
	if in.isAzapi() {
		return aks.ID(text(in.get("parent_id"))).Group()
	}
	return text(in.get("resource_group_name"))
}

var clusterWord = lazyregexp.New(`(?i)aks|k8s|kubernetes|cluster|containerservice|network_?plugin`)

// mayHideCluster reports whether an instance calls a module that is not at hand, and whose names suggest a cluster.
func (in *instance) mayHideCluster() bool {
	if in.block.kind != "module" || in.child() != nil {
		return false
	}
	words := slices.AppendSeq([]string{in.block.typ, in.block.origin().source}, maps.Keys(in.block.attrs))
	return slices.ContainsFunc(words, clusterWord.MatchString)
}

// refersTo reports whether one of an instance's attributes refers to another, or to a call that holds it.
func (in *instance) refersTo(attr string, other *instance) bool {
	for holder := other; holder != nil; holder = holder.caller {
		if holder.scope == in.scope && holder.block.usedIn(in.block.attrs[attr]) {
			return true
		}
	}
	return false
}

// ignores reports whether ignore_changes covers a path, which has no indexes.
func (in *instance) ignores(path []string) bool {
	return slices.ContainsFunc(in.nested("lifecycle"), func(lifecycle nestedBlock) bool {
		attr := attribute(lifecycle.body, "ignore_changes")
		if attr == nil {
			return false
		}
		entries, _ := hcl.ExprList(attr.Expr)
		return hcl.ExprAsKeyword(attr.Expr) == "all" || slices.ContainsFunc(entries, func(entry hcl.Expression) bool {
			ref, _ := hcl.RelTraversalForExpr(entry)
			names := stepNames(ref)
			if len(names) == 0 {
				names = strings.Split(Constant(entry), ".") // Old code has them in quotes.
			}
			names = slices.DeleteFunc(names, func(name string) bool { return name == "0" })
			return len(names) <= len(path) && slices.Equal(names, path[:len(names)])
		})
	})
}
