"""Checks that a million calls from Python, and from Node, do not grow memory. Linux only.

It needs an optimised build and a few minutes, so pytest does not run it: `cd tests && python -m bindings.memory`.
"""

import sys
import tempfile
from pathlib import Path

from .build import Build, run

ALLOWED_GROWTH = 4 << 20

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Build.make(Path(folder), "quick")
        for command in [sys.executable, "million.py"], ["node", "--expose-gc", "million.mjs"]:
            warm, after = map(int, run(*command, cwd=folder).stdout.split())
            print(f"{command[-1]}: {warm >> 10} KiB resident when warm, {after >> 10} KiB after a million more calls")
            assert after - warm < ALLOWED_GROWTH
