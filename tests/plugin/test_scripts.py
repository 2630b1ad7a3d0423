"""What a script reads stays what it asked for, and it can read how the work stands."""

import json
import subprocess

import pytest

from host import Reply

from .scene import CHECK, EDIT, TOOLS, Scene, set_greeting

ANSWER = '{"fixed": true}'
PROMPT = f"{EDIT}. Reply with only JSON."


@pytest.fixture(autouse=True)
def a_model_that_forgets_the_form(scene: Scene) -> None:
    scene.configure('judges = "never"')
    scene.api.on("Tierwise:", CHECK, Reply("The tests pass."))


def run(scene: Scene, *flags: str, has_plugin: bool = True) -> subprocess.CompletedProcess[str]:
    plugin = ["--plugin-dir", str(scene.plugin)] * has_plugin
    return scene.sandbox.run("claude", "-p", PROMPT, *plugin, *TOOLS, *flags, check=False)


def outcome(scene: Scene, *session: str) -> tuple[int, str, str]:
    done = scene.sandbox.run("tierwise", "outcome", "--json", *session, check=False)
    report = json.loads(done.stdout)
    return done.returncode, report["status"], report["rule"]


WORK = {
    "no edit": ([], (0, "clear", "gate.clear")),
    "no check": ([set_greeting("hello")], (1, "unverified", "gate.unverified")),
    "a red test": ([set_greeting("hi"), CHECK], (1, "blocked", "gate.failing")),
    "a green test": ([set_greeting("hello"), CHECK], (0, "verified", "gate.verified")),
}


@pytest.mark.parametrize(("steps", "expected"), WORK.values(), ids=WORK)
def test_the_output_and_the_exit_status_are_those_without_the_plugin(
    scene: Scene, steps: list[Reply], expected: tuple[int, str, str]
) -> None:
    scene.api.on(PROMPT, *steps, Reply(ANSWER))
    for has_plugin in (False, True):
        done = run(scene, "--max-turns", str(len(steps) + 1), has_plugin=has_plugin)
        assert (done.returncode, done.stdout, done.stderr) == (0, f"{ANSWER}\n", "")
    assert outcome(scene) == expected


@pytest.mark.parametrize(("verdict", "expected"), [("PASS", (0, "verified")), ("BLOCK", (1, "blocked"))])
def test_a_review_changes_the_outcome_and_not_the_answer(scene: Scene, verdict: str, expected: tuple[int, str]) -> None:
    migration = scene.write("migrations/0002_drop.sql", "DROP TABLE users;")
    scene.api.on(PROMPT, migration, set_greeting("hello"), CHECK, Reply(ANSWER))
    scene.api.on("Review the change", Reply(f"VERDICT: {verdict}"))
    done = run(scene, "--output-format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["result"]) == (0, ANSWER)
    assert outcome(scene, result["session_id"])[:2] == expected


def test_a_script_that_resumes_reads_every_turn(scene: Scene) -> None:
    session = "0b5a1c1e-7d2f-4c0a-9a55-3f1d2e4b6a70"
    scene.sandbox.env["CLAUDE_CODE_ENTRYPOINT"] = "claude-vscode"
    scene.api.on(PROMPT, set_greeting("hello"), Reply(ANSWER))
    assert run(scene, "--session-id", session).stdout == f"{ANSWER}\n"
    scene.api.on(PROMPT, CHECK, Reply(ANSWER))
    run(scene, "--resume", session)
    assert scene.sandbox.run("tierwise", "outcome", session.upper()).stdout.splitlines() == [
        "unverified: no check has passed since the last edit (gate.unverified)",
        "verified: a check passed after the last edit (gate.verified)",
    ]


def test_a_turn_that_is_cut_short_is_unverified(scene: Scene) -> None:
    scene.api.on(PROMPT, set_greeting("hello"), CHECK, Reply(ANSWER))
    assert run(scene, "--max-turns", "1").returncode == 1
    assert outcome(scene) == (1, "unverified", "gate.unverified")


def test_with_no_turn_in_the_log_there_is_no_outcome(scene: Scene) -> None:
    run(scene, has_plugin=False)
    for session in ([], ["unknown"]):
        done = scene.sandbox.run("tierwise", "outcome", *session, check=False)
        assert (done.returncode, done.stdout) == (2, "")
        assert "tierwise doctor" in done.stderr


@pytest.mark.parametrize(("entrypoint", "flags"), [("sdk-py", []), ("sdk-cli", ["--max-turns", "2"])])
def test_a_streaming_script_gets_each_outcome_as_a_line(scene: Scene, entrypoint: str, flags: list[str]) -> None:
    scene.sandbox.env["CLAUDE_CODE_ENTRYPOINT"] = entrypoint
    scene.api.on(PROMPT, set_greeting("hello"), Reply(ANSWER))
    with scene.session(*flags) as session:
        assert session.say(PROMPT) == ANSWER
    assert json.loads(session.notices[-1].removeprefix("outcome "))["status"] == "unverified"


def test_a_script_may_ask_for_send_backs(scene: Scene) -> None:
    scene.sandbox.env["TIERWISE_SEND_BACK_IN_SCRIPTS"] = "true"
    scene.api.on(PROMPT, set_greeting("hello"), Reply(ANSWER))
    assert run(scene).stdout == "The tests pass.\n"
    assert "end with it again in that form" in scene.api.main()[-1].text
    assert outcome(scene) == (0, "verified", "gate.verified")
