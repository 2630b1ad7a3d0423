"""Times a session beside two calls with a state, a long conversation, and the callback inside LiteLLM's proxy.

`tools/bench/run` installs the packages and calls it.

What is compared takes turns in one process, so a busy machine slows each alike. Times are medians.
"""

import importlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from host import ROOT, Sandbox
from host.sandbox import DUMMY_KEY
from integrations.packages import python_with_packages
from integrations.proxy import Proxy

HERE = Path(__file__).parent
INSTALLED = ROOT / "target/bench/installed"
PROSE = (HERE / "prompt.txt").read_text()
BATCHES, BATCH_SECONDS = 31, 0.03
RESPONSE = {
    "id": "msg_1",
    "role": "assistant",
    "model": "claude-sonnet-5-6",
    "content": [{"type": "text", "text": PROSE[:200]}],
    "stop_reason": "end_turn",
    "usage": {"input_tokens": 5, "cache_read_input_tokens": 40_000, "output_tokens": 600},
}
COMPLEXITY_ROUTER = """
  - model_name: complexity
    litellm_params:
      model: auto_router/complexity_router
      complexity_router_config:
        tiers:
          { SIMPLE: claude-haiku-5-5, MEDIUM: claude-sonnet-5-6, COMPLEX: claude-opus-5-6, REASONING: claude-opus-5-6 }

litellm_settings:"""
CLIENT = """
import http.client, json, statistics, sys, time
port, key, messages = json.load(sys.stdin)
connection = http.client.HTTPConnection("127.0.0.1", port)
times = {model: [] for model in sys.argv[1:]}
for model in sys.argv[1:] * 110:
    body = json.dumps({"model": model, "max_tokens": 8000, "messages": messages}).encode()
    start = time.perf_counter()
    connection.request("POST", "/v1/messages", body, {"content-type": "application/json", "x-api-key": key})
    response = connection.getresponse()
    text = response.read()
    times[model].append(time.perf_counter() - start)
    assert response.status == 200, text
print(json.dumps([1000 * statistics.median(taken[10:]) for taken in times.values()]))
"""


def conversation(turns: int) -> list[dict[str, str]]:
    """Prompts of 100 bytes, and replies of 600."""
    prose = PROSE * (turns + 2)
    messages = []
    for turn in range(turns):
        messages.append({"role": "user", "content": prose[100 * turn :][:100]})
        messages.append({"role": "assistant", "content": prose[100 * turn :][:600]})
    return messages[:-1]


def with_tool_rounds(turns: list[dict[str, str]]) -> list[dict[str, Any]]:
    """Before each reply, the model edits a file and runs the tests."""
    edit = {"file_path": "src/list.rs", "old_string": PROSE[:200], "new_string": PROSE[200:600]}
    rounds = [("Edit", edit, "ok"), ("Bash", {"command": "cargo test"}, "test result: ok. 3 passed; 0 failed")]
    messages: list[dict[str, Any]] = []
    for message in turns:
        for name, given, output in rounds if message["role"] == "assistant" else []:
            call = {"type": "tool_use", "id": f"call-{len(messages)}", "name": name, "input": given}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
            messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        messages.append(message)
    return messages


def microseconds(works: list[Callable[[], object]]) -> list[float]:
    def batch(work: Callable[[], object]) -> float:
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < BATCH_SECONDS:
            work()
            calls += 1
        return 1e6 * elapsed / calls

    rounds = [[batch(work) for work in works] for _ in range(BATCHES)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def from_python(tierwise: Any, given: dict[str, Any]) -> list[float]:
    router, prompt = tierwise.Router(), given["prompt"]
    session, recording, state = router.session(), router.session(), None

    def by_hand() -> None:
        nonlocal state
        state = router.route(prompt, state=state, now=time.time(), host={"judges": False})["state"]
        state = router.observe({**given["usage"], "at": time.time()}, state=state)["state"]

    return microseconds(
        [
            by_hand,
            lambda: (session.route(prompt), session.observe(given["usage"])),
            lambda: (recording.route(prompt), recording.record(RESPONSE)),
            *(lambda messages=messages: router.route(messages=messages) for messages in given["conversations"]),
        ]
    )


def table(headings: list[str], rows: dict[str, list[float]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(f'{cell:,.1f}' for cell in cells)} |", flush=True)


def calls() -> None:
    usage = {"type": "usage", "model": "claude-sonnet-5-6", "input": 5, "cache_read": 40_000, "output": 600}
    conversations = [conversation(200), conversation(2_000), with_tool_rounds(conversation(200))]
    given = {"prompt": PROSE[:100], "usage": usage, "response": RESPONSE, "conversations": conversations}
    python = from_python(importlib.import_module("tierwise"), given)
    node = json.loads(subprocess.check_output(["node", INSTALLED / "library.mjs"], input=json.dumps(given), text=True))
    headings = [
        "µs",
        "route and usage, with a state",
        "in a session",
        "with record",
        "200 turns",
        "2,000 turns",
        "200 turns with tools",
    ]
    table(headings, {"Python": python, "Node": node})


def in_the_proxy(folder: Path) -> None:
    manual = (ROOT / "docs/gateways.md").read_text().split("```yaml\n")[1].split("```")[0]
    config = manual.replace("\nlitellm_settings:", COMPLEXITY_ROUTER)
    python, rows = python_with_packages(), {}
    with Sandbox.open(folder / "sandbox") as sandbox, Proxy(sandbox, python).running(config, INSTALLED, 1) as proxy:
        for name, turns in {"1 turn": 1, "200 turns": 200}.items():
            given = json.dumps([int(proxy.port), DUMMY_KEY, conversation(turns)])
            done = sandbox.run(python, "-c", CLIENT, "claude-sonnet-5-6", "tierwise", "complexity", input=given)
            rows[name] = json.loads(done.stdout)
        assert "Tierwise left" not in proxy.log.read_text()
    table(["ms a request", "No routing", "Tierwise", "LiteLLM's complexity router"], rows)


def main() -> None:
    calls()
    with tempfile.TemporaryDirectory() as scratch:
        in_the_proxy(Path(scratch))


if __name__ == "__main__":
    main()
