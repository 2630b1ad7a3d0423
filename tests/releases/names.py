"""Lists the public names of a version. Each reader takes the version and an empty folder, and yields lines of text."""

import ast
import json
import re
import shutil
from pathlib import Path


def wire_fields(version, _home):
    """Fields and values are named by their path from an operation, so a type may be renamed or split."""
    schema = json.loads(version.read("docs/wire.schema.json"))
    for request in schema["oneOf"]:
        yield from _schema_names(schema, request, "request", is_input=True)
    for op, answer in schema["x-answers"].items():
        yield from _schema_names(schema, answer, f"answer to {op}", is_input=False)
    yield from _schema_names(schema, schema["x-refusal"], "refusal", is_input=False)


def configuration_keys(version, home):
    schema = json.loads(version.read("docs/wire.schema.json"))
    yield from _schema_names(schema, schema["$defs"]["Config"], "config", is_input=True)
    for setting in json.loads(version.run(home, "config", "--json").stdout)["settings"]:
        # Three parts reach the id of a built-in model. Its prices may change.
        yield ".".join(setting["key"].split(".")[:3])


def _schema_names(schema, node, path, is_input):
    if isinstance(node, bool):
        return
    fields = node.get("properties", {})
    for tag in "op", "type":
        if "const" in fields.get(tag, {}):
            path += f"[{fields[tag]['const']}]"

    for value in [node["const"]] if "const" in node else node.get("enum", []):
        yield f"{path} = {value}"
    for name, field in fields.items():
        yield f"{path}.{name}"
        is_required = name in node.get("required", [])
        if is_input and not is_required:
            yield f"{path}.{name} may be left out"
        if is_required and not is_input:
            yield f"{path}.{name} is always there"
        yield from _schema_names(schema, field, f"{path}.{name}", is_input)

    if "$ref" in node:
        yield from _schema_names(schema, schema["$defs"][node["$ref"].rpartition("/")[2]], path, is_input)
    for variant in node.get("oneOf", []) + node.get("anyOf", []) + node.get("allOf", []):
        yield from _schema_names(schema, variant, path, is_input)
    for contents in "items", "additionalProperties":
        yield from _schema_names(schema, node.get(contents, False), f"{path}.*", is_input)


def pipe_fields(version, home):
    """The two things that only the pipe has, and the schema therefore lacks."""
    requests = [
        {"op": "route", "prompt": "hi", "stored": {"id": "new", "cwd": str(home), "continues": "old"}},
        {"op": "set_everywhere", "mode": "shadow", "bar": "plain"},
    ]
    for request, answer in zip(requests, version.pipe(home, requests), strict=True):
        if "error" not in answer:
            yield from _json_paths(request, request["op"])
            yield from _json_paths(answer.get("stored"), "answer.stored")


def printed_fields(version, home):
    """What `--json` prints, given something to report. `route` prints the wire's answer, which the schema has."""
    fixtures = version.root / "cli/tests/fixtures"
    shutil.copytree(fixtures / "format-1", home / "data/log")
    shutil.copytree(fixtures / "transcripts", home / "claude/projects/shop")
    (home / "claude/agents").mkdir()
    (home / "claude/agents/tuner.md").write_text("---\nname: tuner\ndescription: Tunes slow SQL queries\n---\nTune.\n")
    commands = {
        "agents lint": [],
        "agents list": [],
        "agents match": ["tune this slow SQL query"],
        "config": [],
        "doctor": ["--claude", "./absent"],
        "gaps": [],
        "learned": [],
        "replay": [],
        "stats": [],
    }
    for command, arguments in commands.items():
        output = version.run(home, *command.split(), *arguments, "--json", check=False).stdout
        yield from _json_paths(json.loads(output), command)


def _json_paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _json_paths(item, f"{path}.*")
    # The keys of a replay's `mix` are the models that were chosen, and a route may change.
    elif isinstance(value, dict) and not path.endswith(".mix"):
        for name, field in value.items():
            yield f"{path}.{name}"
            yield from _json_paths(field, f"{path}.{name}")


