"""No public name of a release disappears."""

import shutil
from dataclasses import replace

import pytest

from bindings.build import run

from . import names

SCHEMA = "docs/wire.schema.json"


@pytest.mark.release
@pytest.mark.parametrize("reader", names.READERS)
def test_every_name_is_still_there(reader, release, today, tmp_path):
    assert names.lost(reader, release, today, tmp_path) == []


@pytest.mark.release
def test_the_rust_interface_only_grows(release, today):
    crates = ["--package", "tierwise", "--package", "tierwise-store"]
    # Without a release type, a version number under 1 would be allowed to break anything by moving on.
    run("cargo", "semver-checks", *crates, "--baseline-root", release.root, "--release-type", "minor", cwd=today.root)


@pytest.mark.parametrize(
    ("reader", "file", "word", "name"),
    [
        (names.wire_fields, SCHEMA, '"plan_mode"', "request[route].plan_mode"),
        (names.wire_fields, SCHEMA, '"send_back"', "answer to observe.actions.*[send_back].message"),
        (names.wire_fields, SCHEMA, '"xhigh"', "answer to route.effort = xhigh"),
        (names.wire_fields, SCHEMA, '"too_large"', "refusal.error.code = too_large"),
        (names.configuration_keys, SCHEMA, '"return_weight"', "config.switch.return_weight"),
        (names.rule_ids, "docs/rules.md", "`floor.critical`", "floor.critical"),
        (names.lint_ids, "docs/subagents.md", "`key.repeated`", "key.repeated"),
        (names.c_symbols, "include/tierwise.h", "STORAGE = 7", "TIERWISE_STORAGE = 7"),
        (names.c_symbols, "include/tierwise.h", "name(int", "const char *tierwise_status_name(int );"),
        (names.python_names, "bindings-python/tierwise/_native.pyi", "config_file", "tierwise.hook(config_file=)"),
        (names.python_names, "bindings-python/tierwise/_types.py", "held:", "tierwise.Decision.held"),
        (names.node_names, "bindings-node/index.d.ts", "callJson", "Router.callJson"),
    ],
)
def test_a_name_that_changes_in_a_file_is_noticed(reader, file, word, name, today, tmp_path):
    changed = replace(today, root=tmp_path / "source")
    for folder in "docs", "include", "core/src", "bindings-python/tierwise", "bindings-node":
        shutil.copytree(today.root / folder, changed.root / folder)
    (changed.root / file).write_text(today.read(file).replace(word, f"{word[0]}x{word[1:]}"), encoding="utf-8")
    assert name in names.lost(reader, today, changed, tmp_path)


@pytest.mark.parametrize(
    ("reader", "word", "name"),
    [
        (names.commands_and_flags, "--allow", "tierwise agents lint --allow VALUE"),
        (names.commands_and_flags, "  gaps ", "tierwise gaps"),
        (names.pipe_fields, "aliased", "answer.stored.aliased"),
        (names.printed_fields, "always_opus", "stats.routed.always_opus"),
        (names.configuration_keys, "claude-haiku-4-5", "catalogue.models.claude-haiku-4-5"),
    ],
)
def test_a_name_that_the_program_stops_printing_is_noticed(reader, word, name, today, tmp_path):
    changed = replace(today, program=tmp_path / "program")
    changed.program.write_text(f"#!/bin/sh\n'{today.program}' \"$@\" | {shutil.which('sed')} 's/{word}/   /g'\n")
    changed.program.chmod(0o755)
    assert name in names.lost(reader, today, changed, tmp_path)
