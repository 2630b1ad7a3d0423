"""What the frameworks' adapters share: a session for each conversation, and one request's way through it."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from . import Router, Session, TierwiseError
from ._types import Decision

# A conversation that has been dropped is read again from its messages, and loses only its real usage.
MAX_SESSIONS = 256

OnRoute = Callable[[Decision], object]
log = logging.getLogger("tierwise")


class Conversations:
    """The latest conversations' sessions, by their first prompts. A request has its session to itself."""

    def __init__(self, router: Router | None, on_route: OnRoute | None) -> None:
        self.router = router or Router.load()
        self.on_route = on_route
        self._sessions: OrderedDict[int, Session] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: int) -> Session:
        with self._lock:
            return self._sessions.pop(key, None) or self.router.session()

    def keep(self, key: int, session: Session) -> None:
        with self._lock:
            self._sessions[key] = session
            if len(self._sessions) > MAX_SESSIONS:
                self._sessions.popitem(last=False)


class Request:
    """One request. `model` is spelt as the caller spells its own, which also runs where there is no route."""

    def __init__(self, conversations: Conversations, own_model: str, messages: Sequence[Any], **fields: Any) -> None:
        self._conversations = conversations
        self._own = self.model = own_model
        self.effort: str | None = None
        self.is_routed = False
        self._key = hash(repr(next((it for it in messages if it.get("role") == "user"), None)))
        self._session = conversations.take(self._key)
        try:
            decision = self._session.route(messages=list(messages), session_model=own_model, **fields)
        except TierwiseError as error:
            log.warning("Tierwise left a request as it was: %s", error)
            return
        self._follow(decision["model_id"], decision["effort"])
        if conversations.on_route:
            conversations.on_route(decision)

    def _follow(self, model_id: str | None, effort: str | None) -> None:
        self.is_routed = bool(model_id or effort)
        self.effort = effort
        if model_id in (None, self._own):
            self.model = self._own
        else:
            own_id = self._conversations.router.find_model(self._own)["model_id"] or self._own
            self.model = f"{self._own[: max(self._own.find(own_id), 0)]}{model_id}"

    def falls_back(self, error: Exception) -> bool:
        """Whether the request should go out again after this error, on `model` and `effort` as they now are."""
        status = getattr(error, "status_code", None)
        route = self._session.fall_back(status) if self.is_routed and isinstance(status, int) else None
        if route is None:
            self._conversations.keep(self._key, self._session)
            return False
        failed = self.model
        self._follow(route["model_id"], route["effort"])
        log.warning("Tierwise: %s failed with status %s, and %s takes its place", failed, status, self.model)
        return True

    def finish(self, *, total_input: int, cache_read: int, cache_write: int, output: int) -> None:
        """Takes the request's usage. A provider that reports none leaves the estimate standing."""
        if total_input:
            uncached = max(total_input - cache_read - cache_write, 0)
            tokens: Any = {"input": uncached, "cache_read": cache_read, "cache_write": cache_write, "output": output}
            usage: Any = {"type": "usage", "model": self.model, **tokens}
            self._session.observe(usage)
        self._conversations.keep(self._key, self._session)
