"""Compaction, and the other requests that carry the conversation."""

import json

import pytest

from host import Reply, Request, Session, tool

from .scene import EDIT, RISKY, Scene, needs_tmux

LARGE = {"cache_read_input_tokens": 300_000}
ASKS_FOR_SUMMARY = "Write a summary that will replace"
SUMMARY = "THE STORY SO FAR"
NEXT = "Add a --limit option to the list command"
AUTO = 'judges = "never"\ncompact = "auto"'
# Whether each answer compacts, and what it stores.
ANSWERS = [("Yes", True, "ask"), ("No", False, "ask"), ("Always", True, "auto"), ("Never", False, "off")]


@pytest.fixture(autouse=True)
def large_conversation(scene: Scene) -> None:
    scene.configure('judges = "never"')
    scene.api.on(EDIT, Reply("Fixed", usage=LARGE))
    scene.api.on(NEXT, Reply())
    scene.api.on(ASKS_FOR_SUMMARY, Reply(SUMMARY))


def summaries(scene: Scene) -> list[Request]:
    return [request for request in scene.api.requests if ASKS_FOR_SUMMARY in request.text]


def is_compacted(request: Request) -> bool:
    assert (SUMMARY in request.text) != (EDIT in request.text)
    return SUMMARY in request.text


def repeats_prefix(later: Request, earlier: Request) -> bool:
    same_start = all(later.body[part] == earlier.body[part] for part in ("model", "system", "tools"))
    return same_start and later.text.startswith(earlier.text)


def stored_choice(scene: Scene) -> str:
    settings = json.loads(scene.sandbox.run("tierwise", "config", "--json").stdout)["settings"]
    return next(str(setting["value"]) for setting in settings if setting["key"] == "compact")


def answer_question(session: Session, answer: str) -> None:
    question = session.read_until("control_request")
    [asked] = question["request"]["input"]["questions"]
    session.allow(question, answers={asked["question"]: answer})


@needs_tmux
@pytest.mark.parametrize(("answer", "compacts", "stored"), ANSWERS)
def test_one_key_answers_the_question(scene: Scene, answer: str, compacts: bool, stored: str) -> None:
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(EDIT)
        terminal.wait_for(r"context .*\b30%")
        terminal.enter(NEXT)
        terminal.wait_for(r"(?s)\(300,\d{3} tokens\).* save about \$\d\.\d\d.*Never")
        terminal.choose(answer)
        scene.api.wait_for(NEXT)
    assert is_compacted(scene.api.main()[-1]) == compacts
    assert stored_choice(scene) == stored


@pytest.mark.parametrize(("answer", "compacts", "stored"), ANSWERS)
def test_a_headless_host_may_answer_it_too(scene: Scene, answer: str, compacts: bool, stored: str) -> None:
    with scene.session("--permission-prompt-tool", "stdio") as session:
        session.say(EDIT)
        session.send(NEXT)
        answer_question(session, answer)
        session.result()
    assert is_compacted(scene.api.main()[-1]) == compacts
    assert stored_choice(scene) == stored


@pytest.mark.parametrize("choice", ["ask", "off"])
def test_nothing_is_compacted_unasked(scene: Scene, choice: str) -> None:
    with scene.session() as session:
        session.say(f"/tierwise compact {choice}")
        session.say(EDIT)
        session.say(NEXT)
        assert ("compact.pays" in session.say("/tierwise why")) == (choice == "ask")
    assert summaries(scene) == []
    assert not is_compacted(scene.api.main()[-1])


def test_the_warm_model_writes_the_summary_and_the_prompt_pins_and_floor_survive(scene: Scene) -> None:
    scene.configure(AUTO)
    with scene.session() as session:
        session.say("/effort xhigh")
        session.say(f"am:sonnet {RISKY}. {EDIT}")
        session.say(f"Now do the same for the other table. {NEXT}")
        session.say("go on")
    first, summary, pending, later = scene.api.main()
    assert summaries(scene) == [summary]
    assert repeats_prefix(summary, first)
    assert is_compacted(pending)
    assert NEXT in pending.news
    assert [pending.route, later.route] == [("opus", "xhigh")] * 2


