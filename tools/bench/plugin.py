"""Measures the time that the plugin adds to a prompt, without judges, in the real Claude Code against the mock API.

    cargo build --profile dist && TIERWISE_BIN=target/dist/tierwise python tools/bench/plugin.py

Two small mods read the clock just before and just after each of the plugin's three hooks on the way from a prompt to
its request. A second session has nothing between the two, and its median is subtracted.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from host import ROOT, Sandbox, tierwise_program

TARGET_MS = 5
WARM_UP = 5
PROMPTS = [
    "What is the capital of France?",
    "Fix the bug in the date parser, and add a unit test",
    "Write the database migration that splits the orders table",
    "Search the codebase for all usages of the logging helper",
    "thanks, carry on",
]
CLOCK = """
let sum = 0;
export function register(on) {
  on("prompt.submit", ($, e, next) => ((sum = performance.now()), next(e)));
  on("turn.start", ($, e, next) => ((sum += performance.now()), next(e)));
  on("turn.step", async function* ($, e, next) {
    sum += performance.now();
    const response = yield* next(e);
    $.ui.log(`${$.plugin.name} ${sum}`);
    return response;
  });
}
"""


def clock_mod(sandbox: Sandbox, name: str) -> Path:
    folder = sandbox.root / name
    sandbox.write(folder / ".claude-plugin/plugin.json", json.dumps({"name": name}))
    sandbox.write(folder / "hooks/hooks.json", json.dumps({"modules": ["./register.js"]}))
    sandbox.write(folder / "hooks/register.js", CLOCK)
    return folder


def measure(prompts: int, between: list[Path]) -> list[float]:
    """The milliseconds between the two clocks, for each prompt."""
    with tempfile.TemporaryDirectory() as root, Sandbox.open(Path(root)) as sandbox:
        sandbox.env |= {"TIERWISE_BIN": str(tierwise_program()), "TIERWISE_JUDGES": "never"}
        mods = [clock_mod(sandbox, "before"), *between, clock_mod(sandbox, "after")]
        with sandbox.session(*(f"--plugin-dir={mod}" for mod in mods)) as session:
            for number in range(WARM_UP + prompts):
                session.say(PROMPTS[number % len(PROMPTS)])
        if between and sandbox.api.main()[0].rung != "haiku":
            sys.exit(f"the plugin did not route: {session.notices}")
    before, after = (
        [float(notice.split()[1]) for notice in session.notices if notice.startswith(f"{name} ")]
        for name in ("before", "after")
    )
    return [end - start for start, end in zip(before, after, strict=True)][WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--prompts", type=int, default=100)
    prompts = parser.parse_args().prompts
    baseline = statistics.median(measure(prompts, []))
    added = [time - baseline for time in measure(prompts, [ROOT / "plugin"])]
    median, p90 = statistics.median(added), statistics.quantiles(added, n=10)[-1]
    print(f"routing adds {median:.2f} ms at the median and {p90:.2f} ms at p90, over {prompts} prompts")
    print(f"the target is a median of {TARGET_MS} ms or less; the clocks alone take {baseline:.2f} ms")


if __name__ == "__main__":
    main()
