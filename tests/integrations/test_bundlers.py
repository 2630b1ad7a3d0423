"""The manual's commands for bundling, with the bundle run where no package is installed."""

import os
import shutil

import pytest

from bindings.build import ROOT, TARGET, run
from bindings.test_manual import blocks

pytestmark = pytest.mark.integration

APP = """
import { Router } from "tierwise";
console.log(new Router().session().route("deploy the payment system").model);
"""


@pytest.mark.parametrize(("bundler", "start"), [("esbuild", ["node", "dist/app.js"]), ("bun", ["dist/app"])])
def test_a_bundle_carries_the_addon(build, tmp_path, monkeypatch, bundler, start):
    tools = TARGET / "integrations/bundlers"
    run("npm", "install", "--prefix", tools, "--ignore-scripts", "--no-audit", "esbuild@0.28.2", "bun@1.5.0")
    # Without its install script, Bun is only in the package for this platform.
    for folder in tools / "node_modules/.bin", min(tools.glob("node_modules/@oven/bun-*/bin")):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(build.folder / "node_modules", "node_modules")
    (tmp_path / "app.mjs").write_text(APP)

    lines = "".join(blocks("sh", [ROOT / "docs/node.md"])).splitlines()
    [command] = (line for line in lines if line.startswith(bundler))
    run(*command.split())
    shutil.rmtree("node_modules")
    assert run(*start).stdout == "opus\n"
