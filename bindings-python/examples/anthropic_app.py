"""Sends each argument as one prompt of a conversation on the `anthropic` SDK, on the route that Tierwise picks."""

import sys
from typing import Any

import anthropic

import tierwise

client = anthropic.Anthropic()
session = tierwise.Router.load().session(judge=client.messages.create)
messages: list[Any] = []
for prompt in sys.argv[1:]:
    route = session.route(prompt)
    messages.append({"role": "user", "content": route.get("prompt") or prompt})
    effort: Any = {"effort": route["effort"]} if route["effort"] else anthropic.omit
    model = route["model_id"] or "claude-sonnet-5-6"
    response = client.messages.create(model=model, output_config=effort, messages=messages, max_tokens=16_000)
    session.record(response)
    messages.append({"role": "assistant", "content": response.content})
    print(*(block.text for block in response.content if block.type == "text"))
