"""Finds and runs the `tierwise` program."""

import os
import subprocess
from importlib import metadata

from . import TierwiseError


def find() -> str:
    """The program that `TIERWISE_BIN` names, else the one that was installed with this package, else one on PATH."""
    if named := os.environ.get("TIERWISE_BIN"):
        return named
    files = (file for package in metadata.distributions(name="tierwise") for file in package.files or [])
    programs = (str(file.locate()) for file in files if file.name in ("tierwise", "tierwise.exe"))
    return next(filter(os.path.isfile, programs), "tierwise")


def run(*arguments: str) -> str:
    program = find()
    try:
        done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        raise TierwiseError("storage", f"cannot start {program}: {error.strerror}") from error
    if done.returncode:
        raise TierwiseError("storage", f"{program}: {done.stderr.strip()}")
    return done.stdout.rstrip("\n")
