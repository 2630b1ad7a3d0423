"""Sends each Claude Code prompt to the cheapest model and effort that is still adequate.

>>> import tierwise
>>> tierwise.Router().route("What does HTTP status 409 mean?")["model"]
'haiku'
"""

# A hook pays for every import on every prompt, so nothing but the native module is loaded here.
from . import _native
from ._native import Router as Router
from ._native import Session as Session
from ._native import hook as hook
from ._native import run_hook as run_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._types import *  # noqa: F403 - generated, with an `__all__`
    from ._types import ErrorCode
else:
    # Type checkers read the names from the imports, which also bring the types.
    __all__ = ["Router", "Session", "TierwiseError", "hook", "plugin_path", "run_hook"]

    def __getattr__(name: str) -> object:
        """Loads the types, and with them `typing`, when the first one is asked for."""
        if name[:1].isupper():
            from . import _types

            if name in _types.__all__:
                return getattr(_types, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__version__: str = _native.VERSION


class TierwiseError(Exception):
    """A refused request, option or configuration. `code` is stable; the wording of `message` may change."""

    def __init__(self, code: "ErrorCode", message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def plugin_path() -> str:
    """The folder of Tierwise's Claude Code plugin, for the Agent SDK's `plugins` or for `claude --plugin-dir`.

    The plugin is written once to Tierwise's data folder, set up to run the program that came with this package.
    """
    from ._program import run

    return run("plugin-path")


def _attach(owner: type, name: str, method: "Any") -> None:
    """The core checks the fields, so the method takes any, and `help` shows the generated signature."""
    method.__name__, method.__qualname__ = name, f"{owner.__name__}.{name}"
    method.__text_signature__, method.__doc__ = _native._HELP[method.__qualname__]
    setattr(owner, name, method)


def _router_method(op: str) -> "Callable[..., object]":
    def method(self: Router, /, *values: object, **fields: object) -> object:
        return self._call(op, values, fields)

    return method


def _call_in_turn(session: Session, op: str, values: tuple[object, ...], fields: dict[str, object]) -> "dict[str, Any]":
    """Makes a call, after any late judges have had their say."""
    if session._late_judges is not None:
        from ._judges import report_late

        report_late(session, is_needed=op not in ("observe", "record", "fall_back"))
    return session._call(op, values, fields, _judge_api(session))


def _judge_api(session: Session) -> "str | None":
    if session.judge is None:
        return None
    from ._judges import api_of

    return session.judge_api or api_of(session.judge)


def _session_method(op: str) -> "Callable[..., object]":
    def method(self: Session, /, *values: object, **fields: object) -> object:
        reply = _call_in_turn(self, op, values, fields)
        if "calls" not in reply:
            return reply
        from ._judges import ask, ask_late

        if "decision" in reply:
            self._late_judges = ask_late(self, reply["calls"], reply["deadline_ms"])
            return reply["decision"]
        return self._call(op, values, {**fields, "judge_replies": ask(self, **reply)}, _judge_api(self))

    return method


async def _route_async(self: Session, /, *values: object, **fields: object) -> object:
    await _wait_for_judges(self)
    reply = self._call("route", values, fields, _judge_api(self))
    if "calls" not in reply:
        return reply
    import asyncio

    from ._judges import ask_async

    asking = ask_async(self, reply["calls"], reply["deadline_ms"])
    if "decision" in reply:
        self._late_judges = asyncio.create_task(asking)
        return reply["decision"]
    return self._call("route", values, {**fields, "judge_replies": await asking}, _judge_api(self))


async def _wait_for_judges(self: Session, /) -> object:
    if self._late_judges is None:
        return None
    import asyncio

    from ._judges import report_late

    await asyncio.wait([asyncio.wrap_future(self._late_judges)])
    return report_late(self, is_needed=True)


def _session(
    self: Router, /, id: str | None = None, *, judge: "Any" = None, judge_api: "Any" = None, **options: "Any"
) -> Session:
    if judge is not None and not callable(judge):
        raise TypeError("judge: expected a callable")
    session = Session(self, id=id, **options)
    session.judge, session.judge_api = judge, judge_api
    return session


def _picklable(self: Session, /) -> dict[str, object]:
    """An SDK's client holds locks and a key, so a judge that is its method stays behind."""
    import pickle

    kept = {name: value for name, value in vars(self).items() if name != "_late_judges"}
    try:
        pickle.dumps(self.judge)
    except (TypeError, AttributeError, pickle.PicklingError):
        kept["judge"] = None
    return kept


def _fall_back(self: Session, /, status: int | None = None) -> object:
    return _call_in_turn(self, "fall_back", (), {"status": status})


def _record(self: Session, /, response: object) -> object:
    return _call_in_turn(self, "record", (), {"response": response})


for _op, _summary, _positional in _native.OPERATIONS:
    _attach(Router, _op, _router_method(_op))
    if f"Session.{_op}" in _native._HELP:
        _attach(Session, _op, _session_method(_op))
_attach(Router, "session", _session)
_attach(Session, "route_async", _route_async)
_attach(Session, "record", _record)
_attach(Session, "wait_for_judges", _wait_for_judges)
_attach(Session, "fall_back", _fall_back)
Session.__getstate__ = _picklable  # type: ignore[method-assign, assignment]
Session._late_judges = Session.judge = Session.judge_api = None
