module "naming" {
  source    = "../modules/naming"
  component = "network"
}

locals {
  cidr = "10.20.0.0/16"
}

resource "terraform_data" "network" {
  input = {
    name    = module.naming.name
    cidr    = local.cidr
    subnets = [for index in range(2) : cidrsubnet(local.cidr, 8, index)]
    tags    = module.naming.tags
  }
}
