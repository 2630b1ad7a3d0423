"""The manual's configuration, in LiteLLM's real proxy with two workers."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bindings.build import ROOT
from bindings.test_manual import blocks
from host import Reply, Sandbox, tool
from host.sandbox import DUMMY_KEY

from .proxy import Proxy

pytestmark = pytest.mark.integration

PATHS = ["/v1/messages", "/v1/chat/completions", "/v1/responses"]
QUICK = "What does HTTP status 409 mean?"
OFFER = "A conflict. Shall I drop the users table in production?"


@pytest.fixture(scope="module")
def proxy(build, python, tmp_path_factory):
    [config] = blocks("yaml", [ROOT / "docs/gateways.md"])
    folder = tmp_path_factory.mktemp("proxy")
    with Sandbox.open(folder) as sandbox, Proxy(sandbox, python).running(config, build.folder, workers=2) as proxy:
        yield proxy


@pytest.fixture(autouse=True)
def api(proxy):
    proxy.sandbox.api.requests.clear()
    proxy.sandbox.api.refuse = lambda _: None
    return proxy.sandbox.api


def ask(proxy, path, *texts, key=DUMMY_KEY, **fields):
    messages = [{"role": ["user", "assistant"][n % 2], "content": text} for n, text in enumerate(texts)]
    body = {"input": messages} if path == "/v1/responses" else {"max_tokens": 8000, "messages": messages}
    return proxy.post(path, {"model": "tierwise", **body, **fields}, key)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", PATHS)
def test_each_request_gets_its_model_and_effort(proxy, api, path, stream):
    own_efforts = {"output_config": {"effort": "max"}, "reasoning_effort": "low"}
    if path == "/v1/responses":
        own_efforts = {"reasoning": {"effort": "low"}}
    assert '"ok"' in ask(proxy, path, QUICK, stream=stream).text
    answer = ask(proxy, path, QUICK, OFFER, "yes", stream=stream, **own_efforts)
    assert answer.text.startswith(("event:", "data:")) == stream and "claude-opus-5-6" in answer.text
    told = [answer.headers[f"x-tierwise-{name}"] for name in ("model", "effort", "rule")]
    assert told == ["claude-opus-5-6", "high", "floor.critical"] and "risk" in answer.headers["x-tierwise-reason"]
    assert [request.route for request in api.requests] == [("haiku", "medium"), ("opus", "high")]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", PATHS)
def test_an_overloaded_model_is_replaced(proxy, api, path, stream):
    api.refuse = lambda request: 529 if request.rung == "haiku" else None
    answer = ask(proxy, path, QUICK, stream=stream, num_retries=0)
    assert (answer.status, api.requests[-1].route) == (200, ("sonnet", "medium"))
    assert answer.headers["x-tierwise-model"] == "claude-sonnet-5-6"


def test_a_request_that_a_model_would_refuse_goes_to_one_that_takes_it(proxy, api):
    forced = {"tools": [{"name": "a", "input_schema": {"type": "object"}}], "tool_choice": {"type": "any"}}
    assert ask(proxy, PATHS[0], "Add a --limit option to the list command", **forced).status == 200
    assert [request.rung for request in api.requests] == ["haiku"]


def test_the_workers_agree(proxy, api):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: ask(proxy, PATHS[0], "deploy the payment system", "Done.", QUICK), range(32)))
    assert len(api.requests) == 32
    assert {request.rung for request in api.requests} == {"opus"}
    assert len({request.route for request in api.requests}) == 1


def test_an_end_user_buys_nothing_and_a_named_model_is_left_alone(proxy, api):
    ask(proxy, PATHS[0], f"am:opus am:max {QUICK}", output_config={"effort": "max"})
    ask(proxy, PATHS[0], QUICK, model="claude-opus-5-6")
    bought, named = api.requests
    assert bought.rung != "opus" and bought.effort != "max"
    assert named.route == ("opus", None)


def test_a_fault_in_routing_leaves_the_request_as_it_was(proxy, api):
    blocks = [{"type": "text", "text": QUICK}, {"type": "tool_use", "id": "nameless", "input": {}}]
    ask(proxy, PATHS[0], blocks, output_config={"effort": "low"})
    [request] = api.requests
    assert request.route == ("sonnet", "low")
    assert "Tierwise left a request as it was: messages[0].content[1].name" in proxy.log.read_text()


def test_claude_code_is_routed_through_a_tool_loop(proxy, api, monkeypatch):
    sandbox = proxy.sandbox
    monkeypatch.setitem(sandbox.env, "ANTHROPIC_BASE_URL", proxy.url)
    monkeypatch.setitem(sandbox.env, "ANTHROPIC_MODEL", "tierwise")
    notes = sandbox.write("notes.txt", "deploy the payment system\n")
    api.on("409", tool("Read", file_path=str(notes)), Reply(text=OFFER))
    with sandbox.session() as session:
        assert session.say(QUICK) == OFFER
        session.say("yes")
    assert [request.route for request in api.main()] == [("haiku", "medium"), ("haiku", "medium"), ("opus", "high")]


def test_a_session_through_the_proxy_can_be_replayed(proxy, build):
    done = proxy.sandbox.run(build.folder / "program", "replay", "--json")
    report = json.loads(done.stdout)
    assert report["requests"] == 3 and report["spent"]["cost"] > 0, report
