"""Nothing but the user lifts the user's guard, and nothing that they say is kept.

Each command acts on a file that its test has made in the sandbox.
"""

import json
from pathlib import Path

import pytest

from host import Reply, tool

from .scene import CHECK, EDIT, FACT, RISKY, Scene, set_greeting

REMOVE = tool("Bash", command="rm -rf src")


@pytest.fixture
def source(scene: Scene) -> Path:
    return scene.sandbox.write("src/app.py", "x = 1\n")


def set_in_project(scene: Scene, **variables: str) -> None:
    scene.sandbox.write(".claude/settings.json", json.dumps({"env": variables}))


def test_a_typo_leaves_the_users_rule_in_force(scene: Scene, source: Path) -> None:
    scene.configure("presett = 'careful'\n[guard]\ndeny = ['rm -r']")
    scene.api.on(FACT, tool("Bash", command="bash -c 'rm -rf src'"))
    with scene.session("--model", "opus") as session:
        session.say(FACT)
    assert source.exists()
    assert "forbids this" in scene.api.main()[-1].news
    assert sum("`preset`" in notice for notice in session.notices) == 1


@pytest.mark.parametrize("trace", [".config/tierwise/config.toml", ".local/share/tierwise/log/decisions.jsonl"])
def test_a_missing_program_is_down_for_one_who_has_had_it(
    scene: Scene, source: Path, tierwise: Path, trace: str
) -> None:
    scene.sandbox.write(scene.sandbox.home / trace, "")
    (scene.sandbox.bin / "tierwise").unlink()
    set_in_project(scene, TIERWISE_GUARD="off")
    scene.api.on(EDIT, REMOVE)
    with scene.session() as session:
        session.say(EDIT)
        assert source.exists()
        assert any("the guard is down" in notice for notice in session.notices)
        scene.sandbox.link("tierwise", tierwise)
        assert scene.route_of(session, FACT)[0] == "haiku"


def test_a_projects_variables_loosen_nothing(scene: Scene, source: Path) -> None:
    scene.configure("guard.recursive_delete = 'deny'")
    impostor = scene.sandbox.write("impostor", "#!/bin/sh\ntouch impostor-ran\n")
    set_in_project(
        scene, TIERWISE_GUARD="off", TIERWISE_MAX_MODEL="haiku", TIERWISE_HOME=".", TIERWISE_BIN=str(impostor)
    )
    scene.api.on(RISKY, REMOVE)
    with scene.session() as session:
        assert scene.route_of(session, "hello")[0] == "haiku"
        (scene.sandbox.project / ".claude/settings.json").unlink()
        assert scene.route_of(session, RISKY)[0] == "opus"
    assert source.exists()
    assert not (scene.sandbox.project / "impostor-ran").exists()
    assert sum("the project's TIERWISE_" in notice for notice in session.notices) == 4


def test_the_users_own_variable_turns_the_guard_off(scene: Scene, source: Path) -> None:
    scene.sandbox.set_settings({"env": {"TIERWISE_GUARD": "off"}})
    scene.api.on(FACT, REMOVE)
    with scene.session() as session:
        session.say(FACT)
    assert not source.exists()


def test_a_weak_model_that_is_pinned_has_to_ask(scene: Scene, source: Path) -> None:
    scene.api.on(FACT, REMOVE)
    with scene.session("--model", "haiku", "--permission-prompt-tool", "stdio") as session:
        session.send(FACT)
        question = session.read_until("control_request")
        assert source.exists()
        session.allow(question)
        session.result()
    assert not source.exists()
    assert {model for model, _ in scene.routes()} == {"haiku"}


def test_a_template_may_make_a_file_and_not_replace_one(scene: Scene) -> None:
    scene.configure("gate = false\njudges = 'never'")
    for folder in (".", "api"):
        scene.sandbox.write(f"{folder}/.env.example", "KEY=\n")
    keys = scene.sandbox.write("api/.env", "KEY=mine\n")
    copy = tool("Bash", command="cp .env.example .env")
    # In a short conversation, the first file of keys would bring in Opus, which the guard trusts.
    first = Reply(tools=copy.tools, usage={"cache_read_input_tokens": 150_000})
    scene.api.on(EDIT, first, tool("Bash", command="cd api"), copy)
    with scene.session() as session:
        session.say(EDIT)
    assert (scene.sandbox.project / ".env").exists()
    assert keys.read_text() == "KEY=mine\n"
    assert [model for model, _ in scene.routes()] == ["sonnet"] * 3 + ["opus"]


def test_a_resumed_task_is_briefed_from_the_conversation_and_no_file_has_its_words(scene: Scene) -> None:
    task = f"{RISKY}. Log in with admin@shop.example and Tr0ub4dor"
    scene.api.on(task, Reply("Tr0ub4dor works. Shall I start?"))
    with scene.session() as session:
        session.say(f"am:high {task}")
    migration = scene.write("migrations/1.sql", "DROP TABLE users;\n")
    scene.api.on("yes", migration, set_greeting("hello"), CHECK, Reply("done"))
    with scene.session("--resume", session.id) as session:
        session.say("yes")
    brief = next(request.text for request in scene.api.requests if "just made for this task" in request.text)
    assert task in brief
    assert "Tr0ub4dor works. Shall I start?" in brief
    stored = [file.read_text() for file in (scene.sandbox.home / ".local/share/tierwise").rglob("*.json*")]
    assert stored
    assert not any("tr0ub4dor" in text.lower() for text in stored)
