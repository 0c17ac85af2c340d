resource "terraform_data" "new" {
  input = "plain"
}

resource "random_id" "new" {
  count       = 2
  byte_length = 4
}

module "new" {
  source = "./file"
  name   = "module"
}

module "keyed" {
  source   = "./file"
  for_each = { new = "keyed" }
  name     = each.value
}

resource "terraform_data" "rekeyed" {
  for_each = { "new \"$${key}\"" = "rekeyed" }
  input    = each.value
}

resource "terraform_data" "listed" {
  for_each = toset(["x", "y"])
  input    = each.key
}

# Neither of these is a rename.
resource "random_password" "user" {
  for_each = toset(["joiner"])
  length   = 12
}

resource "local_file" "joiner" {
  filename = "joiner.txt"
  content  = "welcome"
}
