variable "fail" {
  default = false
}

resource "terraform_data" "tainted" {}

resource "terraform_data" "requested" {}

resource "terraform_data" "triggered" {
  lifecycle {
    replace_triggered_by = [terraform_data.updated]
  }
}

resource "local_file" "deleted_outside" {
  filename = "deleted-outside.txt"
  content  = "text"
}
