"""Fails on a large slowdown. It counts instructions under Valgrind, which a busy machine does not disturb.

It measures the `dist` profile, which must be built first. After a deliberate change, `--record` writes the new counts.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RECORD = Path(__file__).with_name("instructions.json")
DIST = Path(__file__).resolve().parents[2] / "target/dist"
# Wide enough for another compiler or processor.
ALLOWED_GROWTH = 1.5
WHOLE_PROCESS = "tierwise route, whole process"
CONFIGURED = "tierwise route, configured"
# How much longer a route may take with a user's file, a project's file and two variables than with none.
ALLOWED_CONFIGURATION_COST = 1.5
ROUTE = (DIST / "tierwise", "route", "deploy the payment system")
FILES = {".config/tierwise/config.toml": 'preset = "careful"\n', ".tierwise.toml": 'checks = ["./scripts/ci"]\n'}
VARIABLES = {"TIERWISE_JUDGES": "never", "TIERWISE_SWITCH_REQUESTS": "20"}


def count(*command: str | Path, is_configured: bool = False) -> int:
    with tempfile.TemporaryDirectory() as home:
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={home}/out"]
        environment = {"HOME": home, "PATH": "/usr/local/bin:/usr/bin:/bin"}
        if is_configured:
            environment |= VARIABLES
            for name, text in FILES.items():
                Path(home, name).parent.mkdir(parents=True, exist_ok=True)
                Path(home, name).write_text(text)
        run = subprocess.run(
            [*valgrind, *command], cwd=home, env=environment, capture_output=True, text=True, check=True
        )
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", run.stderr)[0].replace(",", ""))


def measure(name: str) -> int:
    if name == WHOLE_PROCESS:
        return count(*ROUTE)
    times = 1 if "1 MB" in name else 100
    bench = DIST / "tierwise-bench"
    return (count(bench, "repeat", name, str(times)) - count(bench, "repeat", name, "0")) // times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true")
    is_recording = parser.parse_args().record
    recorded: dict[str, int] = json.loads(RECORD.read_text())
    counts = {name: measure(name) for name in recorded}
    for name, instructions in counts.items():
        print(f"{name:32} {instructions:14,} {instructions / recorded[name]:6.2f} of the record")
    configured = count(*ROUTE, is_configured=True)
    cost = configured / counts[WHOLE_PROCESS]
    print(f"{CONFIGURED:32} {configured:14,} {cost:6.2f} of a route with no configuration")
    if is_recording:
        RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    elif slower := [name for name in counts if counts[name] > ALLOWED_GROWTH * recorded[name]]:
        sys.exit(f"much slower than recorded: {', '.join(slower)}")
    if cost > ALLOWED_CONFIGURATION_COST:
        sys.exit(f"configuration makes a route more than {ALLOWED_CONFIGURATION_COST} times as long")


if __name__ == "__main__":
    main()
