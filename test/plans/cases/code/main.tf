terraform {
  required_providers {
    external = { source = "registry.terraform.io/hashicorp/external" }
  }
}

# It ran when it was created, and does not run again.
resource "terraform_data" "settled" {
  provisioner "local-exec" {
    command = "true"
  }
}

module "tagged" {
  source = "git::https://ci:module-token@git.example.com/network.git?ref=v1.0.0"
}
