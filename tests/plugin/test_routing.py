import threading

import pytest

from host import Reply, Session, tool

from .scene import EDIT, FACT, HOSTS_OWN, RISKY, Scene

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
LARGE = {"cache_read_input_tokens": 300_000}


def test_each_prompt_takes_its_route_on_every_request(scene: Scene) -> None:
    scene.configure('judges = "never"')
    scene.api.on(FACT, tool("Bash", command="echo Paris"))
    with scene.session() as session:
        for prompt in (FACT, EDIT, RISKY):
            session.say(prompt)
    assert scene.routes() == [("haiku", "medium"), ("haiku", "medium"), ("sonnet", "high"), ("opus", "high")]
    assert session.notices == []


def test_commands_are_obeyed_and_stripped(scene: Scene) -> None:
    with scene.session() as session:
        assert scene.route_of(session, f"am:sonnet am:xhigh {FACT}") == ("sonnet", "xhigh")
        session.say("am:reset")
    [request] = scene.api.main()
    assert FACT in request.text
    assert "am:sonnet" not in request.text
    assert "a command for Tierwise" in str(session.messages)


def test_pins_win_until_they_are_taken_off(scene: Scene) -> None:
    with scene.session() as session:
        session.say("/model sonnet")
        assert scene.route_of(session, RISKY) == ("sonnet", "high")
        session.say("/effort low")
        session.say("/effort sideways")
        assert scene.route_of(session, RISKY) == ("sonnet", "low")
        session.say("/clear")
        assert scene.route_of(session, FACT) == ("sonnet", "low")
        session.say("/model default")
        assert scene.route_of(session, FACT) == ("haiku", "low")
        session.say("/effort auto")
        assert scene.route_of(session, FACT) == ("haiku", "medium")


def test_the_command_line_pins(scene: Scene) -> None:
    with scene.session("--model", "sonnet", "--effort=max") as session:
        assert scene.route_of(session, FACT) == ("sonnet", "max")
        session.say("am:reset")
        assert scene.route_of(session, FACT) == ("haiku", "medium")


@pytest.mark.parametrize("model", ["opus[1m]", "opusplan"])
def test_a_model_in_the_settings_is_no_pin(scene: Scene, model: str) -> None:
    scene.sandbox.set_settings({"model": model})
    with scene.session() as session:
        assert scene.route_of(session, FACT) == ("haiku", "medium")


def test_a_large_warm_chat_holds_until_it_is_compacted_or_cleared(scene: Scene) -> None:
    scene.configure('judges = "never"')
    with scene.session() as session:
        for command in ("/compact", "/clear"):
            scene.api.on(EDIT, Reply(usage=LARGE))
            session.say(f"am:opus am:max {EDIT}")
            assert scene.route_of(session, f"am:new {EDIT}") == ("opus", "medium")
            assert "switch.hold" in session.say("/tierwise why")
            scene.api.on(EDIT, Reply())
            session.say(command)
            assert scene.route_of(session, f"am:new {EDIT}") == ("sonnet", "high")


def test_a_resumed_session_keeps_its_floor_and_pins(scene: Scene) -> None:
    with scene.session() as first:
        first.say("/effort xhigh")
        first.say(RISKY)
    with scene.session("--resume", first.id) as resumed:
        assert scene.route_of(resumed, "thanks") == ("opus", "xhigh")
        resumed.say("/clear")
        assert scene.route_of(resumed, FACT) == ("haiku", "xhigh")


def test_what_the_host_knows_shapes_the_route(scene: Scene) -> None:
    scene.configure('judges = "never"')
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}
    with scene.session() as session:
        session.say([{"type": "text", "text": "what is this?"}, image])
        session.control("set_permission_mode", mode="plan")
        session.say(FACT)
    scene.sandbox.set_settings({"availableModels": ["sonnet", "opus"]})
    with scene.session() as session:
        session.say(FACT)
    assert [request.rung for request in scene.api.main()] == ["sonnet"] * 3


def test_an_alias_follows_the_hosts_own_binding(scene: Scene) -> None:
    scene.sandbox.env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = "us.anthropic.claude-haiku-5-5"
    scene.configure('judges = "never"\n[catalogue]\nsonnet = "claude-sonnet-5-5"')
    with scene.session() as session:
        session.say(FACT)
        session.say(EDIT)
    assert [request.model for request in scene.api.main()] == ["us.anthropic.claude-haiku-5-5", "claude-sonnet-5-5"]


def test_a_slash_command_is_work_and_may_name_its_own_model(scene: Scene) -> None:
    scene.sandbox.write(".claude/commands/commit.md", "Commit the staged files.")
    scene.sandbox.write(".claude/commands/push.md", "---\nmodel: claude-sonnet-5-5\n---\nPush the branch.")
    with scene.session() as session:
        session.say("/commit")
        session.say("/push")
    assert [request.model for request in scene.api.main()] == ["claude-haiku-5-5", "claude-sonnet-5-5"]


def test_a_notification_is_no_ask(scene: Scene) -> None:
    release = threading.Event()
    scene.api.on(FACT, tool("Agent", description="look", prompt="Look it up", run_in_background=True))
    scene.api.on("Look it up", Reply(RISKY, after=release))
    with scene.session() as session:
        session.say(FACT)
        release.set()
        session.result()
    assert RISKY in scene.api.main()[-1].news
    assert set(scene.routes()) == {("haiku", "medium")}


def type_during_the_turn(scene: Scene, session: Session, first: str, reply: Reply, second: str) -> None:
    release = threading.Event()
    scene.api.on(first, Reply(reply.text, reply.tools, after=release))
    scene.api.on(second.removeprefix("am:sonnet "), Reply())
    session.send(first)
    scene.api.wait_for(first)
    session.send(second)
    # Claude Code reads its input in order, so this answer shows that it has the second prompt.
    session.control("mcp_status")
    release.set()
    session.result()


def test_a_prompt_that_joins_a_turn_can_only_raise_it(scene: Scene) -> None:
    scene.configure('judges = "never"')
    with scene.session() as session:
        type_during_the_turn(scene, session, EDIT, tool("Bash", command="echo one"), FACT)
        assert FACT in scene.api.main()[-1].news
        type_during_the_turn(scene, session, f"{EDIT} too", tool("Bash", command="echo two"), RISKY)
    assert [request.rung for request in scene.api.main()] == ["sonnet", "sonnet", "sonnet", "opus"]


def test_a_prompt_that_waits_for_a_turn_gets_its_own_route(scene: Scene) -> None:
    with scene.session() as session:
        type_during_the_turn(scene, session, FACT, Reply(), "am:sonnet And of Spain?")
        session.result()
    assert [request.rung for request in scene.api.main()] == ["haiku", "sonnet"]
    assert "am:sonnet" not in scene.api.main()[-1].text


def test_a_prompt_larger_than_one_send_is_read_to_its_end(scene: Scene) -> None:
    scene.configure('judges = "never"')
    log = "🙂🙂 INFO 完了完了完了\n" * 150_000
    with scene.session() as session:
        assert scene.route_of(session, f"am:xhigh ```\n{log}```\n{RISKY}") == ("opus", "xhigh")
    assert log in scene.api.main()[0].text


def test_a_mistake_in_the_configuration_is_told_once(scene: Scene) -> None:
    scene.sandbox.write(".tierwise.toml", "prest = 'careful'")
    with scene.session() as session:
        session.say(FACT)
        session.say(FACT)
    [notice] = session.notices
    assert "prest" in notice
    assert HOSTS_OWN not in scene.routes()
