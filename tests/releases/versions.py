"""The releases, and a way to run one beside today's build. As a script, it builds their programs ahead of the tests."""

import json
import os
import shutil
from dataclasses import dataclass
from functools import cached_property

from bindings.build import ROOT, TARGET, locked, run

# Oldest first. They go by commit, since the first two are both 0.1.0.
RELEASES = {
    "cc265e1": "cc265e102d477541972af1467bd41d20df902239",
    "aace7fd": "aace7fd7580e400aef46e121e4f8a3e362f1c788",
}
FOLDER = TARGET / "releases"


class Version:
    """One version of the program, which is at `program`."""

    def run(self, home, *arguments, **options):
        """Runs the program with all of its files in `home`."""
        home.mkdir(exist_ok=True)
        scratch = {"HOME": str(home), "TIERWISE_HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / "claude")}
        return run(self.program, *arguments, cwd=home, env=scratch, **options)

    def pipe(self, home, requests):
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        return [json.loads(line) for line in self.run(home, "pipe", input=lines).stdout.split("\n")[:-1]]


class Today(Version):
    def __init__(self, program):
        self.program = program


@dataclass
class Release(Version):
    """A commit from git's history. Its source and its program are made when first used, and kept for the next run."""

    commit: str

    @cached_property
    def root(self):
        folder = FOLDER / self.commit
        with locked("release-source"):
            if not (folder / "source").exists():
                (folder / "partial").mkdir(parents=True, exist_ok=True)
                run("git", "archive", "--output", folder / "source.tar", self.commit, cwd=ROOT)
                run("tar", "-xf", folder / "source.tar", "-C", folder / "partial")
                (folder / "partial").rename(folder / "source")
        return folder / "source"

    @cached_property
    def program(self):
        program, shared = self.root.with_name("tierwise"), FOLDER / "build"
        settings = {"CARGO_TARGET_DIR": str(shared), "CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "false"}
        options = {"cwd": self.root, "env": {**os.environ, **settings}}
        with locked("release-build"):
            if not program.exists():
                # The releases share their dependencies. Cargo would take one's own crates for another's too.
                run("cargo", "clean", "-p", "tierwise", "-p", "tierwise-store", "-p", "tierwise-cli", **options)
                run("cargo", "build", "--locked", "-p", "tierwise-cli", **options)
                shutil.move(shared / "debug/tierwise", program)
        return program

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")


if __name__ == "__main__":
    for commit in RELEASES.values():
        print(Release(commit).program)
