"""Compaction, and the other requests that carry the conversation."""

import json
import re
from pathlib import Path

import pytest

from host import Reply, Request, Session, tool

from .scene import ASKS_FOR_SUMMARY, EDIT, FACT, HOST_COMPACTS, RISKY, Scene, definition, needs_tmux, summary

LARGE = {"cache_read_input_tokens": 300_000}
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
    scene.api.on(ASKS_FOR_SUMMARY, summary(SUMMARY))
    scene.api.on(HOST_COMPACTS, summary("THE HOST'S NOTE"))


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
        terminal.wait_for(r"(?s)\(300,\d{3} tokens\).* save about \$\d\.\d\d.*Detail is lost.*all\s+sessions.*Never")
        terminal.choose(answer)
        terminal.wait_for(r"(?s)● ok")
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
    first, summarising, _, pending, later = scene.api.main()
    assert summaries(scene) == [summarising]
    assert repeats_prefix(summarising, first)
    assert is_compacted(pending)
    assert NEXT in pending.news
    assert [pending.route, later.route] == [("opus", "xhigh")] * 2


NO_SUMMARIES = {
    "fails": Reply(status=403),
    "empty": Reply(" "),
    "cut off": Reply(f"<summary>{SUMMARY} and th", stop="max_tokens"),
    "declined": Reply("I can't help with that."),
    "refused": Reply(f"<summary>{SUMMARY}", stop="refusal"),
}


@pytest.mark.parametrize("reply", NO_SUMMARIES.values(), ids=NO_SUMMARIES)
def test_without_a_summary_the_conversation_stays_whole(scene: Scene, reply: Reply) -> None:
    scene.api.on(ASKS_FOR_SUMMARY, reply)
    scene.configure(AUTO)
    with scene.session() as session:
        session.say(EDIT)
        assert session.say(NEXT) == "ok"
    assert session.notices == ["no whole summary came, so the conversation stays as it was"]
    assert {request.rung for request in scene.api.requests} == {"sonnet"}
    assert not is_compacted(scene.api.main()[-1])
    assert NEXT in scene.api.main()[-1].news


def test_a_resumed_conversation_is_summarised_from_its_text(scene: Scene) -> None:
    scene.api.on_system("", summary(SUMMARY))
    scene.sandbox.write("CLAUDE.md", "# Compact instructions\nKeep the zebras.")
    scene.api.on(FACT, Reply("Paris", usage=LARGE))
    with scene.session() as session:
        session.say(EDIT)
        session.say("/tierwise compact off")
        session.say(f"am:haiku {FACT}")
    with scene.session("--continue") as session:
        session.say("/compact")
        session.say(NEXT)
    [summarising] = summaries(scene)
    assert EDIT in summarising.text
    assert "Keep the zebras." in summarising.text
    assert is_compacted(scene.api.main()[-1])


def test_the_users_own_compact_and_side_questions_go_to_the_warm_model(scene: Scene) -> None:
    scene.api.on("Recap the work", Reply("A RECAP"))
    with scene.session() as session:
        session.say(EDIT)
        assert "A RECAP" in session.say("/recap")
        session.say("/compact keep the file names")
        session.say(NEXT)
        assert "compact.pays" not in session.say("/tierwise why")
    first, recap, summarising, hosts_pass, after = scene.api.requests
    assert repeats_prefix(recap, first)
    assert repeats_prefix(summarising, first)
    assert "keep the file names" in summarising.text
    assert summarising.body["max_tokens"] == first.body["max_tokens"]
    assert is_compacted(hosts_pass)
    assert is_compacted(after)
    assert "A RECAP" not in summarising.text + after.text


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
    first, summarising, _, after = scene.api.requests
    assert repeats_prefix(summarising, first)
    assert is_compacted(after)
    assert NEXT in after.news


