"""A callback for LiteLLM's proxy, which routes the requests for the model `tierwise`.

litellm_settings:
  callbacks: tierwise.litellm.callback
"""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from litellm.integrations.custom_logger import CustomLogger

from . import Router

__all__ = ["Callback", "callback"]

_RUNGS = ("haiku", "sonnet", "opus", "fable")
_ANTHROPIC = "anthropic_messages"
_OPENAI = ("acompletion", "completion")

_log = logging.getLogger(__name__)


class Callback(CustomLogger):  # type: ignore[misc, unused-ignore]
    """Sets the model and effort of a request from its messages. It keeps no state, so all workers agree."""

    def __init__(
        self, router: Router | None = None, *, models: Collection[str] = ("tierwise",), commands: bool = False
    ) -> None:
        """
        Args:
            router: Absent means `Router.load()`: the configuration files and variables of the proxy's process.
            models: The names in `model_list` whose requests are routed. Any other request is left alone.
            commands: Whether end users may pick a model or effort with `am:` commands or plain words.
        """
        super().__init__()
        self._router = router or Router.load()
        self._models = frozenset([models] if isinstance(models, str) else models)
        self._commands = commands
        self._catalogue: Mapping[str, Any] = self._router.config["catalogue"] or {}
        for warning in self._router.warnings:
            _log.warning("Tierwise: %s", warning)

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: str
    ) -> dict[str, Any]:
        try:
            if data.get("model") in self._models and call_type in (_ANTHROPIC, *_OPENAI):
                # Nothing is written until all is worked out, so a fault leaves the request as it was.
                changes, dropped = self._route(data, call_type, getattr(user_api_key_dict, "team_id", None))
                data.update(changes)
                for name in dropped:
                    data.pop(name, None)
        except Exception as error:
            _log.warning("Tierwise left a request as it was: %s", error)
        return data

    def _route(self, data: dict[str, Any], call_type: str, team: str | None) -> tuple[dict[str, Any], list[str]]:
        """The fields to set, and those to drop."""
        from litellm.proxy.proxy_server import llm_router

        ids = [self._catalogue[rung] for rung in _RUNGS]
        served = [name for name in ids if llm_router and llm_router.get_model_list(name, team)]
        # The list is read for each turn, and rungs are far quicker to match than ids.
        rungs = [rung for rung in _RUNGS if self._catalogue[rung] in served]
        decision = self._router.route(messages=data["messages"], available=rungs, commands=self._commands)
        model, effort = decision["model_id"], decision["effort"]
        changes: dict[str, Any] = {}
        if model is not None:
            if model not in served:
                raise LookupError(f"`model_list` has no model named `{model}`")
            changes["model"] = model
        elif decision["rule"] == "optimize.none":
            raise LookupError(f"`model_list` has none of the models that may be used, among {', '.join(ids)}")
        elif effort is None:
            return {}, []

        # A routed model with no effort is one that takes none, so the client's has to go.
        name = "output_config" if call_type == _ANTHROPIC else "reasoning_effort"
        value = _with_effort(data.get(name), effort) if call_type == _ANTHROPIC else effort
        if call_type == _ANTHROPIC:
            changes["messages"] = [message for message in map(_without_effort, data["messages"]) if message]
        return ({**changes, name: value}, []) if value else (changes, [name])


def _with_effort(config: Mapping[str, Any] | None, effort: str | None) -> dict[str, Any]:
    rest = {name: value for name, value in (config or {}).items() if name != "effort"}
    return {**rest, "effort": effort} if effort else rest


def _without_effort(message: dict[str, Any]) -> dict[str, Any] | None:
    """Claude Code also sets the effort in system messages, which would win. One that says nothing else is dropped."""
    if "output_config" not in message:
        return message
    rest = {name: value for name, value in message.items() if name != "output_config"}
    if config := _with_effort(message["output_config"], None):
        return {**rest, "output_config": config}
    return rest if rest.get("content") else None


callback = Callback()
