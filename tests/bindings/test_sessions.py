"""The session object, from Python."""

import asyncio
import gc
import json
import pickle
import threading
import weakref
from pathlib import Path

import pytest

from .build import ROOT, run

OFFER = json.loads((ROOT / "core/tests/fixtures/responses/anthropic.json").read_text(encoding="utf-8"))
EDIT = "Add a --limit option to the list command and cover it with a test"
QUICK = "What does HTTP status 409 mean?"
LARGE = '{"tier": "T4", "kind": "design"}'


class Model:
    """As much of a pydantic model as matters."""

    def model_dump(self, mode):
        return OFFER


def judged(tw, judge, deadline_ms=60_000):
    return tw.Router(config={"judges": "always", "judge_deadline_ms": deadline_ms}).session(judge=judge)


@pytest.mark.parametrize("response", [OFFER, Model()])
def test_a_response_leaves_its_reply_and_a_cache_that_the_clock_expires(tw, response):
    session = tw.Router().session()
    session.route(EDIT)
    session.record(response)
    copies = [pickle.loads(pickle.dumps(session)) for _ in range(2)]
    assert session.route("yes")["model"] == "opus"
    assert copies[0].route(QUICK)["held"]
    assert not copies[1].route(QUICK, now=4e9)["held"]


def test_a_stored_session_logs_and_shares_its_state_with_the_hook(tw, build):
    def hook(event, **fields):
        return tw.hook({"hook_event_name": event, "session_id": "one", "cwd": Path.cwd(), **fields})

    session = tw.Router.load().session("one")
    session.route(QUICK)
    session.record(OFFER)
    assert "critical risk" in hook("UserPromptSubmit", prompt="yes")
    assert tw.Router().session("one").route("continue")["model"] == "opus"
    assert tw.Router().session("two").route("continue")["model"] != "opus"
    assert json.loads(run(build.folder / "program", "stats", "--json").stdout)["prompts"] == 4


def test_a_stored_session_learns(tw):
    router = tw.Router(config={"strong_step": "model-first"})
    ask = {"prompt": EDIT, "verdict": {"tier": "T1", "kind": "edit"}}
    failure = "test a ... FAILED\n\ntest result: FAILED. 2 passed; 1 failed"
    for number in range(5):
        session = router.session(f"task-{number}")
        session.route(**ask)
        session.observe({"type": "tool", "tool": "Edit", "input": {"file_path": "src/list.rs", "new_string": "x"}})
        check = {"tool": "Bash", "input": {"command": "cargo test"}, "output": failure, "failed": True}
        session.observe({"type": "tool", **check})
        session.observe({"type": "stop"})
    assert router.session("next").route(**ask)["rule"] == "floor.learned"


def test_a_disk_that_refuses_costs_a_warning_and_nothing_else(tw, home):
    (home / "data").write_text("not a folder")
    session = tw.Router().session("one")
    session.route("deploy the payment system")
    assert session.route("continue")["model"] == "opus"
    assert session.warnings


def test_both_judges_are_called_side_by_side_as_the_sdk_takes_it(tw):
    both = threading.Barrier(2, timeout=30)

    def create(*, model, max_tokens, system, messages, output_config, timeout):
        both.wait()
        assert "haiku" in model and EDIT in messages[0]["content"] and timeout == 60
        return {**OFFER, "content": [{"type": "text", "text": LARGE}]}

    session = judged(tw, create)
    assert (session.route(EDIT)["model"], session.warnings) == ("opus", [])


def test_route_async_takes_a_judge_of_either_kind_and_route_only_a_sync_one(tw):
    async def judge(**_):
        return LARGE

    for each in judge, lambda **_: LARGE:
        assert asyncio.run(judged(tw, each).route_async(EDIT))["model"] == "opus"
    with pytest.raises(TypeError, match="route_async"):
        judged(tw, judge).route(EDIT)


def test_late_judges_hold_no_route_and_are_heard_before_a_tool_runs(tw):
    release = threading.Event()
    session = judged(tw, lambda **_: release.wait() and LARGE)
    assert session.route(EDIT, host={"late_judges": True})["model"] == "sonnet"
    threading.Timer(0.05, release.set).start()
    ruling = session.guard("Write", {"file_path": "a.py", "content": ""})
    assert (ruling["verdict"], ruling["model"]) == ("deny", "opus")


def test_late_judges_of_an_event_loop_are_awaited(tw):
    async def judge(**_):
        return LARGE

    async def turn():
        session = judged(tw, judge)
        assert (await session.route_async(EDIT, host={"late_judges": True}))["model"] == "sonnet"
        with pytest.raises(TypeError, match="wait_for_judges"):
            session.guard("Bash", {"command": "ls"})
        assert (await session.wait_for_judges())["model"] == "opus"
        assert await session.wait_for_judges() is None

    asyncio.run(turn())


def test_a_judge_that_is_late_or_fails_leaves_the_local_route(tw):
    release = threading.Event()

    async def never(**_):
        await asyncio.Event().wait()

    routes = [
        (judged(tw, lambda **_: release.wait(), 20), "deadline", False),
        (judged(tw, never, 20), "deadline", True),
        (judged(tw, lambda **_: 1 / 0), "ZeroDivisionError", False),
        (judged(tw, lambda **_: {"model": "haiku"}), "response.usage", True),
    ]
    for session, cause, is_async in routes:
        decision = asyncio.run(session.route_async(EDIT)) if is_async else session.route(EDIT)
        [warning] = session.warnings
        assert decision["model"] == "sonnet" and cause in warning
    release.set()


def test_a_session_whose_judge_holds_it_is_collected(tw):
    class App:
        def judge(self, **_):
            return LARGE

    app = App()
    app.session = judged(tw, app.judge)
    alive = weakref.ref(app)
    del app
    gc.collect()
    assert alive() is None


def test_what_a_session_cannot_take_is_refused(tw):
    router = tw.Router()
    state = router.route("hi")["state"]
    for call, cause in [
        (lambda: router.session().route("hi", state=state), "keeps its own state"),
        (lambda: router.session().record({"model": "opus"}), "response.usage"),
        (lambda: router.session("one", state=state), "not both"),
        (lambda: router.session(""), "at least one character"),
        (lambda: router.session(state="{"), "damaged"),
    ]:
        with pytest.raises(tw.TierwiseError, match=cause):
            call()
