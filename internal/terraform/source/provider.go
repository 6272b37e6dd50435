package source

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// provider returns the configuration that a resource names, or that a call passes on under a name. It is "" for the default.
func (in *instance) provider(name string) syntax.Expr {
	if attr := in.block.attrs["provider"]; attr != nil {
		return syntax.Expr(in.text(attr.Expr.Range()))
	}
	if attr := in.block.attrs["providers"]; attr != nil {
		pairs, _ := hcl.ExprMap(attr.Expr)
		if pair, ok := xslices.Find(pairs, func(pair hcl.KeyValuePair) bool { return in.text(pair.Key.Range()) == name }); ok {
			return syntax.Expr(in.text(pair.Value.Range()))
		}
	}
	return ""
}

const azurermProvider = "azurerm"

// subscriptionID leaves out the placeholder of all zeros.
var subscriptionID = lazyregexp.New(`(?i)^[0-]*[1-9a-f][0-9a-f-]*$`)

// mayBeIn reports whether a resource may be in the subscription of an ID.
func (in *instance) mayBeIn(id aks.ID) bool {
	ours := subscriptionID.FindString(id.Subscription())
	return ours == "" || strings.EqualFold(cmp.Or(in.subscription(), ours), ours)
}

// subscription returns the one that the provider of a resource of azurerm names, or "".
func (in *instance) subscription() string {
	if !strings.HasPrefix(in.block.typ, azurermProvider) {
		return ""
	}
	for name := azurermProvider; in != nil; in = in.caller {
		name = cmp.Or(strings.Trim(string(in.provider(name)), `"`), name)
		for _, p := range in.providers {
			if strings.TrimSuffix(p.Labels[0]+"."+Literal(attribute(p.Body, "alias")), ".") == name {
				return subscriptionID.FindString(text(in.top().value(attribute(p.Body, "subscription_id"))))
			}
		}
	}
	return ""
}

// Provider returns the configuration of the root module that the cluster has, such as azurerm.prod.
// It is "" if a module has its own.
func (c *Cluster) Provider() string {
	name := azurermProvider
	for in := c.resource(c.original); in != nil; in = in.caller {
		name = cmp.Or(strings.Trim(string(in.provider(name)), `"`), name)
		if in.caller != nil && len(in.providers) > 0 {
			return ""
		}
	}
	return name
}
