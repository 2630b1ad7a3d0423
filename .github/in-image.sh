#!/usr/bin/env bash
# Gives a manylinux or musllinux image Node, Rust and a static C library, then runs platform.sh.
set -euxo pipefail

if command -v apk; then
  apk add nodejs npm
else
  dnf module enable --assumeyes nodejs:22
  dnf install --assumeyes nodejs npm glibc-static
fi
curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --profile minimal
export PATH="$HOME/.cargo/bin:/opt/python/cp312-cp312/bin:$PATH"
# The checkout belongs to the runner's user, and this is root.
git config --global --add safe.directory "$PWD"

bash .github/platform.sh
