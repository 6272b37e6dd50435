variable "name" {
  type = string
}

variable "resource_group" {
  type = string
}

variable "vm_size" {
  type = string
}

variable "max_nodes" {
  type = number
}

resource "azurerm_kubernetes_cluster" "this" {
  name                      = var.name
  resource_group_name       = var.resource_group
  location                  = "westus2"
  dns_prefix                = "${var.name}-dns"
  automatic_upgrade_channel = "patch"

  default_node_pool {
    name                 = "agentpool"
    vm_size              = var.vm_size
    auto_scaling_enabled = true
    min_count            = 2
    max_count            = var.max_nodes

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }

  lifecycle {
    prevent_destroy = true
  }
}
