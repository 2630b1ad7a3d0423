"""Maturin's build backend, with the `tierwise` program added to the wheel, which maturin alone leaves out."""

import argparse
import json
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

# Inside `tool.maturin.data`, which must exist before maturin reads even the metadata.
SCRIPTS = Path("target/wheel-data/scripts")
SCRIPTS.mkdir(parents=True, exist_ok=True)


def _profile(config_settings: Mapping[str, Any] | None) -> str:
    """The Cargo profile that maturin is told to use, as in `MATURIN_PEP517_ARGS="--profile dist"`."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    options, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(config_settings))
    return str(options.profile)


def _cargo() -> str:
    cargo = shutil.which("cargo")
    if cargo is None:
        raise SystemExit(
            f"Tierwise is being built from source: it came from git, or no wheel fits this {sysconfig.get_platform()} "
            "system. That needs Rust, and `cargo` is not on PATH. Install Rust from https://rustup.rs and try again."
        )
    return cargo


def _add_program(profile: str) -> None:
    cargo = _cargo()
    # Naming the extension's package too gives the dependencies the features that it needs, so maturin reuses them.
    targets = ["-p", "tierwise-cli", "-p", "tierwise-python", "--bin", "tierwise"]
    build = [cargo, "build", "--profile", profile, "--locked", *targets, "--message-format=json-render-diagnostics"]
    messages = subprocess.run(build, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    [program] = filter(None, (json.loads(message).get("executable") for message in messages))
    shutil.copy(program, SCRIPTS)


def get_requires_for_build_wheel(config_settings: Mapping[str, Any] | None = None) -> list[str]:
    # An installer calls this first. Without Rust, maturin would download one that the program's build cannot use.
    _cargo()
    return maturin.get_requires_for_build_wheel(config_settings)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _add_program(_profile(config_settings))
    return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _add_program(_profile(config_settings))
    return maturin.build_editable(wheel_directory, config_settings, metadata_directory)
