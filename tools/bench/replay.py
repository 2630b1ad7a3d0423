#!/usr/bin/env python3
"""Measure the speed and peak memory of `tierwise replay` on generated transcripts, which are deleted afterwards.

Exits with 1 if a target is missed. The files are read from the page cache. Needs a Unix.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

MB = 1_000_000
TARGET_MB_PER_SECOND, TARGET_PEAK_MB = 200, 200
PROMPTS = [
    "why does the importer skip the last row?",
    "Add a --limit option to the list command, with tests",
    "yes, do it",
    "commit and push",
    "that still fails with the same error",
    "Write the migration that splits the orders table, and keep the old columns for a week",
]
CODE = '    let name = row.get("name").ok_or("no name")?; // façade\n' * 4_000


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    requests: int


class Session:
    """Writes lines as Claude Code does: one for each content block, and each tool's output twice."""

    def __init__(self, number: int) -> None:
        self.number, self.random = number, random.Random(number)
        self.time, self.context, self.requests = 1_790_000_000 + number * 9_000, 20_000, 0

    def line(self, kind: str, **fields: Any) -> str:
        self.time += self.random.randrange(8)
        uuid = f"{self.random.getrandbits(128):036x}"
        stamp = datetime.fromtimestamp(self.time, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        before = {"parentUuid": uuid, "isSidechain": False, "type": kind}
        after = {"uuid": uuid, "timestamp": stamp, "cwd": "/home/user/shop", "sessionId": uuid, "version": "2.1.358"}
        return json.dumps(before | fields | after, separators=(",", ":"), ensure_ascii=False) + "\n"

    def text(self, median: int) -> str:
        return CODE[: int(median * self.random.lognormvariate(0, 1.2))]

    def response(self, *blocks: dict[str, Any]) -> Iterator[str]:
        written = self.random.randrange(200, 3_000)
        usage = {
            "input_tokens": 3,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": self.context,
            "cache_creation": {"ephemeral_1h_input_tokens": written, "ephemeral_5m_input_tokens": 0},
            "output_tokens": self.random.randrange(50, 900),
            "service_tier": "standard",
        }
        self.requests += 1
        self.context = self.context + written if self.context < 300_000 else 30_000
        message = {"id": f"msg_{self.number:012}{self.requests:012}", "model": "claude-opus-5-6", "usage": usage}
        for block in blocks:
            yield self.line("assistant", message=message | {"content": [block]})

    def turn(self) -> Iterator[str]:
        yield self.line("user", message={"role": "user", "content": self.random.choice(PROMPTS)})
        yield self.line("attachment", attachment={"type": "reminder", "content": self.text(1_000)})
        for _ in range(int(self.random.expovariate(1 / 8))):
            thinking = {"type": "thinking", "thinking": self.text(200), "signature": "Eu8B" * 150}
            yield from self.response(
                thinking, {"type": "tool_use", "name": "Bash", "input": {"command": self.text(150)}}
            )
            output = self.text(1_000)
            result = {"role": "user", "content": [{"type": "tool_result", "content": output}]}
            yield self.line("user", message=result, toolUseResult={"stdout": output})
        yield from self.response({"type": "text", "text": self.text(400) + "\nShall I commit it?"})


def generate(folder: Path, size: int, one_file: bool) -> int:
    """Write sessions until they reach the size, and return how many requests they hold."""
    number = requests = 0
    while size > 0:
        session = Session(number := number + 1)
        with (folder / f"{0 if one_file else number:06}.jsonl").open("ab") as file:
            for _ in range(1 + int(session.random.expovariate(1 / 12))):
                size -= file.write("".join(session.turn()).encode())
        requests += session.requests
    return requests


def measure(program: Path, home: Path) -> Run:
    command = [str(program), "replay", "--json", str(home)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=home, env={"HOME": str(home)}) as child:
        assert child.stdout
        report = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("the replay failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak / MB, json.loads(report)["requests"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/dist/tierwise"))
    parser.add_argument("--megabytes", type=int, default=1_000)
    parser.add_argument("--one-file", action="store_true", help="put every session in the same file")
    args = parser.parse_args()
    if not args.bin.is_file():
        sys.exit("no tierwise program: run `cargo build --profile dist`, or pass --bin")

    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        requests = generate(home, args.megabytes * MB, args.one_file)
        sizes = [file.stat().st_size for file in home.iterdir()]
        runs = sorted(measure(args.bin.resolve(), home) for _ in range(3))
    if any(run.requests != requests for run in runs):
        sys.exit(f"the replay did not count the {requests} requests that were written")

    megabytes, median, peak = sum(sizes) / MB, runs[1], max(run.peak_mb for run in runs)
    speed = megabytes / median.seconds
    print(f"{megabytes:.0f} MB, {len(sizes)} files, {requests} requests, {os.cpu_count()} cores; median of 3 runs")
    print(
        f"{speed:.0f} MB/s (target {TARGET_MB_PER_SECOND}); {median.seconds:.2f} s, {median.cpu_seconds:.2f} s of CPU"
    )
    print(f"{peak:.0f} MB at the peak (target {TARGET_PEAK_MB})")
    return int(speed < TARGET_MB_PER_SECOND or peak > TARGET_PEAK_MB)


if __name__ == "__main__":
    sys.exit(main())
