# Two roles for the projects under one directory. An administrator applies this once.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = ">= 6.0" }
  }
}

variable "issuer" {
  description = "Planlock's --identity-issuer or --atlantis-url, such as https://planlock.example.com"
  type        = string
}

variable "repository" {
  description = "Such as github.com/acme/infra"
  type        = string
}

variable "dir" {
  description = "The projects' parent directory, which is also the prefix of their state keys"
  type        = string
  default     = "prod"
}

variable "state_bucket" {
  type = string
}

variable "read_actions" {
  description = "What a plan needs. Anyone who can open a pull request can use these."
  type        = list(string)
  default     = ["sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:ListQueueTags"]
}

variable "write_actions" {
  description = "What an apply needs beside those"
  type        = list(string)
  default     = ["sqs:CreateQueue", "sqs:DeleteQueue", "sqs:SetQueueAttributes", "sqs:TagQueue", "sqs:UntagQueue"]
}

data "aws_partition" "current" {}

locals {
  claim  = trimprefix(var.issuer, "https://")
  bucket = "arn:${data.aws_partition.current.partition}:s3:::${var.state_bucket}"
  states = "${local.bucket}/${var.dir}/*"

  # A plan takes no state lock, so it needs no write at all.
  read = [
    { Effect = "Allow", Action = ["s3:ListBucket"], Resource = local.bucket },
    { Effect = "Allow", Action = ["s3:GetObject"], Resource = local.states },
    { Effect = "Allow", Action = var.read_actions, Resource = "*" },
  ]
  write = [
    { Effect = "Allow", Action = ["s3:PutObject"], Resource = local.states },
    { Effect = "Allow", Action = ["s3:DeleteObject"], Resource = "${local.states}.tflock" },
    { Effect = "Allow", Action = var.write_actions, Resource = "*" },
  ]
  statements = { plan = local.read, apply = concat(local.read, local.write) }
}

resource "aws_iam_openid_connect_provider" "planlock" {
  url            = var.issuer
  client_id_list = ["sts.amazonaws.com"]
}

resource "aws_iam_role" "phase" {
  for_each = local.statements
  name     = "planlock-${each.key}"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = aws_iam_openid_connect_provider.planlock.arn }
      Condition = {
        StringEquals = { "${local.claim}:aud" = "sts.amazonaws.com" }
        # Keep the phase at the very end, with no wildcard after it.
        StringLike = {
          "${local.claim}:sub" = "repo:${var.repository}:dir:${var.dir}/*:workspace:default:phase:${each.key}"
        }
      }
    }]
  })
}

resource "aws_iam_role_policy" "phase" {
  for_each = local.statements
  name     = each.key
  role     = aws_iam_role.phase[each.key].name
  policy   = jsonencode({ Version = "2012-10-17", Statement = each.value })
}

output "role_arns" {
  value = { for phase, role in aws_iam_role.phase : phase => role.arn }
}
