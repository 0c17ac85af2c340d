module "inner" {
  source   = "./inner"
  for_each = toset(["a", "b.c[0]"])
  name     = each.key
}
