"""A headless Claude Code, spoken to in lines of JSON."""

import json
import subprocess

from .mock_api import Json


class Session:
    """`messages` has everything that Claude Code has written so far."""

    def __init__(self, child: subprocess.Popen[str]) -> None:
        assert child.stdin
        assert child.stdout
        self._child, self._input, self._output = child, child.stdin, child.stdout
        self.messages: list[Json] = []

    def say(self, prompt: str | list[Json]) -> str:
        """Sends a prompt or a slash command, and returns the text with which its turn ends."""
        self.send(prompt)
        return self.result()

    def send(self, prompt: str | list[Json]) -> None:
        """Sends a prompt without waiting."""
        self.write({"type": "user", "message": {"role": "user", "content": prompt}})

    def result(self) -> str:
        """Waits for the end of a turn."""
        return str(self.read_until("result").get("result", ""))

    def control(self, subtype: str, **fields: object) -> Json:
        """Makes a control request, as the Agent SDK does."""
        request = {"subtype": subtype, **fields}
        self.write({"type": "control_request", "request_id": str(len(self.messages)), "request": request})
        return self.read_until("control_response")

    def allow(self, question: Json, **changes: object) -> None:
        """Answers a request for permission with yes, as the Agent SDK does."""
        answer = {"behavior": "allow", "updatedInput": {**question["request"]["input"], **changes}}
        response = {"subtype": "success", "request_id": question["request_id"], "response": answer}
        self.write({"type": "control_response", "response": response})

    def write(self, message: Json) -> None:
        print(json.dumps(message), file=self._input, flush=True)

    def read_until(self, kind: str) -> Json:
        for line in self._output:
            self.messages.append(json.loads(line))
            if self.messages[-1]["type"] == kind:
                return self.messages[-1]
        raise AssertionError(f"Claude Code ended before a {kind} message; its last were {self.messages[-3:]}")

    def finish(self) -> None:
        """Ends the input, and waits for Claude Code to end."""
        self._input.close()
        self.messages.extend(map(json.loads, self._output))
        self._child.wait()

    @property
    def id(self) -> str:
        return next(str(message["session_id"]) for message in reversed(self.messages) if "session_id" in message)

    @property
    def notices(self) -> list[str]:
        """What plugins have told the user."""
        return [str(message["text"]) for message in self.messages if message.get("subtype") == "ui_log"]
