#!/bin/sh
# Writes the secrets and settings that docker-compose.yml reads. It keeps whatever is there.
set -eu
cd "$(dirname "$0")/.."
umask 077

# Hexadecimal, as passwords go into URLs.
add_secret() {
  if grep -qs "^$1=." .env; then return; fi
  secret=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
  if [ -s .env ] && [ -n "$(tail -c 1 .env)" ]; then echo >>.env; fi
  echo "$1=$secret" >>.env
}

add_file() {
  if [ -e "$1" ]; then return; fi
  printf '%s\n' "$2" >"$1"
}

for name in POSTGRES_PASSWORD REDIS_PASSWORD PLAN_WORKER_TOKEN APPLY_WORKER_TOKEN; do
  add_secret "$name"
done

mkdir -p .compose
add_file .compose/server.env "# The server's flags, as variables. See docs/configuration.md and docs/forges.md.
PLANLOCK_REPO_ALLOWLIST=
PLANLOCK_ATLANTIS_URL=
PLANLOCK_GH_USER=
PLANLOCK_GH_TOKEN=
PLANLOCK_GH_WEBHOOK_SECRET="
add_file .compose/plan.env '# Read credentials, for from_env in repos.yaml. Only the plan worker gets them.'
add_file .compose/apply.env '# Write credentials, for from_env in repos.yaml. Only the apply worker gets them.'

# The container's user must read these. On the host, the mode of .compose keeps others out.
umask 022
mkdir -p .compose/config
add_file .compose/config/repos.yaml 'repos:
  - id: /.*/'
key=$(head -c 32 /dev/urandom | base64)
add_file .compose/encryption.key "$key"

echo 'Fill in .compose/server.env, keep a copy of .compose/encryption.key, and run: docker compose up --build --detach'
