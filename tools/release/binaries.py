"""Compiles the program, the Node addon and the C libraries."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from checkout import run
from platforms import Platform

SHARED_LIBRARY = (".so", ".dylib", ".dll")
STATIC_LIBRARY = (".a", ".lib")


@dataclass(frozen=True)
class Binaries:
    program: Path
    addon: Path
    c_libraries: list[Path]


def build(platform: Platform, profile: str) -> Binaries:
    options = ["--locked", "--profile", profile, "--message-format=json-render-diagnostics"]
    # A static program starts sooner, which a hook feels, and needs no C runtime installed. macOS has no such linking.
    # `cargo rustc` gives the flag to the program alone: with it, shared libraries could not be built.
    static = [] if platform.os == "darwin" else ["-C", "target-feature=+crt-static"]
    built = run("cargo", "rustc", *options, "-p", "tierwise-cli", "--bin", "tierwise", "--", *static)
    [program] = (message["executable"] for message in map(json.loads, built.splitlines()) if message.get("executable"))

    # Naming the program's package too gives the dependencies the features of bindings-node/build.mjs, to share a build.
    built = run("cargo", "build", *options, "--lib", "-p", "tierwise-node", "-p", "tierwise-c", "-p", "tierwise-cli")
    [addon] = _files(built, "tierwise_node", SHARED_LIBRARY)
    return Binaries(Path(program), addon, _files(built, "tierwise_c", SHARED_LIBRARY + STATIC_LIBRARY))


def find(platform: Platform, folder: Path) -> Binaries:
    """The program and the addon that `cargo build --workspace` has left in a folder."""
    program = folder / ("tierwise.exe" if platform.os == "win32" else "tierwise")
    addons = [file for file in folder.glob("*tierwise_node.*") if file.suffix in SHARED_LIBRARY]
    if not addons or not program.exists():
        raise SystemExit(f"error: {folder} lacks the program or the addon; run `cargo build --workspace`")
    return Binaries(program, addons[0], c_libraries=[])


def _files(cargo_output: str, crate: str, suffixes: tuple[str, ...]) -> list[Path]:
    messages = map(json.loads, cargo_output.splitlines())
    ours = (message for message in messages if message.get("target", {}).get("name") == crate)
    return [Path(file) for message in ours for file in message["filenames"] if file.endswith(suffixes)]


def system_libraries(platform: Platform) -> str:
    """The linker flags that a static Rust library needs beside itself."""
    with tempfile.TemporaryDirectory() as folder:
        empty_library = ["-", "--crate-type=staticlib", "--target", platform.target, "-Ctarget-feature=-crt-static"]
        run("rustc", *empty_library, "--out-dir", folder, f"--print=native-static-libs={folder}/flags")
        return Path(folder, "flags").read_text(encoding="utf-8").strip()
