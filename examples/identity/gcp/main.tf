# Two service accounts for the projects under one directory. An administrator applies this once.

terraform {
  required_providers {
    google = { source = "hashicorp/google", version = ">= 6.0" }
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
  description = "The projects' parent directory"
  type        = string
  default     = "prod"
}

variable "project" {
  type = string
}

variable "state_bucket" {
  type = string
}

locals {
  # Pub/Sub stands for whatever your projects manage.
  phases = {
    plan  = { on_project = "roles/pubsub.viewer", on_state = "roles/storage.objectViewer" }
    apply = { on_project = "roles/pubsub.editor", on_state = "roles/storage.objectUser" }
  }
}

provider "google" {
  project = var.project
}

resource "google_iam_workload_identity_pool" "planlock" {
  workload_identity_pool_id = "planlock"
}

resource "google_iam_workload_identity_pool_provider" "planlock" {
  workload_identity_pool_id          = google_iam_workload_identity_pool.planlock.workload_identity_pool_id
  workload_identity_pool_provider_id = "planlock"

  attribute_condition = "assertion.sub.startsWith('repo:${var.repository}:dir:${var.dir}/') && assertion.workspace == 'default'"
  attribute_mapping = {
    # Google takes 127 bytes here, which `sub` can exceed.
    "google.subject"  = "assertion.run_id"
    "attribute.phase" = "assertion.phase"
  }

  oidc {
    issuer_uri = var.issuer
  }
}

resource "google_service_account" "phase" {
  for_each   = local.phases
  account_id = "planlock-${each.key}"
}

resource "google_service_account_iam_member" "trust" {
  for_each           = local.phases
  service_account_id = google_service_account.phase[each.key].name
  role               = "roles/iam.workloadIdentityUser"
  member             = "principalSet://iam.googleapis.com/${google_iam_workload_identity_pool.planlock.name}/attribute.phase/${each.key}"
}

resource "google_project_iam_member" "phase" {
  for_each = local.phases
  project  = var.project
  role     = each.value.on_project
  member   = google_service_account.phase[each.key].member
}

resource "google_storage_bucket_iam_member" "state" {
  for_each = local.phases
  bucket   = var.state_bucket
  role     = each.value.on_state
  member   = google_service_account.phase[each.key].member
}

output "provider" {
  value = google_iam_workload_identity_pool_provider.planlock.name
}

output "service_accounts" {
  value = { for phase, account in google_service_account.phase : phase => account.email }
}
