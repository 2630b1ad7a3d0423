"""A scripted stand-in for the Messages API. It refuses what the service documents as a 400, and models no cache."""

import base64
import json
import re
import socket
import struct
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

from .service_rules import objection, signature

Json = dict[str, Any]

USAGE = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
ERRORS = {
    400: "invalid_request_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
RUNGS = ("haiku", "sonnet", "opus", "fable")


@dataclass(frozen=True)
class Reply:
    """One answer: text or tool calls, or an HTTP error. It is held back until `after` is set, if there is one."""

    text: str = "ok"
    tools: Sequence[Json] = ()
    usage: Mapping[str, int] = field(default_factory=dict)
    status: int = 200
    stop: str | None = None
    """The stop reason, if it is not the usual one."""
    model: str | None = None
    """The model that answers, if it is not the one that was asked for."""
    thinks: bool = False
    """Whether it opens with a signed thinking block, where the request lets the model think."""
    after: threading.Event | None = None


def tool(name: str, /, **arguments: object) -> Reply:
    """A reply that calls one tool."""
    return Reply(tools=[{"name": name, "input": arguments}])


@dataclass(frozen=True)
class Request:
    """A request as the API received it."""

    body: Json
    agent: str | None
    """The id of the subagent that made it."""
    at: float
    betas: str

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def rung(self) -> str:
        return next((rung for rung in RUNGS if rung in self.model), self.model)

    @property
    def effort(self) -> str | None:
        """The effort in force: that of the newest message that sets one, or else the request's own."""
        configs = [part.get("output_config", {}) for part in [self.body, *self.body["messages"]]]
        return next((str(config["effort"]) for config in reversed(configs) if "effort" in config), None)

    @property
    def route(self) -> tuple[str, str | None]:
        return self.rung, self.effort

    @property
    def system(self) -> str:
        return "\n".join(_texts(self.body.get("system", "")))

    @property
    def text(self) -> str:
        """Every message and tool result."""
        return "\n".join(text for message in self.body["messages"] for text in _texts(message["content"]))

    @property
    def news(self) -> str:
        """The messages and tool results since the last reply."""
        messages = self.body["messages"]
        start = max((n + 1 for n, message in enumerate(messages) if message["role"] == "assistant"), default=0)
        return "\n".join(text for message in messages[start:] for text in _texts(message["content"]))


def _texts(content: str | list[Json]) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [text for block in content for text in _texts(block.get("text") or block.get("content") or [])]


class MockApi(ThreadingHTTPServer):
    """Serves on a socket that already listens, and keeps every request. Whatever no script covers gets "ok"."""

    def __init__(self, listener: socket.socket) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = "http://{}:{}".format(*listener.getsockname())
        self.requests: list[Request] = []
        self.refuse: Callable[[Request], int | Reply | None] = lambda _: None
        """Gives the HTTP error for a request, or another reply, whatever the scripts say."""
        self.objections: list[str] = []
        """Why the service would have refused a request, for each that it would have."""
        self._scripts: dict[str, Sequence[Reply]] = {}
        self._by_system: dict[str, Reply] = {}
        self._arrival = threading.Condition()

    def on(self, text: str, *replies: Reply) -> None:
        """Scripts the replies to a user message that holds `text`. The newest message wins, then the newest script."""
        self._scripts.pop(text, None)
        self._scripts[text] = replies

    def on_system(self, text: str, reply: Reply) -> None:
        """Scripts the reply to a call with no tools, such as a judge's, whose system prompt holds `text`."""
        self._by_system[text] = reply

    def main(self) -> list[Request]:
        """The requests of the main conversation."""
        return [request for request in self.requests if request.body.get("tools") and not request.agent]

    def agents(self) -> list[list[Request]]:
        """The requests of each subagent, in the order in which they started."""
        ids = dict.fromkeys(request.agent for request in self.requests if request.agent)
        return [[request for request in self.requests if request.agent == agent] for agent in ids]

    def calls(self) -> list[Request]:
        """The calls with no tools, which belong to no conversation."""
        return [request for request in self.requests if not request.body.get("tools") and not request.agent]

    def wait_for(self, text: str, count: int = 1, timeout: float = 60) -> None:
        """Waits until `count` requests hold `text`."""
        with self._arrival:
            if not self._arrival.wait_for(lambda: sum(text in seen.text for seen in self.requests) >= count, timeout):
                raise TimeoutError(f"fewer than {count} requests hold {text!r}")

    def answer(self, request: Request) -> tuple[int, Reply]:
        """Records a request, and returns its number and its reply."""
        with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()
            return len(self.requests), self._scripted(request)

    def _scripted(self, request: Request) -> Reply:
        if fault := objection(request.body, request.betas):
            self.objections.append(f"{request.model}: {fault}")
            return Reply(fault, status=400)
        if refusal := self.refuse(request):
            return refusal if isinstance(refusal, Reply) else Reply("from the mock", status=refusal)
        if not request.body.get("tools") and not request.agent:
            return next((reply for text, reply in self._by_system.items() if text in request.system), Reply())
        step = 0
        for message in reversed(request.body["messages"]):
            step += message["role"] == "assistant"
            said = "\n".join(_texts(message["content"])) if message["role"] == "user" else ""
            for text, replies in reversed(self._scripts.items()):
                if text in said:
                    return replies[step] if step < len(replies) else Reply()
        return Reply()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A client may hang up on a reply that is held back.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps the test output clean."""

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        bedrock = re.fullmatch(r"/model/([^/]+)/invoke(-with-response-stream)?", self.path)
        if bedrock:
            body |= {"model": unquote(bedrock[1]), "stream": bool(bedrock[2])}
        elif self.path.split("?")[0] != "/v1/messages":
            return self._fail(404, "no such path")
        agent, betas = self.headers.get("x-claude-code-agent-id"), self.headers.get("anthropic-beta", "")
        betas = ",".join(body.get("anthropic_beta", [betas]))
        number, reply = self.server.answer(Request(body, agent, time.monotonic(), betas))
        if reply.after:
            reply.after.wait()
        if reply.status != 200:
            return self._fail(reply.status, reply.text)
        message = _message(reply, body, number)
        if not body.get("stream"):
            return self._send(200, json.dumps(message))
        events = [(kind, json.dumps({"type": kind, **data})) for kind, data in _events(message)]
        if bedrock:
            return self._send(200, b"".join(_frame(data) for _, data in events), "application/vnd.amazon.eventstream")
        return self._send(
            200, "".join(f"event: {kind}\ndata: {data}\n\n" for kind, data in events), "text/event-stream"
        )

    def _fail(self, status: int, message: str) -> None:
        error = {"type": ERRORS.get(status, "api_error"), "message": message}
        self._send(status, json.dumps({"type": "error", "error": error}))

    def _send(self, status: int, content: str | bytes, kind: str = "application/json") -> None:
        data = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _message(reply: Reply, body: Json, number: int) -> Json:
    calls = [{"type": "tool_use", "id": f"toolu_{number}_{n}", **call} for n, call in enumerate(reply.tools)]
    may_think = body.get("thinking", {}).get("type") in ("adaptive", "enabled")
    thought = (
        [{"type": "thinking", "thinking": "Hm.", "signature": signature(body)}] if reply.thinks and may_think else []
    )
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": reply.model or body["model"],
        "content": thought + (calls or [{"type": "text", "text": reply.text}] * bool(reply.text)),
        "stop_reason": reply.stop or ("tool_use" if calls else "end_turn"),
        "stop_details": {"type": "refusal", "category": "cyber"} if reply.stop == "refusal" else None,
        "stop_sequence": None,
        "usage": {**USAGE, **reply.usage},
    }


def _events(message: Json) -> Iterator[tuple[str, Json]]:
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None, "stop_details": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "thinking":
            empty, delta = {**block, "signature": ""}, {"type": "signature_delta", "signature": block["signature"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": empty}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = {key: message[key] for key in ("stop_reason", "stop_details", "stop_sequence")}
    yield "message_delta", {"delta": ending, "usage": message["usage"]}
    yield "message_stop", {}


def _frame(event: str) -> bytes:
    """An event as AWS streams it: two lengths, string headers and a payload, with a checksum after each half."""
    fields = {b":message-type": b"event", b":event-type": b"chunk", b":content-type": b"application/json"}
    headers = b"".join(bytes([len(key)]) + key + struct.pack(">BH", 7, len(it)) + it for key, it in fields.items())
    payload = json.dumps({"bytes": base64.b64encode(event.encode()).decode()}).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
