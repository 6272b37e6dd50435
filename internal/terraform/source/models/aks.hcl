# A model of the Azure/aks/azurerm module: which input names the cluster, and
# which sets each field of its network and its identity.

variable "cluster_name" { default = null }
variable "prefix" { default = "" }
variable "resource_group_name" {}
variable "network_plugin" { default = "kubenet" }
variable "network_plugin_mode" { default = null }
variable "network_policy" { default = null }
variable "ebpf_data_plane" { default = null }
variable "net_profile_pod_cidr" { default = null }
variable "net_profile_pod_cidrs" { default = null }
variable "cluster_name_random_suffix" { default = false }
variable "identity_type" { default = "SystemAssigned" }
variable "identity_ids" { default = null }
variable "client_id" { default = "" }
variable "client_secret" { default = "" }

locals {
  name = var.cluster_name != null ? var.cluster_name : trimprefix("${var.prefix}-aks", "-")
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = var.cluster_name_random_suffix ? "${local.name}${random_id.suffix.hex}" : local.name
  resource_group_name = var.resource_group_name

  dynamic "identity" {
    for_each = var.client_id == "" || var.client_secret == "" ? [1] : []
    content {
      type         = var.identity_type
      identity_ids = var.identity_ids
    }
  }

  dynamic "service_principal" {
    for_each = var.client_id != "" && var.client_secret != "" ? [1] : []
    content {
      client_id     = var.client_id
      client_secret = var.client_secret
    }
  }

  network_profile {
    network_plugin      = var.network_plugin
    network_plugin_mode = var.network_plugin_mode
    network_policy      = var.network_policy
    network_data_plane  = var.ebpf_data_plane
    pod_cidr            = var.net_profile_pod_cidr
    pod_cidrs           = var.net_profile_pod_cidrs
  }
}
