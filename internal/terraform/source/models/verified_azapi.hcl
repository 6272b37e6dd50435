# A model of the Azure Verified Module for a cluster, as it is built on azapi: which
# input names the cluster, and which sets each field of its network and its identity.

variable "name" {}
variable "parent_id" {}
variable "network_profile" { default = null }
variable "managed_identities" { default = {} }

locals {
  identity_ids = try(var.managed_identities.user_assigned_resource_ids, [])
}

resource "azapi_resource" "this" {
  type      = "Microsoft.ContainerService/managedClusters@2026-03-01"
  name      = var.name
  parent_id = var.parent_id

  ignore_null_property = true

  identity {
    type         = length(local.identity_ids) > 0 ? "UserAssigned" : "SystemAssigned"
    identity_ids = local.identity_ids
  }

  body = {
    properties = {
      networkProfile = var.network_profile == null ? null : {
        networkPlugin     = try(var.network_profile.network_plugin, null)
        networkPluginMode = try(var.network_profile.network_plugin_mode, null)
        networkDataplane  = try(var.network_profile.network_dataplane, null)
        networkPolicy     = try(var.network_profile.network_policy, null)
        podCidr           = try(var.network_profile.pod_cidr, null)
        podCidrs          = try(var.network_profile.pod_cidrs, null)
      }
    }
  }
}
