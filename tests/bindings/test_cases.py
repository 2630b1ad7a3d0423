"""Whole answers are the same from Rust, Python, Node, C and the program."""

import json
from itertools import groupby

import pytest

from .build import ROOT, run
from .languages import CASE_FILES, cases_by_flags, everywhere, flags, read_cases

MAX_REQUEST_BYTES = 16 << 20
TAKE_STATE = ["route", "observe", "guard", "spawn"]


def at(answer, path):
    for key in path.split("."):
        answer = answer[int(key)] if isinstance(answer, list) else (answer or {}).get(key)
    return answer


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize("file", CASE_FILES, ids=lambda file: file.stem)
def test_shared_cases(build, file):
    for same_flags, cases in groupby(sorted(read_cases(file), key=flags), flags):
        with everywhere(build, same_flags) as ask:
            for case in cases:
                state = None
                for step in case["steps"]:
                    request = {"op": "route", **step["send"]}
                    answer = ask({"state": state, **request} if request["op"] in TAKE_STATE else request)
                    state = answer.get("state", state)
                    for path, allowed in step.get("want", {}).items():
                        assert at(answer, path) in allowed, f"{case['name']}: {path} in {answer}"


def test_shared_cases_get_the_same_from_a_session_object(build):
    for same_flags, cases in cases_by_flags():
        with everywhere(build, same_flags) as ask, everywhere(build, same_flags, in_sessions=True) as ask_session:
            for case in cases:
                ask_session("session")
                state, now, host = None, 1000, {}
                for step in case["steps"]:
                    request = {"op": "route", **step["send"]}
                    if request["op"] not in TAKE_STATE:
                        continue
                    # A session has a clock, and no judges until it is given them.
                    by_hand = {}
                    if request["op"] == "route":
                        now, host = request.setdefault("now", now), request.get("host", host)
                        by_hand = {"host": {**host, "judges": False, "direct": True}}
                    elif request.get("event", {}).get("type") == "usage":
                        now = request["event"].setdefault("at", now)
                    answer = ask({**request, **by_hand, "state": state})
                    assert ask_session(request) == answer, case["name"]
                    state = answer.get("state", state)


def test_the_stages_chain_in_every_language(build):
    prompt = "am:sonnet deploy the payment system"
    with everywhere(build) as ask:
        verdict = ask({"op": "assess", "prompt": prompt})
        floor = ask({"op": "floor", "prompt": prompt, "verdict": verdict})
        candidate = ask({"op": "optimize", "verdict": verdict, "floor": floor})
        resolution = ask({"op": "resolve_pins", "prompt": prompt, "floor": floor, "candidate": candidate})
        switch = ask({"op": "switch_check", "running": "haiku", "target": resolution})
        routed = ask({"op": "route", "prompt": prompt})
    assert "opus" in candidate["model_id"]
    assert (resolution["model_id"], resolution["effort"]) == (routed["model_id"], routed["effort"])
    assert switch["model"] == "sonnet"


def test_the_wire_cases_cover_every_operation(tw):
    steps = [step for case in read_cases(ROOT / "tests/cases/wire.jsonl") for step in case["steps"]]
    answered = {step["send"].get("op", "route") for step in steps if "error.code" not in step["want"]}
    assert answered == {name for name, _, _ in tw._native.OPERATIONS}


@pytest.mark.parametrize("state", ["", "{", '{"v": 999, "memory": {}}', 7, {"v": 1}])
def test_a_bad_state_is_refused_alike(build, state):
    with everywhere(build) as ask:
        assert ask({"op": "route", "prompt": "hi", "state": state})["error"]["code"] == "invalid_state"


def test_half_a_surrogate_pair_becomes_one_replacement_character(build):
    with everywhere(build) as ask:
        answer = ask({"op": "route", "prompt": "am:opus a\ud83d b\ude00 \ude00\ud83d \ud83d\ude00 \0 z\ud83d"})
    assert answer["prompt"] == "a\ufffd b\ufffd \ufffd\ufffd 😀 \0 z\ufffd"


def test_the_size_limit_is_the_same_to_the_byte(build):
    text = "".join(map(chr, range(0x7F))) + "\0" * 64
    request = {"op": "guard", "tool": "Read", "input": {"list": [1, True, None, {}], "text": text}}
    request["input"]["text"] += "x" * (MAX_REQUEST_BYTES - len(json.dumps(request, separators=(",", ":"))))
    with everywhere(build) as ask:
        assert ask(request)["verdict"] == "pass"
        request["input"]["text"] += "x"
        assert ask(request)["error"]["code"] == "too_large"


def test_the_depth_limit_is_the_same(build):
    with everywhere(build) as ask:
        assert ask({"op": "guard", "tool": "Read", "input": nested(126)})["verdict"] == "pass"
    assert_refused_as_json(build, json.dumps({"op": "guard", "tool": "Read", "input": nested(127)}))


def test_a_number_past_all_floats_is_refused_alike(build):
    assert_refused_as_json(build, '{"op": "route", "prompt": "hi", "now": 1e999}')


def assert_refused_as_json(build, line):
    """Where JSON text has a line and a column to name, a Python or JavaScript value has a field."""
    rust, c, python, node = (
        json.loads(run(*build.driver(language, {}), input=line + "\n").stdout)["error"]
        for language in ["rust", "c", "python", "node"]
    )
    assert (rust, python) == (c, node)
    assert rust["code"] == python["code"] == "invalid_json"
