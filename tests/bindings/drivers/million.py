"""Prints the resident bytes when warm, and after a million more calls. One call in ten is refused."""

import contextlib
import mmap
from pathlib import Path

import tierwise

router, state = tierwise.Router(), None
for calls in 100_000, 1_000_000:
    for n in range(calls):
        with contextlib.suppress(tierwise.TierwiseError):
            state = router.route(f"rename helper {n}", state=state, files=["a.py"] if n % 10 else "a.py")["state"]
    print(int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE)
