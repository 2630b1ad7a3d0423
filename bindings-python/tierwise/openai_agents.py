"""A model for the OpenAI Agents SDK.

agent = Agent(name="Helper", model=TierwiseModel("litellm/anthropic/claude-sonnet-5-6"))
"""

import dataclasses
from collections.abc import AsyncIterator
from typing import Any

from agents import Model, MultiProvider
from openai.types.shared import Reasoning

from . import Router
from ._conversations import Conversations, OnRoute, Request

__all__ = ["TierwiseModel"]


class TierwiseModel(Model):  # type: ignore[misc, unused-ignore]
    """Sends each of an agent's requests to the model and effort that Tierwise picks, and falls back when one fails."""

    def __init__(
        self, model: str, router: Router | None = None, *, provider: Any = None, on_route: OnRoute | None = None
    ) -> None:
        """
        Args:
            model: The name of your own model, which runs where there is no route. The others are spelt like it.
            router: Absent means `Router.load()`.
            provider: The `ModelProvider` that makes a model from its name. Absent means the SDK's usual one.
            on_route: Gets each decision.
        """
        self._name = model
        self._provider = provider or MultiProvider()
        self._conversations = Conversations(router, on_route)

    async def get_response(
        self, system_instructions: str | None, input: Any, model_settings: Any, tools: Any, *more: Any, **named: Any
    ) -> Any:
        routed = self._route(system_instructions, input, model_settings, tools, named)
        while True:
            model, settings = self._on_route(routed, model_settings)
            try:
                response = await model.get_response(system_instructions, input, settings, tools, *more, **named)
            except Exception as error:
                if not (routed and routed.falls_back(error)):
                    raise
            else:
                _finish(routed, response.usage)
                return response

    async def stream_response(
        self, system_instructions: str | None, input: Any, model_settings: Any, tools: Any, *more: Any, **named: Any
    ) -> AsyncIterator[Any]:
        routed = self._route(system_instructions, input, model_settings, tools, named)
        has_begun = False
        while True:
            model, settings = self._on_route(routed, model_settings)
            try:
                async for event in model.stream_response(system_instructions, input, settings, tools, *more, **named):
                    has_begun = True
                    if event.type == "response.completed":
                        _finish(routed, event.response.usage)
                    yield event
                return
            except Exception as error:
                if has_begun or not (routed and routed.falls_back(error)):
                    raise

    def _route(self, system: str | None, input: Any, settings: Any, tools: Any, named: Any) -> Request | None:
        """There is no route where the service keeps the history, since a "yes" cannot be judged without it."""
        if named.get("previous_response_id") or named.get("conversation_id"):
            return None
        return Request(
            self._conversations,
            self._name,
            [{"role": "user", "content": input}] if isinstance(input, str) else [dict(item) for item in input],
            system=system,
            tools=[[getattr(it, name, None) for name in ("name", "description", "params_json_schema")] for it in tools],
            **{name: getattr(settings, name) for name in ("tool_choice", "temperature", "top_p", "max_tokens")},
        )

    def _on_route(self, routed: Request | None, settings: Any) -> tuple[Any, Any]:
        if not (routed and routed.is_routed):
            return self._provider.get_model(self._name), settings
        reasoning = (settings.reasoning or Reasoning()).model_copy(update={"effort": routed.effort})
        settings = dataclasses.replace(settings, reasoning=reasoning if routed.effort else None)
        return self._provider.get_model(routed.model), settings


def _finish(routed: Request | None, usage: Any) -> None:
    if routed and usage:
        details = usage.input_tokens_details
        routed.finish(
            total_input=usage.input_tokens,
            cache_read=getattr(details, "cached_tokens", None) or 0,
            cache_write=getattr(details, "cache_write_tokens", None) or 0,
            output=usage.output_tokens,
        )
