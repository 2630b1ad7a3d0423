"""A capability for Pydantic AI's agents.

agent = Agent("anthropic:claude-sonnet-5-6", capabilities=[Tierwise()])
"""

import copy
from collections.abc import Callable, Iterator
from typing import Any

from pydantic_ai import RetryModelRequest
from pydantic_ai.capabilities import AbstractCapability

from . import Router
from ._conversations import Conversations, OnRoute, Request

__all__ = ["Tierwise"]


class Tierwise(AbstractCapability[Any]):  # type: ignore[misc, unused-ignore]
    """Sets the model and effort of each of an agent's requests, and falls back when a model fails."""

    _request: Request
    _own_model: Any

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
            model_for: Makes the model for an id. Absent means one like the agent's own, on the same provider.
            on_route: Gets each decision.
        """
        super().__init__()
        self._conversations = Conversations(router, on_route)
        self._model_for = model_for

    async def for_run(self, ctx: Any) -> "Tierwise":
        """Runs go side by side, and each has one request under way."""
        return copy.copy(self)

    async def before_model_request(self, ctx: Any, request_context: Any) -> Any:
        parameters, settings = request_context.model_request_parameters, request_context.model_settings or {}
        self._own_model = request_context.model
        # Pydantic AI fits the sampling, and the choice of an output tool, to each model by itself.
        self._request = Request(
            self._conversations,
            self._own_model.model_name,
            [converted for message in request_context.messages for converted in _messages(message)],
            system="\n".join(part.content for part in parameters.instruction_parts or ()),
            tools=[[it.name, it.description, it.parameters_json_schema] for it in parameters.tool_defs.values()],
            tool_choice="required" if settings.get("tool_choice") == "required" else None,
            thinking=settings.get("anthropic_thinking"),
            max_tokens=settings.get("max_tokens"),
        )
        request_context.model = self._model()
        return request_context

    async def prepare_model_request(self, ctx: Any, request_context: Any) -> Any:
        if self._request.is_routed:
            settings = {**(request_context.model.settings or {}), **(request_context.model_settings or {})}
            # A provider's own setting wins over `thinking`.
            names = [name for name in settings if name.endswith("_effort")]
            if self._request.effort and settings.get("thinking") is not False:
                names.append("thinking")
            request_context.model_settings = settings | dict.fromkeys(names, self._request.effort)
        return request_context

    async def on_model_request_error(self, ctx: Any, *, request_context: Any, error: Exception) -> Any:
        raise RetryModelRequest(self._model()) if self._request.falls_back(error) else error

    async def after_model_request(self, ctx: Any, *, request_context: Any, response: Any) -> Any:
        usage = response.usage
        self._request.finish(
            total_input=usage.input_tokens,
            cache_read=usage.cache_read_tokens,
            cache_write=usage.cache_write_tokens,
            output=usage.output_tokens,
        )
        return response

    def _model(self) -> Any:
        own, name = self._own_model, self._request.model
        if name == own.model_name:
            return own
        if self._model_for:
            return self._model_for(name)
        while hasattr(own, "wrapped"):
            own = own.wrapped
        return type(own)(name, provider=own.provider, settings=own.settings)


def _messages(message: Any) -> Iterator[dict[str, Any]]:
    """One message for each part, in the shape of the Messages API."""
    for part in message.parts:
        kind = part.part_kind
        if kind == "system-prompt":
            yield {"role": "system", "content": part.content}
        elif kind == "user-prompt":
            items = [part.content] if isinstance(part.content, str) else part.content
            yield {"role": "user", "content": [_block(item) for item in items]}
        elif kind == "text":
            yield {"role": "assistant", "content": part.content}
        elif kind == "tool-call":
            call = {"type": "tool_use", "id": part.tool_call_id, "name": part.tool_name, "input": part.args}
            yield {"role": "assistant", "content": [call]}
        elif kind in ("tool-return", "retry-prompt") and part.tool_name:
            failed = kind == "retry-prompt" or part.outcome != "success"
            yield {"role": "user", "content": [{**_result(part), "is_error": failed or None}]}


def _result(part: Any) -> dict[str, Any]:
    return {"type": "tool_result", "tool_use_id": part.tool_call_id, "content": part.content}


def _block(item: Any) -> dict[str, str]:
    text = item if isinstance(item, str) else getattr(item, "content", None)
    if isinstance(text, str):
        return {"type": "text", "text": text}
    return {"type": "file" if hasattr(item, "media_type") else "other"}
