"""Each adapter in its real framework, and a loop of one's own, against the mock API."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from bindings.build import ROOT
from bindings.test_manual import blocks
from host import Reply, tool

from .proxy import OFFLINE

pytestmark = pytest.mark.integration

APPS = Path(__file__).with_name("apps")
PAGE = [ROOT / "docs/frameworks.md"]
QUICK, EDIT = "What does HTTP status 409 mean?", "Add a --limit option to the list command"
MIGRATION = tool("write_file", path="db/migrations/4.sql", content="ALTER TABLE orders DROP COLUMN total;")
HAIKU, SONNET, OPUS = ("haiku", "medium"), ("sonnet", "high"), ("opus", "high")
# Each has the prompts, the routes of their requests, and the last reply.
STORIES = [
    ([QUICK.replace("409", "410"), "yes"], [HAIKU, OPUS], "ok"),
    (["rename foo to bar"], [("haiku", "high"), ("opus", "medium")], "Renamed."),
    ([EDIT, QUICK], [SONNET, SONNET], "ok"),
    ([QUICK.replace("409", "503")], [HAIKU, ("sonnet", "medium")], "ok"),
    ([QUICK.replace("409", "422")], [HAIKU], "status 400"),
]


@pytest.fixture(autouse=True)
def installed(build, sandbox):
    sandbox.env |= {"PYTHONPATH": str(build.folder), "OPENAI_AGENTS_DISABLE_TRACING": "1", **OFFLINE}
    sandbox.env["ANTHROPIC_API_BASE"] = sandbox.api.url


@pytest.fixture
def node(build, sandbox):
    """Runs a script beside the Node package and the Vercel AI SDK."""
    modules = sandbox.project / "node_modules"
    shutil.copytree(build.folder / "node_modules", modules)
    for name in "ai", "@ai-sdk":
        (modules / name).symlink_to(ROOT / "tools/node_modules" / name)

    def run(script, **options):
        sandbox.env["ANTHROPIC_BASE_URL"] = sandbox.api.url + "/v1"
        return sandbox.run("node", sandbox.write("app.mjs", script), **options)

    return run


@pytest.mark.parametrize("app", ["langchain_app", "pydantic_app", "agents_app", "vercel_app"])
def test_an_agent_is_routed_through_its_turns_loops_and_failures(python, sandbox, node, app):
    api = sandbox.api
    api.on("410", Reply(text="A conflict. Shall I drop the users table in production?"))
    api.on("rename foo", MIGRATION, Reply(text="Renamed."))
    api.on(EDIT, Reply(usage={"cache_read_input_tokens": 200_000, "cache_creation_input_tokens": 100_000}))
    api.refuse = lambda it: 400 if "422" in it.text else 529 if "503" in it.text and it.rung == "haiku" else None

    asked = json.dumps([(prompts, stream) for stream in (False, True) for prompts, _, _ in STORIES])
    if app == "vercel_app":
        done = node((APPS / "vercel_app.mjs").read_text(), input=asked)
    else:
        done = sandbox.run(python, APPS / "main.py", app, input=asked)
    expected = [route for _, routes, _ in STORIES for route in routes]
    assert [request.route for request in api.requests] == expected * 2, str([it.route for it in api.requests])
    replies = [reply for *_, reply in STORIES]
    assert [line for line in done.stdout.splitlines() if line in replies] == replies * 2


def test_the_pages_examples_run(python, sandbox, node):
    sandbox.run(python, "-c", "\n".join(blocks("python", PAGE)))
    node(*blocks("js", PAGE))
    assert [request.route for request in sandbox.api.requests] == [OPUS] * 4


def test_a_session_records_a_step_of_the_vercel_ai_sdk_and_judges_through_another_api(sandbox, node):
    sandbox.api.on_system("", Reply(text="Shall I drop the users table in production?"))
    script = """
import { anthropic } from "@ai-sdk/anthropic";
import { generateText } from "ai";
import { Router } from "tierwise";
const judge = (call) => (console.log(call.messages[0].role), "{}");
const session = new Router({ config: { judges: "always" } }).session({ judge, judge_api: "chat" });
const prompt = [{ type: "text", text: "hello", at: new Date() }, { type: "image", image: new Uint8Array(9) }];
session.route({ messages: [{ role: "user", content: prompt }] });
const { steps } = await generateText({ model: anthropic("claude-haiku-5-5"), prompt: "hello" });
session.record(steps[0]);
console.log(session.route("yes").model);
"""
    assert node(script).stdout.split() == ["system"] * 4 + ["opus"]


def test_a_framework_is_loaded_only_when_its_adapter_is(python, sandbox):
    script = "import sys, tierwise; tierwise.Router().session().route('hi'); print(*sys.modules)"
    assert not {"langchain", "pydantic_ai", "agents", "litellm"} & set(sandbox.run(python, "-c", script).stdout.split())


def test_the_loop_guards_sends_back_and_falls_back(python, sandbox):
    api = sandbox.api
    sandbox.env["TIERWISE_JUDGES"] = "never"
    sandbox.link("python3", Path(sys.executable))
    sandbox.write("test_a.py", "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n")
    edit, push = tool("Bash", command="echo 'bar = 1' > a.py"), tool("Bash", command="git push --force origin main")
    api.on("rename foo", edit, push, Reply(text="Done."))
    api.on("Tierwise: No test", tool("Bash", command="python3 -m unittest"), Reply(text="Checked."))
    api.refuse = lambda it: 404 if it.rung == "haiku" else None
    done = sandbox.run(python, ROOT / "bindings-python/examples/agent_loop.py", "rename foo to bar")
    assert done.stdout == "Checked. [verified]\n"
    assert [request.rung for request in api.requests] == ["haiku", "sonnet", "sonnet", "opus", "opus", "opus"]
    assert api.requests[-1].effort == "high"


def test_judges_go_through_openais_client_and_the_session_can_be_pickled(python, sandbox):
    script = """
import json, pickle, threading, openai, tierwise
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        text = '{"tier": "T4", "kind": "design"}'
        usage = dict.fromkeys(["prompt_tokens", "completion_tokens", "input_tokens", "output_tokens"], 1)
        if "input" in body:
            content = [{"type": "output_text", "text": text}]
            reply = {"output": [{"type": "message", "role": "assistant", "content": content}]}
        else:
            reply = {"choices": [{"message": {"role": "assistant", "content": text}}]}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"model": body["model"], "usage": usage, **reply}).encode())

server = HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
client = openai.OpenAI(api_key="dummy", base_url=f"http://127.0.0.1:{server.server_port}")
router = tierwise.Router(config={"judges": "always", "judge_deadline_ms": 60_000})
for judge in client.chat.completions.create, client.responses.create:
    session = pickle.loads(pickle.dumps(router.session(judge=judge)))
    assert session.judge is None
    session.judge = judge
    print(session.route("tidy the list command")["model"], session.warnings)
"""
    assert sandbox.run(python, "-c", script).stdout == "opus []\n" * 2
