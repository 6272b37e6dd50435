package verify

import (
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
)

// This file holds what the provider does during an update, and no plan shows.

const defaultPool = azurerm.DefaultPoolBlock + ".0."

// refusal is a check that the provider makes only when it applies.
type refusal struct {
	typ       azurerm.Type
	attribute string
	// when is given the attribute's two values, and the block that holds it as planned.
	when        func(c aks.Change, block jsondoc.Value) bool
	why, remedy string
}

func changes(c aks.Change) bool { return !c.To.Equal(c.From) }

var refusals = append([]refusal{
	{
		typ: azurerm.Cluster, attribute: defaultPool + "node_count",
		when: func(c aks.Change, pool jsondoc.Value) bool { return changes(c) && azurerm.Autoscales(pool) },
		why:  "the default node pool's count cannot change while it is autoscaled", remedy: "Leave node_count out, or put it in ignore_changes.",
	},
	{
		typ: azurerm.Cluster, attribute: "upgrade_override",
		when: func(c aks.Change, _ jsondoc.Value) bool { return c.From.Len() > c.To.Len() },
		why:  "the block cannot be removed", remedy: "Keep the block, with force_upgrade_enabled = false.",
	},
	{
		typ: azurerm.Cluster, attribute: "cost_analysis_enabled",
		when: func(c aks.Change, block jsondoc.Value) bool {
			return changes(c) && c.To.True() && block.Get("sku_tier").Is("Free")
		},
		why: "cost analysis is not available in the Free tier", remedy: `Set sku_tier to "Standard" or "Premium".`,
	},
	{
		typ: azurerm.Cluster, attribute: "node_os_upgrade_channel",
		when: func(c aks.Change, block jsondoc.Value) bool {
			return changes(c) && !c.To.Is("NodeImage") && block.Get("automatic_upgrade_channel").Is("node-image")
		},
		why: `the upgrade channel node-image needs "NodeImage"`, remedy: "Change automatic_upgrade_channel too.",
	},
}, append(scalingRefusals(azurerm.Cluster, defaultPool), scalingRefusals(azurerm.Pool, "")...)...)

func scalingRefusals(typ azurerm.Type, block string) []refusal {
	return []refusal{
		{
			typ: typ, attribute: block + "max_count",
			when: func(c aks.Change, pool jsondoc.Value) bool {
				// Left out, the switch is null. Not known yet, it is missing.
				return c.To.Int() > 0 && !azurerm.Autoscales(pool) && (pool.Has("auto_scaling_enabled") || pool.Has("enable_auto_scaling"))
			},
			why: "a node pool that is not autoscaled cannot have min_count or max_count", remedy: "Leave out min_count and max_count.",
		},
		{
			typ: typ, attribute: block + "max_count",
			when: func(c aks.Change, pool jsondoc.Value) bool {
				return azurerm.Autoscales(pool) && c.To.Int() < max(pool.Get("min_count").Int(), 1)
			},
			why: "an autoscaled node pool needs a max_count of at least 1, and of at least min_count", remedy: "Raise max_count.",
		},
	}
}

// refused returns a change for each reason why the apply would fail.
func (v values) refused() (found []change) {
	for _, r := range refusals {
		if r.typ != v.Type {
			continue
		}
		path := jsondoc.Split(r.attribute)
		if !r.when(aks.Change{From: v.before.At(path), To: v.after.At(path)}, v.after.At(path[:len(path)-1])) {
			continue
		}
		if c := v.changeAt(path); !c.unknown {
			c.impact, c.code, c.remedy = aks.Rejected, finding.ApplyFails, r.remedy
			c.why = "The provider fails during the apply, because " + r.why + "."
			found = append(found, c)
		}
	}
	return found
}

// caveat adds to a change what the request holds besides, or lacks.
func (v values) caveat(c change) change {
	pool := v.after.Get(azurerm.DefaultPoolBlock + ".0")
	switch {
	case strings.HasSuffix(c.attribute, ".network_policy") && v.before.Get("network_profile.0.load_balancer_profile").Len() == 0:
		// The plan does not name the provider's release, so the impact stands.
		return c.noting("As of 5.2, azurerm does not send a new network policy to a cluster without a load balancer profile, " +
			"so the same change is planned again.")
	case strings.HasPrefix(c.attribute, azurerm.DefaultPoolBlock) && c.impact == aks.Rebuilds && pool.Get("gpu_driver").Text()+pool.Get("host_group_id").Text() != "":
		return c.noting("The new node pool is created without its gpu_driver and host_group_id, and the next plan may then replace the cluster.")
	case strings.HasPrefix(c.attribute, "windows_profile") && v.Type == azurerm.Cluster && c.impact == aks.InPlace && v.lacks("windows_profile.0.admin_password"):
		c.impact, c.why = aks.Unclassified, "The provider sends the whole block with an empty password, because the state contains none."
		c.remedy = "Set admin_password to its live value, and remove it from ignore_changes."
	}
	return c
}

// lacks reports whether an attribute is known to be empty after the change.
func (v values) lacks(attribute string) bool {
	c := v.changeAt(jsondoc.Split(attribute))
	return !c.unknown && c.To.Text() == ""
}
