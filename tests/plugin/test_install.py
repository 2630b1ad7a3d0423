import json
import shutil
from pathlib import Path

import pytest

from host import ROOT, Sandbox
from releases.versions import RELEASES, Release

from .scene import FACT

SETTINGS = '{\r\n\t"theme": "dark",\r\n\t"permissions": {"allow": ["Bash(ls:*)"]}\r\n}'


def first_model(sandbox: Sandbox) -> str:
    with sandbox.session() as session:
        session.say(FACT)
    return sandbox.api.main()[-1].rung


def problems(sandbox: Sandbox, tierwise: Path) -> dict[str, str]:
    done = sandbox.run(tierwise, "doctor", "--json", check=False)
    found = {check["name"]: check["next_step"] for check in json.loads(done.stdout)["checks"] if check["next_step"]}
    assert done.returncode == bool(found)
    return found


def test_install_routes_the_next_session_and_uninstall_leaves_no_trace(sandbox: Sandbox, tierwise: Path) -> None:
    settings, data = sandbox.config / "settings.json", sandbox.home / ".local/share/tierwise"
    settings.write_bytes(SETTINGS.encode())
    assert problems(sandbox, tierwise) == {"plugin": "run `tierwise install`"}

    sandbox.run(tierwise, "install")
    sandbox.run("claude", "plugin", "disable", "tierwise")
    assert problems(sandbox, tierwise) == {"plugin": "run `claude plugin enable tierwise`"}
    sandbox.run(tierwise, "install")
    assert problems(sandbox, tierwise) == {}
    assert first_model(sandbox) == "haiku"

    sandbox.run(tierwise, "uninstall")
    assert settings.read_bytes() == SETTINGS.encode()
    assert first_model(sandbox) == "opus"
    assert data.exists()
    sandbox.run(tierwise, "uninstall", "--purge")
    assert settings.read_bytes() == SETTINGS.encode()
    assert not data.exists()


def test_a_session_stays_routed_through_an_upgrade(sandbox: Sandbox, tierwise: Path) -> None:
    earlier = Path(shutil.copy(tierwise, sandbox.root / "earlier"))
    with earlier.open("ab") as file:
        file.write(b"another build")
    sandbox.run(earlier, "install")
    earlier.unlink()
    with sandbox.session() as session:
        session.say(FACT)
        sandbox.run(tierwise, "install")
        session.say("am:sonnet go on")
    assert [request.rung for request in sandbox.api.main()] == ["haiku", "sonnet"]
    [copy] = sandbox.config.glob("tierwise-programs/*/tierwise")
    assert copy.read_bytes() == tierwise.read_bytes()
    assert first_model(sandbox) == "haiku"


@pytest.mark.release
@pytest.mark.parametrize("release", RELEASES)
def test_an_install_of_a_release_upgrades(sandbox: Sandbox, tierwise: Path, release: str) -> None:
    settings = sandbox.config / "settings.json"
    settings.write_bytes(SETTINGS.encode())
    old = Release(RELEASES[release])
    released = Path(shutil.copy(old.program, sandbox.root))
    sandbox.run(released, "install")
    # The latest release may have today's plugin.
    folders = ["plugin/.claude-plugin", "plugin/agents", "plugin/hooks"]
    is_stale = any(sandbox.run("diff", "-r", old.root / name, ROOT / name, check=False).returncode for name in folders)
    assert problems(sandbox, tierwise).get("plugin") == ("run `tierwise install`" if is_stale else None)

    sandbox.run(tierwise, "install")
    released.unlink()
    assert problems(sandbox, tierwise) == {}
    assert first_model(sandbox) == "haiku"
    sandbox.run(tierwise, "uninstall")
    assert settings.read_bytes() == SETTINGS.encode()


def test_a_team_commits_no_path_and_each_member_installs_once(sandbox: Sandbox, tierwise: Path) -> None:
    project, shared = sandbox.project, sandbox.project / ".claude/settings.json"
    (project / ".git").mkdir()
    sandbox.project = sandbox.write("src/main.py", "").parent
    sandbox.run(tierwise, "install", "--project", "--preset", "balanced")
    committed = shared.read_bytes()
    assert json.loads(committed) == {"enabledPlugins": {"tierwise@tierwise": True}}
    assert (project / ".tierwise.toml").read_text() == 'preset = "balanced"\n'

    sandbox.project = sandbox.write(sandbox.home / "other/main.py", "").parent
    assert first_model(sandbox) == "opus"
    assert "tierwise install --project" in problems(sandbox, tierwise)["plugin"]

    with Sandbox.open(sandbox.root / "teammate") as teammate:
        shutil.copytree(project, teammate.project, dirs_exist_ok=True)
        theirs = teammate.project / ".claude/settings.json"
        assert first_model(teammate) == "opus"
        assert problems(teammate, tierwise) == {"plugin": "run `tierwise install --project`"}
        teammate.run(tierwise, "install", "--project")
        assert problems(teammate, tierwise) == {}
        assert first_model(teammate) == "haiku"
        teammate.run(tierwise, "uninstall")
        assert first_model(teammate) == "opus"
        assert theirs.read_bytes() == committed

    # In a second clone, where nobody has run `install`.
    sandbox.project = Path(shutil.copytree(project, sandbox.home / "clone"))
    for _ in range(2):
        sandbox.run(tierwise, "uninstall", "--project")
    assert first_model(sandbox) == "opus"
    sandbox.project = project
    assert first_model(sandbox) == "haiku"


def test_the_repository_is_a_marketplace_that_install_can_replace(sandbox: Sandbox, tierwise: Path) -> None:
    clone = sandbox.root / "clone"
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / folder, clone / folder)
    for manifest in (clone, clone / "plugin"):
        assert "Validation passed" in sandbox.run("claude", "plugin", "validate", manifest).stdout
    sandbox.link("tierwise", tierwise)
    sandbox.run("claude", "plugin", "install", "tierwise", "--marketplace", clone)
    assert first_model(sandbox) == "haiku"

    sandbox.run(tierwise, "install")
    shutil.rmtree(clone)
    assert problems(sandbox, tierwise) == {}


def test_the_agents_pass_the_lint(sandbox: Sandbox, tierwise: Path) -> None:
    report = json.loads(sandbox.run(tierwise, "agents", "lint", "--json", ROOT / "plugin/agents").stdout)
    assert report["findings"] == []
