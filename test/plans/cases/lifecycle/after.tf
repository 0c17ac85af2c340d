resource "terraform_data" "updated" {
  input = "two"
}

resource "terraform_data" "deposed" {
  triggers_replace = true
}

resource "terraform_data" "secret" {
  triggers_replace = sensitive({ second-secret-key = "second-secret-value" })
}

removed {
  from = terraform_data.forgotten

  lifecycle {
    destroy = false
  }
}

resource "terraform_data" "new_name" {}

moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}

resource "random_integer" "imported" {
  min = 1
  max = 9
}

import {
  to = random_integer.imported
  id = "5,1,9"
}
