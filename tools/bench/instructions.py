"""Fails on a large slowdown. It counts instructions under Valgrind, which a busy machine does not disturb.

After a deliberate change, `--record` writes the new counts.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RECORD = Path(__file__).with_name("instructions.json")
RELEASE = Path(__file__).resolve().parents[2] / "target/release"
# Wide enough for another compiler or processor.
ALLOWED_GROWTH = 1.5
WHOLE_PROCESS = "tierwise route, whole process"


def count(*command: str | Path) -> int:
    with tempfile.TemporaryDirectory() as home:
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={home}/out"]
        environment = {"HOME": home, "PATH": "/usr/local/bin:/usr/bin:/bin"}
        run = subprocess.run(
            [*valgrind, *command], cwd=home, env=environment, capture_output=True, text=True, check=True
        )
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", run.stderr)[0].replace(",", ""))


def measure(name: str) -> int:
    if name == WHOLE_PROCESS:
        return count(RELEASE / "tierwise", "route", "deploy the payment system")
    times = 1 if "1 MB" in name else 100
    bench = RELEASE / "tierwise-bench"
    return (count(bench, "repeat", name, str(times)) - count(bench, "repeat", name, "0")) // times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true")
    is_recording = parser.parse_args().record
    recorded: dict[str, int] = json.loads(RECORD.read_text())
    counts = {name: measure(name) for name in recorded}
    for name, instructions in counts.items():
        print(f"{name:32} {instructions:14,} {instructions / recorded[name]:6.2f} of the record")
    if is_recording:
        RECORD.write_text(json.dumps(counts, indent=2) + "\n")
    elif slower := [name for name in counts if counts[name] > ALLOWED_GROWTH * recorded[name]]:
        sys.exit(f"much slower than recorded: {', '.join(slower)}")


if __name__ == "__main__":
    main()
