locals {
  release = "two"
}
