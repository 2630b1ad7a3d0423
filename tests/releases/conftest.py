import pytest

from bindings.build import ROOT
from bindings.conftest import build, home  # noqa: F401 - fixtures

from .versions import RELEASES, Version


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    return Version.released(RELEASES[request.param])


@pytest.fixture(scope="session")
def today(build):  # noqa: F811 - the fixture above
    return Version(ROOT, build.folder / "program")
