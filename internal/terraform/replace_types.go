package terraform

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// This file says what becomes of each type that the retired module makes beside the cluster and its pools.

const (
	workspaceType  azurerm.Type = "azurerm_log_analytics_workspace"
	privateKeyType azurerm.Type = "tls_private_key"
)

// arguments lists, for each type that is written from the state, what a configuration can set and is
// no secret. An argument is left out if the state has no value for it, or has the one after its "=".
var arguments = map[azurerm.Type]string{
	workspaceType: `name resource_group_name location sku retention_in_days daily_quota_gb=-1 reservation_capacity_in_gb_per_day=0
		allow_resource_only_permissions=true cmk_for_query_forced=false immediate_data_purge_on_30_days_enabled=false
		internet_ingestion_enabled=true internet_query_enabled=true local_authentication_enabled=true data_collection_rule_id identity tags`,
	"azurerm_log_analytics_solution": `solution_name resource_group_name location workspace_name workspace_resource_id plan tags`,
	azurerm.DCR: `name resource_group_name location kind description data_collection_endpoint_id
		identity data_sources stream_declaration destinations data_flow tags`,
	azurerm.DCRAssociation: `name target_resource_id data_collection_rule_id data_collection_endpoint_id description`,
	azurerm.Diagnostics: `name target_resource_id log_analytics_workspace_id log_analytics_destination_type storage_account_id
		eventhub_name eventhub_authorization_rule_id partner_solution_id enabled_log enabled_metric`,
	azurerm.RoleAssignment: `scope role_definition_name principal_id skip_service_principal_aad_check=false description
		condition condition_version delegated_managed_identity_resource_id`,
	privateKeyType: `algorithm rsa_bits=0 ecdsa_curve=P224`,
}

// notArguments lists what the blocks of those types have in the state, and a configuration cannot or should not set.
var notArguments = []string{"identity.principal_id", "identity.tenant_id", "plan.name", "enabled_log.retention_policy"}

// keptBecause has the reason to move a resource that is not in Azure.
var keptBecause = map[azurerm.Type]string{privateKeyType: "The state has the only copy of this SSH key."}

// whyForgotten returns the reason to write no code for a type, and whether it is one of the module's helpers.
func whyForgotten(typ azurerm.Type) (reason string, helper bool) {
	switch typ {
	case "null_resource", "terraform_data":
		return "The module used it only to trigger a replacement.", true
	case "time_sleep":
		return "The module used it only to wait.", true
	case "azapi_update_resource", "azapi_resource_action":
		return "It sent a request to Azure. The settings that it made stay in Azure.", true
	case "local_file", "local_sensitive_file":
		return "The file stays on disk.", true
	}
	return "akshift generates no code for " + string(typ) + ". The real resource is not deleted.", false
}

// freeText lists the arguments that are optional, and can hold anything that the module was given.
var freeText = []string{"tags", "description", "condition", "data_sources"}

// resourceFromState returns the content of a block that plans no change to an instance in the state.
func resourceFromState(h held, instance jsondoc.Value) azurerm.Resource {
	res, attributes := azurerm.Resource{Type: h.typ, ID: h.ID}, instance.Get("attributes")
	// A state that an older provider wrote has only the opposite.
	if attributes.Get("local_authentication_disabled").True() {
		attributes = attributes.With("local_authentication_enabled", jsondoc.Bool(false))
	}
	marked := xslices.Map(instance.Get("sensitive_attributes").Items(), func(path jsondoc.Value) string { return path.Get("0.value").Text() })
	for _, argument := range append(strings.Fields(arguments[h.typ]), timeoutsBlock) {
		name, usual, hasDefault := strings.Cut(argument, "=")
		value := attributes.Get(name)
		secret := slices.Contains(marked, name) || aks.RedactText(value.String()) != value.String()
		switch {
		case hasDefault && value.Text() == usual:
		case secret && slices.Contains(freeText, name):
			res.Ignores = append(res.Ignores, azurerm.Ignore{Attribute: name, Why: "This value may contain a secret, so it is not written to the code."})
		default:
			res.Items = append(res.Items, itemsOf(name, value)...)
		}
	}
	return res
}

// timeoutsBlock is the one block that a state holds as an object, and not as a list.
const timeoutsBlock = "timeouts"

// itemsOf returns the attribute or the blocks for a value in the state, or nothing if it is not set.
func itemsOf(name string, value jsondoc.Value) (items []azurerm.Item) {
	blocks := value.Items()
	switch {
	case name == timeoutsBlock && value.Type() == jsondoc.TypeObject:
		blocks = []jsondoc.Value{value}
	case value.Text() == "" && value.Len() == 0:
		return nil
	case len(blocks) == 0 || blocks[0].Type() != jsondoc.TypeObject:
		return []azurerm.Item{{Name: name, Value: value}}
	}
	for _, content := range blocks {
		block := azurerm.Item{Name: name, Block: true}
		for inner, value := range content.Fields() {
			if !slices.Contains(notArguments, name+"."+inner) {
				block.Items = append(block.Items, itemsOf(inner, value)...)
			}
		}
		items = append(items, block)
	}
	return items
}

// withUnread adds to the code of a cluster or a pool what its state has, and the provider never reads from Azure.
// An import has none of it, and without it a move would plan an update.
func withUnread(items []azurerm.Item, attributes jsondoc.Value) []azurerm.Item {
	items = slices.Clone(items)
	if i := slices.IndexFunc(items, func(item azurerm.Item) bool { return item.Name == azurerm.DefaultPoolBlock }); i >= 0 {
		items[i].Items = withUnread(items[i].Items, attributes.Get(azurerm.DefaultPoolBlock+".0"))
	}
	for _, name := range []string{"storage_profile", timeoutsBlock} {
		if !slices.ContainsFunc(items, func(item azurerm.Item) bool { return item.Name == name }) {
			items = append(items, itemsOf(name, attributes.Get(name))...)
		}
	}
	const rotation = "temporary_name_for_rotation"
	return slices.Insert(items, 1, itemsOf(rotation, attributes.Get(rotation))...)
}
