module "naming" {
  source    = "../modules/naming"
  component = "app"
}

variable "replicas" {
  type = number
}

# Read, not written: a file that an apply wrote would be wiped with its checkout,
# and every later plan would want to create it again.
data "local_file" "settings" {
  filename = "${path.module}/settings.json"
}

resource "terraform_data" "service" {
  input = {
    name     = module.naming.name
    replicas = var.replicas
    settings = jsondecode(data.local_file.settings.content)
    tags     = module.naming.tags
  }
}
