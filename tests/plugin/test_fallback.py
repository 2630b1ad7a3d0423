"""A failing model is left for a while, and nothing that works without the plugin fails with it."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from host import Reply, Request, tool

from .scene import EDIT, FACT, RISKY, Scene, delegate, needs_tmux

Refuse = Callable[[Request], int | None]


@pytest.fixture(autouse=True)
def no_judges(scene: Scene) -> None:
    scene.configure('judges = "never"')


def failing(status: int, *rungs: str) -> Refuse:
    return lambda request: status if request.rung in rungs else None


def rungs(requests: list[Request]) -> list[str]:
    """The models that were tried, without the retries."""
    return list(dict.fromkeys(request.rung for request in requests))


def logged_models(scene: Scene) -> list[str]:
    log = (scene.sandbox.home / ".local/share/tierwise/log/decisions.jsonl").read_text()
    return [entry["model"] for entry in map(json.loads, log.splitlines()) if entry["type"] == "usage"]


@pytest.mark.parametrize("status", [403, 404, 429, 529])
def test_on_each_rung_the_next_model_takes_the_same_request(scene: Scene, status: int) -> None:
    scene.sandbox.set_settings({"model": "sonnet"})
    scene.configure("code_model = 'sonnet'\nunsure_model = 'sonnet'\nfailure_cost = 0")
    cases = [("haiku", FACT, "sonnet"), ("sonnet", EDIT, "opus"), ("opus", RISKY, "sonnet")]
    with scene.session() as session:
        for failed, prompt, substitute in cases:
            scene.api.refuse = failing(status, failed)
            scene.api.requests.clear()
            session.messages.clear()
            assert session.say(f"am:reset {prompt}") == "ok"
            assert rungs(scene.api.main()) == [failed, substitute]
            assert f"Ran on: `claude-{substitute}-5-6`" in session.say("/tierwise why")
            assert scene.route_of(session, prompt)[0] == substitute

            told = [f"{failed} has failed (HTTP {status}), and {substitute} takes its place for a while"]
            if status in (403, 404) and failed != "haiku":
                older = f"claude-{failed}-5-5 takes its place for a while"
                told.insert(0, f"claude-{failed}-5-6 has failed (HTTP {status}), and {older}")
            assert session.notices == told + ["the floor is unmet"] * (prompt == RISKY)
            assert "from the mock" not in str(session.messages)
    assert logged_models(scene) == [f"claude-{substitute}-5-6" for _, _, substitute in cases for _ in range(2)]


def test_a_model_is_tried_again_after_its_rest(scene: Scene, skew: Path) -> None:
    scene.configure("max_model = 'sonnet'")
    with scene.session() as session:
        scene.api.refuse = failing(403, "haiku")
        session.say(FACT)
        scene.api.refuse = failing(403)
        # A 403 earns an hour's rest.
        skew.write_text("3300")
        assert scene.route_of(session, FACT)[0] == "sonnet"
        skew.write_text("3600")
        assert scene.route_of(session, FACT)[0] == "haiku"
        assert "haiku has rested, and is tried again" in session.say("/tierwise why")
    assert logged_models(scene) == ["claude-sonnet-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"]
    assert len(session.notices) == 1


def test_with_opus_missing_the_user_decides_on_an_irreversible_command_and_is_told_why(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "sonnet"})
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\necho dropped >> log\n")
    scene.api.refuse = failing(404, "opus")
    scene.api.on(EDIT, *[tool("Bash", command="dropdb shop")] * 2)
    with scene.session("--permission-prompt-tool", "stdio") as session:
        session.send(EDIT)
        session.allow(session.read_until("control_request"))
        session.result()
    assert rungs(scene.api.main()) == ["sonnet", "opus"]
    assert session.notices[2:] == ["the floor is unmet, as opus rests after a failure"]
    assert (scene.sandbox.project / "log").read_text() == "dropped\n"


def test_where_the_newest_opus_is_refused_its_predecessor_works(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "sonnet"})
    scene.api.refuse = lambda request: 400 if request.model == "claude-opus-5-6" else None
    scene.api.on("Hand it over", delegate(RISKY))
    for prompt in (RISKY, "am:sonnet Hand it over"):
        with scene.session() as session:
            assert session.say(prompt) == "ok"
        assert session.notices == [
            "claude-opus-5-6 has failed (HTTP 400), and claude-opus-5-5 takes its place for a while"
        ]
    [agent] = scene.api.agents()
    assert [scene.api.main()[-3].model, agent[-1].model] == ["claude-opus-5-5"] * 2


def refusing(model: str, said: str = "") -> Callable[[Request], Reply | None]:
    return lambda request: Reply(said, stop="refusal") if request.model == model else None


@pytest.mark.parametrize("said", ["", "Let me"], ids=["at once", "in mid-answer"])
@pytest.mark.parametrize(
    ("command", "flags"),
    [("", []), ("am:sonnet ", []), ("am:sonnet ", ["--model", "opus"])],
    ids=["routed", "pinned", "pinned over the session's pin"],
)
def test_a_routed_models_refusal_goes_to_the_users_own_model(
    scene: Scene, said: str, command: str, flags: list[str]
) -> None:
    scene.api.refuse = refusing("claude-sonnet-5-6", said)
    with scene.session(*flags) as session:
        assert session.say(command + EDIT) == "ok"
        assert session.say(EDIT) == "ok"
        session.say("/tierwise off")
        session.say(FACT)
    assert [request.model for request in scene.api.main()] == ["claude-sonnet-5-6"] + ["claude-opus-5-6"] * 3
    assert session.notices == ["sonnet has refused the request, and opus takes its place for a while"]


def test_a_refusal_by_the_users_own_model_goes_as_without_the_plugin(scene: Scene) -> None:
    scene.api.refuse = refusing("claude-opus-5-6")
    runs = []
    for open_session in (scene.without_plugin, scene.session):
        scene.api.requests.clear()
        with open_session() as session:
            runs.append(([session.say(RISKY), session.say(RISKY)], [request.model for request in scene.api.main()]))
    assert runs[0] == runs[1]
    assert runs[0][1][-1] != "claude-opus-5-6"


def test_a_subagents_refusal_goes_to_the_users_own_model(scene: Scene) -> None:
    scene.api.refuse = refusing("claude-haiku-5-5")
    scene.api.on("Ask around", delegate(FACT))
    scene.api.on(FACT, Reply("Paris"))
    with scene.session() as session:
        session.say("am:sonnet Ask around")
    assert [request.rung for request in scene.api.agents()[0]] == ["haiku", "opus"]
    assert "Paris" in scene.api.main()[-1].news


def test_risky_work_never_falls_below_the_sessions_model(scene: Scene) -> None:
    scene.api.refuse = failing(403, "opus")
    with scene.session() as session:
        assert "403" in session.say(RISKY)
    assert rungs(scene.api.main()) == ["opus"]


def test_the_hosts_own_chain_is_for_the_sessions_model(scene: Scene) -> None:
    scene.sandbox.set_settings({"model": "sonnet"})
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\ntouch dropped\n")
    with scene.session("--fallback-model", "sonnet,haiku") as session:
        scene.api.refuse = failing(529, "opus")
        session.say(RISKY)
        assert rungs(scene.api.main()) == ["opus", "sonnet"]

        scene.api.refuse = failing(529, "sonnet")
        scene.api.on(EDIT, tool("Bash", command="dropdb shop"))
        assert session.say(f"am:reset am:new {EDIT}") == "ok"
        why = session.say("/tierwise why")
    assert "the host ran another model in place of sonnet: `claude-haiku-5-5`" in why
    assert logged_models(scene)[1] == "claude-haiku-5-5"
    assert not (scene.sandbox.project / "dropped").exists()


def test_a_subagent_falls_back_and_commands_see_the_usual_retries(scene: Scene) -> None:
    scene.api.refuse = failing(429, "haiku")
    scene.api.on("Ask around", delegate(FACT), tool("Bash", command='echo "limit:$CLAUDE_CODE_MAX_RETRIES."'))
    with scene.session() as session:
        session.say("am:sonnet Ask around")
    [requests] = scene.api.agents()
    assert rungs(requests) == ["haiku", "opus"]
    assert "limit:." in scene.api.main()[-1].news


@needs_tmux
def test_esc_is_no_failure_and_the_bar_names_the_model_that_ran(scene: Scene) -> None:
    never = threading.Event()
    scene.api.on("Spain", Reply(after=never))
    scene.api.on(FACT, Reply("Paris"))
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter("What is the capital of Spain?")
        # The other request is for the session's title.
        scene.api.wait_for("Spain", count=2)
        terminal.tmux("send-keys", "Escape")
        terminal.wait_for(r"Interrupted|Spain\?\s*\n─")
        terminal.tmux("send-keys", "C-u")
        assert rungs(scene.api.main()) == ["haiku"]

        scene.api.refuse = failing(403, "haiku")
        terminal.enter(FACT)
        screen = terminal.wait_for(r"(?s)Paris.*◆ sonnet [^\n]*haiku has failed \(HTTP 403\)")
    never.set()
    assert "from the mock" not in screen


@dataclass(frozen=True)
class Host:
    """A way to set Claude Code up, with the requests that its service refuses."""

    refuse: Refuse
    arguments: tuple[str, ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)


def only(model: str, status: int) -> Refuse:
    return lambda request: None if request.model == model else status


def weaker_advisor(request: Request) -> int | None:
    has_advisor = any(tool["name"] == "advisor" for tool in request.body.get("tools", []))
    return 400 if has_advisor and request.rung == "opus" else None


def down_for(seconds: float) -> Refuse:
    """Every model fails, from the first request of each conversation on."""
    starts: dict[str, float] = {}

    def refuse(request: Request) -> int | None:
        start = starts.setdefault(request.body["metadata"]["user_id"], time.monotonic())
        return 500 if time.monotonic() < start + seconds else None

    return refuse


GATEWAY, CLOUD = "anthropic/claude-opus-5-6", "jp.anthropic.claude-sonnet-5-6"
HOSTS = {
    "a strict gateway": Host(only(GATEWAY, 400), env={"ANTHROPIC_MODEL": GATEWAY}),
    "one geography of a cloud": Host(only(CLOUD, 403), settings={"model": CLOUD}),
    "only an older model": Host(only("claude-opus-5-5", 404), settings={"model": "claude-opus-5-5"}),
    "only fable": Host(only("claude-fable-5-2", 403), settings={"model": "fable"}),
    "a chain": Host(failing(404, "opus", "haiku"), arguments=("--fallback-model", "sonnet")),
    "an advisor": Host(
        weaker_advisor,
        settings={"model": "sonnet", "advisorModel": "sonnet"},
        env={"CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL": "1"},
    ),
    "a short outage": Host(down_for(3)),
}


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_no_turn_that_succeeds_without_the_plugin_fails_with_it(scene: Scene, host: Host) -> None:
    scene.sandbox.set_settings(host.settings)
    scene.sandbox.env |= host.env
    scene.api.refuse = host.refuse
    scene.api.on(EDIT, delegate("Name the largest planet"), Reply("fixed"))
    scene.api.on("Name the largest planet", Reply("Jupiter"))
    scene.api.on(RISKY, Reply("written"))
    for open_session in (scene.without_plugin, scene.session):
        with open_session(*host.arguments) as session:
            assert [session.say(prompt) for prompt in (FACT, EDIT, RISKY)] == ["ok", "fixed", "written"]
        assert "Jupiter" in scene.api.main()[-1].text
