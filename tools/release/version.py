"""The version is written in Cargo.toml's `[workspace.package]`. This keeps the files that must repeat it in step."""

import re
from collections.abc import Iterator

from checkout import ROOT, VERSION, run

# What comes just before the version, in each file.
REPEATS = {
    "Cargo.toml": r'^tierwise[\w-]* = .* version = "=',
    "package.json": r'^  "version": "',
    "plugin/.claude-plugin/plugin.json": r'^  "version": "',
}


def write() -> None:
    for path, text in _stale():
        (ROOT / path).write_text(text, encoding="utf-8", newline="\n")
    run("cargo", "update", "--workspace")
    # It writes the C header and the pkg-config file, and has a check of its own.
    run("cargo", "run", "--quiet", "-p", "tierwise-codegen")


def check(tag: str | None) -> None:
    if stale := [path for path, _ in _stale()]:
        raise SystemExit(
            f"error: the version is not {VERSION} in {', '.join(stale)}; run `python tools/release version`"
        )
    if tag and tag != f"v{VERSION}":
        raise SystemExit(f"error: the tag is {tag}, but Cargo.toml has the version {VERSION}")


def _stale() -> Iterator[tuple[str, str]]:
    """Each file that has another version, and the text that it should have."""
    for path, before in REPEATS.items():
        text = (ROOT / path).read_text(encoding="utf-8")
        fresh, count = re.subn(rf'({before})[^"]*', rf"\g<1>{VERSION}", text, flags=re.MULTILINE)
        if not count:
            raise SystemExit(f"error: cannot find the version in {path}")
        if fresh != text:
            yield path, fresh
