# Builds a wheel, an addon, the program and the C libraries for each platform. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Linux builds run on glibc 2.28, so that they load on older systems too.
          - { platform: linux-x64, os: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { platform: linux-arm64, os: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: ${{ matrix.container }}
        name: Use the container's Python
        run: |
          echo /opt/python/cp312-cp312/bin >> "$GITHUB_PATH"
          echo "MATURIN_PEP517_ARGS=--compatibility manylinux_2_28" >> "$GITHUB_ENV"

      - name: Build the wheel
        run: python -m pip wheel --no-deps --wheel-dir dist .
      - name: Build the addon
        run: npm run prepare
      - name: Build the program and the C libraries
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          cargo build --release --locked -p tierwise-cli -p tierwise-c
          mkdir "tierwise-$PLATFORM"
          cp LICENSE include/tierwise.h "tierwise-$PLATFORM"
          find target/release -maxdepth 1 -type f ! -name '*.d' ! -name '*.pdb' \
            \( -name tierwise -o -name tierwise.exe -o -name '*tierwise_c.*' \) -exec cp {} "tierwise-$PLATFORM" \;
          tar -czf "dist/tierwise-$PLATFORM.tar.gz" "tierwise-$PLATFORM"

      - name: Route a prompt with each
        run: |
          python -m pip install dist/*.whl
          python -I -c "import tierwise; assert tierwise.Router().route('am:opus hi')['model'] == 'opus'"
          node -e "assert.equal(new (require('./').Router)().route('am:opus hi').model, 'opus')"
          echo '{"op": "route", "prompt": "am:opus hi"}' | target/release/tierwise pipe | grep '^{"model":"opus"'

      - uses: actions/upload-artifact@v4
        with:
          name: tierwise-${{ matrix.platform }}
          path: dist
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.platform }}
          path: bindings-node/*.node
          if-no-files-found: error

  # One tarball with every platform's addon.
  npm:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          path: bindings-node
          merge-multiple: true
      - run: npm pkg delete scripts && npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: tierwise-*.tgz
          if-no-files-found: error
