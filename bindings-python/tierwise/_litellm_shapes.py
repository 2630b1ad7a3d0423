"""Where each of the proxy's endpoints has the fields that Tierwise reads and sets."""

from collections.abc import Mapping
from typing import Any

import litellm

_MESSAGES, _RESPONSES = "anthropic_messages", "aresponses"
CALL_TYPES = (_MESSAGES, _RESPONSES, "acompletion", "completion")


def routed_fields(data: Mapping[str, Any], call_type: str) -> dict[str, Any]:
    """The request as `route` takes it."""
    messages = data.get("input") if call_type == _RESPONSES else data["messages"]
    if data.get("previous_response_id") or data.get("conversation"):
        raise LookupError("the service keeps this conversation's history, so the request does not show it")
    names = ["tools", "tool_choice"]
    # LiteLLM itself fits adaptive thinking to an older model.
    if (data.get("thinking") or {}).get("type") != "adaptive":
        names.append("thinking")
    if not (litellm.drop_params or data.get("drop_params")):
        names += ["temperature", "top_p", "top_k"]
    return {
        "messages": [{"role": "user", "content": messages}] if isinstance(messages, str) else messages,
        "system": data.get("system") or data.get("instructions"),
        "max_tokens": data.get("max_tokens") or data.get("max_completion_tokens") or data.get("max_output_tokens"),
        **{name: data.get(name) for name in names},
    }


def effort_fields(data: Mapping[str, Any], call_type: str, effort: str | None) -> dict[str, Any]:
    """Every field in which a client can ask for an effort, with this one in its place. `None` removes a field."""
    fields = {name: _with_effort(data.get(name), None) for name in ("output_config", "reasoning")}
    if call_type in (_MESSAGES, _RESPONSES):
        name = "output_config" if call_type == _MESSAGES else "reasoning"
        return {**fields, name: _with_effort(data.get(name), effort), "reasoning_effort": None}
    return {**fields, "reasoning_effort": effort}


def message_fields(data: Mapping[str, Any], call_type: str, takes_system_messages: bool) -> dict[str, Any]:
    """The messages without the efforts that Claude Code sets in them, which would win. One with nothing else goes."""
    if call_type != _MESSAGES:
        return {}
    messages = []
    for message in data["messages"]:
        if "output_config" in message:
            config = _with_effort(message["output_config"], None)
            message = {name: value for name, value in message.items() if name != "output_config"}
            if config:
                message["output_config"] = config
            elif not message.get("content"):
                continue
        if message["role"] == "system" and not takes_system_messages:
            message = {**message, "role": "user"}
        messages.append(message)
    return {"messages": messages}


def _with_effort(config: Mapping[str, Any] | None, effort: str | None) -> dict[str, Any] | None:
    rest = {name: value for name, value in (config or {}).items() if name != "effort"}
    return {**rest, "effort": effort} if effort else rest or None
