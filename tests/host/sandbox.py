"""A scratch home with an empty environment, a dummy key and a mock API."""

import json
import shutil
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .mock_api import MockApi
from .network import loopback
from .programs import claude_program
from .session import Session
from .terminal import Terminal

DUMMY_KEY = "dummy-key-for-the-mock-api"
TIMEOUT = 120


class Sandbox:
    """Commands run in `project` with `env` alone. `bin` leads their PATH, and has `claude` and `node` in it."""

    def __init__(self, root: Path, api: MockApi, enter: list[str]) -> None:
        self.root, self.api, self._enter = root, api, enter
        self.home, self.bin = root / "home", root / "bin"
        self.config, self.project = self.home / ".claude", self.home / "project"
        self.env = {
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "CLAUDE_CONFIG_DIR": str(self.config),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": api.url,
        }
        for folder in (self.config, self.project, self.bin, root / "tmp"):
            folder.mkdir(parents=True)
        self.link("claude", claude_program())
        if node := shutil.which("node"):
            self.link("node", Path(node))
        # The answers to the first-run dialogs, so that a terminal starts at the prompt.
        first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        self.write(self.config / ".claude.json", json.dumps(first_run))

    @classmethod
    @contextmanager
    def open(cls, root: Path) -> Iterator["Sandbox"]:
        """A sandbox in an empty folder."""
        with loopback() as (listener, enter):
            api = MockApi(listener)
            threading.Thread(target=api.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield cls(root.resolve(), api, enter)
            finally:
                api.shutdown()

    def link(self, name: str, program: Path) -> None:
        """Puts a program on the PATH."""
        (self.bin / name).symlink_to(program)

    def write(self, path: str | Path, text: str) -> Path:
        """Writes a file, which is a program if it starts with `#!`. A relative path is in the project."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        if text.startswith("#!"):
            file.chmod(0o755)
        return file

    def set_settings(self, settings: Mapping[str, object]) -> None:
        """Writes the user's Claude Code settings."""
        self.write(self.config / "settings.json", json.dumps(settings, indent=2) + "\n")

    def foundry(self) -> dict[str, str]:
        """The variables that make the mock a cloud provider, the one whose requests have the API's own form."""
        url = self.api.url
        return {
            "CLAUDE_CODE_USE_FOUNDRY": "1",
            "ANTHROPIC_FOUNDRY_BASE_URL": url,
            "ANTHROPIC_FOUNDRY_API_KEY": DUMMY_KEY,
        }

    def bedrock(self) -> dict[str, str]:
        """The variables that make the mock Amazon Bedrock, with no search for credentials."""
        return {
            "CLAUDE_CODE_USE_BEDROCK": "1",
            "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
            "ANTHROPIC_BEDROCK_BASE_URL": self.api.url,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def run(self, *argv: str | Path, input: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        """Runs any command to its end."""
        done = subprocess.run(
            self.inside(argv),
            cwd=self.project,
            env=self.env,
            input=input,
            text=True,
            capture_output=True,
            timeout=TIMEOUT,
            check=False,
        )
        if check and done.returncode:
            raise AssertionError(f"{argv} ended with {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done

    @contextmanager
    def session(self, *arguments: str | Path) -> Iterator[Session]:
        """A headless Claude Code that takes one prompt after another. Its debug log is `debug.txt` in `root`."""
        streams = ["--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        argv = self.inside(("claude", "-p", *streams, "--debug-file", self.root / "debug.txt", *arguments))
        pipe = subprocess.PIPE
        with subprocess.Popen(argv, cwd=self.project, env=self.env, text=True, stdin=pipe, stdout=pipe) as child:
            watchdog = threading.Timer(TIMEOUT, child.kill)
            watchdog.start()
            try:
                session = Session(child)
                yield session
                session.finish()
            finally:
                watchdog.cancel()
                child.kill()

    @contextmanager
    def terminal(self, *arguments: str | Path, columns: int = 120, rows: int = 30) -> Iterator[Terminal]:
        """Claude Code in a terminal, which needs tmux."""
        # The socket's path is relative, because a whole one may be too long for a socket.
        terminal = Terminal(lambda *words: self.run("tmux", "-u", "-S", "../tmux", *words).stdout)
        terminal.tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), "env", "claude", *map(str, arguments))
        try:
            yield terminal
        finally:
            terminal.tmux("kill-server")

    def inside(self, argv: tuple[str | Path, ...]) -> list[str]:
        """The words that run a command on the sandbox's network."""
        return [*self._enter, *map(str, argv)]
