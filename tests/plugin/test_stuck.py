"""A user who is stuck moves up, and cheap work gets a second look."""

import pytest

from host import Reply, tool

from .scene import CHECK, Scene, needs_tmux, set_greeting

FIXED = Reply("Fixed, and the tests pass.")
ASK = "Add a function that caps the page size at 100"
FAULT = "page.py: a size of 100 becomes 99."


def play(scene: Scene, path: str, prompts: list[str]) -> list[str]:
    """Each round rewrites one file, passes the tests and claims a fix. Returns the model that each began on."""
    scene.configure('judges = "never"')
    scene.api.on("Review the change", Reply("VERDICT: PASS"))
    (scene.sandbox.project / path).parent.mkdir(exist_ok=True)
    for number, prompt in enumerate(prompts):
        scene.api.on(prompt, set_greeting("hello"), scene.write(path, f"ROUND = {number}\n"), CHECK, FIXED)
    with scene.session() as session:
        return [scene.route_of(session, prompt)[0] for prompt in prompts]


def test_a_fault_that_outlasts_two_green_rounds_gets_opus(scene: Scene) -> None:
    prompts = [
        "The CSV export drops the last row",
        "last row is missing",
        "I get 9 rows, the table has 10",
        "9 rows again",
    ]
    assert play(scene, "export.py", prompts) == ["sonnet", "sonnet", "opus", "opus"]


def test_a_payments_fault_that_is_still_reported_stays_on_opus(scene: Scene) -> None:
    prompts = [
        "Fix the payment retry so that it never charges a customer twice",
        "order 118 has two entries",
        "look into the duplicate on order 121",
        "same on Monday",
    ]
    assert play(scene, "payments/retry.py", prompts) == ["opus"] * 4


@pytest.fixture
def flawed(scene: Scene) -> Scene:
    """Haiku writes code that passes the tests, and a second look finds it wrong."""
    scene.configure('judges = "never"\npreset = "thrifty"')
    code = scene.write("page.py", "def cap(size):\n    return min(size, 99)\n")
    scene.api.on(ASK, set_greeting("hello"), code, CHECK, Reply("Added."))
    scene.api.on_system("", Reply(f"{FAULT}\nVERDICT: BLOCK"))
    return scene


def test_a_second_look_that_blocks_sends_the_model_back(flawed: Scene) -> None:
    flawed.api.on("A reviewer found a blocker", tool("Bash", command="sed -i s/99/100/ page.py"), CHECK, FIXED)
    with flawed.session() as session:
        assert session.say(ASK) == FIXED.text
        assert FAULT in session.say("/tierwise why")
    [look] = flawed.api.calls()
    assert look.rung == "sonnet"
    assert not look.body.get("tools")
    assert ASK in look.text
    assert "+    return min(size, 99)" in look.text
    assert flawed.api.main()[0].rung == "haiku"
    assert FAULT in flawed.api.main()[4].news
    assert session.notices == [f'a second look found a fault: "{FAULT}"']
    assert "100" in (flawed.sandbox.project / "page.py").read_text()


@needs_tmux
def test_the_terminal_shows_a_blocker_that_is_left_unmended(flawed: Scene) -> None:
    with flawed.terminal(columns=160) as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(ASK)
        terminal.wait_for(f'changed nothing after this blocker, so read its answer: "{FAULT}"')
