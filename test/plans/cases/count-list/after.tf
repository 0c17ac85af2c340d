locals {
  names = ["a", "c"]
}
