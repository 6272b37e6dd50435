# A model of the Azure Verified Module for a cluster, as it was built on azurerm: which
# input names the cluster, and which sets each field of its network and its identity.

variable "name" {}
variable "cluster_suffix" { default = "" }
variable "resource_group_name" {}
variable "managed_identities" { default = {} }
variable "network_profile" {
  default = { network_plugin = "azure", network_plugin_mode = "overlay", network_policy = "azure" }
}

locals {
  identity_ids = try(var.managed_identities.user_assigned_resource_ids, [])
}

resource "azurerm_kubernetes_cluster" "this" {
  name                = "${var.name}${var.cluster_suffix}"
  resource_group_name = var.resource_group_name

  identity {
    type         = length(local.identity_ids) > 0 ? "UserAssigned" : "SystemAssigned"
    identity_ids = local.identity_ids
  }

  network_profile {
    network_plugin      = var.network_profile.network_plugin
    network_plugin_mode = try(var.network_profile.network_plugin_mode, null)
    network_data_plane  = try(var.network_profile.network_data_plane, null)
    network_policy      = try(var.network_profile.network_policy, null)
    pod_cidr            = try(var.network_profile.pod_cidr, null)
    pod_cidrs           = try(var.network_profile.pod_cidrs, null)
  }
}
