"""The model and the effort that really run, and requests that the service would refuse."""

import json

import pytest

from host import Reply, Request, tool

from .scene import ASKS_FOR_SUMMARY, EDIT, FACT, RISKY, UNSURE, Scene, delegate, summary

ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/"
ADVISOR = {"CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL": "1"}
QUESTION = {
    "question": "Which?",
    "header": "Choice",
    "multiSelect": False,
    "options": [{"label": label, "description": label} for label in "AB"],
}


def test_a_call_is_judged_by_the_model_that_answered(scene: Scene) -> None:
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\ntouch dropped\n")
    drop = Reply(tools=tool("Bash", command="dropdb shop").tools, model="claude-haiku-5-5")
    scene.api.on(RISKY, drop, drop)
    with scene.session() as session:
        assert scene.route_of(session, RISKY)[0] == "opus"
    assert not (scene.sandbox.project / "dropped").exists()


@pytest.mark.parametrize(
    ("own", "variables", "route"),
    [
        ("claude-sonnet-5", {}, ("opus", "high")),
        ("opus", {"ANTHROPIC_DEFAULT_SONNET_MODEL": "claude-sonnet-5"}, ("sonnet", "medium")),
    ],
)
def test_an_effort_that_is_the_session_models_default_still_goes_out(
    scene: Scene, own: str, variables: dict[str, str], route: tuple[str, str]
) -> None:
    scene.sandbox.set_settings({"model": own})
    scene.sandbox.env |= variables
    scene.api.on(FACT, tool("Bash", command='echo "level:$CLAUDE_CODE_EFFORT_LEVEL."'))
    with scene.session() as session:
        session.say("am:{} am:{} {}".format(*route, FACT))
        assert "Pins: none" in session.say("/tierwise")
    assert scene.routes() == [route] * 2
    assert "level:." in scene.api.main()[-1].news


@pytest.mark.parametrize("by_variables", [True, False], ids=["variables", "overrides"])
def test_bedrock_arns_are_routed(scene: Scene, by_variables: bool) -> None:
    ids = {"claude-haiku-4-5-20251001": "HAIKU", "claude-sonnet-5-6": "SONNET", "claude-opus-5-6": "OPUS"}
    arns = {model: f"{ARN}p{number}" for number, model in enumerate(ids)}
    scene.configure('judges = "never"')
    scene.sandbox.env |= scene.sandbox.bedrock()
    if by_variables:
        scene.sandbox.env |= {f"ANTHROPIC_DEFAULT_{ids[model]}_MODEL": arn for model, arn in arns.items()}
    else:
        scene.sandbox.env["ANTHROPIC_DEFAULT_SONNET_MODEL"] = "claude-sonnet-5-6"
        scene.sandbox.set_settings({"modelOverrides": arns})
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\ntouch dropped\n")
    scene.api.on(RISKY, tool("Bash", command="dropdb shop"))
    with scene.session() as session:
        for prompt in (FACT, EDIT, RISKY):
            session.say(prompt)
    assert [request.model for request in scene.api.main()[:3]] == list(arns.values())
    assert session.notices == []
    assert (scene.sandbox.project / "dropped").exists()
    log = (scene.sandbox.home / ".local/share/tierwise/log/decisions.jsonl").read_text()
    assert all(entry["model"] for entry in map(json.loads, log.splitlines()) if entry["type"] == "usage")


@pytest.mark.parametrize("model", ["claude-opus-5-fast", "claude-sonnet-4-0", "anthropic/claude-4.6-opus-20260205"])
def test_a_session_on_an_unusual_id_is_routed(scene: Scene, model: str) -> None:
    scene.sandbox.env["ANTHROPIC_MODEL"] = model
    with scene.session() as session:
        assert scene.route_of(session, FACT)[0] == "haiku"


@pytest.mark.parametrize("mode", ["auto", "plan"])
def test_auto_mode_stays_off_the_models_that_lack_it(scene: Scene, mode: str) -> None:
    old = {"HAIKU": "claude-haiku-4-5", "SONNET": "claude-sonnet-4-5"}
    scene.sandbox.env |= {f"ANTHROPIC_DEFAULT_{rung}_MODEL": model for rung, model in old.items()}
    with scene.session("--permission-mode", mode) as session:
        for prompt in (FACT, EDIT, f"am:haiku {FACT}"):
            session.say(prompt)
    assert [request.rung for request in scene.api.main()] == ["opus"] * 3
    assert session.notices == ["claude-haiku-4-5 has no auto mode, so the session's own model runs"]


