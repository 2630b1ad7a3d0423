# Runs both CI scripts, and tests and builds every platform.
# On a tag it also publishes; docs/contributing/releases.md says what that needs.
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

env:
  TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}

jobs:
  checks:
    name: ${{ matrix.script }}
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, .ci/release]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # for the earlier releases
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: clippy, rustfmt
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: ${{ matrix.script == '.ci/release' }}
        uses: mamba-org/setup-micromamba@v2
      # Some tests mount a full or read-only disk in a namespace of their own, which Ubuntu forbids by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.script }}

  platform:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # Linux builds run in old images, so that they load on older systems too.
          - { platform: linux-x64, os: ubuntu-24.04, image: manylinux_2_28_x86_64 }
          - { platform: linux-arm64, os: ubuntu-24.04-arm, image: manylinux_2_28_aarch64 }
          - { platform: linux-x64-musl, os: ubuntu-24.04, image: musllinux_1_2_x86_64 }
          - { platform: linux-arm64-musl, os: ubuntu-24.04-arm, image: musllinux_1_2_aarch64 }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-2025 }
          - { platform: win32-arm64, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - if: ${{ !matrix.image }}
        uses: dtolnay/rust-toolchain@stable
      - if: ${{ !matrix.image }}
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: ${{ !matrix.image }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: ${{ !matrix.image }}
        name: Test and build
        run: bash .github/platform.sh

      # Not `container:`, since actions cannot run in a musl image on ARM.
      - if: ${{ matrix.image }}
        name: Test and build in the image
        env:
          IMAGE: quay.io/pypa/${{ matrix.image }}
        run: docker run --rm --env TAG --volume "$PWD:/source" --workdir /source "$IMAGE" bash .github/in-image.sh

      - uses: actions/upload-artifact@v4
        with:
          name: platform-${{ matrix.platform }}
          # Without the shared npm package, which the smoke test needed and the next job builds once.
          path: |
            target/artifacts
            !target/artifacts/tierwise-[0-9]*.tgz
          if-no-files-found: error

  gather:
    needs: [checks, platform]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          pattern: platform-*
          path: target/artifacts
          merge-multiple: true
      - run: python -m pip install --constraint tools/requirements.txt maturin
      - run: python tools/release npm sdist checksums --tag "$TAG"
      - run: cargo publish --dry-run --workspace --locked
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: target/artifacts
          if-no-files-found: error

  # One job for each registry, so that one which fails can be run again alone.
  publish:
    if: ${{ github.event_name == 'push' }}
    needs: gather
    strategy:
      fail-fast: false
      matrix:
        to: [pypi, npm, crates, github]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write # for the release's page
      id-token: write # for the trusted publishing of PyPI and npm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: target/artifacts

      - if: ${{ matrix.to == 'pypi' }}
        run: mkdir target/pypi && cp target/artifacts/*.whl "target/artifacts/tierwise-${TAG#v}.tar.gz" target/pypi
      - if: ${{ matrix.to == 'pypi' }}
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/pypi
          skip-existing: true

      - if: ${{ matrix.to == 'npm' }}
        uses: actions/setup-node@v5
        with:
          node-version: 24 # trusted publishing takes npm 11.5.1
      - if: ${{ matrix.to == 'npm' }}
        name: Publish the platforms' packages, then the one that depends on them
        working-directory: target/artifacts
        run: |
          for tarball in ./tierwise-[a-z]*.tgz "./tierwise-${TAG#v}.tgz"; do
            name=$(tar -xzOf "$tarball" package/package.json | jq -r .name)
            # An earlier attempt may have published it.
            [ "$(npm view "$name@${TAG#v}" version 2>/dev/null)" = "${TAG#v}" ] || npm publish --access public "$tarball"
          done

      - if: ${{ matrix.to == 'crates' }}
        uses: dtolnay/rust-toolchain@stable
      - if: ${{ matrix.to == 'crates' }}
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        # `--workspace` would refuse all once one is up. Outside the checkout, `cargo info` asks the registry.
        run: |
          for crate in tierwise tierwise-store tierwise-cli; do
            (cd "$RUNNER_TEMP" && cargo info --quiet "$crate@${TAG#v}") || cargo publish --locked --package "$crate"
          done

      - if: ${{ matrix.to == 'github' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$TAG" || gh release create "$TAG" --verify-tag --generate-notes
          gh release upload "$TAG" --clobber target/artifacts/*
