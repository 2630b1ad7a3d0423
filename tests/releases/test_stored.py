"""What the program of a release stored opens whole. The release writes it anew, by playing its own cases."""

import json
from collections import Counter

import pytest

from bindings.languages import read_cases

TAKE_STATE = ["route", "observe", "guard", "spawn"]
NO_CHANGE = {"op": "observe", "event": {"type": "session"}}
# Format 1 stored this, and no release read it.
NEVER_READ = ".floor.prompt"
# A migration turns these into a chance of risk and a turn's job, which `assert_converted` checks.
CONVERTED = (".ended_floor", ".floor.suspected", ".floor.calm_prompts", ".task.needed", ".turn.wanted")
# Worked out now: what a held turn would run on after a compaction, and whether the last turn made the open edit.
DERIVED = (".turn.without_hold", ".floor.last_turn.edited")
RUNGS = [None, "haiku", "sonnet", "opus", "fable"]
# No case leaves a gap in the log.
UNDELEGATED_SEARCH = [
    {"op": "route", "prompt": "am:opus search the codebase for all authentication patterns"},
    {"op": "observe", "event": {"type": "stop"}},
]


def sessions(release):
    """The requests of each case that follow a session."""
    yield UNDELEGATED_SEARCH
    for file in sorted(release.root.glob("tests/cases/*.jsonl")):
        for case in read_cases(file):
            requests = [{"op": "route", **step["send"]} for step in case["steps"]]
            yield [request for request in requests if request["op"] in TAKE_STATE and "state" not in request]


def lost_values(old, new, path=""):
    """The paths at which `new` lacks a value of `old`. It may add fields, and leave out those that are null."""
    if isinstance(old, dict) and isinstance(new, dict | None):
        return [lost for key in old for lost in lost_values(old[key], (new or {}).get(key), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [lost for at in range(len(old)) for lost in lost_values(old[at], new[at], f"{path}.{at}")]
    if old == new:
        return []
    return [f"{path}: {old!r} became {new!r}"]


def values_in(state, path=""):
    """The values of a state wherever they lie, since a migration moves them. Null and false need not be stored."""
    if path.endswith(CONVERTED + DERIVED):
        return Counter()
    if isinstance(state, dict | list):
        parts = state.items() if isinstance(state, dict) else enumerate(state)
        return sum((values_in(value, f"{path}.{key}") for key, value in parts), Counter())
    is_idle = state is None or state is False or path.endswith(NEVER_READ)
    return Counter([] if is_idle else [json.dumps(state)])


def assert_converted(old, new):
    task, floor = old.get("task", {}), new.get("task", {}).get("floor", {})
    if old.get("ended_floor") or task.get("floor", {}).get("suspected"):
        assert floor["latest_chance"] > 0
    assert bool(task.get("floor", {}).get("calm_prompts")) == bool(floor.get("faded"))
    if turn := old.get("turn"):
        assert new["turn"]["job"]["least"]["model"] == max(task.get("needed"), turn.get("wanted"), key=RUNGS.index)


def test_a_value_may_move_within_a_state_but_not_go():
    old = values_in({"session": {"model": "opus", "fast": False}, "last": "opus"})
    assert old <= values_in({"choices": {"selected": "opus"}, "caches": ["opus", 1]})
    assert not old <= values_in({"choices": {"selected": "opus"}})


def test_a_lost_value_is_noticed_and_a_new_one_is_not():
    old = {"task": {"asks": [{"text": "a"}], "edited": False, "note": None}}
    assert lost_values(old, {"task": {"asks": [{"text": "a", "at": 1}], "edited": False}, "more": 1}) == []
    assert lost_values(old, {"task": {"asks": [{"text": "b"}]}}) == [
        ".task.asks.0.text: 'a' became 'b'",
        ".task.edited: False became None",
    ]


@pytest.mark.release
def test_every_value_of_a_state_is_kept(release, today, home):
    states = set()
    for requests in sessions(release):
        state = None
        for request in requests:
            [answer] = release.pipe(home, [{**request, "state": state}])
            state = answer.get("state", state)
            states.add(state)
    requests = [{**NO_CHANGE, "state": state} for state in sorted(states - {None})]
    assert requests
    for old, new in zip(release.pipe(home, requests), today.pipe(home, requests), strict=True):
        assert "error" not in new
        before, after = (json.loads(answer["state"])["memory"] for answer in (old, new))
        assert values_in(before) <= values_in(after), old
        assert_converted(before, after)


@pytest.mark.release
def test_sessions_lessons_settings_and_the_log_read_as_they_did(release, today, home):
    reopen = []
    for number, requests in enumerate(sessions(release)):
        stored = {"id": f"session-{number}"}
        release.pipe(home, [{**request, "stored": stored} for request in requests])
        reopen.append({**NO_CHANGE, "stored": stored})
    release.pipe(home, [{"op": "set_everywhere", "bar": "plain"}])

    def facts(version):
        stats, gaps, learned = (
            json.loads(version.run(home, command, "--json").stdout) for command in ("stats", "gaps", "learned")
        )
        return {
            "log": {name: stats[name] for name in ("sessions", "prompts", "reasons", "escalations", "damaged_lines")},
            "gaps": {kind: row["turns"] for kind, row in gaps["kinds"].items()},
            "lessons": [{name: row[name] for name in ("kind", "tier", "failures")} for row in learned["learned"]],
            "sessions": [
                {name: answer[name] for name in ("model", "effort", "status", "workflow")}
                | {name: answer["stored"][name] for name in ("mode", "bar", "warnings")}
                for answer in version.pipe(home, reopen)
            ],
        }

    old = facts(release)
    assert all(old.values())
    assert lost_values(old, facts(today)) == []
