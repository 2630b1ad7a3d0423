"""Installs the wheel and the npm package. They are packed as for a release, but from debug builds."""

import json
import os
import re
import sys
import tarfile

import pytest

from bindings.build import ROOT, TARGET, build_workspace, run

from .checks import (
    REQUIRE,
    VERSION,
    assert_node_package_works,
    assert_python_package_works,
    assert_routed_without,
    npm_install,
    only_linux,
)

pytestmark = pytest.mark.package


@pytest.fixture(scope="module")
def artifacts(tmp_path_factory):
    out = tmp_path_factory.mktemp("artifacts")
    options = ["--built", build_workspace(), "--profile", "dev", "--out", out]
    # Maturin compiles the extension alone, with other features. In the usual folder it would undo the tests' build.
    env = {**os.environ, "CARGO_TARGET_DIR": str(TARGET / "wheel")}
    run(sys.executable, ROOT / "tools/release", "repack", "npm", *options, env=env)
    return out


def complaints(sandbox, preload=""):
    """What the library and the command say, when neither can start. `preload` may disguise the system."""
    node = ["node", "--require", sandbox.write("preload.cjs", preload)]
    caught = "try { require('tierwise') } catch (error) { console.log(error.code, error.message) }"
    code, library = sandbox.run(*node, "-e", caught).stdout.split(" ", 1)
    command = sandbox.run(*node, "node_modules/.bin/tierwise", "install", check=False)
    assert (code, command.returncode) == ("addon_missing", 2)
    return library, command.stderr


def test_the_wheel_needs_no_rust(artifacts, newcomer):
    venv = newcomer.home / "venv"
    newcomer.run(sys.executable, "-m", "venv", venv)
    newcomer.run(venv / "bin/pip", "install", "--no-index", "--find-links", artifacts, "tierwise")
    assert_python_package_works(venv, newcomer.run)
    newcomer.run(venv / "bin/tierwise", "install")
    assert_routed_without(venv, newcomer)


@pytest.mark.usefixtures("npm_registry")
def test_the_npm_package_needs_no_rust_and_no_scripts(newcomer):
    npm_install(newcomer)
    assert_node_package_works(newcomer.project, newcomer.run)
    refused = newcomer.run("node_modules/.bin/tierwise", "no-such-command", check=False)
    assert refused.returncode == 2 and "no-such-command" in refused.stderr


@pytest.mark.usefixtures("npm_registry")
def test_a_platform_package_that_was_left_out_is_explained(newcomer):
    npm_install(newcomer, "--omit=optional")
    for said in complaints(newcomer):
        assert "optional package @tierwise/" in said and "npm install --include=optional" in said
    newcomer.run("npm", "install", "--include=optional")
    assert newcomer.run("node", "-e", REQUIRE).stdout == "opus\n"


@only_linux
@pytest.mark.usefixtures("npm_registry")
def test_a_platform_package_that_does_not_fit_is_explained(newcomer):
    npm_install(newcomer)
    on_musl = """
        const fs = require("node:fs"), read = fs.readFileSync;
        fs.readFileSync = (path, how) => (path === "/proc/self/maps" ? "/lib/ld-musl-x86_64.so.1" : read(path, how));
    """
    for said in complaints(newcomer, on_musl):
        assert re.search(r"with glibc, but .* with musl and needs @tierwise/linux-\w+-musl.*`npm install`", said)
    for said in complaints(newcomer, "Object.defineProperty(process, 'arch', { value: 'riscv64' })"):
        assert "no package for linux-riscv64" in said and "git repository" in said

    [package] = newcomer.project.glob("node_modules/@tierwise/*")
    (package / "tierwise.node").write_text("damaged")
    (package / "bin/tierwise").chmod(0o644)
    for said in complaints(newcomer):
        assert "is installed, but does not work here (" in said and "Install it again" in said


def test_the_loader_and_the_workflow_name_every_platform(artifacts):
    with tarfile.open(artifacts / f"tierwise-{VERSION}.tgz") as package:
        released = set(json.load(package.extractfile("package/package.json"))["optionalDependencies"])
    loader = (ROOT / "bindings-node/native.js").read_text()
    assert set(re.findall(r'=== "(.*)"\) return require\("@tierwise/\1/', loader)) == set(
        re.findall(r"platform: ([\w-]+)", (ROOT / ".github/workflows/release.yml").read_text())
    )
    assert set(re.findall(r'require\("(@tierwise/[\w-]+)', loader)) == released
