variable "component" {
  type = string
}

resource "random_id" "suffix" {
  byte_length = 2
}

output "name" {
  value = "acme-${var.component}-${random_id.suffix.hex}"
}

output "tags" {
  value = {
    component = var.component
  }
}
