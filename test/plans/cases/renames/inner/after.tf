resource "terraform_data" "new" {
  input = "inside ${var.name}"
}
