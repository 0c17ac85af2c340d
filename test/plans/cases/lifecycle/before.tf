resource "terraform_data" "updated" {
  input = "one"
}

resource "terraform_data" "deposed" {
  triggers_replace = var.fail

  provisioner "local-exec" {
    command = var.fail ? "false" : "true"
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "terraform_data" "secret" {
  triggers_replace = sensitive({ first-secret-key = "first-secret-value" })
}

resource "terraform_data" "dropped" {
  input = "dropped"
}

resource "terraform_data" "forgotten" {
  input = "forgotten"
}

resource "terraform_data" "old_name" {}
