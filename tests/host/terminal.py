"""Claude Code in a tmux window."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass

PROMPT = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


@dataclass(frozen=True)
class Terminal:
    tmux: Callable[..., str]

    def enter(self, text: str) -> None:
        """Types a short line at the prompt, and submits it."""
        self.tmux("send-keys", "-l", text)
        self.wait_for(rf"{PROMPT}\s{re.escape(text)}\s*\n─")
        self.tmux("send-keys", "Enter")

    def choose(self, option: str) -> None:
        """Presses the digit of an option. A dialog ignores keys at first, so this goes on until it has gone."""
        row = rf"(\d)\. {re.escape(option)}"
        self.wait_for(row)
        for _ in range(20):
            if not (found := re.search(row, self.screen())):
                return
            self.tmux("send-keys", found[1])
            time.sleep(0.5)
        raise TimeoutError(f"the dialog does not take {option!r}:\n{self.screen()}")

    def screen(self, colors: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e"] if colors else []))

    def wait_for(self, pattern: str, timeout: float = 60) -> str:
        """Waits until the screen matches a regular expression, and returns the screen."""
        deadline = time.monotonic() + timeout
        while not re.search(pattern, screen := self.screen()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the screen does not match {pattern!r}:\n{screen}")
            time.sleep(0.1)
        return screen

    def resize(self, columns: int) -> None:
        self.tmux("resize-window", "-x", str(columns))
