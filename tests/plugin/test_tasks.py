"""The gate, escalation, rescue, learning, review and the workflow."""

import json
import re
import sys

import pytest

from host import ROOT, Reply, tool

from .scene import CHECK, EDIT, RISKY, Scene, delegate, needs_tmux, set_greeting

GATE = "No test or build that covers these files has passed"
SENT_BACK = "sent Claude back: no check has passed since the last edit"
STILL_FAILS = "A check still fails"
REVIEW = "Review the change that was just made"


@pytest.fixture(autouse=True)
def without_judges(scene: Scene) -> None:
    scene.configure('judges = "never"')


def test_an_edit_with_no_check_is_sent_back_once(scene: Scene) -> None:
    scene.api.on(EDIT, scene.write("other.py", "x = 1\n"), Reply("done"))
    with scene.session() as session:
        session.say(EDIT)
    assert [GATE in request.news for request in scene.api.main()] == [False, False, True]
    assert session.notices == [SENT_BACK, "unverified: no check has passed since the last edit"]


@needs_tmux
def test_the_terminal_says_when_the_model_is_sent_back(scene: Scene) -> None:
    scene.api.on(EDIT, scene.write("other.py", "x = 1\n"), Reply("done"))
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(EDIT)
        terminal.wait_for(f"tierwise: {SENT_BACK}")


@pytest.mark.parametrize(
    "check",
    [
        tool("Bash", command="pytest && tail -f /dev/null", timeout=300),
        tool("Bash", command="pytest && tail -f /dev/null", run_in_background=True),
        tool("Monitor", command="pytest && tail -f /dev/null", description="tests", timeout_ms=60_000),
    ],
    ids=["timed out", "in the background", "monitored"],
)
def test_a_check_that_has_not_ended_has_not_passed(scene: Scene, check: Reply) -> None:
    scene.api.on(EDIT, set_greeting("hello"), check, Reply("done"))
    with scene.session("--allowedTools", "Monitor") as session:
        session.say(EDIT)
        session.control("end_session")
    assert re.search("background|Monitor started", scene.api.main()[2].news)
    assert GATE in scene.api.main()[3].news


def test_an_mcp_servers_edits_and_commands_count_and_are_guarded(scene: Scene) -> None:
    server = {"command": sys.executable, "args": [str(ROOT / "tests/plugin/mcp_server.py")], "alwaysLoad": True}
    edit = tool("mcp__box__write_file", path="greet.py", content="hullo")
    check, delete = (tool("mcp__box__run_command", command=command) for command in ("pytest", "rm -rf notes"))
    draft = scene.sandbox.write("notes/draft.txt", "")
    scene.api.on(EDIT, edit, check, Reply("done"))
    scene.api.on("Tidy up", delete)
    flags = ("--mcp-config", json.dumps({"mcpServers": {"box": server}}), "--allowedTools", "mcp__box")
    with scene.session(*flags) as session:
        session.say(EDIT)
        session.say("am:new Tidy up")
    assert STILL_FAILS in scene.api.main()[3].news
    assert "Tierwise:" in scene.api.main()[-1].news
    assert draft.exists()


def test_a_checked_edit_is_done_even_if_a_subagent_ran_the_check(scene: Scene) -> None:
    scene.api.on(EDIT, set_greeting("hello"), delegate("Run the tests"), Reply("done"))
    scene.api.on("Run the tests", CHECK)
    with scene.session() as session:
        assert session.say(EDIT) == "done"
    assert session.notices == []


def fail_on_every_try(scene: Scene, usage: dict[str, int]) -> None:
    scene.api.on(EDIT, set_greeting("hullo"), CHECK, Reply(usage=usage))
    scene.api.on(STILL_FAILS, set_greeting("hallo"), CHECK, Reply(usage=usage))


def test_a_failing_check_gets_a_second_try_then_opus_and_is_learned(scene: Scene) -> None:
    fail_on_every_try(scene, {})
    with scene.session() as session:
        session.say(EDIT)
    assert scene.routes()[:9:3] == [("sonnet", "high"), ("sonnet", "high"), ("opus", "high")]
    [lesson] = json.loads(scene.sandbox.run("tierwise", "learned", "--json").stdout)["learned"]
    assert lesson["failures"] == 1


def test_a_large_conversation_gets_a_rescue_builder(scene: Scene) -> None:
    fail_on_every_try(scene, {"cache_read_input_tokens": 150_000})
    scene.api.on("Take over a task", set_greeting("hello"), CHECK, Reply("The greeting was misspelt."))
    with scene.session() as session:
        session.say(EDIT)
    [builder] = scene.api.agents()
    assert {request.route for request in builder} == {("opus", "high")}
    assert "You carry out one task" in builder[0].system
    assert EDIT in builder[0].text
    assert "test_greeting" in builder[0].text
    assert {request.rung for request in scene.api.main()} == {"sonnet"}
    assert "The greeting was misspelt." in scene.api.main()[-1].news


def test_a_risky_diff_gets_one_reviewer_who_may_ask_a_verifier(scene: Scene) -> None:
    migration = scene.write("migrations/002_drop_users.sql", "DROP TABLE users;\n")
    scene.api.on(RISKY, set_greeting("hello"), migration, CHECK, Reply("done"))
    scene.api.on(REVIEW, delegate("Confirm the finding", "tierwise:verifier"), Reply("VERDICT: PASS"))
    scene.api.on("Confirm the finding", tool("Bash", command="echo oops > greet.py"))
    with scene.session() as session:
        assert session.say(RISKY) == "done"
    reviewer, verifier = scene.api.agents()
    assert reviewer[0].rung == "opus"
    assert "002_drop_users.sql" in reviewer[0].text
    assert "read-only" in verifier[-1].news
    assert "hello" in (scene.sandbox.project / "greet.py").read_text()
    assert session.notices == ["the reviewer starts on opus", "the reviewer found no blocker"]


def test_a_blocker_sends_the_model_back(scene: Scene) -> None:
    scene.api.on(EDIT, set_greeting("hello"), scene.write("auth/labels.py", "TITLE = 'Welcome'\n"), CHECK)
    scene.api.on(REVIEW, Reply("The title is never shown.\nVERDICT: BLOCK"))
    with scene.session() as session:
        session.say(EDIT)
    [[review]] = scene.api.agents()
    assert review.rung == "sonnet"
    assert "The title is never shown." in scene.api.main()[-1].news


def script_workflow(scene: Scene) -> None:
    scene.api.on("Find the code", Reply("It is in greet.py:1."))
    scene.api.on("Write a short plan", Reply("Spell it hello."))
    scene.api.on("Carry out this task", set_greeting("hello"))
    scene.api.on("Run the project's checks on", CHECK)
    scene.api.on(REVIEW, Reply("VERDICT: PASS"))


def test_the_workflow_goes_through_its_five_stages(scene: Scene) -> None:
    script_workflow(scene)
    with scene.session() as session:
        session.say(f"am:run {EDIT}")
    stages = [requests[0] for requests in scene.api.agents()]
    assert [stage.rung for stage in stages] == ["haiku", "opus", "sonnet", "sonnet", "sonnet"]
    assert "It is in greet.py:1." in stages[1].text
    assert "Spell it hello." in stages[2].text
    assert "the workflow is done" in scene.api.main()[-1].news


def test_the_workflow_ends_when_an_agent_fails(scene: Scene) -> None:
    scene.api.on("Find the code", Reply(status=400))
    with scene.session() as session:
        session.say(f"am:run {EDIT}")
    assert len(scene.api.agents()) == 1
    assert "the discover stage did not finish" in scene.api.main()[-1].news
