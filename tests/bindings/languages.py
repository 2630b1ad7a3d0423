"""Sends the same requests through every language."""

import json
import subprocess
from contextlib import ExitStack, contextmanager

from .build import ROOT

LANGUAGES = ["rust", "python", "node", "c"]
CASE_FILES = sorted((ROOT / "tests/cases").glob("*.jsonl"))


def read_cases(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]


@contextmanager
def everywhere(build, flags=()):
    """Gives a function that answers a request, once it has seen every language and the program give the same."""
    options = dict(zip([flag.removeprefix("--") for flag in flags[::2]], flags[1::2], strict=True))
    commands = {language: build.driver(language, options) for language in LANGUAGES}
    commands["program"] = [build.folder / "program", "pipe", *flags]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        children = {name: stack.enter_context(subprocess.Popen(argv, **pipes)) for name, argv in commands.items()}

        def ask(request):
            for child in children.values():
                child.stdin.write(json.dumps(request, separators=(",", ":")).encode() + b"\n")
                child.stdin.flush()
            answers = {name: json.loads(child.stdout.readline()) for name, child in children.items()}
            for name, answer in answers.items():
                # As text, since in Python `True == 1 == 1.0`.
                assert json.dumps(answer) == json.dumps(answers["rust"]), f"{name} differs on {str(request)[:200]}"
            return answers["rust"]

        yield ask
