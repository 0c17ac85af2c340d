variable "name" {}

resource "local_file" "this" {
  filename = "${var.name}.txt"
  content  = var.name
}

resource "terraform_data" "checksum" {
  input = local_file.this.id
}
