import threading
import time

from host import Reply, tool

from .scene import FACT, UNSURE, Scene

RISKY_VERDICT = '{"tier": "T2", "kind": "edit", "risks": ["payments"]}'


def test_only_an_unsure_prompt_goes_to_the_judges_and_its_first_request_does_not_wait(scene: Scene) -> None:
    release = threading.Event()
    scene.configure("judge_deadline_ms = 30000")
    scene.api.on_system("You rate", Reply(RISKY_VERDICT, after=release))
    with scene.session() as session:
        session.say(FACT)
        assert scene.api.calls() == []
        assert session.say(UNSURE) == "ok"
        scene.api.wait_for(UNSURE, count=3)
        release.set()
        # The verdict has come after the turn, and still counts for the task.
        assert scene.route_of(session, "yes, do it")[0] == "opus"
    assert [request.rung for request in scene.api.calls()[:2]] == ["haiku", "haiku"]
    assert scene.routes()[1] == ("sonnet", "high")


def test_no_edit_runs_before_a_late_verdict_and_the_new_model_decides_on_it(scene: Scene) -> None:
    release, made = threading.Event(), scene.sandbox.project / "fee.txt"
    scene.configure("judge_deadline_ms = 30000\ngate = false")
    scene.api.on_system("You rate", Reply(RISKY_VERDICT, after=release))
    scene.api.on(UNSURE, scene.write("fee.txt", "by sonnet"), scene.write("fee.txt", "by opus"))
    with scene.session() as session:
        session.send(UNSURE)
        scene.api.wait_for(UNSURE, count=3)
        time.sleep(1)
        assert not made.exists() and len(scene.api.main()) == 1
        release.set()
        session.result()
        why = session.say("/tierwise why")
    assert scene.routes() == [("sonnet", "high"), ("opus", "high"), ("opus", "high")]
    assert "did not run" in scene.api.main()[1].news
    assert made.read_text() == "by opus"
    assert "likely to be risky" in why and "`opus` at high: $" in why


def test_an_overdue_verdict_holds_a_command_no_longer(scene: Scene) -> None:
    never = threading.Event()
    scene.configure("judge_deadline_ms = 1000")
    scene.api.on_system("You rate", Reply(RISKY_VERDICT, after=never))
    scene.api.on(UNSURE, tool("Bash", command="touch done.txt"))
    with scene.session() as session:
        session.say(UNSURE)
    never.set()
    assert (scene.sandbox.project / "done.txt").exists()
    assert {model for model, _ in scene.routes()} == {"sonnet"}


def test_a_prompt_waits_where_a_wrong_first_request_would_be_dear(scene: Scene) -> None:
    scene.configure("judge_deadline_ms = 30000\ncompact = 'off'")
    scene.api.on_system("You rate", Reply('{"tier": "T3", "kind": "design", "need": "opus"}'))
    scene.api.on(FACT, Reply(usage={"cache_read_input_tokens": 300_000}))
    with scene.session() as session:
        session.say(FACT)
        assert scene.route_of(session, UNSURE) == ("opus", "medium")


def test_a_slow_failing_or_babbling_judge_leaves_the_local_route(scene: Scene) -> None:
    never = threading.Event()
    scene.configure("judge_deadline_ms = 1000")
    with scene.session() as session:
        # Two silences in a row would rest the judges.
        for reply in (Reply(after=never), Reply("Well {that depends} on T9, " * 50), Reply(status=500)):
            scene.api.on_system("You rate", reply)
            before = len(scene.api.calls())
            assert scene.route_of(session, UNSURE)[0] == "sonnet"
            session.say(FACT)
            # The host would retry a failure for minutes, and the slow judge never answers.
            assert scene.api.main()[-1].at - scene.api.calls()[before].at < 8
    never.set()
