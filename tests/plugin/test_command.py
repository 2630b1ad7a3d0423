"""`/tierwise`, and the bar."""

import re
import threading

from host import Reply, tool
from host.terminal import PROMPT

from .scene import EDIT, FACT, HOSTS_OWN, RISKY, Scene, needs_tmux
from .test_tasks import script_workflow


def test_status_and_why_are_for_the_user_alone(scene: Scene) -> None:
    with scene.session() as session:
        assert "No prompt" in session.say("/tierwise why")
        session.say(RISKY)
        assert re.search(r"opus at high effort.*→ [^\n]*\(floor\.critical\)", session.say("/tierwise why"), re.DOTALL)
        assert "Mode: on" in session.say("/tierwise")
        assert "Usage:" in session.say("/tierwise sideways")
        session.say("thanks")
    assert len(scene.api.main()) == 2
    assert "floor.critical" not in scene.api.main()[-1].text


def test_why_shows_a_quoted_command_as_text(scene: Scene) -> None:
    scene.api.on(FACT, tool("Bash", command="rm -rf src '**a** `b` \u202ec'"))
    with scene.session() as session:
        session.say(FACT)
        assert r"`rm -rf src **a** \u{60}b\u{60} \u{202e}c`" in session.say("/tierwise why")


def test_each_mode_applies_what_it_says(scene: Scene) -> None:
    expected = {"off": HOSTS_OWN, "shadow": HOSTS_OWN, "effort-only": ("opus", "low"), "ON": ("haiku", "medium")}
    with scene.session() as session:
        for mode, route in expected.items():
            session.say(f"/tierwise {mode}")
            assert scene.route_of(session, FACT) == route, mode


def test_off_is_for_one_session_or_everywhere(scene: Scene) -> None:
    with scene.session() as first, scene.session() as second:
        first.say("/tierwise off")
        assert scene.route_of(second, FACT) == ("haiku", "medium")
        first.say("/tierwise off everywhere")
        assert scene.route_of(second, FACT) == HOSTS_OWN
        first.say("/tierwise on everywhere")
        assert scene.route_of(first, FACT) == ("haiku", "medium")


@needs_tmux
def test_the_bar_fits_its_terminal_and_has_themes(scene: Scene) -> None:
    scene.api.on(RISKY, Reply(usage={"cache_read_input_tokens": 240_000}))
    with scene.terminal(columns=150) as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(RISKY)
        wide = r"◆ opus high │ ~\$0.05 .*│ context ██░{6} 24% │ cache (\d:\d\d) │ \w+"
        [time] = re.findall(wide, terminal.wait_for(wide))
        terminal.wait_for(rf"cache (?!{time})\d:\d\d")
        terminal.resize(50)
        terminal.wait_for(r"◆ opus high │ ~\$0.05 │ context 24% +\[-\]")
        terminal.resize(150)
        terminal.enter("/tierwise bar plain")
        terminal.wait_for(r"\* opus high \| .* \| context ##-{6} 24%")
        terminal.enter("/tierwise bar minimal")
        terminal.wait_for(r"◆ opus high +\[-\]")
        terminal.enter("/tierwise bar hidden")
        terminal.wait_for(r"(?s)\A(?!.*opus high).*hidden everywhere")


@needs_tmux
def test_an_interrupt_stops_the_plugins_agent_and_harms_nothing(scene: Scene) -> None:
    never = threading.Event()
    scene.api.on("Find the code", Reply(after=never))
    scene.api.on(FACT, tool("Bash", command="sleep 60"))
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(f"am:run {EDIT}")
        terminal.wait_for("the explorer is at work")
        terminal.tmux("send-keys", "Escape")
        terminal.wait_for("Tierwise explorer +stopped")
        terminal.enter(FACT)
        terminal.wait_for("sleep 60")
        terminal.tmux("send-keys", "Escape")
        terminal.wait_for("Interrupted")
        terminal.enter("am:reset")
        screen = terminal.wait_for(rf"(?s)command for Tierwise.*{PROMPT}\s*\n─")
    never.set()
    assert "doctor" not in screen
    assert scene.routes()[-1] == ("haiku", "medium")


@needs_tmux
def test_the_workflow_runs_in_a_terminal_too(scene: Scene) -> None:
    script_workflow(scene)
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(f"am:run {EDIT}")
        terminal.wait_for("the workflow is done")
    assert [requests[0].rung for requests in scene.api.agents()] == ["haiku", "opus", "sonnet", "sonnet", "sonnet"]


def test_the_bar_shows_a_pin_until_it_is_reset(scene: Scene) -> None:
    with scene.terminal() as terminal:
        terminal.enter("/model sonnet")
        terminal.wait_for(r"◆ sonnet.* \(pinned\)")
        terminal.enter("/clear")
        terminal.enter("/tierwise status")
        terminal.wait_for(r"(?s)Pins: sonnet.*◆ sonnet.* \(pinned\)")
        terminal.enter("/tierwise reset")
        terminal.wait_for("Nothing is pinned now")
        terminal.enter(FACT)
        assert "(pinned)" not in terminal.wait_for("◆ haiku")
