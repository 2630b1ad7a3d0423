#!/usr/bin/env bash
# What the release workflow does on each platform: the Rust tests, this platform's files, and their smoke test.
set -euxo pipefail

cargo test --locked
python -m pip install --constraint tools/requirements.txt maturin
python tools/release platform npm smoke --tag "$TAG"
