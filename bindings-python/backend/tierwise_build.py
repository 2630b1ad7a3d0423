"""Maturin's build backend, with the `tierwise` program added to the wheel, which maturin alone leaves out."""

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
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


def _add_program() -> None:
    cargo = shutil.which("cargo")
    if cargo is None:
        raise SystemExit("Building Tierwise needs Rust, and `cargo` is not on PATH. See https://rustup.rs")
    build = [cargo, "build", "--release", "--locked", "-p", "tierwise-cli", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(build, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    [program] = filter(None, (json.loads(message).get("executable") for message in messages))
    shutil.copy(program, SCRIPTS)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _add_program()
    return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _add_program()
    return maturin.build_editable(wheel_directory, config_settings, metadata_directory)
