resource "terraform_data" "old" {
  input = "inside ${var.name}"
}
