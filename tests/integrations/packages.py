"""The pinned SDKs and LiteLLM."""

import sys
from pathlib import Path

from bindings.build import TARGET, run

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


def python_with_packages() -> Path:
    """An interpreter that has them. They are large, so it is kept between runs."""
    venv = TARGET / "integrations/venv"
    stamp = venv / REQUIREMENTS.name
    if not stamp.exists() or stamp.read_text() != REQUIREMENTS.read_text():
        run(sys.executable, "-m", "venv", venv)
        run(venv / "bin/pip", "install", "--requirement", REQUIREMENTS)
        stamp.write_text(REQUIREMENTS.read_text())
    return Path(venv / "bin/python")
