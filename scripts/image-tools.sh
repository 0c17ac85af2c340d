#!/bin/sh
# The Dockerfile's download step: puts tofu, terraform and conftest into the directory $1.
set -eu

case "${TARGETARCH:-}" in
  amd64) conftest_arch=x86_64 ;;
  arm64) conftest_arch=arm64 ;;
  *)
    echo "TARGETARCH is '${TARGETARCH:-}'. Build with BuildKit, for linux/amd64 or linux/arm64." >&2
    exit 1
    ;;
esac

target=$1
mkdir -p "$target"
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
cd "$downloads"

# Arguments: the program, its release's URL, the archive, the release's list of checksums.
install_release() {
  for file in "$3" "$4"; do
    curl --fail --silent --show-error --location --proto '=https' --retry 3 --output "$file" "$2/$file"
  done
  # sha256sum also fails if the list has no line for the archive.
  awk -v archive="$3" '$2 == archive' "$4" | sha256sum --check --strict -
  case "$3" in
    *.zip) unzip -q "$3" "$1" ;;
    *) tar -xzf "$3" "$1" ;;
  esac
  install -m 755 "$1" "$target/$1"
}

install_release tofu "https://github.com/opentofu/opentofu/releases/download/v$TOFU_VERSION" \
  "tofu_${TOFU_VERSION}_linux_$TARGETARCH.zip" "tofu_${TOFU_VERSION}_SHA256SUMS"

install_release conftest \
  "https://github.com/open-policy-agent/conftest/releases/download/v$CONFTEST_VERSION" \
  "conftest_${CONFTEST_VERSION}_Linux_$conftest_arch.tar.gz" checksums.txt

if [ "$TERRAFORM_VERSION" != none ]; then
  install_release terraform "https://releases.hashicorp.com/terraform/$TERRAFORM_VERSION" \
    "terraform_${TERRAFORM_VERSION}_linux_$TARGETARCH.zip" "terraform_${TERRAFORM_VERSION}_SHA256SUMS"
fi
