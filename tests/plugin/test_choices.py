"""Every choice of a model or an effort that a person makes in Claude Code stands."""

import json
import shutil
import time

import pytest

from host import Reply, tool

from .scene import (
    ASKS_FOR_SUMMARY,
    EDIT,
    FACT,
    HOST_COMPACTS,
    HOSTS_OWN,
    RISKY,
    Scene,
    definition,
    delegate,
    needs_tmux,
    summary,
)

ROUTED = ("haiku", "medium")
LARGE = {"cache_read_input_tokens": 300_000}
ERRAND = "Run an errand"


@pytest.fixture(autouse=True)
def no_judges(scene: Scene) -> None:
    scene.configure('judges = "never"')


def agent_routes(scene: Scene) -> list[tuple[str, str | None]]:
    return [requests[0].route for requests in scene.api.agents()]


def test_choosing_the_model_in_use_is_a_pin(scene: Scene) -> None:
    with scene.session() as session:
        session.say("/model opus")
        assert scene.route_of(session, FACT)[0] == "opus"
        session.say("/model default")
        assert scene.route_of(session, FACT) == ROUTED
        session.control("set_model", model="sonnet")
        assert scene.route_of(session, FACT)[0] == "sonnet"
        session.say("am:reset")
        assert scene.route_of(session, FACT) == ROUTED


@needs_tmux
def test_so_is_picking_the_model_and_effort_in_use(scene: Scene) -> None:
    scene.api.on(FACT, Reply("Paris"))
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter("/model")
        terminal.choose("Opus")
        terminal.wait_for("Set model to")
        terminal.enter("/effort")
        terminal.wait_for("(?i)enter to")
        time.sleep(0.5)  # A dialog ignores keys at first.
        terminal.tmux("send-keys", "Enter")
        terminal.wait_for("Set effort level to medium")
        terminal.enter(FACT)
        terminal.wait_for("Paris")
    assert scene.routes() == [("opus", "medium")]


@pytest.mark.parametrize(("approved", "runs"), [("claude-opus-5", "claude-opus-5-6"), ("claude-opus-5-5",) * 2])
def test_an_approved_version_serves_its_rung(scene: Scene, approved: str, runs: str) -> None:
    scene.sandbox.set_settings({"model": "haiku", "availableModels": [approved, "claude-sonnet-5", "haiku"]})
    with scene.session() as session:
        session.say(RISKY)
    assert [request.model for request in scene.api.main()] == [runs]


@pytest.mark.parametrize(
    "model", ["anthropic/claude-opus-5-6", "jp.anthropic.claude-opus-5-6", "claude-opus-4-5-20251101"]
)
def test_the_users_id_is_sent_untouched(scene: Scene, model: str) -> None:
    with scene.session("--model", model) as session:
        session.say(FACT)
        session.say(f"am:reset {RISKY}")
    assert [request.model for request in scene.api.main()] == [model, model]


def test_on_a_cloud_the_users_id_does_not_give_way_to_the_alias(scene: Scene) -> None:
    scene.sandbox.env |= scene.sandbox.foundry()
    model = "jp.anthropic.claude-sonnet-5-6"
    with scene.session("--model", model) as session:
        session.say(FACT)
        session.say(f"am:reset {EDIT}")
    assert [request.model for request in scene.api.main()] == [model, model]


def test_the_users_large_window_is_kept(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "claude-sonnet-4-6[1m]"})
    with scene.session() as session:
        session.say(f"am:sonnet {EDIT}")
    [request] = scene.api.main()
    assert request.model == "claude-sonnet-4-6"
    assert "context-1m" in request.betas


def test_fast_mode_keeps_its_model_while_it_is_on(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "claude-opus-5-5"})
    with scene.session("--settings", '{"fastMode": true}') as session:
        session.say(FACT)
        assert "fast mode keeps" in session.say("/tierwise why")
        session.control("apply_flag_settings", settings={"fastMode": False})
        session.say(FACT)
    sent = [(request.model, request.body.get("speed")) for request in scene.api.main()]
    assert sent == [("claude-opus-5-5", "fast"), ("claude-haiku-5-5", None)]


