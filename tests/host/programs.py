"""Finds the two programs under test."""

import os
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@cache
def claude_program() -> Path:
    """The pinned Claude Code. Its native binary is in the package for this platform."""
    for program in sorted(ROOT.glob("tools/node_modules/@anthropic-ai/claude-code-*/claude")):
        return program
    raise FileNotFoundError("Claude Code is not installed: run `npm ci --ignore-scripts` in tools/")


@cache
def tierwise_program() -> Path:
    """The program that TIERWISE_BIN names, or else a fresh debug build."""
    if named := os.environ.get("TIERWISE_BIN"):
        return Path(named).resolve()
    # The whole workspace has the features of the tests' build, so the core is not compiled again.
    subprocess.run(["cargo", "build", "--quiet", "--workspace", "--bins", "--examples"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "tierwise"
