apiVersion: v2
name: planlock
description: Runs Terraform and OpenTofu from pull requests, and applies only the plan that was approved
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
