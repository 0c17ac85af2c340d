resource "terraform_data" "setup" {
  count = 2

  provisioner "local-exec" {
    command = "true"
  }
}

data "external" "lookup" {
  program = ["echo", "{}"]
}

module "branch" {
  source = "git::https://ci:module-token@git.example.com/network.git?ref=main"
}

module "latest" {
  source = "git::https://ci:module-token@git.example.com/network.git"
}
