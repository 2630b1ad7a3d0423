"""What an organisation sets up for Claude Code: its managed folder, and a plugin cache of its own."""

import json
import shlex
from pathlib import Path

import pytest

from host import claude_program, tool

from .scene import FACT, HOSTS_OWN, RISKY, Scene, definition, delegate

ERRAND = "Run an errand"


@pytest.fixture
def managed(scene: Scene, tierwise: Path) -> Path:
    """Claude Code reads only /etc/claude-code, so both programs start in mount namespaces with a scratch /etc."""
    sandbox, etc = scene.sandbox, scene.sandbox.root / "etc"
    (etc / "claude-code").mkdir(parents=True)
    enter = ["unshare", "--mount", "--map-root-user", "--propagation=private"]
    enter += ["sh", "-c", 'mount --no-mtab --bind "$0" /etc && exec "$@"', str(etc)]
    if sandbox.run("sh", "-c", shlex.join([*enter, "true"]), check=False).returncode:
        pytest.skip("needs a mount namespace")
    for name, program in {"claude": claude_program(), "doctor": tierwise}.items():
        (sandbox.bin / name).unlink(missing_ok=True)
        words = [*enter, str(program), *(["doctor"] if name == "doctor" else [])]
        sandbox.write(sandbox.bin / name, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    return etc / "claude-code"


def test_a_managed_agents_model_stands_and_outranks_the_projects(scene: Scene, managed: Path) -> None:
    for name in ("audit", "clash"):
        scene.sandbox.write(managed / f".claude/agents/{name}.md", definition(name, "MANAGED", model="opus"))
    scene.sandbox.write(".claude/agents/clash.md", definition("clash", model="haiku"))
    scene.api.on(ERRAND, delegate(FACT, "audit"), delegate(FACT, "clash"), delegate(FACT))
    with scene.session() as session:
        session.say(f"am:sonnet {ERRAND}")
    ran = [(first.rung, "MANAGED" in first.system) for first, *_ in scene.api.agents()]
    assert ran == [("opus", True), ("opus", True), ("haiku", False)]


def test_doctor_tells_when_managed_hooks_alone_may_run(scene: Scene, managed: Path) -> None:
    scene.sandbox.run("tierwise", "install")
    scene.sandbox.run("doctor")
    scene.sandbox.write(managed / "managed-settings.json", '{"allowManagedHooksOnly": true}')
    with scene.sandbox.session() as session:
        assert scene.route_of(session, FACT) == HOSTS_OWN
    doctor = scene.sandbox.run("doctor", check=False)
    assert doctor.returncode == 1
    assert "allowManagedHooksOnly in /etc/claude-code/managed-settings.json turns the plugin off" in doctor.stdout


POLICIES = {
    "a denied version": ({"deniedModels": ["claude-opus-5-6"]}, "claude-opus-5-5"),
    "a denied family": ({"deniedModels": ["opus"]}, "claude-sonnet-5-6"),
    "an exact list": (
        {"availableModels": ["haiku", "claude-opus-5"], "availableModelsMatch": "exact"},
        "claude-opus-5",
    ),
}


@pytest.mark.parametrize(("policy", "strongest"), POLICIES.values(), ids=POLICIES)
def test_risky_work_gets_the_strongest_model_that_is_allowed(
    scene: Scene, managed: Path, policy: dict[str, object], strongest: str
) -> None:
    scene.sandbox.write(managed / "managed-settings.json", json.dumps(policy))
    scene.sandbox.set_settings({"model": "haiku"})
    with scene.session() as session:
        session.say(RISKY)
    assert scene.api.main()[0].model == strongest


@pytest.mark.parametrize("command", ["", "am:opus "], ids=["routed", "pinned"])
def test_with_opus_denied_haiku_does_not_force_a_push(scene: Scene, managed: Path, command: str) -> None:
    scene.sandbox.write(managed / "managed-settings.json", '{"deniedModels": ["opus", "sonnet"]}')
    scene.sandbox.set_settings({"model": "haiku"})
    scene.sandbox.write(scene.sandbox.bin / "git", '#!/bin/sh\n[ "$1" = push ] && touch pushed\n')
    scene.api.on(FACT, *[tool("Bash", command="git push --force origin main")] * 3)
    with scene.session() as session:
        session.say(command + FACT)
    assert [request.rung for request in scene.api.main()] == ["haiku"] * 4
    assert not (scene.sandbox.project / "pushed").exists()


LIMITS = {
    "a lock": ({"lockedEffortLevel": "low"}, {}, "low"),
    "a lock over the user's limit": ({"lockedEffortLevel": "xhigh"}, {"maxEffortLevel": "low"}, "xhigh"),
    "the lowest limit": ({"maxEffortLevel": "medium"}, {"maxEffortLevel": "low"}, "low"),
    "a model's own limit": ({}, {"modelSettings": {"claude-opus-5-6": {"maxEffortLevel": "medium"}}}, "medium"),
}


@pytest.mark.parametrize(("policy", "settings", "effort"), LIMITS.values(), ids=LIMITS)
def test_the_effort_shown_is_the_one_sent(
    scene: Scene, managed: Path, policy: dict[str, object], settings: dict[str, object], effort: str
) -> None:
    scene.sandbox.write(managed / "managed-settings.json", json.dumps(policy))
    scene.sandbox.set_settings(settings)
    with scene.without_plugin("--effort", "high") as session:
        assert scene.route_of(session, RISKY) == ("opus", effort)
    with scene.session() as session:
        assert scene.route_of(session, RISKY) == ("opus", effort)
        assert f"Route: opus at {effort} effort" in session.say("/tierwise")
        assert f"allow {effort} effort in place of high" in session.say("/tierwise why")


def test_an_agents_model_stands_in_a_plugin_cache_that_was_moved(scene: Scene) -> None:
    sandbox = scene.sandbox
    market, cache = sandbox.root / "market", sandbox.root / "cache"
    sandbox.env["CLAUDE_CODE_PLUGIN_CACHE_DIR"] = str(cache)
    listing = {"name": "company", "owner": {"name": "company"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    sandbox.write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    sandbox.write(market / "kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    sandbox.write(market / "kit/agents/strong.md", definition("strong", model="opus"))
    sandbox.write(market / "kit/agents/any.md", definition("any"))
    sandbox.run("claude", "plugin", "marketplace", "add", market)
    sandbox.run("claude", "plugin", "install", "kit@company")
    assert not (sandbox.config / "plugins/installed_plugins.json").exists()

    scene.api.on(ERRAND, delegate(FACT, "kit:strong"), delegate(FACT, "kit:any"))
    with scene.session() as session:
        session.say(f"am:sonnet {ERRAND}")
    assert [requests[0].rung for requests in scene.api.agents()] == ["opus", "haiku"]
