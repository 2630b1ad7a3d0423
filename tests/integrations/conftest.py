import pytest

from bindings.conftest import build  # noqa: F401 - a fixture

from .packages import python_with_packages


@pytest.fixture(scope="session")
def python():
    return python_with_packages()
