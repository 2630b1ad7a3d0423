"""Calls a session's two judges side by side. One that is late or fails is left out."""

import contextvars
import functools
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from ._native import Session

NAMES = ("effort", "tier")


def api_of(judge: object) -> str:
    """The API that a client's method speaks."""
    module = getattr(judge, "__module__", None) or ""
    if module.startswith(("openai.", "litellm.")):
        return "responses" if "responses" in module else "chat"
    return "messages"


def _caller(session: Session, call: dict[str, Any], seconds: float) -> Callable[[], object]:
    judge: Any = session.judge
    return functools.partial(judge, **call, timeout=seconds)


def ask(session: Session, calls: list[dict[str, Any]], deadline_ms: int) -> dict[str, str]:
    seconds = deadline_ms / 1000
    futures = [_in_thread(_caller(session, call, seconds)) for call in calls]
    wait(futures, seconds)
    returned = [future.result() for future in futures if future.done() and not future.exception()]
    if coroutines := list(filter(inspect.iscoroutine, returned)):
        for coroutine in coroutines:
            coroutine.close()
        raise TypeError("the judge is async, so use `await session.route_async(...)`")
    return _replies(session, futures)


async def ask_async(session: Session, calls: list[dict[str, Any]], deadline_ms: int) -> dict[str, str]:
    import asyncio

    seconds = deadline_ms / 1000

    async def judge(call: dict[str, Any]) -> object:
        # An SDK's async method does not look like one until it is called, and a sync one would block the loop.
        reply = await asyncio.wrap_future(_in_thread(_caller(session, call, seconds)))
        return await reply if inspect.isawaitable(reply) else reply

    tasks = [asyncio.create_task(judge(call)) for call in calls]
    try:
        await asyncio.wait(tasks, timeout=seconds)
        return _replies(session, tasks)
    finally:
        for task in tasks:
            task.cancel()


def ask_late(session: Session, calls: list[dict[str, Any]], deadline_ms: int) -> "Future[object]":
    return _in_thread(functools.partial(ask, session, calls, deadline_ms))


def report_late(session: Session, is_needed: bool) -> dict[str, Any] | None:
    """Tells the session what late judges have said. A thread is waited for, which an event loop's task cannot be."""
    late = session._late_judges
    if late is None:
        return None
    if not isinstance(late, Future) and not late.done():
        if is_needed:
            raise TypeError("the judges are still at work, so `await session.wait_for_judges()` first")
        return None
    session._late_judges = None
    replies = {} if late.cancelled() else late.result()
    return session._call("observe", (), {"event": {"type": "judged", "judge_replies": replies}})


def _in_thread(work: Callable[[], object]) -> "Future[object]":
    """A daemon thread, since an executor's would keep the process alive while a late judge hangs."""
    future: Future[object] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(context.run(work))
        except Exception as error:
            future.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=run, name="tierwise-judge", daemon=True).start()
    return future


def _replies(session: Session, futures: list[Any]) -> dict[str, str]:
    replies = {}
    for name, future in zip(NAMES, futures, strict=True):
        try:
            if not future.done() or future.cancelled():
                raise TimeoutError("no reply by the deadline")
            replies[name] = session._reply_text(future.result())
        except Exception as error:
            session._judge_failed(f"{type(error).__name__}: {error}")
    return replies
