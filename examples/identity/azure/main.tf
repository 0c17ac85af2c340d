# Two managed identities for a list of projects. An administrator applies this.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "~> 4.74" }
  }
}

variable "issuer" {
  description = "Planlock's --identity-issuer or --atlantis-url, such as https://planlock.example.com"
  type        = string
}

variable "repository" {
  description = "Such as github.com/acme/infra"
  type        = string
}

variable "dirs" {
  description = "The projects' directories. Azure matches whole subjects, and an identity takes 20."
  type        = set(string)
}

variable "location" {
  type = string
}

variable "scope" {
  description = "The id of the resource group that the projects manage. It must not hold these identities or the state."
  type        = string
}

variable "state_container_id" {
  description = "The Resource Manager id of the blob container that holds the state"
  type        = string
}

locals {
  phases = {
    plan  = { on_scope = "Reader", on_state = "Storage Blob Data Reader" }
    apply = { on_scope = "Contributor", on_state = "Storage Blob Data Contributor" }
  }
  subjects = {
    for pair in setproduct(keys(local.phases), var.dirs) :
    "${pair[0]}-${substr(sha1(pair[1]), 0, 12)}" => { phase = pair[0], dir = pair[1] }
  }
}

provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "planlock" {
  name     = "planlock-identities"
  location = var.location
}

resource "azurerm_user_assigned_identity" "phase" {
  for_each            = local.phases
  name                = "planlock-${each.key}"
  resource_group_name = azurerm_resource_group.planlock.name
  location            = var.location
}

resource "azurerm_federated_identity_credential" "trust" {
  for_each                  = local.subjects
  name                      = each.key
  user_assigned_identity_id = azurerm_user_assigned_identity.phase[each.value.phase].id
  issuer                    = var.issuer
  audience                  = ["api://AzureADTokenExchange"]
  subject                   = "repo:${var.repository}:dir:${each.value.dir}:workspace:default:phase:${each.value.phase}"
}

resource "azurerm_role_assignment" "scope" {
  for_each             = local.phases
  scope                = var.scope
  role_definition_name = each.value.on_scope
  principal_id         = azurerm_user_assigned_identity.phase[each.key].principal_id
}

resource "azurerm_role_assignment" "state" {
  for_each             = local.phases
  scope                = var.state_container_id
  role_definition_name = each.value.on_state
  principal_id         = azurerm_user_assigned_identity.phase[each.key].principal_id
}

output "client_ids" {
  value = { for phase, identity in azurerm_user_assigned_identity.phase : phase => identity.client_id }
}