def test_ultracode_and_the_sdks_effort_are_pins(scene: Scene) -> None:
    with scene.session("--effort", "ultracode") as session:
        assert scene.route_of(session, FACT) == ("haiku", "xhigh")
        session.control("apply_flag_settings", settings={"effortLevel": "low"})
        assert scene.route_of(session, RISKY) == ("opus", "low")


@pytest.mark.parametrize("program", ["cat", "ps"])
def test_only_real_flags_are_pins_whichever_way_they_are_read(scene: Scene, program: str) -> None:
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    scene.sandbox.write(scene.sandbox.bin / ("ps" if program == "cat" else "cat"), "#!/bin/sh\nexit 1\n")
    claude = ("claude", "--plugin-dir", scene.plugin, "-p")
    scene.sandbox.run(*claude, "am:haiku What does the --effort max flag of --model do?")
    scene.sandbox.run(*claude, f"{FACT} Or is it --model opus ?")
    scene.sandbox.run(*claude, FACT, "--model", "sonnet", "--effort", "max")
    first, second, third = scene.routes()
    assert first[1] != "max"
    assert second[0] != "opus"
    assert third == ("sonnet", "max")


def test_an_agents_model_stands_wherever_it_is_defined(scene: Scene) -> None:
    added, kit = scene.sandbox.root / "added", scene.sandbox.root / "kit"
    scene.sandbox.write(added / ".claude/agents/added.md", definition("added", model="opus"))
    scene.sandbox.write(kit / ".claude-plugin/plugin.json", '{"name": "kit"}')
    scene.sandbox.write(kit / "agents/own.md", definition("own", model="opus"))
    on_opus = {"description": "Does it.", "prompt": "Do it.", "model": "opus"}
    scene.api.on(ERRAND, *(delegate(FACT, name) for name in ("flagged", "added", "kit:own")))
    flags = ("--agents", json.dumps({"flagged": on_opus}), "--add-dir", str(added), "--plugin-dir", str(kit))
    with scene.session(*flags) as session:
        session.say(ERRAND)
    scene.api.on(ERRAND, delegate(FACT, "from-sdk"))
    with scene.session() as session:
        session.control("initialize", agents={"from-sdk": on_opus})
        session.say(ERRAND)
    assert [rung for rung, _ in agent_routes(scene)] == ["opus"] * 4


def test_the_model_of_the_sessions_own_agent_is_a_pin(scene: Scene) -> None:
    scene.sandbox.write(".claude/agents/strong.md", definition("strong", model="opus"))
    scene.sandbox.write(".claude/agents/any.md", definition("any"))
    for agent in ("strong", "any"):
        with scene.session("--agent", agent) as session:
            session.say(FACT)
    assert [rung for rung, _ in scene.routes()] == ["opus", "haiku"]


def test_the_variable_for_subagents_and_what_a_call_asks_for_stand(scene: Scene) -> None:
    scene.sandbox.env["CLAUDE_CODE_SUBAGENT_MODEL"] = "haiku"
    scene.sandbox.write(".claude/agents/cheap.md", definition("cheap", model="haiku", effort="low"))
    scene.api.on(ERRAND, delegate(RISKY), delegate(FACT, "cheap", model="opus", effort="max"))
    with scene.session() as session:
        session.say(ERRAND)
    assert agent_routes(scene) == [("haiku", "high"), ("opus", "max")]


def test_inherit_follows_the_parents_route_and_has_a_floor(scene: Scene) -> None:
    scene.sandbox.write(".claude/agents/heir.md", definition("heir", model="inherit"))
    scene.api.on(ERRAND, delegate(FACT, "heir"), delegate(RISKY, "heir"))
    with scene.session() as session:
        session.say(f"am:sonnet {ERRAND}")
    assert [rung for rung, _ in agent_routes(scene)] == ["sonnet", "opus"]


def test_a_skills_model_and_effort_hold_for_its_turn(scene: Scene) -> None:
    scene.sandbox.write(".claude/skills/strong/SKILL.md", definition("strong", model="opus", effort="max"))
    scene.api.on(EDIT, tool("Skill", skill="strong"))
    with scene.session("--allowedTools", "Skill") as session:
        assert scene.route_of(session, "/strong") == ("opus", "max")
        assert scene.route_of(session, FACT) == ROUTED
        session.say(EDIT)
    assert scene.routes()[2:] == [("sonnet", "high"), ("opus", "max")]