def test_a_compaction_in_the_middle_of_a_turn_keeps_the_tool_results(scene: Scene) -> None:
    scene.api.on(EDIT, Reply(tools=tool("Bash", command="echo $((6 * 7))").tools, usage=LARGE))
    # The request for the summary joins the prompt's own message, where the newest script wins.
    scene.api.on(ASKS_FOR_SUMMARY, summary(SUMMARY))
    with scene.session("--autocompact", "200000") as session:
        session.say(EDIT)
    after = scene.api.main()[-1]
    assert is_compacted(after)
    assert "42" in after.news
    assert ", 1 prompt," in scene.sandbox.run("tierwise", "replay").stdout


def test_a_model_that_only_its_cache_held_is_left_after_the_summary(scene: Scene) -> None:
    scene.api.on(HOST_COMPACTS, summary(SUMMARY))
    scene.configure(AUTO)
    with scene.session() as session:
        session.say(f"am:opus {FACT}")
        session.say(f"am:opus {EDIT}")
        session.say(f"am:new {NEXT}")
        assert "switch.hold" in session.say("/tierwise why")
    assert [request.rung for request in scene.api.main()] == ["opus", "opus", "opus", "sonnet"]
    assert summaries(scene) == []
    assert is_compacted(scene.api.main()[-1])


def test_when_the_warm_model_fails_the_users_own_compact_still_works(scene: Scene) -> None:
    scene.api.on(ASKS_FOR_SUMMARY, Reply(status=403))
    scene.api.on(HOST_COMPACTS, summary(SUMMARY))
    with scene.session() as session:
        session.say(EDIT)
        session.say("/compact")
        session.say(NEXT)
    assert SUMMARY in scene.api.main()[-1].text


@pytest.mark.parametrize(("trigger", "model"), [("/compact", "opus"), (NEXT, "opus"), (NEXT, "sonnet")])
def test_a_refusal_from_every_model_replaces_nothing(scene: Scene, trigger: str, model: str) -> None:
    scene.configure(AUTO if trigger == NEXT else 'judges = "never"')
    scene.sandbox.set_settings({"model": model})
    for words in (ASKS_FOR_SUMMARY, HOST_COMPACTS):
        scene.api.on(words, Reply("I can't help with that."))
    with scene.session() as session:
        session.say(FACT)
        session.say(EDIT)
        session.say(trigger)
    assert "no whole summary came" in str(session.messages)
    with scene.session("--continue") as session:
        session.say("/tierwise compact off")
        session.say(FACT)
    assert EDIT in scene.api.main()[-1].text
    assert "can't help" not in scene.api.main()[-1].text


def test_a_typed_yes_carries_its_instructions_and_the_end_is_confirmed(scene: Scene) -> None:
    with scene.session("--permission-prompt-tool", "stdio") as session:
        session.say(EDIT)
        session.send(NEXT)
        answer_question(session, "yes, but keep the exporter design")
        session.result()
    assert "keep the exporter design" in summaries(scene)[0].news
    assert is_compacted(scene.api.main()[-1])
    assert session.notices == ["the conversation is compacted, and your prompt goes on"]


def test_an_expired_cache_renews_a_declined_offer(scene: Scene, skew: Path) -> None:
    scene.api.on(NEXT, Reply(usage=LARGE))
    offers = []
    with scene.session() as session:
        session.say(EDIT)
        for seconds in (0, 0, 3600):
            skew.write_text(str(seconds))
            session.say(NEXT)
            offers.append("compact.pays" in session.say("/tierwise why"))
    assert offers == [True, False, True]


def test_the_question_prices_the_hosts_own_pass(scene: Scene) -> None:
    cents = {}
    for own in ("sonnet", "opus"):
        scene.sandbox.set_settings({"model": own})
        with scene.session("--permission-prompt-tool", "stdio") as session:
            session.say(EDIT)
            session.send(NEXT)
            answer_question(session, "No")
            session.result()
        [saving] = set(re.findall(r"to save about \$(\d+)\.(\d\d)", str(session.messages)))
        cents[own] = int("".join(saving))
    # Opus reads 25,000 tokens at $4, and writes 1,000 at $20.
    assert cents["sonnet"] - cents["opus"] == 12


