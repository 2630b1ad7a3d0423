"""The pinned SDKs and LiteLLM. As a script, it installs them ahead of the tests."""

import sys
from pathlib import Path

from bindings.build import TARGET, locked, run

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


def python_with_packages() -> Path:
    """An interpreter that has them. They are large, so it is kept between runs."""
    venv = TARGET / "integrations/venv"
    stamp = venv / REQUIREMENTS.name
    with locked("integrations"):
        if not stamp.exists() or stamp.read_text() != REQUIREMENTS.read_text():
            run(sys.executable, "-m", "venv", "--without-pip", venv)
            # Most of their modules are never imported.
            install = ["install", "--no-compile", "--requirement", REQUIREMENTS]
            run(sys.executable, "-m", "pip", "--python", venv / "bin/python", *install)
            stamp.write_text(REQUIREMENTS.read_text())
    return Path(venv / "bin/python")


if __name__ == "__main__":
    print(python_with_packages())