def test_a_skill_that_forks_gets_a_floor_unless_it_names_its_model(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "haiku"})
    scene.sandbox.write(".claude/skills/drop/SKILL.md", definition("drop", RISKY, context="fork"))
    scene.sandbox.write(".claude/skills/own/SKILL.md", definition("own", RISKY, context="fork", model="sonnet"))
    with scene.session() as session:
        session.say("/drop")
        session.say("/own")
    assert [request.route for request in scene.api.requests] == [("opus", "high"), ("sonnet", "high")]


def test_a_resumed_session_keeps_the_users_model(scene: Scene) -> None:
    with scene.session() as session:
        assert scene.route_of(session, FACT) == ROUTED
    with scene.session("--continue") as session:
        assert scene.route_of(session, FACT) == ROUTED
    scene.api.on(ERRAND, delegate(FACT))
    scene.api.on(ASKS_FOR_SUMMARY, summary("A story"))
    scene.api.on(HOST_COMPACTS, summary("A note"))
    with scene.session("--continue") as session:
        session.say("/tierwise off")
        assert scene.route_of(session, ERRAND) == HOSTS_OWN
        session.say("/compact")
    *ours, hosts_pass = scene.api.requests[2:]
    assert {request.rung for request in ours} == {"opus"}
    assert ERRAND not in hosts_pass.text


def test_plan_modes_own_upgrade_is_no_fallback_and_opusplan_keeps_its_meaning(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "haiku"})
    with scene.session() as session:
        session.control("set_permission_mode", mode="plan")
        assert scene.route_of(session, RISKY)[0] == "opus"
        session.say("/clear")
        session.say("/model opusplan")
        assert scene.route_of(session, FACT)[0] == "opus"
        session.control("set_permission_mode", mode="default")
        assert scene.route_of(session, FACT)[0] == "sonnet"


@pytest.mark.parametrize("is_cloud", [True, False])
def test_an_older_haiku_gets_no_more_than_its_window(scene: Scene, is_cloud: bool) -> None:
    scene.sandbox.env |= scene.sandbox.foundry() if is_cloud else {"ANTHROPIC_DEFAULT_HAIKU_MODEL": "claude-haiku-4-5"}
    scene.sandbox.set_settings({"model": "claude-opus-5-6[1m]"})
    scene.sandbox.env["ANTHROPIC_DEFAULT_SONNET_MODEL"] = "claude-sonnet-5-6"
    scene.api.on(EDIT, Reply(usage={"input_tokens": 300_000}))
    with scene.session() as session:
        session.say(EDIT)
        session.say(f"am:new {FACT}")
        assert "haiku is unavailable or its window is too small" in session.say("/tierwise why")
    assert [request.rung for request in scene.api.main()] == ["sonnet", "sonnet"]


def test_an_older_haiku_is_charged_at_its_own_price(scene: Scene) -> None:
    scene.sandbox.env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = "claude-haiku-4-5"
    scene.api.on(FACT, Reply(usage={"input_tokens": 50_000, "output_tokens": 0}))
    with scene.session() as session:
        session.say(f"am:haiku {FACT}")
        assert "Ran on: `claude-haiku-4-5`" in session.say("/tierwise why")
    assert "$0.05 in 1 request" in scene.sandbox.run("tierwise", "stats").stdout


@pytest.mark.parametrize(
    "variable", [{"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-8"}, {"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}]
)
def test_effort_stays_where_a_change_would_lose_the_cache(scene: Scene, variable: dict[str, str]) -> None:
    scene.sandbox.env |= variable
    scene.sandbox.set_settings({"model": "sonnet"})
    scene.api.on(RISKY, Reply(usage=LARGE))
    with scene.session() as session:
        session.say(RISKY)
        assert scene.route_of(session, f"am:opus {FACT}") == ("opus", "high")


def test_a_pin_that_is_not_applied_leaves_the_guard_armed(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "haiku"})
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\ntouch dropped\n")
    scene.api.on(FACT, tool("Bash", command="dropdb shop"))
    with scene.session() as session:
        session.say("/tierwise effort-only")
        session.say(f"am:opus {FACT}")
    assert "Tierwise:" in scene.api.main()[-1].news
    assert not (scene.sandbox.project / "dropped").exists()
