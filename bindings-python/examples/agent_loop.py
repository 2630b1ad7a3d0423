"""An agent with a shell, on the `anthropic` SDK. Tierwise routes it, guards it, sends it back and falls back."""

import subprocess
import sys
from typing import Any

import anthropic

import tierwise

OWN_MODEL = "claude-sonnet-5-6"
TOOLS: Any = [{"name": "Bash", "input_schema": {"type": "object", "properties": {"command": {"type": "string"}}}}]

client = anthropic.Anthropic()
session = tierwise.Router.load().session(judge=client.messages.create)


def run(call: Any) -> dict[str, Any]:
    ruling = session.guard(call.name, call.input)
    if ruling["verdict"] == "pass":
        done = subprocess.run(call.input["command"], shell=True, capture_output=True, text=True, check=False)
        output, failed = done.stdout + done.stderr, done.returncode != 0
    else:
        output, failed = " ".join(reason["text"] for reason in ruling["reasons"]), True
    return {"type": "tool_result", "tool_use_id": call.id, "content": output, "is_error": failed}


messages: list[Any] = [{"role": "user", "content": sys.argv[1]}]
while True:
    route = session.route(messages=messages, tools=TOOLS, session_model=OWN_MODEL)
    effort: Any = {"effort": route["effort"]} if route["effort"] else anthropic.omit
    try:
        response = client.messages.create(
            model=route["model_id"] or OWN_MODEL,
            output_config=effort,
            messages=messages,
            tools=TOOLS,
            max_tokens=16_000,
        )
    except anthropic.APIStatusError as error:
        if session.fall_back(error.status_code):
            continue
        raise
    step = session.record(response)
    messages.append({"role": "assistant", "content": response.content})
    results = [run(block) for block in response.content if block.type == "tool_use"]
    send_backs = [action["message"] for action in step["actions"] if action["type"] == "send_back"]
    if not results and not send_backs:
        break
    messages.append({"role": "user", "content": results or send_backs[0]})

print(*(block.text for block in response.content if block.type == "text"), f"[{step['status']}]")
