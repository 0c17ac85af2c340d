provider "aws" {
  default_tags {
    tags = { team = "platform" }
  }
}
