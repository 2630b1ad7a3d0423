"""Middleware for LangChain's agents.

agent = create_agent("anthropic:claude-sonnet-5-6", tools, middleware=[TierwiseMiddleware()])
"""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.utils.function_calling import convert_to_openai_tool

from . import Router
from ._conversations import Conversations, OnRoute, Request

__all__ = ["TierwiseMiddleware"]

_LIMITS = ("thinking", "temperature", "top_p", "top_k", "max_tokens")


class TierwiseMiddleware(AgentMiddleware):  # type: ignore[misc, unused-ignore]
    """Sets the model and effort of each of an agent's requests, and falls back when a model fails."""

    def __init__(
        self,
        router: Router | None = None,
        *,
        model_for: Callable[[str], Any] | None = None,
        on_route: OnRoute | None = None,
    ) -> None:
        """
        Args:
            router: Absent means `Router.load()`.
            model_for: Makes the chat model for an id. Absent means a copy of the agent's own, under that id.
            on_route: Gets each decision.
        """
        super().__init__()
        self._conversations = Conversations(router, on_route)
        self._model_for = model_for

    def wrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        routed = self._route(request)
        while True:
            try:
                return _finish(routed, handler(self._on_route(request, routed)))
            except Exception as error:
                if not routed.falls_back(error):
                    raise

    async def awrap_model_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        routed = self._route(request)
        while True:
            try:
                return _finish(routed, await handler(self._on_route(request, routed)))
            except Exception as error:
                if not routed.falls_back(error):
                    raise

    def _route(self, request: Any) -> Request:
        model = request.model
        return Request(
            self._conversations,
            getattr(model, _name_field(model), None) or type(model).__name__,
            [_message(message) for message in request.messages],
            system=request.system_message.text if request.system_message else None,
            tools=[tool if isinstance(tool, dict) else convert_to_openai_tool(tool) for tool in request.tools],
            tool_choice=request.tool_choice,
            **{name: request.model_settings.get(name, getattr(model, name, None)) for name in _LIMITS},
        )

    def _on_route(self, request: Any, routed: Request) -> Any:
        if not routed.is_routed:
            return request
        model = self._model_for(routed.model) if self._model_for else request.model
        changes: dict[str, Any] = {} if self._model_for else {_name_field(model): routed.model}
        if "reasoning_effort" in type(model).model_fields:
            changes["reasoning_effort"] = routed.effort
        for name in ("output_config", "reasoning"):
            if isinstance(settings := getattr(model, name, None), dict):
                changes[name] = {key: value for key, value in settings.items() if key != "effort"} or None
        model = model.model_copy(update=changes)
        model.profile = model._resolve_model_profile() or model.profile
        return request.override(model=model)


def _name_field(model: Any) -> str:
    fields = getattr(type(model), "model_fields", ())
    return next((name for name in ("model_name", "model_id") if name in fields), "model")


def _message(message: Any) -> dict[str, Any]:
    """In the shape of the Messages API."""
    if message.type == "tool":
        result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.content}
        return {"role": "user", "content": [{**result, "is_error": message.status == "error" or None}]}
    if message.type == "ai":
        calls = [
            {"type": "tool_use", "id": it["id"], "name": it["name"], "input": it["args"]} for it in message.tool_calls
        ]
        return {"role": "assistant", "content": [{"type": "text", "text": message.text}] * bool(message.text) + calls}
    return {"role": "system" if message.type == "system" else "user", "content": message.content_blocks}


def _finish(routed: Request, response: Any) -> Any:
    usage: Any = next((it.usage_metadata for it in response.result if getattr(it, "usage_metadata", None)), {})
    details = usage.get("input_token_details", {})
    # Where the writes are given by their lifetime, `cache_creation` is 0.
    writes = ("cache_creation", "ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens")
    routed.finish(
        total_input=usage.get("input_tokens", 0),
        cache_read=details.get("cache_read") or 0,
        cache_write=sum(details.get(name) or 0 for name in writes),
        output=usage.get("output_tokens", 0),
    )
    return response
