resource "local_file" "same_path" {
  filename = "settings.txt"
  content  = local.release

  lifecycle {
    create_before_destroy = true
  }
}

resource "local_file" "new_path" {
  filename = "settings-${local.release}.txt"
  content  = local.release

  lifecycle {
    create_before_destroy = true
  }
}

resource "local_file" "destroyed_first" {
  filename = "notes.txt"
  content  = local.release
}
