"""The checkout, its version, and running commands in it."""

import shutil
import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]["package"]["version"]


def run(program: str | Path, *arguments: str | Path, cwd: Path = ROOT, stdin: str = "") -> str:
    """Returns what a command prints. If it fails, so does the script."""
    # Without `which`, Windows does not find npm.cmd.
    found = shutil.which(program)
    if found is None:
        raise SystemExit(f"error: cannot find {program}")
    argv = [found, *map(str, arguments)]
    done = subprocess.run(argv, cwd=cwd, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    if done.returncode:
        raise SystemExit(f"{done.stdout}error: `{' '.join(argv)}` ended with {done.returncode}")
    return done.stdout


def copy_into(folder: Path, *files: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)
