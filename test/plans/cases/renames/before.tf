resource "terraform_data" "old" {
  input = "plain"
}

resource "random_id" "old" {
  count       = 2
  byte_length = 4
}

module "old" {
  source = "./file"
  name   = "module"
}

module "keyed" {
  source   = "./file"
  for_each = { old = "keyed" }
  name     = each.value
}

resource "terraform_data" "rekeyed" {
  for_each = { "old \"$${key}\"" = "rekeyed" }
  input    = each.value
}

resource "terraform_data" "listed" {
  count = 2
  input = ["x", "y"][count.index]
}

# Neither of these is a rename.
resource "random_password" "user" {
  for_each = toset(["leaver"])
  length   = 12
}

resource "local_file" "leaver" {
  filename = "leaver.txt"
  content  = "welcome"
}