def test_auto_mode_that_begins_in_a_turn_takes_it_off_such_a_model(scene: Scene) -> None:
    # At its list prices, this Haiku would not be chosen at all.
    scene.configure(
        "catalogue.models.claude-haiku-4-5.prices = { output = 0.5, cache_write_5m = 0, cache_write_1h = 0 }"
    )
    scene.sandbox.env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = "claude-haiku-4-5"
    scene.api.on(FACT, tool("AskUserQuestion", questions=[QUESTION]))
    with scene.session("--permission-prompt-tool", "stdio") as session:
        session.send(FACT)
        question = session.read_until("control_request")
        session.control("set_permission_mode", mode="auto")
        session.allow(question, answers={"Which?": "A"})
        session.result()
    assert [(request.rung, "safeguards" in request.body) for request in scene.api.main()] == [
        ("haiku", False),
        ("opus", True),
    ]


@pytest.mark.parametrize(
    ("advisor", "strongest"), [("sonnet", "claude-sonnet-5-6"), ("claude-opus-5-5", "claude-opus-5-5")]
)
@pytest.mark.parametrize("by_flag", [False, True], ids=["setting", "flag"])
def test_no_model_outranks_its_advisor(scene: Scene, advisor: str, strongest: str, by_flag: bool) -> None:
    scene.sandbox.env |= ADVISOR
    scene.sandbox.set_settings({"model": "sonnet"} | ({} if by_flag else {"advisorModel": advisor}))
    with scene.session(*(["--advisor", advisor] * by_flag)) as session:
        session.say(RISKY)
        assert ("authority.floor_unmet" in session.say("/tierwise why")) == (advisor == "sonnet")
        session.say(f"am:opus {FACT}")
    assert [request.model for request in scene.api.main()] == [strongest] * 2


def test_the_sdks_main_agent_keeps_its_model(scene: Scene) -> None:
    boss = {"description": "Leads.", "prompt": "Lead.", "model": "opus"}
    for open_session in (scene.without_plugin, scene.session):
        with open_session("--agent", "boss") as session:
            session.control("initialize", agents={"boss": boss})
            assert scene.route_of(session, FACT)[0] == "opus"


def test_a_built_in_main_agent_is_routed(scene: Scene) -> None:
    with scene.session("--agent", "claude") as session:
        assert scene.route_of(session, FACT)[0] == "haiku"


def test_older_models_get_no_request_that_they_would_refuse(scene: Scene) -> None:
    old = {"HAIKU": "claude-haiku-4-5", "SONNET": "claude-sonnet-4-6"}
    scene.sandbox.env |= {f"ANTHROPIC_DEFAULT_{rung}_MODEL": model for rung, model in old.items()}
    usage = {"cache_read_input_tokens": 120_000}
    scene.api.on(EDIT, Reply(tools=tool("Bash", command="true").tools, thinks=True), Reply(thinks=True, usage=usage))
    scene.api.on(ASKS_FOR_SUMMARY, summary("A story"))
    prompts = [f"am:{route} {EDIT}" for route in ("opus", "haiku", "sonnet am:xhigh", "opus", "sonnet")]
    with scene.session() as session:
        for prompt in [*prompts, "/recap", "/compact", prompts[0]]:
            session.say(prompt)
    assert {request.model for request in scene.api.main()} == {"claude-opus-5-6", *old.values()}
    assert scene.api.objections == []


def test_the_mock_refuses_what_the_service_would(scene: Scene) -> None:
    scene.sandbox.env["CLAUDE_CODE_EXTRA_BODY"] = '{"top_k": 5}'
    with scene.without_plugin() as session:
        assert "400" in session.say(FACT)
    assert scene.api.objections
    scene.api.objections.clear()


def test_the_judges_go_to_a_model_that_is_available(scene: Scene) -> None:
    scene.configure('available = ["sonnet", "opus"]')
    with scene.session() as session:
        session.say(UNSURE)
    assert [request.rung for request in scene.api.calls()] == ["sonnet"] * 2


def credited(request: Request) -> str:
    return request.text.rsplit("Co-Authored-By: ", 1)[1].split(" <")[0]


def test_a_commit_is_credited_to_the_model_that_writes_it(scene: Scene) -> None:
    scene.configure('judges = "never"')
    scene.api.on("Hand it over", delegate(RISKY))
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\n")
    scene.api.on(EDIT, tool("Bash", command="dropdb shop"))
    with scene.session() as session:
        for prompt in (FACT, "am:sonnet Hand it over", f"am:new {EDIT}", "am:new am:sonnet Commit it"):
            session.say(prompt)
    names = {"haiku": "Claude Haiku 5.5", "sonnet": "Claude Sonnet 5.6", "opus": "Claude Opus 5.6"}
    assert [request.rung for request in scene.api.main()] == ["haiku", "sonnet", "sonnet", "sonnet", "opus", "sonnet"]
    assert [credited(request) for request in scene.api.requests] == [names[it.rung] for it in scene.api.requests]


def test_the_users_own_credit_stays(scene: Scene) -> None:
    scene.sandbox.set_settings({"attribution": {"commit": "Co-Authored-By: Claude Opus 4 <a@example.com>"}})
    with scene.session() as session:
        session.say(FACT)
    assert credited(scene.api.main()[0]) == "Claude Opus 4"
