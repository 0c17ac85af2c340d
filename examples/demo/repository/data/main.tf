module "naming" {
  source    = "../modules/naming"
  component = "data"
}

resource "random_password" "admin" {
  length = 24
}

resource "terraform_data" "database" {
  input = {
    name     = module.naming.name
    engine   = "postgres-17"
    password = random_password.admin.result
    tags     = module.naming.tags
  }
}
