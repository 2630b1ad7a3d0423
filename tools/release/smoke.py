"""Installs this platform's files in a scratch folder, with no registry, and routes a prompt with each."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from binaries import SHARED_LIBRARY
from checkout import VERSION, run
from platforms import Platform

RISKY = "deploy the payment system"


def run_all(platform: Platform, out: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The builder's own configuration must not change a route.
        os.environ["TIERWISE_HOME"] = name
        programs = [_wheel(platform, out, folder), _npm(platform, out, folder), _program(platform, out, folder)]
        _expect("the number of different programs", len({program.read_bytes() for program in programs}), 1)
        _c_library(platform, out, folder)
    print(f"The files of {platform.name} in {out} work.")


def _wheel(platform: Platform, out: Path, folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder / "venv")
    scripts = folder / "venv" / ("Scripts" if platform.os == "win32" else "bin")
    python = _executable(platform, scripts / "python")
    run(python, "-m", "pip", "install", "--no-index", "--only-binary=:all:", "-f", out, f"tierwise=={VERSION}")
    script = f"import tierwise; print(tierwise.Router().route({RISKY!r})['model'])"
    _expect("Python's route", run(python, "-I", "-c", script).strip(), "opus")
    program = _executable(platform, scripts / "tierwise")
    _route_with(program)
    return program


def _npm(platform: Platform, out: Path, folder: Path) -> Path:
    (folder / "package.json").write_text("{}", encoding="utf-8")
    tarballs = [out / f"tierwise-{VERSION}.tgz", out / f"tierwise-{platform.name}-{VERSION}.tgz"]
    run("npm", "install", "--offline", "--no-audit", "--cache", folder / "cache", *tarballs, cwd=folder)
    script = f"new (require('tierwise').Router)().route({RISKY!r}).model"
    _expect("Node's route", run("node", "-p", script, cwd=folder).strip(), "opus")
    _route_with(folder / "node_modules/.bin" / ("tierwise.cmd" if platform.os == "win32" else "tierwise"))
    return _executable(platform, folder / "node_modules" / platform.npm_package / "bin/tierwise")


def _program(platform: Platform, out: Path, folder: Path) -> Path:
    program = _executable(platform, _unpack("tierwise", platform, out, folder) / "tierwise")
    _route_with(program)
    return program


def _c_library(platform: Platform, out: Path, folder: Path) -> None:
    files = (_unpack("tierwise-c", platform, out, folder) / "lib").iterdir()
    [library] = (file for file in files if file.suffix in SHARED_LIBRARY)
    # In a process of its own, since Windows cannot delete a library that is loaded.
    script = "import ctypes as c, sys; f = c.CDLL(sys.argv[1]).tierwise_version; f.restype = c.c_char_p; print(f())"
    _expect("the C library's version", run(sys.executable, "-c", script, library).strip(), repr(VERSION.encode()))


def _unpack(package: str, platform: Platform, out: Path, folder: Path) -> Path:
    name = f"{package}-{VERSION}-{platform.name}"
    shutil.unpack_archive(out / f"{name}.{'zip' if platform.os == 'win32' else 'tar.gz'}", folder)
    return folder / name


def _executable(platform: Platform, path: Path) -> Path:
    return path.with_suffix(".exe") if platform.os == "win32" else path


def _route_with(program: Path) -> None:
    answer = run(program, "pipe", stdin=json.dumps({"op": "route", "prompt": RISKY}))
    _expect(f"the route of {program}", json.loads(answer).get("model"), "opus")


def _expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"error: {what} is {found!r}, not {expected!r}")
