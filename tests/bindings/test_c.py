import json
import re

import pytest

from .build import C_FLAGS, DRIVERS, ROOT, run
from .languages import read_cases

VALGRIND = ["valgrind", "-q", "--leak-check=full", "--error-exitcode=9"]


def with_and_without_valgrind(*flags):
    """Runs a test twice. `launcher` is the words that go before its program."""
    checked = pytest.param([*VALGRIND, *flags], id="valgrind", marks=pytest.mark.valgrind)
    return pytest.mark.parametrize("launcher", [pytest.param([], id="plain"), checked])


@with_and_without_valgrind()
def test_the_example_links_statically(build, launcher):
    run("cc", "-std=c99", *C_FLAGS, ROOT / "bindings-c/examples/route.c", *build.static, "-o", "route")
    lines = run(
        *launcher, "./route", "What does HTTP status 409 mean?", "deploy the payment system"
    ).stdout.splitlines()
    first, second, guard = (line for line in lines if not line.startswith(" "))
    assert "haiku" in first
    assert "opus" in second
    assert "git_write" in json.loads(guard)["classes"]


@with_and_without_valgrind()
def test_the_contract_holds(build, launcher):
    run("cc", "-std=c99", *C_FLAGS, DRIVERS / "contract.c", *build.shared, "-pthread", "-o", "contract")
    run(*launcher, "./contract")


# Naming a temporary file makes Rust's runtime keep a handle of the thread, which Valgrind calls possibly lost.
@with_and_without_valgrind("--errors-for-leak-kinds=definite,indirect")
def test_a_typed_session_holds(build, launcher):
    run("cc", "-std=c99", *C_FLAGS, DRIVERS / "session.c", *build.shared, "-o", "session")
    run(*launcher, "./session")


def test_the_session_example_builds_with_pkg_config(build, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(ROOT / "bindings-c"))
    flags = run("pkg-config", f"--define-variable=libdir={build.folder}", "--cflags", "--libs", "tierwise").stdout
    run("cc", ROOT / "bindings-c/examples/session.c", *flags.split(), f"-Wl,-rpath,{build.folder}", "-o", "session")
    route, _, _, guard, _, note, *_ = run("./session").stdout.splitlines()
    assert "sonnet" in route and "denied" in guard and "No test or build that covers" in note
    assert "soname: [libtierwise_c.so]" in run("readelf", "-d", build.library("c")).stdout


def test_the_contract_holds_from_cpp(build):
    run("c++", "-std=c++11", *C_FLAGS, "-x", "c++", DRIVERS / "contract.c", *build.shared, "-pthread", "-o", "contract")
    run("./contract")


@pytest.mark.valgrind
def test_no_operation_or_error_leaks(build):
    steps = [step for case in read_cases(ROOT / "tests/cases/wire.jsonl") for step in case["steps"]]
    requests = "".join(json.dumps({"op": "route", **step["send"]}) + "\n" for step in steps)
    assert run(*VALGRIND, *build.driver("c", {}), input=requests).stdout.count("\n") == len(steps)


@pytest.mark.parametrize(("name", "prefix"), [("ErrorCode", "TIERWISE"), ("Effort", "TIERWISE_EFFORT")])
def test_every_value_of_an_enum_that_may_grow_has_a_number(name, prefix):
    words = json.loads((ROOT / "docs/wire.schema.json").read_text(encoding="utf-8"))["$defs"][name]["enum"]
    header = (ROOT / "include/tierwise.h").read_text(encoding="utf-8")
    assert [word for word in words if not re.search(rf"{prefix}_{word.upper()} = \d", header)] == []
