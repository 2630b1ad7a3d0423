"""The README and the docs: their examples run, and their links lead somewhere."""

import json
import re
import shlex
import sys

import pytest

from .build import ROOT, run

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language, pages):
    texts = (page.read_text(encoding="utf-8") for page in pages)
    found = [block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]
    assert found
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_error_codes_are_those_of_the_wire():
    schema = json.loads((ROOT / "docs/wire.schema.json").read_text(encoding="utf-8"))
    page = (ROOT / "docs/reference/wire.md").read_text(encoding="utf-8")
    section = page.partition("## Errors")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", section, re.MULTILINE)) == {"code", *schema["$defs"]["ErrorCode"]["enum"]}


def test_the_first_prompts_get_the_routes_that_are_promised(tw):
    page = (ROOT / "docs/first-use.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(.+)` \| (haiku|sonnet|opus) (\w+) \|", page, re.MULTILINE)
    assert rows
    session = tw.Router().session()
    for prompt, model, effort in rows:
        decision = session.route(prompt)
        assert (decision["model"], decision["effort"]) == (model, effort), prompt


@pytest.mark.parametrize("text", blocks("toml", PAGES))
def test_each_configuration_loads(tw, text):
    changed, default = (tw.Router(config=config).route("hello")["config_fingerprint"] for config in (text, None))
    assert changed != default


def test_the_readme_shows_what_the_program_prints(build):
    command, _, output = blocks("console", [README])[0].partition("\n")
    assert run(build.folder / "program", *shlex.split(command.partition(" -- ")[2])).stdout == output


def test_the_readmes_scripts_run(build):
    assert run(sys.executable, "-c", blocks("python", [README])[0]).stdout == "opus high\n"
    (build.folder / "readme.mjs").write_text(blocks("js", [README])[0], encoding="utf-8")
    assert run("node", build.folder / "readme.mjs").stdout == "haiku medium\n"
