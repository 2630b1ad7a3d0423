"""Sends the same requests through every language."""

import json
import subprocess
from contextlib import ExitStack, contextmanager
from itertools import groupby

from .build import ROOT

LANGUAGES = ["rust", "python", "node", "c"]
CASE_FILES = sorted((ROOT / "tests/cases").glob("*.jsonl"))


def read_cases(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]


def flags(case):
    return case.get("flags", [])


def cases_by_flags():
    """The cases that are a session's prompts and events."""
    cases = [case for file in CASE_FILES if file.stem != "wire" for case in read_cases(file)]
    cases = [case for case in cases if "messages" not in case["steps"][0]["send"]]
    return groupby(sorted(cases, key=flags), flags)


@contextmanager
def everywhere(build, flags=(), in_sessions=False):
    """Gives a function that answers a request, once it has seen every language and the program give the same.

    With `in_sessions` the program is left out, and the request "session" starts a new session object.
    """
    options = dict(zip([flag.removeprefix("--") for flag in flags[::2]], flags[1::2], strict=True))
    commands = {language: build.driver(language, options) for language in LANGUAGES}
    if not in_sessions:
        commands["program"] = [build.folder / "program", "pipe", *flags]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        children = {name: stack.enter_context(subprocess.Popen(argv, **pipes)) for name, argv in commands.items()}

        def ask(request):
            if request == "session":
                for child in children.values():
                    child.stdin.write(b"session\n")
                return None
            for child in children.values():
                child.stdin.write(json.dumps(request, separators=(",", ":")).encode() + b"\n")
                child.stdin.flush()
            answers = {name: json.loads(child.stdout.readline()) for name, child in children.items()}
            for name, answer in answers.items():
                # As text, since in Python `True == 1 == 1.0`.
                assert json.dumps(answer) == json.dumps(answers["rust"]), f"{name} differs on {str(request)[:200]}"
            return answers["rust"]

        yield ask
