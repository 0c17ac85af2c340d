# This reached main without a pull request, so nobody has applied it. A drift check finds that.
resource "terraform_data" "pager" {
  input = {
    rota            = "platform"
    after_minutes   = 5
    error_threshold = 0.02
  }
}
