"""What the tests share: plain prompts, and a session with the plugin loaded."""

import shutil
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import pytest

from host import MockApi, Reply, Sandbox, Session, Terminal, tool

FACT = "What is the capital of France?"
EDIT = "Fix the bug in greet.py so that it prints the right greeting, and add a unit test"
RISKY = "Write the database migration that drops the users table in production"
UNSURE = "the other thing with the widget, like last time but sideways"
SEARCH = "Search the codebase for all usages of the logging helper"

HOSTS_OWN = ("opus", "medium")
# Words of the plugin's request for a summary, and of Claude Code's own.
ASKS_FOR_SUMMARY, HOST_COMPACTS = "about to be replaced by your summary", "Respond with TEXT ONLY"
CHECK = tool("Bash", command="pytest")
TOOLS = ("--permission-mode", "default", "--allowedTools", "Bash,Edit,Write,Agent")

needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")


@dataclass(frozen=True)
class Scene:
    sandbox: Sandbox
    plugin: Path

    @property
    def api(self) -> MockApi:
        return self.sandbox.api

    def configure(self, toml: str) -> None:
        self.sandbox.write(self.sandbox.home / ".config/tierwise/config.toml", toml)

    def session(self, *arguments: str) -> AbstractContextManager[Session]:
        return self.sandbox.session("--plugin-dir", self.plugin, *TOOLS, *arguments)

    def without_plugin(self, *arguments: str) -> AbstractContextManager[Session]:
        return self.sandbox.session(*TOOLS, *arguments)

    def terminal(self, *arguments: str, columns: int = 120) -> AbstractContextManager[Terminal]:
        return self.sandbox.terminal("--plugin-dir", self.plugin, *TOOLS, *arguments, columns=columns)

    def write(self, path: str, content: str) -> Reply:
        return tool("Write", file_path=str(self.sandbox.project / path), content=content)

    def route_of(self, session: Session, prompt: str) -> tuple[str, str | None]:
        """Sends a prompt, and returns the model and effort of its first request."""
        before = len(self.api.main())
        session.say(prompt)
        return self.api.main()[before].route

    def routes(self) -> list[tuple[str, str | None]]:
        return [request.route for request in self.api.main()]


def definition(name: str, body: str = "Do it.", **fields: str) -> str:
    lines = (f"{key}: {value}\n" for key, value in {"name": name, "description": "Does it.", **fields}.items())
    return f"---\n{''.join(lines)}---\n{body}"


def delegate(brief: str, agent: str = "general-purpose", **arguments: object) -> Reply:
    return tool("Agent", description="work", prompt=brief, subagent_type=agent, run_in_background=False, **arguments)


def set_greeting(greeting: str) -> Reply:
    return tool("Bash", command=f"sed -i 's/=.*/= \"{greeting}\"/' greet.py")


def summary(text: str) -> Reply:
    return Reply(f"<summary>{text}</summary>")
