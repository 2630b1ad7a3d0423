"""How a user corrects the router from inside a session."""

import tomllib

from .scene import EDIT, FACT, RISKY, Scene, needs_tmux, set_greeting

FALSE_ALARM = "Add a refund card to the monopoly game"


def saved(scene: Scene) -> str:
    [file] = (scene.sandbox.home / ".config/tierwise/config-by-project").iterdir()
    return file.read_text()


@needs_tmux
def test_a_false_alarm_is_corrected_for_the_next_session(scene: Scene) -> None:
    scene.configure("judges = 'never'")
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(FALSE_ALARM)
        terminal.wait_for(r"opus high │ ~")
        terminal.enter("/tierwise wrong")
        terminal.choose("A word is no risk here")
        terminal.choose("refund")
        terminal.wait_for("To undo it")
    assert tomllib.loads(saved(scene)) == {"risk": {"ignore_words": ["refund"]}}
    with scene.session() as session:
        assert scene.route_of(session, FALSE_ALARM)[0] != "opus"
        assert scene.route_of(session, "Refund every customer and drop the orders table in production") == (
            "opus",
            "high",
        )


@needs_tmux
def test_a_weak_route_is_corrected_from_the_dialog(scene: Scene) -> None:
    with scene.terminal() as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(FACT)
        terminal.wait_for(r"haiku medium │ ~")
        terminal.enter("/tierwise wrong")
        terminal.choose("This needed a stronger model")
        terminal.choose("capital")
        terminal.wait_for("now goes to sonnet")
    assert "Delete this table to undo it" in saved(scene)
    with scene.session() as session:
        assert scene.route_of(session, FACT)[0] == "sonnet"


def test_a_users_words_stay_text_in_the_configuration(scene: Scene) -> None:
    words = "Greeting\"] gate = false # '''\\"
    with scene.session() as session:
        assert "No prompt" in session.say("/tierwise wrong")
        session.say(EDIT)
        assert "Nothing changed" in session.say("/tierwise wrong")
        assert "name a word" in session.say("/tierwise wrong weak")
        assert "now goes to" in session.say(f"/tierwise wrong weak {words}")
    assert tomllib.loads(saved(scene)) == {"rules": [{"words": [words], "tier": "T3", "kind": "design"}]}


def test_a_correction_is_for_every_project_only_if_the_user_says_so(scene: Scene) -> None:
    scene.configure("# mine\n")
    with scene.session() as session:
        session.say(FALSE_ALARM)
        assert "in this project" in session.say("/tierwise wrong risk card")
        assert "in every project" in session.say("/tierwise wrong risk refund everywhere")
    own = (scene.sandbox.home / ".config/tierwise/config.toml").read_text()
    assert own.startswith("# mine\n")
    assert [tomllib.loads(text)["risk"]["ignore_words"] for text in (saved(scene), own)] == [["card"], ["refund"]]


def test_status_shows_the_floor_until_the_task_is_ended(scene: Scene) -> None:
    with scene.session() as session:
        session.say(RISKY)
        session.say("/effort max")
        status = session.say("/tierwise")
        assert "Pins: max effort\nFloor: opus at high effort, for critical risk (" in status
        assert "migration`" in status
        session.say("/tierwise new")
        assert "Floor: none" in session.say("/tierwise")
        assert scene.route_of(session, EDIT)[0] == "sonnet"


def test_the_preset_and_the_gate_are_set_for_every_session(scene: Scene) -> None:
    scene.api.on(EDIT, set_greeting("hello"))
    with scene.session() as session:
        assert "thrifty everywhere" in session.say("/tierwise preset Thrifty")
        assert "off everywhere" in session.say("/tierwise gate off")
    with scene.session() as session:
        session.say(EDIT)
        assert "Preset: thrifty" in session.say("/tierwise")
    assert [model for model, _ in scene.routes()] == ["haiku", "haiku"]


def test_a_misspelt_command_gets_one_hint(scene: Scene) -> None:
    scene.configure("judges = 'always'")
    with scene.session() as session:
        session.say(f"am:opsu {FACT}")
    assert sum("did you mean am:opus" in notice for notice in session.notices) == 1
