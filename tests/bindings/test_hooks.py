"""The hook calls and the examples, on payloads that Claude Code wrote and in Claude Code itself."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from host import Reply, tool

from .build import ROOT, run

PAYLOADS = ROOT / "core/tests/fixtures/hooks"
PYTHON_HOOK = ROOT / "bindings-python/examples/prompt_hook.py"
PLUGIN = ROOT / "bindings-node/examples/plugin"
SEARCH = "search the codebase for all authentication patterns"
WIPE = {"command": "git push --force origin main"}


def payload(name, **changes):
    return json.dumps({**json.loads((PAYLOADS / f"{name}.json").read_text()), "cwd": str(Path.cwd()), **changes})


def ruling(output):
    return json.loads(output).get("hookSpecificOutput", {}).get("permissionDecision")


@pytest.fixture
def plugin(build, tmp_path):
    """The example plugin, with the package installed in it."""
    plugin = shutil.copytree(PLUGIN, tmp_path / "plugin")
    (plugin / "node_modules").symlink_to(build.folder / "node_modules")
    return plugin


def test_the_python_example_advises_and_delegates():
    output = json.loads(run(sys.executable, PYTHON_HOOK, input=payload("UserPromptSubmit", prompt=SEARCH)).stdout)
    assert "sonnet" in output["hookSpecificOutput"]["additionalContext"].lower()
    assert "would suit" in output["systemMessage"]


def test_the_python_example_leaves_the_prompt_alone_when_the_payload_is_broken():
    assert json.loads(run(sys.executable, PYTHON_HOOK, input="{").stdout).keys() == {"systemMessage"}


def test_the_node_example_routes_spawns_and_guards(plugin):
    def answer(text):
        return run("node", plugin / "hooks/pre-tool-use.cjs", input=text).stdout

    spawn = {"description": "d", "prompt": "deploy the payment system", "subagent_type": "general-purpose"}
    routed = json.loads(answer(payload("PreToolUse.Agent", tool_input=spawn)))["hookSpecificOutput"]["updatedInput"]
    assert routed == {**spawn, "model": "opus", "effort": "high"}
    assert json.loads(answer(payload("PreToolUse.Bash"))) == {}
    assert ruling(answer(payload("PreToolUse.Bash.in-subagent", tool_input=WIPE))) == "deny"
    assert ruling(answer(payload("PreToolUse.Bash")[:-20])) == "deny"


def test_python_node_and_the_program_print_the_same_through_a_session(build, home, monkeypatch):
    commands = {
        "program": [build.folder / "program", "hook", "--preset", "careful"],
        "python": [sys.executable, "-c", "import tierwise; tierwise.run_hook(preset='careful')"],
        "node": ["node", "-e", "require('tierwise').runHook({ preset: 'careful' })"],
    }
    (home / "project/Makefile").touch()
    names = ["UserPromptSubmit", "PreToolUse.Agent", "PreToolUse.Bash", "PostToolUse.Edit", "Stop"]
    edit = {"file_path": str(home / "project/main.py"), "old_string": "a", "new_string": "b"}
    changes = {"UserPromptSubmit": {"prompt": "Add a --limit option"}, "PostToolUse.Edit": {"tool_input": edit}}
    session = [payload(name, session_id="one", **changes.get(name, {})) for name in names]
    outputs = {}
    for name, command in commands.items():
        monkeypatch.setenv("TIERWISE_HOME", str(home / name))
        outputs[name] = [json.loads(run(*command, input=text).stdout) for text in session]
    assert outputs["python"] == outputs["node"] == outputs["program"]
    # The gate knows of the edit only through the state on disk.
    assert outputs["python"][-1]["decision"] == "block"


def test_a_payload_is_text_or_bytes_or_parsed_and_features_choose_what_runs(tw):
    text = payload("PreToolUse.Bash.in-subagent", tool_input=WIPE)
    assert [ruling(tw.hook(form)) for form in [text, text.encode(), json.loads(text)]] == ["deny"] * 3
    assert tw.hook(text, features=["advice"]) == "{}"
    script = "const { hook } = require('tierwise'), text = process.argv[1];"
    script += "for (const form of [text, Buffer.from(text), JSON.parse(text)]) console.log(hook(form));"
    assert run("node", "-e", script, text).stdout.splitlines() == [tw.hook(text)] * 3


@pytest.mark.parametrize(("name", "expected"), [("PreToolUse.Bash", "deny"), ("UserPromptSubmit", None)])
def test_a_parsed_payload_that_is_too_deep_is_answered_not_raised(tw, name, expected):
    text = payload(name, tool_input=json.loads("[" * 200 + "]" * 200))
    output = tw.hook(json.loads(text))
    assert ruling(output) == expected
    assert "nests more than" in output
    assert run("node", "-p", "require('tierwise').hook(JSON.parse(process.argv[1]))", text).stdout == output + "\n"


@pytest.mark.parametrize("config", [{"guard": {"enabled": False}}, "guard.enabled = false"])
def test_a_hook_takes_a_configuration(tw, config):
    assert ruling(tw.hook(payload("PreToolUse.Bash.in-subagent", tool_input=WIPE), config=config)) is None


@pytest.mark.parametrize(("events", "gaps"), [(["Stop"], 1), (["PreToolUse.Agent", "Stop"], 0)])
def test_a_gap_is_logged_only_for_a_turn_that_did_not_delegate(tw, home, events, gaps):
    for name in ["UserPromptSubmit", *events]:
        output = tw.hook(payload(name, session_id="one", prompt=SEARCH), features=["delegation"])
        assert "updatedInput" not in output
    assert (home / "data/log/decisions.jsonl").read_text().count('"missed"') == gaps


def test_an_unknown_feature_is_an_error(tw):
    with pytest.raises(tw.TierwiseError, match=r"gaurd.*guard"):
        tw.hook(payload("PreToolUse.Bash"), features=["gaurd"])
    done = run("node", "-e", "require('tierwise').runHook({ features: ['gaurd'] })", input="", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "invalid_request" in done.stderr


def test_claude_code_passes_on_the_python_directive_with_the_manuals_settings(build, sandbox):
    manual = (ROOT / "docs/hooks.md").read_text(encoding="utf-8")
    sandbox.set_settings(json.loads(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1]))
    sandbox.write(".claude/hooks/route.py", "import tierwise\n\ntierwise.run_hook()\n")
    sandbox.write(sandbox.bin / "python3", f'#!/bin/sh\nPYTHONPATH={build.folder} exec {sys.executable} "$@"\n')
    with sandbox.session() as session:
        session.say(SEARCH)
    directive = json.loads(run(sys.executable, PYTHON_HOOK, input=payload("UserPromptSubmit", prompt=SEARCH)).stdout)
    assert directive["hookSpecificOutput"]["additionalContext"] in sandbox.api.main()[0].text
    assert "search" in sandbox.run(build.folder / "program", "gaps", "--json").stdout


def test_claude_code_starts_a_subagent_on_the_node_plugins_model(sandbox, plugin):
    ask = {"description": "d", "prompt": "What does HTTP status 409 mean?", "subagent_type": "general-purpose"}
    sandbox.api.on("ask an agent", tool("Agent", **ask, run_in_background=False), Reply())
    with sandbox.session("--plugin-dir", plugin) as session:
        session.say("ask an agent")
    assert sandbox.api.main()[0].rung == "opus"
    assert sandbox.api.agents()[0][0].rung in ["haiku", "sonnet"]


@pytest.mark.parametrize("is_installed", [True, False])
def test_claude_code_runs_a_command_only_if_the_guard_could_start(sandbox, plugin, is_installed):
    if not is_installed:
        (plugin / "node_modules").unlink()
    sandbox.api.on("make a file", tool("Bash", command="touch made"), Reply())
    with sandbox.session("--plugin-dir", plugin, "--allowedTools", "Bash") as session:
        session.say("make a file")
    assert (sandbox.project / "made").exists() == is_installed


def test_a_pin_that_hooks_cannot_apply_leaves_the_guard_armed_in_claude_code(sandbox, plugin):
    sandbox.write(sandbox.bin / "git", '#!/bin/sh\n[ "$1" = push ] && touch pushed\n')
    sandbox.set_settings({"model": "haiku"})
    sandbox.api.on("ship it", tool("Bash", **WIPE), Reply())
    with sandbox.session("--plugin-dir", plugin, "--permission-mode", "default", "--allowedTools", "Bash") as session:
        session.say("am:opus ship it")
    assert [request.rung for request in sandbox.api.main()] == ["haiku", "haiku"]
    assert "under the floor" in sandbox.api.main()[-1].news
    assert not (sandbox.project / "pushed").exists()


def install_node_packages(build, sandbox):
    modules = sandbox.project / "node_modules"
    modules.mkdir()
    (modules / "tierwise").symlink_to(build.folder / "node_modules/tierwise")
    (modules / "@anthropic-ai").symlink_to(ROOT / "tools/node_modules/@anthropic-ai")


@pytest.mark.parametrize("is_installed_too", [False, True])
def test_the_agent_sdk_example_sets_the_model_and_effort_of_each_prompt(build, sandbox, is_installed_too):
    if is_installed_too:
        sandbox.run(build.folder / "program", "install")
    install_node_packages(build, sandbox)
    shutil.copy(ROOT / "bindings-node/examples/agent-sdk.mjs", sandbox.project)
    sandbox.api.on("409", Reply(text="A conflict. Shall I drop the users table in production?"))
    prompts = ["What does HTTP status 409 mean?", "yes", "am:sonnet am:low thanks"]
    sandbox.run("node", "agent-sdk.mjs", *prompts)
    first, second, third = sandbox.api.main()
    assert (first.rung, second.route, third.route) == ("haiku", ("opus", "high"), ("sonnet", "low"))
    assert "am:sonnet" not in third.text


def test_the_agent_sdk_pages_typescript_runs(build, sandbox):
    install_node_packages(build, sandbox)
    [block] = re.findall(r"```ts\n(.*?)```", (ROOT / "docs/agent-sdk.md").read_text(encoding="utf-8"), re.DOTALL)
    assert sandbox.run("node", sandbox.write("page.mjs", block)).stdout == "ok\n"
    assert sandbox.api.main()[0].rung == "haiku"
