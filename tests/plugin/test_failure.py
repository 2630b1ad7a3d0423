"""Routing fails open, and guards fail closed."""

import os
import signal
from pathlib import Path

import pytest

from host import tool

from .scene import FACT, HOSTS_OWN, Scene

ROUTED = ("haiku", "medium")


class Fault:
    """Starts the program through a script, which records the child's id and can do something else first."""

    def __init__(self, scene: Scene, tierwise: Path) -> None:
        self._pid, self._first = scene.sandbox.root / "pid", scene.sandbox.write(scene.sandbox.root / "first.sh", "")
        script = f'#!/bin/sh\necho $$ > "{self._pid}"\n. "{self._first}"\nexec "{tierwise}" "$@"\n'
        scene.sandbox.env["TIERWISE_BIN"] = str(scene.sandbox.write(scene.sandbox.root / "wrapper", script))

    def signal(self, number: signal.Signals) -> None:
        os.kill(int(self._pid.read_text()), number)

    def at_each_start(self, command: str) -> None:
        self._first.write_text(command)


@pytest.fixture
def fault(scene: Scene, tierwise: Path) -> Fault:
    return Fault(scene, tierwise)


def test_with_no_program_the_plugin_says_so_once_and_stays_inactive(scene: Scene) -> None:
    (scene.sandbox.bin / "tierwise").unlink()
    scene.api.on(FACT, scene.write("new.txt", ""))
    with scene.session() as session:
        session.say(FACT)
        session.say("hello")
        assert "Inactive" in session.say("/tierwise")
    [notice] = session.notices
    assert "tierwise install" in notice
    assert set(scene.routes()) == {HOSTS_OWN}
    assert (scene.sandbox.project / "new.txt").exists()


def test_a_program_that_crashes_or_hangs_is_restarted(scene: Scene, fault: Fault) -> None:
    with scene.session() as session:
        assert scene.route_of(session, FACT) == ROUTED
        fault.signal(signal.SIGKILL)
        assert scene.route_of(session, FACT) == ROUTED
        assert session.notices == []

        fault.signal(signal.SIGSTOP)
        scene.api.on("Now", tool("Bash", command="echo one"))
        session.say("Now say hello")
        assert scene.routes()[2:] == [HOSTS_OWN, HOSTS_OWN]
        assert scene.route_of(session, f"am:haiku {FACT}") == ROUTED
    [notice] = session.notices
    assert "no answer" in notice


def test_with_no_verdict_writing_is_denied_and_reading_is_not(scene: Scene, fault: Fault) -> None:
    new = scene.sandbox.project / "new.txt"
    read = tool("Read", file_path=str(scene.sandbox.project / "greet.py"))
    scene.api.on("Copy it", read, tool("Bash", command="cat greet.py"), tool("Bash", command="cp greet.py new.txt"))
    with scene.session() as session:
        session.say(FACT)
        fault.at_each_start("echo out of order >&2; exit 1")
        fault.signal(signal.SIGKILL)
        assert scene.route_of(session, "Copy it") == HOSTS_OWN
        after_read, after_cat, after_copy = (request.news for request in scene.api.main()[2:])
        assert "helo" in after_read
        assert "helo" in after_cat
        assert "the guard gave no verdict" in after_copy
        assert "/tierwise off" not in after_copy
        assert not new.exists()

        session.say("/tierwise off")
        session.say("Copy it")
        assert new.exists()

        fault.at_each_start("")
        assert scene.route_of(session, FACT) == HOSTS_OWN
        session.say("/tierwise on")
        assert scene.route_of(session, f"am:haiku {FACT}") == ROUTED
    _, off_switch = session.notices
    assert "/tierwise off" in off_switch
    assert "TIERWISE_GUARD=off" in off_switch


@pytest.mark.parametrize(("guard", "is_written"), [("on", False), ("off", True)])
def test_the_variable_turns_off_the_guard_of_a_program_that_babbles(
    scene: Scene, fault: Fault, guard: str, is_written: bool
) -> None:
    fault.at_each_start("while read -r line; do echo nonsense; done; exit")
    scene.sandbox.env["TIERWISE_GUARD"] = guard
    scene.api.on(FACT, scene.write("new.txt", ""))
    with scene.session() as session:
        assert scene.route_of(session, FACT) == HOSTS_OWN
    assert (scene.sandbox.project / "new.txt").exists() == is_written


def test_an_answer_may_come_in_pieces(scene: Scene, fault: Fault, tierwise: Path) -> None:
    halves = 'while read -r line; do printf %s "${line%%,*}"; sleep 0.05; printf "%s\\n" ",${line#*,}"; done'
    fault.at_each_start(f'"{tierwise}" "$@" | {halves}; exit')
    with scene.session() as session:
        assert scene.route_of(session, FACT) == ROUTED
