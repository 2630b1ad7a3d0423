import json
import shutil
from pathlib import Path

from host import ROOT, Sandbox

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
