import re
import shutil

from .build import ROOT, run


def test_the_node_suite(build):
    run("node", "--test", build.folder / "node.test.mjs")


def test_the_typings_accept_good_use_and_reject_bad(build):
    flags = ["--strict", "--exactOptionalPropertyTypes", "--noEmit", "--module", "nodenext"]
    run(ROOT / "tools/node_modules/.bin/tsc", *flags, "typed-use.mts", cwd=build.folder)


def test_a_missing_addon_is_explained(build, tmp_path):
    shutil.copytree(build.folder / "node_modules/tierwise", tmp_path / "bare", ignore=shutil.ignore_patterns("*.node"))
    done = run("node", "-e", "require('./bare')", cwd=tmp_path, check=False)
    assert "addon_missing" in done.stderr
    assert "without --ignore-scripts" in done.stderr


def test_the_manual_runs(build):
    blocks = re.findall(r"```js\n(.*?)```", (ROOT / "docs/node.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    (build.folder / "manual.mjs").write_text("\n".join(blocks), encoding="utf-8")
    run("node", build.folder / "manual.mjs")
