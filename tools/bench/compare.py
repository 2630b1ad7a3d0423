"""Times a route from each language beside LiteLLM, then whole processes. `tools/bench/run` builds what it needs.

A call's time is the mean within a batch of at least 50 ms, and the median of 15 batches. Python and LiteLLM take turns,
and their ratio is the median over those pairs, so that a busy spell of the machine hits both alike.
"""

import importlib
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tierwise

ROOT = Path(__file__).resolve().parents[2]
INSTALLED = ROOT / "target/bench/installed"
RUST = ROOT / "target/dist/tierwise-bench"
PROSE = (ROOT / "tools/bench/prompt.txt").read_text()
SIZES = {"100 B": 100, "2 KB": 2_000, "100 KB": 100_000, "1 MB": 1_000_000}
BATCH_SECONDS, BATCHES = 0.05, 15


def different_prompts() -> list[str]:
    """200 texts of 100 characters, each made of a run of the prompts that were written for the trainer."""
    rows = (ROOT / "tools/train/written.tsv").read_text(encoding="utf-8").splitlines()
    prompts = [row.split("\t")[1] for row in rows if "\t" in row]
    return [" ".join(prompts[at : at + 40])[:100] for at in range(0, 1600, 8)]


def microseconds(route: Callable[[str], object], prompts: list[str]) -> float:
    """Reading the clock takes a noticeable share of a quick call's time, so the calls between two readings double."""
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < BATCH_SECONDS:
        batch = calls or len(prompts)
        for prompt in itertools.islice(itertools.cycle(prompts), batch):
            route(prompt)
        calls += batch
    return 1e6 * elapsed / calls


def in_turns(ours: Callable[[str], object], theirs: Callable[[str], object], prompts: list[str]) -> list[float]:
    """Both times, and their ratio."""
    pairs = [(microseconds(ours, prompts), microseconds(theirs, prompts)) for _ in range(BATCHES)]
    times = [statistics.median(times) for times in zip(*pairs, strict=True)]
    return [*times, statistics.median(other / own for own, other in pairs)]


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def calls(scratch: Path) -> None:
    module = importlib.import_module("litellm.router_strategy.complexity_router.complexity_router")
    litellm = module.ComplexityRouter("bench", None, derive_savings_baseline=False)
    router = tierwise.Router()
    heading("µs a route", "Rust", "C", "Python", "Node", "LiteLLM", "LiteLLM ÷ Python")
    for name, size in SIZES.items():
        prompt, file = (PROSE * (size // len(PROSE) + 1))[:size], scratch / "prompt.txt"
        file.write_text(prompt)
        rust, c = float(output(RUST, "route", file)), float(output(INSTALLED / "route-c", file))
        node = float(output("node", INSTALLED / "route.mjs", file))
        python, theirs, ratio = in_turns(router.route, litellm.classify, [prompt])
        row(name, rust, c, python, node, theirs, ratio)
    python, theirs, ratio = in_turns(router.route, litellm.classify, different_prompts())
    row("100 B, 200 different", "", "", python, "", theirs, ratio)

    heading("From Rust", "µs")
    for name, taken in json.loads(output(RUST, "others")).items():
        row(name, taken)


def starts(scratch: Path) -> None:
    payload = scratch / "payload.json"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "bench", "cwd": str(scratch), "prompt": PROSE[:100]}
    payload.write_text(json.dumps(event))
    # An interpreter with nothing else installed, since other packages' start-up files would flatter the hook.
    output(sys.executable, "-m", "venv", "--without-pip", scratch / "venv")
    python, program = str(scratch / "venv/bin/python"), str(INSTALLED / "bin/tierwise")
    site = output(python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'), end='')")
    (Path(site) / "tierwise").symlink_to(Path(tierwise.__file__).parent)
    (scratch / "empty.py").touch()
    # A user's file and a project's, which each process reads.
    (scratch / "config.toml").write_text('preset = "careful"\n')
    (scratch / ".tierwise.toml").write_text('checks = ["./scripts/ci"]\n')

    baselines = {"/bin/true": ["/bin/true"], "an empty Python script": [python, str(scratch / "empty.py")]}
    measured = [
        ("tierwise route", [program, "route", PROSE[:100]], "/bin/true"),
        ("tierwise hook", [program, "hook"], "/bin/true"),
        ("a Python hook", [python, str(ROOT / "bindings-python/examples/prompt_hook.py")], "an empty Python script"),
    ]
    heading("Whole process", "µs", "Beside", "µs", "Ratio")
    for name, command, baseline in measured:
        ours, bare = json.loads(
            output(RUST, "starts", payload, json.dumps([command, baselines[baseline]]), cwd=scratch)
        )
        row(name, ours, baseline, bare, f"{ours / bare:.2f}")

    start = time.perf_counter()
    output(sys.executable, "-c", "import litellm.router_strategy.complexity_router.complexity_router")
    row("importing LiteLLM's router, once", 1e6 * (time.perf_counter() - start), "", "", "")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "TIERWISE_HOME": scratch, "CLAUDE_CONFIG_DIR": scratch}
        calls(Path(scratch))
        starts(Path(scratch))


if __name__ == "__main__":
    main()
