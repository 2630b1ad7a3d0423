"""The examples of a release, as it wrote them, run against today's build. What they print may change."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from bindings.build import ROOT, run
from bindings.test_manual import blocks
from integrations.proxy import Proxy

from .versions import RELEASES

pytestmark = pytest.mark.release

# Its examples call the API, so they run in a sandbox.
SDK_PAGE = "docs/agent-sdk.md"


def since(name):
    """Runs a test on the release that brought its example, and on all later ones."""
    names = list(RELEASES)
    return pytest.mark.parametrize("release", names[names.index(name) :], indirect=True)


def pages(release):
    return [release.root / "README.md", *sorted(release.root.glob("docs/**/*.md"))]


def scripts(release, language):
    """One script for each page, since a block may go on from the one before it."""
    with_code = [page for page in pages(release) if f"```{language}\n" in release.read(page)]
    with_code = [page for page in with_code if page != release.root / SDK_PAGE]
    assert with_code
    return ["\n".join(blocks(language, [page])) for page in with_code]


def payload(release, name, **changes):
    recorded = json.loads(release.read(f"core/tests/fixtures/hooks/{name}.json"))
    return json.dumps({**recorded, "cwd": str(Path.cwd()), **changes})


@pytest.fixture
def installed(build, sandbox):
    """A sandbox with today's packages, and the Agent SDK for Node."""
    sandbox.env["PYTHONPATH"] = str(build.folder)
    sandbox.link("tierwise", build.folder / "program")
    modules = sandbox.project / "node_modules"
    modules.mkdir()
    (modules / "tierwise").symlink_to(build.folder / "node_modules/tierwise")
    (modules / "@anthropic-ai").symlink_to(ROOT / "tools/node_modules/@anthropic-ai")
    return sandbox


def test_the_manuals_python(release):
    for script in scripts(release, "python"):
        run(sys.executable, "-c", script, input=payload(release, "UserPromptSubmit"))


def test_the_manuals_javascript(release, build):
    for script in scripts(release, "js"):
        (build.folder / "released.mjs").write_text(script, encoding="utf-8")
        run("node", build.folder / "released.mjs")


def test_the_manuals_rust(release, build):
    crates = [f"--extern={name}={build.target}/lib{name}.rlib" for name in ("tierwise", "tierwise_store")]
    command = ["rustdoc", "--test", "--edition=2024", *crates, "-L", build.target / "deps"]
    assert "running 0 tests" not in run(*command, release.root / "docs/rust.md").stdout


def test_the_manuals_commands(release, today, tmp_path, monkeypatch):
    (tmp_path / "tierwise").symlink_to(today.program)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for block in blocks("console", pages(release)):
        command = block.partition("\n")[0].removeprefix("$ ")
        command = re.sub("cargo run (--release )?--", "tierwise", command)
        assert not run("sh", "-c", command).stdout.startswith('{"error"')


def test_the_manuals_configurations(release, today, home):
    for text in blocks("toml", pages(release)):
        (home / "config.toml").write_text(text, encoding="utf-8")
        assert json.loads(today.run(home, "config", "--json").stdout)["warnings"] == []


def test_the_python_hook(release):
    text = payload(release, "UserPromptSubmit", prompt="search the codebase for all authentication patterns")
    output = run(sys.executable, release.root / "bindings-python/examples/prompt_hook.py", input=text).stdout
    assert json.loads(output)["hookSpecificOutput"]["additionalContext"]


def test_the_node_hook(release):
    hook = shutil.copy(release.root / "bindings-node/examples/plugin/hooks/pre-tool-use.cjs", Path.cwd())
    text = payload(release, "PreToolUse.Bash.in-subagent", tool_input={"command": "git push --force origin main"})
    assert json.loads(run("node", hook, input=text).stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


@since("aace7fd")
def test_the_manuals_cases_for_eval(release, today, home):
    [cases] = blocks("csv", [release.root / "docs/eval.md"])
    (home / "cases.csv").write_text(cases, encoding="utf-8")
    # One of the three is wrong on purpose.
    assert today.run(home, "eval", "cases.csv", check=False).returncode == 1
    today.run(home, "eval", "cases.csv", "--threshold", "60")


def test_the_agent_sdk_example(release, installed):
    shutil.copy(release.root / "bindings-node/examples/agent-sdk.mjs", installed.project)
    installed.run("node", "agent-sdk.mjs", "am:sonnet am:low thanks")
    assert installed.api.main()[0].route == ("sonnet", "low")


@since("aace7fd")
def test_the_sdk_pages_typescript(release, installed):
    [script] = blocks("ts", [release.root / SDK_PAGE])
    installed.run("node", installed.write("page.mjs", script))
    assert installed.api.main()[0].rung == "haiku"


@since("aace7fd")
def test_the_sdk_pages_python(release, installed, python):
    for script in blocks("python", [release.root / SDK_PAGE]):
        installed.run(python, "-c", script)
    assert (installed.api.main()[0].rung, installed.api.requests[-1].rung) == ("haiku", "opus")


@since("aace7fd")
@pytest.mark.parametrize("example", ["agent_sdk.py", "anthropic_app.py"])
def test_the_python_sdk_examples(release, installed, python, example):
    installed.run(python, release.root / "bindings-python/examples" / example, "am:sonnet am:low thanks")
    assert installed.api.requests[-1].route == ("sonnet", "low")


@since("aace7fd")
def test_the_litellm_configuration(release, build, python, sandbox):
    [config] = blocks("yaml", [release.root / "docs/gateways.md"])
    messages = [{"role": "user", "content": "deploy the payment system"}]
    with Proxy(sandbox, python).running(config, build.folder, workers=1) as proxy:
        proxy.post("/v1/messages", {"model": "tierwise", "max_tokens": 8000, "messages": messages})
    assert [request.rung for request in sandbox.api.requests] == ["opus"]


def test_the_c_example_with_the_header_of_its_day(release, build):
    run("cc", f"-I{release.root}/include", release.root / "bindings-c/examples/route.c", *build.shared, "-o", "route")
    assert "opus" in run("./route", "deploy the payment system").stdout.splitlines()[0]


@since("aace7fd")
def test_the_c_session_example_with_the_header_of_its_day(release, build):
    source = release.root / "bindings-c/examples/session.c"
    run("cc", f"-I{release.root}/include", source, *build.shared, "-o", "session")
    assert "guard: denied" in run("./session").stdout
