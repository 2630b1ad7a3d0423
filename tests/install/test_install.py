"""These fetch maturin from the package index, and build in release mode with the optimiser off."""

import json
import os
import shutil
import sys

import pytest

from bindings.build import ROOT, SYSTEM_LIBRARIES, run

pytestmark = pytest.mark.install

RISKY = "deploy the payment system"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the working tree's files, so that changes need no commit to be tested."""
    source = tmp_path_factory.mktemp("source")
    files = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0")
    for file in files:
        if (ROOT / file).is_file():
            (source / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, source / file)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in ["init"], ["add", "--all"], [*identity, "commit", "--message", "snapshot"]:
        run("git", *command, cwd=source)
    return source


@pytest.fixture(scope="module")
def target():
    """Every install shares it, so the dependencies are built once."""
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "install"


@pytest.fixture(autouse=True)
def outside(target, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(target))
    for setting, value in {"OPT_LEVEL": "0", "LTO": "off", "CODEGEN_UNITS": "16"}.items():
        monkeypatch.setenv(f"CARGO_PROFILE_RELEASE_{setting}", value)
    monkeypatch.setenv("TIERWISE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    for name in "PYTHONPATH", "NODE_PATH":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


def assert_program_routes(program):
    answer = run(program, "pipe", input=json.dumps({"op": "route", "prompt": RISKY})).stdout
    assert json.loads(answer)["model"] == "opus"


def assert_pip_installs(requirement, folder):
    run(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv/bin"
    run(programs / "pip", "install", "--no-cache-dir", requirement)
    script = f"from tierwise import Decision, Router; print(Router().route({RISKY!r})['model'])"
    assert run(programs / "python", "-c", script).stdout == "opus\n"
    assert_program_routes(programs / "tierwise")
    [package] = folder.glob("venv/lib/*/site-packages/tierwise")
    assert {"py.typed", "_native.pyi", "_native.abi3.so"} <= {file.name for file in package.iterdir()}


def assert_npm_installs(requirement, folder, *flags):
    (folder / "package.json").write_text("{}")
    run("npm", "install", "--no-audit", "--no-fund", "--cache", folder / "cache", *flags, requirement)
    use = f"console.log(new Router().route('{RISKY}').model)"
    assert run("node", "-e", f"const {{ Router }} = require('tierwise'); {use}").stdout == "opus\n"
    assert run("node", "--input-type=module", "-e", f"import {{ Router }} from 'tierwise'; {use}").stdout == "opus\n"
    assert (folder / "node_modules/tierwise/bindings-node/index.d.ts").is_file()


def test_pip_installs_a_wheel(source, tmp_path):
    run(sys.executable, "-m", "venv", "builder")
    run("builder/bin/pip", "wheel", "--no-deps", "--no-cache-dir", source)
    [wheel] = tmp_path.glob("tierwise-*-abi3-*.whl")
    assert_pip_installs(wheel, tmp_path)


def test_pip_installs_from_git(source, tmp_path):
    assert_pip_installs(f"git+{source.as_uri()}", tmp_path)


def test_npm_installs_a_tarball_without_running_scripts(source, tmp_path):
    tarball = run("npm", "pack", "-s", source).stdout.strip()
    assert_npm_installs(tarball, tmp_path, "--ignore-scripts")


def test_npm_installs_from_git(source, tmp_path):
    assert_npm_installs(f"git+{source.as_uri()}", tmp_path, "--allow-git=root")


def test_cargo_installs_from_git(source, tmp_path):
    # Cargo takes a git checkout to be unchanging, and would reuse whatever an earlier install left in the target.
    run("cargo", "clean", "--release", "-p", "tierwise", "-p", "tierwise-store", "-p", "tierwise-cli", cwd=source)
    run("cargo", "install", "--git", source.as_uri(), "tierwise-cli", "--locked", "--root", tmp_path)
    assert_program_routes(tmp_path / "bin/tierwise")


def test_the_c_example_needs_only_the_header_and_the_library(source, target, tmp_path):
    run("cargo", "build", "--release", "--locked", "-p", "tierwise-c", cwd=source)
    for file in (
        source / "include/tierwise.h",
        source / "bindings-c/examples/route.c",
        target / "release/libtierwise_c.a",
    ):
        shutil.copy(file, tmp_path)
    run("cc", "-I.", "route.c", "libtierwise_c.a", *SYSTEM_LIBRARIES, "-o", "route")
    assert "opus" in run("./route", RISKY).stdout.splitlines()[0]
