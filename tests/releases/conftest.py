import pytest

from bindings.conftest import build, home  # noqa: F401 - fixtures
from integrations.conftest import python  # noqa: F401 - a fixture

from .versions import RELEASES, Release, Today


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    return Release(RELEASES[request.param])


@pytest.fixture(scope="session")
def today(build):  # noqa: F811 - the fixture above
    return Today(build.folder / "program")
