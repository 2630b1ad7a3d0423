import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from host import ROOT, Sandbox

from .scene import Scene


@pytest.fixture
def scene(sandbox: Sandbox, tierwise: Path) -> Iterator[Scene]:
    """A project that has a check, with the program on the PATH and a copy of the plugin.

    Every test that uses it also checks that no request was one that the service would refuse.
    """
    sandbox.link("tierwise", tierwise)
    sandbox.write("greet.py", 'GREETING = "helo"\n')
    sandbox.write("pytest.ini", "[pytest]\n")
    # A project's check need not be installed to be scripted: this one passes once the greeting is right.
    sandbox.write(
        sandbox.bin / "pytest",
        "#!/bin/sh\ngrep -q hello greet.py && echo '1 passed in 0.01s' && exit\n"
        "echo 'FAILED test_greet.py::test_greeting - AssertionError'; echo '1 failed in 0.01s'; exit 1\n",
    )
    yield Scene(sandbox, Path(shutil.copytree(ROOT / "plugin", sandbox.root / "plugin")))
    assert sandbox.api.objections == []


@pytest.fixture
def skew(scene: Scene, tierwise: Path) -> Path:
    """A file with the number of seconds by which each prompt is moved into the future."""
    skew = scene.sandbox.write(scene.sandbox.root / "skew", "0")
    clock = Path(__file__).with_name("skewed_clock.py")
    script = f'#!/bin/sh\n"{sys.executable}" "{clock}" "{skew}" | "{tierwise}" "$@"\n'
    scene.sandbox.env["TIERWISE_BIN"] = str(scene.sandbox.write(scene.sandbox.root / "wrapper", script))
    return skew
