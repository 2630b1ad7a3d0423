"""The npm package, and the optional package with one platform's addon and program."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from binaries import Binaries
from checkout import ROOT, VERSION, copy_into, run
from platforms import PLATFORMS, Platform


def pack_shared(out: Path) -> None:
    """The checkout's package, which builds from source, turned into one that depends on the platforms' packages."""
    manifest = _checkout_manifest()
    del manifest["scripts"]
    manifest["files"] = [file for file in manifest["files"] if file.endswith((".js", ".d.ts"))]
    manifest["optionalDependencies"] = {platform.npm_package: VERSION for platform in PLATFORMS.values()}
    files = {file: ROOT / file for file in manifest["files"]}
    _pack(manifest, {**files, "README.md": ROOT / "docs/node.md"}, out)


def pack_platform(platform: Platform, built: Binaries, out: Path) -> None:
    manifest = {
        "name": platform.npm_package,
        "version": VERSION,
        "description": f"The addon and the program of the tierwise package, for {platform.name}",
        "license": _checkout_manifest()["license"],
        "os": [platform.os],
        "cpu": [platform.cpu],
        **({"libc": [platform.libc]} if platform.libc else {}),
        # Yarn would keep the package in a zip file, from which no program runs.
        "preferUnplugged": True,
    }
    _pack(manifest, {"tierwise.node": built.addon, f"bin/{built.program.name}": built.program}, out)


def _checkout_manifest() -> Any:
    return json.loads((ROOT / "package.json").read_text(encoding="utf-8"))


def _pack(manifest: dict[str, Any], files: dict[str, Path], out: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy_into(folder, ROOT / "LICENSE")
        for path, source in files.items():
            (folder / path).parent.mkdir(exist_ok=True)
            shutil.copy(source, folder / path)
        (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        run("npm", "pack", "--loglevel=warn", "--pack-destination", out, cwd=folder)
