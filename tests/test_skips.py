import shutil
import sys

import pytest

from bindings.build import ROOT, run


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(): pytest.skip('needs a tool')",
        "@pytest.mark.skipif(True, reason='needs a tool')\ndef test_it(): pass",
        "pytest.importorskip('absent', reason='needs a tool')",
    ],
    ids=["call", "mark", "module"],
)
def test_a_skip_fails_only_when_skips_are_forbidden(tmp_path, source):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(f"import pytest\n{source}\n")
    (tmp_path / "test_another.py").write_text("def test_another(): pass\n")
    command, env = [sys.executable, "-m", "pytest"], {"PYTHONPATH": str(ROOT / "tests")}
    assert "1 skipped" in run(*command, cwd=tmp_path, env=env).stdout
    forbidden = run(*command, cwd=tmp_path, env={**env, "NO_SKIPS": "1"}, check=False)
    assert forbidden.returncode and "NO_SKIPS is set. Skipped: needs a tool" in forbidden.stdout
