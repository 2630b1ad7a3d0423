"""The Python examples of the Agent SDK page, against the mock API."""

import pytest

from bindings.build import ROOT
from bindings.test_manual import blocks
from host import Reply

pytestmark = pytest.mark.integration

EXAMPLES = ROOT / "bindings-python/examples"
PROMPTS = ["What does HTTP status 409 mean?", "yes", "am:sonnet am:low thanks"]
OFFER = Reply(text="A conflict. Shall I drop the users table in production?")


@pytest.fixture(autouse=True)
def installed(build, sandbox):
    sandbox.env["PYTHONPATH"] = str(build.folder)
    sandbox.link("tierwise", build.folder / "program")


def test_the_agent_sdk_example_routes_and_logs(python, sandbox):
    sandbox.api.on("409", OFFER)
    sandbox.run(python, EXAMPLES / "agent_sdk.py", *PROMPTS)
    first, second, third = sandbox.api.main()
    assert (first.rung, second.route, third.route) == ("haiku", ("opus", "high"), ("sonnet", "low"))
    assert "3 prompts" in sandbox.run("tierwise", "stats").stdout


def test_the_anthropic_example_asks_the_judges_and_keeps_the_reply(python, sandbox):
    sandbox.env["TIERWISE_JUDGES"] = "always"
    sandbox.env["TIERWISE_JUDGE_DEADLINE_MS"] = "60000"
    sandbox.api.on_system("", OFFER)
    sandbox.run(python, EXAMPLES / "anthropic_app.py", *PROMPTS)
    first, second, third = (request for request in sandbox.api.requests if not request.system)
    assert (first.rung, second.route, third.route) == ("haiku", ("opus", "high"), ("sonnet", "low"))
    assert "am:sonnet" not in third.text
    assert [request.route for request in sandbox.api.requests if request.system][:2] == [("haiku", "low")] * 2


def test_the_pages_python_runs(python, sandbox):
    for block in blocks("python", [ROOT / "docs/agent-sdk.md"]):
        sandbox.run(python, "-c", block)
    assert (sandbox.api.main()[0].rung, sandbox.api.requests[-1].route) == ("haiku", ("opus", "high"))


def test_the_sdks_async_client_judges_and_its_objects_are_messages(python, sandbox):
    sandbox.api.on_system("", Reply(text='{"tier": "T4", "kind": "design"}'))
    script = """
import asyncio, anthropic, tierwise
client = anthropic.AsyncAnthropic()
router = tierwise.Router(config={"judges": "always", "judge_deadline_ms": 60_000})
print(asyncio.run(router.session(judge=client.messages.create).route_async("tidy the list command"))["model"])
offer = anthropic.types.TextBlock(type="text", text="Shall I drop the users table in production?")
print(router.route(messages=[{"role": "assistant", "content": [offer]}, {"role": "user", "content": "yes"}])["model"])
"""
    assert sandbox.run(python, "-c", script).stdout.split() == ["opus", "opus"]