def rule_ids(version, _home):
    """A test of the core keeps the manual's list equal to its own. The first release had no such page."""
    if (version.root / "docs/rules.md").exists():
        return _ids_in_tables(version.read("docs/rules.md"))
    return Path(__file__).with_name("rules-0.1.0.txt").read_text(encoding="utf-8").split()


def lint_ids(version, _home):
    """An id of the agent linter counts if the manual lists it and the source has it."""
    source = "".join(version.read(file) for file in version.root.glob("*/src/**/*.rs"))
    return [rule for rule in _ids_in_tables(version.read("docs/subagents.md")) if f'"{rule}"' in source]


def _ids_in_tables(page):
    first_cells = " ".join(re.findall(r"^\|([^|]*)\|", page, re.MULTILINE))
    return re.findall(r"`(\w+\.[\w.]+)`", first_cells)


def commands_and_flags(version, home, command=()):
    text = version.run(home, *command, "--help").stdout
    name = " ".join(["tierwise", *command])
    yield name
    for short, long, value in re.findall(r"^ {2,6}(?:(-\w), )?(--[\w-]+)( <)?", text, re.MULTILINE):
        for flag in filter(None, [short, long]):
            yield f"{name} {flag} VALUE" if value else f"{name} {flag}"
    if "\nArguments:\n" in text:
        yield f"{name} ARGUMENT"
    listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for subcommand in re.findall(r"^  (\S+)", listed, re.MULTILINE):
        if subcommand != "help":
            yield from commands_and_flags(version, home, (*command, subcommand))


def c_symbols(version, _home):
    """Each function with its types, each constant with its number, and each type."""
    header = re.sub(r"^\s*(//|#).*", "", version.read("include/tierwise.h"), flags=re.MULTILINE)
    yield from re.findall(r"TIERWISE_\w+ = \d+", header)
    yield from re.findall(r"(tierwise_\w+);", header)
    for function in re.findall(r"^\w[\w *]*\([^)]*\);", header, re.MULTILINE):
        without_parameter_names = re.sub(r"\w+(?=[,)])", "", function)
        yield " ".join(without_parameter_names.split())


def python_names(version, _home):
    for file in "__init__.py", "_native.pyi", "_types.py":
        module = ast.parse(version.read(f"bindings-python/tierwise/{file}"))
        yield from _python_names(module.body, "tierwise")


def _python_names(body, scope):
    for node in body:
        match node:
            case ast.ClassDef():
                yield f"{scope}.{node.name}"
                yield from _python_names(node.body, f"{scope}.{node.name}")
            case ast.FunctionDef(name=name) if _is_public(name):
                yield f"{scope}.{name}"
                yield from (f"{scope}.{name}({argument.arg}=)" for argument in node.args.args + node.args.kwonlyargs)
                yield from (f"{scope}.{name}: {argument.arg} at {at}" for at, argument in enumerate(node.args.args))
            case ast.AnnAssign(target=ast.Name(id=name)) if _is_public(name):
                yield f"{scope}.{name}"
            case ast.ImportFrom():
                yield from (f"import {alias.name}" for alias in node.names if alias.asname == alias.name)


def _is_public(name):
    return not name.startswith("_") or name.endswith("__")


def node_names(version, _home):
    """The typings are generated, with one export or member on each line."""
    export = None
    for line in version.read("bindings-node/index.d.ts").splitlines():
        if found := re.match(r"export \w+ (\w+)", line):
            export = found[1]
            yield export
        elif found := re.match(r"  (?:readonly |static )?(\w+)\??[:(<]", line):
            yield f"{export}.{found[1]}"


READERS = [
    wire_fields,
    pipe_fields,
    printed_fields,
    configuration_keys,
    rule_ids,
    lint_ids,
    commands_and_flags,
    c_symbols,
    python_names,
    node_names,
]


def lost(reader, old, new, folder):
    """The names that the old version has and the new one lacks."""
    return sorted(set(reader(old, folder / "old")) - set(reader(new, folder / "new")))
