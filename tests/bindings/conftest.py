import importlib
import os
import sys

import pytest

from .build import Build


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    return Build.make(tmp_path_factory.mktemp("bindings"))


@pytest.fixture(scope="session")
def tw(build):
    """The Python package."""
    sys.path.insert(0, str(build.folder))
    try:
        return importlib.import_module("tierwise")
    finally:
        sys.path.remove(str(build.folder))


@pytest.fixture(autouse=True)
def home(build, tmp_path, monkeypatch):
    """A scratch home and working folder, so that no test reads or writes the user's own."""
    for name in [name for name in os.environ if name.startswith("TIERWISE_")]:
        monkeypatch.delenv(name)
    home = tmp_path / "tierwise-home"
    (home / "project/.git").mkdir(parents=True)
    monkeypatch.setenv("TIERWISE_HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.setenv("PYTHONPATH", str(build.folder))
    monkeypatch.setenv("NODE_PATH", str(build.folder / "node_modules"))
    monkeypatch.chdir(home / "project")
    return home
