"""Hooks that fail a skipped test when NO_SKIPS is set, as it is in CI. The Rust tests read the same variable."""

import os

import pytest


def fail_if_skipped(report):
    if report.skipped and "NO_SKIPS" in os.environ and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"NO_SKIPS is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
