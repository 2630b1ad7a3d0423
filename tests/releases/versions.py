"""The releases, and a way to run one beside today's build."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from bindings.build import ROOT, TARGET, run

RELEASES = {
    "0.1.0": "cc265e102d477541972af1467bd41d20df902239",
}


@dataclass(frozen=True)
class Version:
    """The source of one version of Tierwise, and its program."""

    root: Path
    program: Path

    @classmethod
    def released(cls, commit):
        """Takes a commit from git's history, and builds it. Both are kept for the next run."""
        folder = TARGET / "releases" / commit
        root = folder / "source"
        if not root.exists():
            (folder / "partial").mkdir(parents=True, exist_ok=True)
            run("git", "archive", "--output", folder / "source.tar", commit, cwd=ROOT)
            run("tar", "-xf", folder / "source.tar", "-C", folder / "partial")
            (folder / "partial").rename(root)
        quickly = {**os.environ, "CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "false"}
        run("cargo", "build", "--locked", "-p", "tierwise-cli", "--target-dir", folder / "build", cwd=root, env=quickly)
        return cls(root, folder / "build/debug/tierwise")

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def run(self, home, *arguments, **options):
        """Runs the program with all of its files in `home`."""
        home.mkdir(exist_ok=True)
        scratch = {"HOME": str(home), "TIERWISE_HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / "claude")}
        return run(self.program, *arguments, cwd=home, env=scratch, **options)

    def pipe(self, home, requests):
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        return [json.loads(line) for line in self.run(home, "pipe", input=lines).stdout.split("\n")[:-1]]
