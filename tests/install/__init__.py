"""Each way to install, run for real outside the checkout."""

import pytest

pytest.register_assert_rewrite("install.checks")
