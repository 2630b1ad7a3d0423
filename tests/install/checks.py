"""What an installed package must do, however it was installed."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from bindings.build import ROOT, run
from plugin.test_install import first_model, problems

RISKY = "deploy the payment system"
VERSION = json.loads((ROOT / "package.json").read_text())["version"]
PYTHON_ROUTE = f"from tierwise import Decision, Router; print(Router().route({RISKY!r})['model'])"
NODE_ROUTE = f"console.log(new Router().route({RISKY!r}).model)"
REQUIRE = f"const {{ Router }} = require('tierwise'); {NODE_ROUTE}"
IMPORT = f"import {{ Router }} from 'tierwise'; {NODE_ROUTE}"
NODE_PLUGIN_PATH = "require('tierwise').pluginPath()"

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's C libraries")


def assert_program_routes(program):
    answer = run(program, "pipe", input=json.dumps({"op": "route", "prompt": RISKY})).stdout
    assert json.loads(answer)["model"] == "opus"


def assert_plugin_runs_a_program_in(folder, printed_plugin_path):
    program = Path((Path(printed_plugin_path.stdout.strip()) / "program.txt").read_text())
    assert program.is_relative_to(folder.resolve())
    assert_program_routes(program)


def assert_python_package_works(venv, run):
    assert run(venv / "bin/python", "-c", PYTHON_ROUTE).stdout == "opus\n"
    assert_program_routes(venv / "bin/tierwise")
    assert_plugin_runs_a_program_in(
        venv, run(venv / "bin/python", "-c", "import tierwise; print(tierwise.plugin_path())")
    )
    [package] = venv.glob("lib/*/site-packages/tierwise")
    assert {"py.typed", "_native.pyi", "_native.abi3.so"} <= {file.name for file in package.iterdir()}


def assert_node_package_works(project, run):
    assert run("node", "-e", REQUIRE).stdout == "opus\n"
    assert run("node", "--input-type=module", "-e", IMPORT).stdout == "opus\n"
    assert (project / "node_modules/tierwise/bindings-node/index.d.ts").is_file()
    assert_program_routes(project / "node_modules/.bin/tierwise")
    assert_plugin_runs_a_program_in(project, run("node", "-p", NODE_PLUGIN_PATH))


def assert_routed_without(folder, sandbox):
    shutil.rmtree(folder)
    assert first_model(sandbox) == "haiku"
    [copy] = sandbox.config.glob("tierwise-programs/*/tierwise")
    assert problems(sandbox, copy) == {}


def npm_install(sandbox, *flags):
    sandbox.write("package.json", "{}")
    sandbox.run("npm", "install", "--ignore-scripts", *flags, "tierwise")
