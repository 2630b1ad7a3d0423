from collections.abc import Iterator
from pathlib import Path

import pytest

from host import Sandbox, tierwise_program
from skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401 - hooks


@pytest.fixture(scope="session")
def tierwise() -> Path:
    """The program under test."""
    return tierwise_program()


@pytest.fixture
def sandbox(tmp_path: Path) -> Iterator[Sandbox]:
    """A scratch home in which Claude Code, or any other command, reaches only a mock API."""
    with Sandbox.open(tmp_path / "sandbox") as sandbox:
        yield sandbox
