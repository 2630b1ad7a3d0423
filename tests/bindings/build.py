"""Builds the bindings, and lays each out as its package is."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
DRIVERS = Path(__file__).parent / "drivers"
C_FLAGS = ["-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{ROOT / 'include'}"]
SYSTEM_LIBRARIES = ["-lpthread", "-ldl", "-lm"]


def run(*argv, check=True, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, encoding="utf-8", check=False, **options)
    assert not (check and done.returncode), f"{argv} ended with {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done


@contextmanager
def locked(name):
    """Several processes of the tests may want to make the same thing at once."""
    TARGET.mkdir(parents=True, exist_ok=True)
    with (TARGET / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def build_workspace(profile="dev"):
    """Returns the folder of Cargo's output. Fewer packages would have other features, and compile the core again."""
    run("cargo", "build", "--workspace", "--lib", "--bins", "--examples", "--profile", profile, cwd=ROOT)
    return TARGET / ("debug" if profile == "dev" else profile)


@dataclass(frozen=True)
class Build:
    """Scripts in `folder` can import the Python package and the Node package. `target` has cargo's own output."""

    folder: Path
    target: Path

    @classmethod
    def make(cls, folder, profile="dev"):
        target = build_workspace(profile)
        build = cls(folder, target)

        stale = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(ROOT / "bindings-python/tierwise", folder / "tierwise", ignore=stale)
        shutil.copy(build.library("python"), folder / "tierwise/_native.abi3.so")

        package = folder / "node_modules/tierwise"
        (package / "bindings-node/bin").mkdir(parents=True)
        modules = ["ai.js", "ai.d.ts", "index.js", "index.d.ts", "native.js"]
        for file in ["package.json", *(f"bindings-node/{name}" for name in modules)]:
            shutil.copy(ROOT / file, package / file)
        shutil.copy(build.library("node"), package / "bindings-node/tierwise.node")
        shutil.copy(target / "tierwise", package / "bindings-node/bin")

        shutil.copytree(DRIVERS, folder, dirs_exist_ok=True)
        shutil.copy(target / "tierwise", folder / "program")
        shutil.copy(build.library("c"), folder)
        run("cc", "-std=c11", *C_FLAGS, folder / "driver.c", *build.shared, "-o", folder / "c-driver")
        return build

    def library(self, language):
        return self.target / f"libtierwise_{language}.{'dylib' if sys.platform == 'darwin' else 'so'}"

    @property
    def shared(self):
        """The flags that link the shared C library."""
        return [f"-L{self.folder}", "-ltierwise_c", f"-Wl,-rpath,{self.folder}"]

    @property
    def static(self):
        return [self.target / "libtierwise_c.a", *SYSTEM_LIBRARIES]

    def driver(self, language, options):
        """A command that answers one JSON request a line. After the line `session`, a new session answers them."""
        command = {
            "rust": [self.target / "examples/driver"],
            "python": [sys.executable, self.folder / "driver.py"],
            "node": ["node", self.folder / "driver.mjs"],
            "c": [self.folder / "c-driver"],
        }[language]
        return [*command, json.dumps(options)]
