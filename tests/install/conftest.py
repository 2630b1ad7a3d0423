"""Every build here is in release mode with the optimiser off, and shares one target folder."""

import shutil
import sys

import pytest

from bindings.build import ROOT, TARGET, run

from . import registry

UV = "uv==0.13.15"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the working tree's files, so that changes need no commit to be tested."""
    source = tmp_path_factory.mktemp("source")
    files = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0")
    for file in files:
        if (ROOT / file).is_file() or (ROOT / file).is_symlink():
            (source / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, source / file, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in ["init"], ["add", "--all"], [*identity, "commit", "--message", "snapshot"]:
        run("git", *command, cwd=source)
    return source


@pytest.fixture(scope="module", autouse=True)
def cheap_builds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARGO_TARGET_DIR", str(TARGET / "install"))
        for setting, value in {"OPT_LEVEL": "0", "LTO": "off", "CODEGEN_UNITS": "16"}.items():
            patch.setenv(f"CARGO_PROFILE_RELEASE_{setting}", value)
        for name in "PYTHONPATH", "NODE_PATH", "TIERWISE_BIN":
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWISE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def artifacts(source, tmp_path_factory):
    """The files of a release for this platform. The script's last step is its own smoke test."""
    out = tmp_path_factory.mktemp("artifacts")
    run(sys.executable, source / "tools/release", "--profile", "release", "--out", out)
    return out


@pytest.fixture
def newcomer(sandbox):
    """An empty home, with Claude Code and Node on the PATH and no Rust."""
    sandbox.env["PATH"] = str(sandbox.bin)
    for name in "npm", "npx", "sh":
        sandbox.link(name, shutil.which(name))
    return sandbox


@pytest.fixture
def npm_registry(newcomer, artifacts):
    with registry.serving(newcomer, artifacts):
        yield


@pytest.fixture
def uvx(tmp_path):
    run(sys.executable, "-m", "pip", "install", "--target", tmp_path / "uv", UV)
    return tmp_path / "uv/bin/uvx"