@pytest.mark.parametrize("reply", [Reply(status=403), Reply(" ")], ids=["fails", "empty"])
def test_without_a_summary_the_conversation_stays_whole(scene: Scene, reply: Reply) -> None:
    scene.api.on(ASKS_FOR_SUMMARY, reply)
    scene.configure(AUTO)
    with scene.session() as session:
        session.say(EDIT)
        assert session.say(NEXT) == "ok"
    assert summaries(scene)
    assert {request.rung for request in scene.api.requests} == {"sonnet"}
    assert not is_compacted(scene.api.main()[-1])
    assert NEXT in scene.api.main()[-1].news


def test_a_resumed_conversation_is_summarised_from_its_text(scene: Scene) -> None:
    scene.api.on_system("", Reply(SUMMARY))
    scene.configure(AUTO)
    with scene.session() as session:
        session.say(EDIT)
    with scene.session("--continue") as session:
        session.say(NEXT)
    [summary] = summaries(scene)
    assert EDIT in summary.text
    assert is_compacted(scene.api.main()[-1])


def test_the_users_own_compact_and_side_questions_go_to_the_warm_model(scene: Scene) -> None:
    scene.api.on("Recap the work", Reply("A RECAP"))
    with scene.session() as session:
        session.say(EDIT)
        assert "A RECAP" in session.say("/recap")
        session.say("/compact keep the file names")
        session.say(NEXT)
        assert "compact.pays" not in session.say("/tierwise why")
    first, recap, summary, after = scene.api.requests
    assert repeats_prefix(recap, first)
    assert repeats_prefix(summary, first)
    assert "keep the file names" in summary.text
    assert is_compacted(after)
    assert "A RECAP" not in summary.text + after.text


@needs_tmux
def test_btw_goes_to_the_warm_model(scene: Scene) -> None:
    scene.api.on("which file", Reply("AN ASIDE"))
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(EDIT)
        terminal.wait_for(r"context .*\b30%")
        terminal.enter("/btw which file was it")
        terminal.wait_for("AN ASIDE")
    first, aside = scene.api.main()
    assert repeats_prefix(aside, first)


def test_automatic_compaction_goes_to_the_warm_model(scene: Scene) -> None:
    with scene.session("--autocompact", "200000") as session:
        session.say("/tierwise compact off")
        session.say(EDIT)
        session.say(NEXT)
    first, summary, after = scene.api.requests
    assert repeats_prefix(summary, first)
    assert is_compacted(after)
    assert NEXT in after.news


def test_a_compaction_in_the_middle_of_a_turn_keeps_the_tool_results(scene: Scene) -> None:
    scene.api.on(EDIT, Reply(tools=tool("Bash", command="echo $((6 * 7))").tools, usage=LARGE))
    # The request for the summary joins the prompt's own message, where the newest script wins.
    scene.api.on(ASKS_FOR_SUMMARY, Reply(SUMMARY))
    with scene.session("--autocompact", "200000") as session:
        session.say(EDIT)
    after = scene.api.main()[-1]
    assert is_compacted(after)
    assert "42" in after.news


def test_a_model_that_only_its_cache_held_is_left_after_the_summary(scene: Scene) -> None:
    scene.configure(AUTO)
    with scene.session() as session:
        session.say(f"am:opus {EDIT}")
        session.say(f"am:new {NEXT}")
        assert "switch.hold" in session.say("/tierwise why")
    assert [request.rung for request in scene.api.main()] == ["opus", "opus", "sonnet"]
    assert is_compacted(scene.api.main()[-1])


def test_when_the_warm_model_fails_the_users_own_compact_still_works(scene: Scene) -> None:
    scene.api.on(ASKS_FOR_SUMMARY, Reply(status=403))
    scene.api.on("Respond with TEXT ONLY", Reply(f"<summary>{SUMMARY}</summary>"))
    with scene.session() as session:
        session.say(EDIT)
        session.say("/compact")
        session.say(NEXT)
    assert SUMMARY in scene.api.main()[-1].text


def test_the_users_own_hook_before_a_compaction_still_runs(scene: Scene) -> None:
    scene.sandbox.set_settings({"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "touch saved"}]}]}})
    with scene.session() as session:
        session.say(EDIT)
        session.say("/compact")
    assert (scene.sandbox.project / "saved").exists()
