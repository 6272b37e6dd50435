provider "azurerm" {
  features {}
}

locals {
  clusters = {
    dev = {
      resource_group = "rg-dev"
      vm_size        = "Standard_D2s_v5"
      max_nodes      = 3
    }
  }
}

module "aks" {
  source   = "./modules/aks"
  for_each = local.clusters

  name           = each.key
  resource_group = each.value.resource_group
  vm_size        = each.value.vm_size
  max_nodes      = each.value.max_nodes
}
