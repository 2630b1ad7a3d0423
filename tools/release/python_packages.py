"""The wheel and the sdist."""

import shutil
import sys
from pathlib import Path

from checkout import ROOT, copy_into, run

# Inside `tool.maturin.data` of pyproject.toml. pip installs what is here as commands.
SCRIPTS = ROOT / "target/wheel-data/scripts"


def build_wheel(program: Path, profile: str, out: Path) -> None:
    """Calls maturin itself, since the package's build backend would compile a program of its own."""
    shutil.rmtree(SCRIPTS, ignore_errors=True)
    copy_into(SCRIPTS, program)
    run(sys.executable, "-m", "maturin", "build", "--profile", profile, "--interpreter", sys.executable, "--out", out)


def build_sdist(out: Path) -> None:
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    run(sys.executable, "-m", "maturin", "sdist", "--out", out)
