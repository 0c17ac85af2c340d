# One role for each phase of the projects under one directory. An administrator applies this once.

terraform {
  required_providers {
    vault = { source = "hashicorp/vault", version = ">= 5.0" }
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

variable "dir" {
  description = "The projects' parent directory, which is also the prefix of their secrets"
  type        = string
  default     = "prod"
}

locals {
  capabilities = {
    plan  = ["read"]
    apply = ["read", "create", "update", "delete"]
  }
}

resource "vault_jwt_auth_backend" "planlock" {
  path               = "planlock"
  oidc_discovery_url = var.issuer
  bound_issuer       = var.issuer
}

resource "vault_policy" "phase" {
  for_each = local.capabilities
  name     = "planlock-${each.key}"
  policy   = <<-POLICY
    path "secret/data/${var.dir}/*" { capabilities = ${jsonencode(each.value)} }
    path "secret/metadata/${var.dir}/*" { capabilities = ${jsonencode(each.value)} }
  POLICY
}

resource "vault_jwt_auth_backend_role" "phase" {
  for_each          = local.capabilities
  backend           = vault_jwt_auth_backend.planlock.path
  role_name         = each.key
  role_type         = "jwt"
  user_claim        = "sub"
  bound_audiences   = ["vault"]
  bound_claims_type = "glob"
  bound_claims = {
    sub = "repo:${var.repository}:dir:${var.dir}/*:workspace:default:phase:${each.key}"
  }
  token_policies = [vault_policy.phase[each.key].name]
  token_ttl      = 3600
}
