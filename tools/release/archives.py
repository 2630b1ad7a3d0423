"""The files that no registry carries: the program alone, the C libraries and the checksums."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from binaries import Binaries, system_libraries
from checkout import ROOT, VERSION, copy_into, run
from platforms import Platform

CHECKSUMS = "SHA256SUMS"


def pack_program(platform: Platform, built: Binaries, out: Path) -> None:
    with _archive("tierwise", platform, out) as folder:
        copy_into(folder, built.program)


def pack_c_libraries(platform: Platform, built: Binaries, out: Path) -> None:
    with _archive("tierwise-c", platform, out) as folder:
        copy_into(folder / "include", ROOT / "include/tierwise.h")
        copy_into(folder / "lib", *built.c_libraries)
        if platform.os == "darwin":
            # A program would otherwise look for the library in the folder where it was built.
            run("install_name_tool", "-id", "@rpath/libtierwise_c.dylib", folder / "lib/libtierwise_c.dylib")
        (folder / "lib/pkgconfig").mkdir()
        (folder / "lib/pkgconfig/tierwise.pc").write_text(_pkg_config(platform), encoding="utf-8", newline="\n")


def write_checksums(out: Path) -> None:
    files = sorted(file for file in out.iterdir() if file.is_file() and file.name != CHECKSUMS)
    lines = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    (out / CHECKSUMS).write_text("".join(lines), encoding="utf-8", newline="\n")


def _pkg_config(platform: Platform) -> str:
    """The checkout's file, with the archive's paths. It works wherever the archive is unpacked."""
    text = re.sub(r"(?m)^#.*\n", "", (ROOT / "bindings-c/tierwise.pc").read_text(encoding="utf-8"))
    for start, value in [
        ("prefix=", "${pcfiledir}/../.."),
        ("libdir=", "${prefix}/lib"),
        ("Libs.private: ", system_libraries(platform)),
    ]:
        text = re.sub(rf"(?m)^{start}.*", start + value, text)
    return text


@contextmanager
def _archive(package: str, platform: Platform, out: Path) -> Iterator[Path]:
    """Yields a folder to fill, and then packs it with the licence."""
    name = f"{package}-{VERSION}-{platform.name}"
    with tempfile.TemporaryDirectory() as parent:
        copy_into(Path(parent, name), ROOT / "LICENSE")
        yield Path(parent, name)
        shutil.make_archive(str(out / name), "zip" if platform.os == "win32" else "gztar", parent, name)
