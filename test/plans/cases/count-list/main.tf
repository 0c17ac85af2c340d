resource "local_file" "counted" {
  count    = length(local.names)
  filename = "counted-${local.names[count.index]}.txt"
  content  = local.names[count.index]
}

resource "local_file" "keyed" {
  for_each = toset(local.names)
  filename = "keyed-${each.key}.txt"
  content  = each.key
}

module "item" {
  source = "./item"
  count  = length(local.names)
  name   = local.names[count.index]
}

# These all change, and the last one goes, but none takes the place of another.
resource "terraform_data" "resized" {
  count = length(local.names)
  input = "${count.index} of ${length(local.names)}"
}