def test_haiku_does_not_summarise_a_stronger_models_work(scene: Scene) -> None:
    scene.api.on(FACT, Reply("Paris", usage=LARGE))
    with scene.session() as session:
        session.say(EDIT)
        session.say(f"am:haiku {FACT}")
        session.say("/compact")
    assert [request.rung for request in summaries(scene)] == ["sonnet"]


@pytest.mark.parametrize("is_automatic", [False, True], ids=["asked for", "automatic"])
def test_a_compaction_keeps_all_that_it_keeps_without_the_plugin(scene: Scene, is_automatic: bool) -> None:
    sandbox, other = scene.sandbox, scene.sandbox.root / "other"
    hooks = {
        "PreCompact": "echo KEEP THE GIRAFFES; touch before",
        "PostCompact": "cat > after",
        "SessionStart": "grep -q compact && echo BACK FROM A COMPACTION",
    }
    commands = {event: [{"hooks": [{"type": "command", "command": command}]}] for event, command in hooks.items()}
    sandbox.write(other / ".claude-plugin/plugin.json", '{"name": "other"}')
    sandbox.write(other / "hooks/hooks.json", json.dumps({"hooks": commands}))
    sandbox.write("CLAUDE.md", "THE PROJECT'S RULES")
    sandbox.write(".claude/skills/style/SKILL.md", definition("style", "THE SKILL'S BODY"))
    sandbox.write("docs/CLAUDE.md", "THE FOLDER'S RULES")
    notes = sandbox.write("docs/notes.txt", "THE FILE'S BODY")
    steps = [tool("Skill", skill="style"), tool("Read", file_path=str(notes))]
    scene.api.on(EDIT, *steps, Reply("THE LAST REPLY", usage=LARGE))
    scene.api.on(ASKS_FOR_SUMMARY, summary(SUMMARY))
    scene.api.on(HOST_COMPACTS, summary("THE HOST'S NOTE"))
    scene.configure('judges = "never"\ncompact = "off"')
    kept = ["THE PROJECT'S RULES", "THE SKILL'S BODY", "notes.txt", "THE FILE'S BODY", ".jsonl", "THE LAST REPLY"]
    kept += ["THE FOLDER'S RULES", "THE HOST'S NOTE", "BACK FROM A COMPACTION", NEXT]
    found = []
    for open_session in (scene.without_plugin, scene.session):
        flags = ("--plugin-dir", str(other), "--allowedTools", "Skill", *(["--autocompact", "200000"] * is_automatic))
        with open_session(*flags) as session:
            for prompt in [EDIT, *(["/compact"] * (not is_automatic)), NEXT]:
                session.say(prompt)
        *_, hosts_pass, after = scene.api.main()
        assert "KEEP THE GIRAFFES" in hosts_pass.text
        assert EDIT not in after.text
        (sandbox.project / "before").unlink()
        found.append([text for text in kept if text in after.text])
    assert found[1] == found[0]
    assert {"THE SKILL'S BODY", "THE FOLDER'S RULES", "notes.txt", ".jsonl"} <= set(found[0])
    assert is_compacted(hosts_pass)
    assert is_compacted(after)
    assert SUMMARY in json.loads((sandbox.project / "after").read_text())["compact_summary"]


def test_signed_thinking_outlives_a_change_of_model_and_a_compaction(scene: Scene) -> None:
    scene.api.on(EDIT, Reply("Fixed", usage=LARGE, thinks=True))
    scene.api.on(RISKY, Reply("Written", usage=LARGE, thinks=True))
    objections = []
    for open_session in (scene.without_plugin, scene.session):
        with open_session() as session:
            answers = [session.say(prompt) for prompt in (RISKY, f"am:sonnet {EDIT}", "/compact", f"am:sonnet {NEXT}")]
        assert answers == ["Written", "Fixed", "", "ok"]
        assert session.notices == []
        objections.append(len(scene.api.objections))
        scene.api.objections.clear()
    # Claude Code itself keeps the last reply's thinking behind the summary, and drops it when that is refused.
    assert objections[1] <= objections[0]
