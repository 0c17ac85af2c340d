#!/bin/sh
# Scans the plan with the checks that are built into Trivy. It needs no network.
set -eu

# Steps start in the pull's checkout, where Trivy would read trivy.yaml and .trivyignore.
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Trivy turns the plan back into HCL. There a value could end its own heredoc, or pass for an
# ignore comment, so line breaks become spaces and the comment's prefix is spoiled.
sed -E 's/\\\\/\\u005c/g; s/\\n/ /g; s/(trivy|tfsec):/\1-/g' "$SHOWFILE" >"$scratch/plan.json"

# Trivy skips what it cannot parse, logs an error and exits with 0. Its findings are held back
# then, since an owner could approve them and so wave through what was never scanned.
trivy config --config trivy.yaml --output "$scratch/found" "$scratch/plan.json" 2>"$scratch/log" ||
  { tail -n 5 "$scratch/log"; exit 1; }
if cut -s -f 2,3 "$scratch/log" | grep '^ERROR' | grep -v 'Falling back to embedded checks'; then
  exit 1
fi
cat "$scratch/found"
