"""A fault of the disk, or of another process, loses nothing in a running session."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from host import Reply

from .scene import EDIT, FACT, HOSTS_OWN, RISKY, Scene

MOUNT = "unshare --mount --map-root-user"


@pytest.fixture
def data(scene: Scene) -> Path:
    scene.configure('judges = "never"')
    folder = scene.sandbox.home / ".local/share/tierwise"
    folder.mkdir(parents=True)
    return folder


@pytest.mark.parametrize("options", ["size=4k", "ro"], ids=["full", "read-only"])
def test_a_bad_disk_loses_no_floor_pin_or_switch(scene: Scene, data: Path, tierwise: Path, options: str) -> None:
    mount = f"mount -t tmpfs -o {options} tmpfs {data}"
    if scene.sandbox.run("sh", "-c", f"{MOUNT} {mount}", check=False).returncode:
        pytest.skip("needs a mount namespace")
    fill = f"(cat /dev/zero > {data}/filler) 2> /dev/null"
    script = f"""#!/bin/sh\nexec {MOUNT} sh -c '{mount}; {fill}; exec "$0" "$@"' "{tierwise}" "$@"\n"""
    scene.sandbox.env["TIERWISE_BIN"] = str(scene.sandbox.write(scene.sandbox.root / "wrapper", script))
    scene.api.on(EDIT, scene.write("other.py", "x = 1\n"), Reply("done"))
    with scene.session("--effort", "xhigh") as session:
        assert [scene.route_of(session, prompt) for prompt in (RISKY, "go on")] == [("opus", "xhigh")] * 2
        session.say(f"am:new {EDIT}")
        assert len(scene.api.main()) == 5, "the gate sends the model back once"
        session.say("/tierwise off")
        assert scene.route_of(session, FACT)[0] == HOSTS_OWN[0]
    warnings = [notice for notice in session.notices if str(data) in notice]
    assert warnings
    assert len(set(warnings)) == len(warnings)
    with scene.session("--model", "sonnet") as session:
        assert [scene.route_of(session, prompt)[0] for prompt in (FACT, RISKY)] == ["sonnet"] * 2


@pytest.mark.skipif(not shutil.which("flock"), reason="needs flock")
def test_a_suspended_holder_of_the_lock_hangs_no_session(scene: Scene, data: Path) -> None:
    with scene.session() as session:
        session.say(RISKY)
        [lock] = (data / "sessions").glob(".*.lock")
        argv = ["flock", "--no-fork", str(lock), "sh", "-c", "echo held; exec sleep 600"]
        with subprocess.Popen(argv, stdout=subprocess.PIPE) as holder:
            try:
                assert holder.stdout
                holder.stdout.readline()
                os.kill(holder.pid, signal.SIGSTOP)
                assert scene.route_of(session, "go on") == ("opus", "high")
                with scene.session() as other:
                    assert scene.route_of(other, FACT) == ("haiku", "medium")
            finally:
                holder.kill()
    assert session.notices + other.notices == []
