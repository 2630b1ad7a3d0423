"""Runs the real Claude Code, as pinned in tools/package.json, against a mock API in a scratch home.

def test_greeting(sandbox):
    sandbox.api.on("hello", Reply(text="hi"))
    with sandbox.session() as session:
        assert session.say("hello") == "hi"
    assert sandbox.api.main()[0].rung == "opus"
"""

from .mock_api import MockApi, Reply, Request, tool
from .programs import ROOT, claude_program, tierwise_program
from .sandbox import Sandbox
from .session import Session
from .terminal import Terminal

__all__ = [
    "ROOT",
    "MockApi",
    "Reply",
    "Request",
    "Sandbox",
    "Session",
    "Terminal",
    "claude_program",
    "tierwise_program",
    "tool",
]
