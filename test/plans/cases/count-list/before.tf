locals {
  names = ["a", "b", "c"]
}
