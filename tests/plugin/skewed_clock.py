"""Copies requests to the program, and moves each prompt into the future by the seconds in the file that it is given."""

import json
import sys
import time
from pathlib import Path

for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["op"] == "route":
        request["now"] = time.time() + int(Path(sys.argv[1]).read_text())
    print(json.dumps(request), flush=True)
