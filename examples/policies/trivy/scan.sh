#!/bin/sh
# Scans the plan with the checks that are built into Trivy. It needs no network.
set -eu

# Steps start in the pull's checkout, where Trivy would read trivy.yaml and .trivyignore.
cd "$(dirname "$0")"

# Trivy turns the plan back into HCL, where a value of several lines could pass for an ignore comment.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sed -E 's/(trivy|tfsec):/\1-/g' "$SHOWFILE" >"$scratch/plan.json"

trivy config --config trivy.yaml "$scratch/plan.json"
