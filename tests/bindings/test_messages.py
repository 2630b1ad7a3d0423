"""The shared cases, retold as conversations, get the routes that they get in a session."""

import json
from collections import Counter

import pytest

from .languages import cases_by_flags, everywhere

FOR_MESSAGES = {"session_model", "available", "verdict", "files", "cwd", "unknowns", "role", "plan_mode"}
FOR_CACHES = {"now", "context_tokens", "cache_ttl"}
ROUTE = ["model", "model_id", "effort", "minimum", "risk", "risks"]
BYTES_PER_TOKEN = 3
WARM_SECONDS = 300


def anthropic_round(event):
    call = {"type": "tool_use", "id": "t", "name": event["tool"], "input": event["input"]}
    result = {"type": "tool_result", "tool_use_id": "t", "content": event.get("output", "")}
    return [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{**result, "is_error": event.get("failed", False)}]},
    ]


def openai_round(event):
    call = {"id": "t", "type": "function", "function": {"name": event["tool"], "arguments": json.dumps(event["input"])}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "t", "content": event.get("output", "")},
    ]


class Retelling:
    """One case, in a session and as a conversation. Each step answers whether a conversation can show it."""

    def __init__(self, ask, tool_round):
        self.ask, self.tool_round = ask, tool_round
        self.state, self.messages, self.fields = None, [], {}
        self.used_at, self.has_cache = 0, False

    def in_session(self, request):
        answer = self.ask({**request, "state": self.state})
        self.state = answer["state"]
        return {**answer, "state": None}

    def from_messages(self):
        return {**self.ask({"op": "route", "messages": self.messages, "commands": True, **self.fields}), "state": None}

    def route(self, send):
        # The judges' replies are in no conversation, nor are an earlier prompt's fields, nor is a break.
        is_cold = self.has_cache and send.get("now", 0) - self.used_at >= WARM_SECONDS
        if send.keys() - {"prompt", "last_reply"} - FOR_MESSAGES - FOR_CACHES or self.fields or is_cold:
            return False
        if "last_reply" in send:
            self.messages.append({"role": "assistant", "content": send["last_reply"]})
        self.messages.append({"role": "user", "content": [{"type": "text", "text": send["prompt"]}]})
        self.fields = {name: send[name] for name in send.keys() & FOR_MESSAGES}
        answer = self.from_messages()
        like_gateway = {"host": {"agents": False, "judges": False, "direct": True}, "now": None, "cache_ttl": "5m"}
        expected = self.in_session({"op": "route", **send, **like_gateway})
        for name in ROUTE if expected["unchanged"] else [*ROUTE, "held", "tier", "kind", "rule"]:
            assert answer[name] == expected[name], name
        return True

    def tool(self, send):
        # OpenAI's shape has no mark for a call that failed.
        if send["event"].get("failed") and self.tool_round is openai_round:
            return False
        observed = self.in_session(send)
        self.messages += self.tool_round(send["event"])
        answer = self.from_messages()
        assert (answer["model"], answer["effort"]) == (observed["model"], observed["effort"])
        return True

    def stop(self, send):
        self.messages.append({"role": "assistant", "content": send["event"].get("last_reply", "Done.")})
        # A gateway can neither send the model back nor start an agent.
        return not any(action["type"] in ("send_back", "spawn") for action in self.in_session(send)["actions"])

    def usage(self, send):
        self.in_session(send)
        event = send["event"]
        tokens = sum(event.get(name, 0) for name in ("input", "cache_read", "cache_write", "output"))
        self.messages.append({"role": "system", "content": "x" * BYTES_PER_TOKEN * tokens})
        self.messages.append({"role": "assistant", "content": []})
        self.used_at, self.has_cache = event.get("at", 0), True
        return True


@pytest.mark.parametrize("tool_round", [anthropic_round, openai_round])
def test_shared_cases_get_the_same_route_from_their_messages(build, subtests, tool_round):
    """A case counts up to its first step that no conversation shows, such as a pin, a guard or a spawn."""
    shown = Counter()
    for same_flags, cases in cases_by_flags():
        with everywhere(build, same_flags) as ask:
            for case in cases:
                retelling = Retelling(ask, tool_round)
                with subtests.test(case["name"]):
                    for send in (step["send"] for step in case["steps"]):
                        kind = send.get("event", {}).get("type") or send.get("op", "route")
                        if kind not in ("route", "tool", "stop", "usage") or not getattr(retelling, kind)(send):
                            break
                        shown[kind] += 1
    assert shown >= Counter(route=60, tool=15, stop=4, usage=6)
