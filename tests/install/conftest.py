import shutil

import pytest

from . import registry


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    for name in "PYTHONPATH", "NODE_PATH", "TIERWISE_BIN":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TIERWISE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def newcomer(sandbox):
    """An empty home, with Claude Code and Node on the PATH and no Rust."""
    sandbox.env["PATH"] = str(sandbox.bin)
    for name in "npm", "npx", "sh":
        sandbox.link(name, shutil.which(name))
    return sandbox


@pytest.fixture
def npm_registry(newcomer, artifacts):
    """Serves the npm packages among `artifacts`, which each file of tests builds in its own way."""
    with registry.serving(newcomer, artifacts):
        yield
