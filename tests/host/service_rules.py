"""The requests that the Messages API answers with HTTP 400, by Anthropic's documentation.

Where the outcome depends on the account, the strict one holds. Where it depends on the platform or the API version, it
is that of the Claude API at `2023-06-01`.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]


class _Model(NamedTuple):
    thinking: tuple[str, ...]
    efforts: tuple[str, ...]
    advisor_rank: int | None
    """An advisor needs at least its executor's rank. None cannot use the tool."""
    traits: frozenset[str]


_MANUAL = ("enabled", "disabled")
_EITHER = ("enabled", "adaptive", "disabled")
_OPTIONAL = ("adaptive", "disabled")
_ALWAYS = ("adaptive",)

_THREE = ("low", "medium", "high")
_FOUR = (*_THREE, "max")
_FIVE = (*_THREE, "xhigh", "max")

# Each set of traits is named for the first model that had it.
_AS_4 = frozenset[str]()
_AS_4_6 = _AS_4 | {"auto mode"}
_AS_4_7 = _AS_4_6 | {"fixed sampling"}
_AS_4_8 = _AS_4_7 | {"system messages"}
_AS_5 = _AS_4_8 | {"message effort", "high efforts need thinking"}
_AS_5_1 = _AS_5 | {"bound thinking", "no forced tools"}

# The docs' tables lack the 5.6 models. Each has its predecessor's row and the next advisor rank, and their own pages
# add that Sonnet 5.6 always thinks and accepts fewer advisors.
_MODELS = {
    "haiku-4-5": _Model(_MANUAL, (), 0, _AS_4),
    "haiku-5-5": _Model(_OPTIONAL, _FIVE, 3, _AS_5_1 - {"no forced tools"}),
    "sonnet-4": _Model(_MANUAL, (), None, _AS_4),
    "sonnet-4-5": _Model(_MANUAL, (), None, _AS_4),
    "sonnet-4-6": _Model(_EITHER, _FOUR, 1, _AS_4_6),
    # One version of the docs denies it system messages, but Claude Code sends them.
    "sonnet-5": _Model(_OPTIONAL, _FIVE, 3, _AS_4_8),
    "sonnet-5-5": _Model(("adaptive", "between_tools"), _FIVE, 5, _AS_5_1),
    "sonnet-5-6": _Model(_ALWAYS, _FIVE, 6, _AS_5_1),
    "opus-4": _Model(_MANUAL, (), None, _AS_4),
    "opus-4-1": _Model(_MANUAL, (), None, _AS_4),
    "opus-4-5": _Model(_MANUAL, _THREE, None, _AS_4),
    "opus-4-6": _Model(_EITHER, _FOUR, 2, _AS_4_6),
    "opus-4-7": _Model(_OPTIONAL, _FIVE, 4, _AS_4_7),
    "opus-4-8": _Model(_OPTIONAL, _FIVE, 4, _AS_4_8),
    "opus-5": _Model(_OPTIONAL, _FIVE, 7, _AS_5),
    "opus-5-5": _Model(_ALWAYS, _FIVE, 7, _AS_5_1),
    "opus-5-6": _Model(_ALWAYS, _FIVE, 8, _AS_5_1),
    "fable-5": _Model(_ALWAYS, _FIVE, 7, _AS_4_8),
    "fable-5-1": _Model(_ALWAYS, _FIVE, 9, _AS_5_1),
    "fable-5-2": _Model(_ALWAYS, _FIVE, 10, _AS_5_1),
}

# The second is Claude Code's name for the feature.
_MESSAGE_EFFORT_BETAS = ("mid-conversation-output-config-2026-07-01", "per-turn-control-2026-07-01")
_BINDING_BETA = "thinking-binding-controls-2026-08-01"
_THINKING_OFF = ("disabled", "between_tools")
_THINKING_BLOCKS = ("thinking", "redacted_thinking")
# In the service's words, by which a client recognises the error.
_MISMATCH = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."


def objection(body: Json, betas: str) -> str | None:
    """Why the service would refuse a request with this `anthropic-beta` header. An unknown model draws no objection."""
    model = _MODELS.get(_name(body["model"]))
    if model is None:
        return None
    return (
        _betas(body, {beta.strip() for beta in betas.split(",")})
        or _thinking_type(body, model)
        or _forced_tool(body, model)
        or _sampling(body, model)
        or _message_effort(body, model)
        or _system_message(body, model)
        or _effort(body, model)
        or _effort_without_thinking(body, model)
        or _advisor(body, model)
        or _auto_mode(body, model)
        or _binding_without_thinking(body)
        or _changed_prefix(body, model)
    )


def signature(body: Json) -> str:
    """The signature of the thinking block that opens the answer to `body`: its model, prefix and previous block."""
    earlier = [signed for _, signed, _ in _thinking_blocks(body)]
    return ":".join((_name(body["model"]), _prefix(body, body["messages"]), _digest(earlier[-1:])))


def _betas(body: Json, betas: set[str]) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/effort-per-message#errors
    if _message_efforts(body) and betas.isdisjoint(_MESSAGE_EFFORT_BETAS):
        return "output_config on a message needs its beta"
    # https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/prefix-checks
    if _on_mismatch(body) and _BINDING_BETA not in betas:
        return "thinking.block_binding needs its beta"
    return None


def _thinking_type(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/thinking-troubleshooting#rejected-configurations
    if (kind := _thinking(body)) and kind not in model.thinking:
        return f"this model has no thinking of type {kind}"
    return None


def _forced_tool(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/thinking#response-prefill-and-forced-tool-use
    if _field(body, "tool_choice", "type") not in ("any", "tool"):
        return None
    if "no forced tools" in model.traits:
        return "this model cannot be forced to use a tool"
    return "a thinking budget rules out a forced tool" if _thinking(body) == "enabled" else None


def _sampling(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/thinking#sampling-parameters
    temperature, top_p = body.get("temperature", 1), body.get("top_p", 0.99)
    changed = temperature != 1 or "top_k" in body
    if "fixed sampling" in model.traits and (changed or top_p != 0.99 or {"temperature", "top_p"} <= body.keys()):
        return "this model takes only its default sampling"
    if _thinking(body) in ("enabled", "adaptive") and (changed or top_p < 0.95):
        return "thinking rules out this sampling"
    return None


def _message_effort(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/effort-per-message#errors
    if _message_efforts(body) and "message effort" not in model.traits:
        return "this model takes no effort on a message"
    return None


def _system_message(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/mid-conversation-system-messages
    if "system messages" not in model.traits and any(message["role"] == "system" for message in body["messages"]):
        return "this model takes no message with the role system"
    return None


def _effort(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/effort#effort-levels
    return next((f"this model has no effort {level}" for level in _efforts(body) if level not in model.efforts), None)


def _effort_without_thinking(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/thinking-troubleshooting#rejected-configurations
    if _thinking(body) not in _THINKING_OFF or "high efforts need thinking" not in model.traits:
        return None
    efforts = set(_efforts(body))
    if efforts & {"xhigh", "max"}:
        return "an effort above high needs thinking"
    # Opus 5, which does not bind its thinking, is the one model that allows the change.
    return "a change of effort needs thinking" if len(efforts) > 1 and "bound thinking" in model.traits else None


def _advisor(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/agents-and-tools/tool-use/advisor-tool#model-compatibility
    for tool in body.get("tools", []):
        if not str(tool.get("type")).startswith("advisor_"):
            continue
        if model.advisor_rank is None:
            return "this model takes no advisor"
        advisor = _MODELS.get(_name(tool["model"]))
        # Rank 0 may ask for advice but not give it.
        if advisor and (advisor.advisor_rank or 0) < max(model.advisor_rank, 1):
            return f"{tool['model']} is too weak an advisor for {body['model']}"
    return None


def _auto_mode(body: Json, model: _Model) -> str | None:
    # https://code.claude.com/docs/en/permission-modes lists the models. That the others answer 400 is an assumption.
    if body.get("safeguards") and "auto mode" not in model.traits:
        return "this model takes no safeguards"
    return None


def _binding_without_thinking(body: Json) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/prefix-checks
    if _on_mismatch(body) and _thinking(body) in _THINKING_OFF:
        return "thinking.block_binding needs thinking"
    return None


def _changed_prefix(body: Json, model: _Model) -> str | None:
    # https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/prefix-checks
    if "bound thinking" not in model.traits or _on_mismatch(body) == "drop_block":
        return None
    earlier: list[str] = []
    for place, signed, before in _thinking_blocks(body):
        author, _, record = signed.partition(":")
        # Another model's block is often dropped without an error, so only a model's own are checked.
        if author == _name(body["model"]):
            prefix, _, previous = record.partition(":")
            # The oldest blocks may be left out, so the first that is sent may follow any.
            if prefix != _prefix(body, before) or (earlier and previous != _digest(earlier[-1:])):
                return f"{place}: {_MISMATCH}"
        earlier.append(signed)
    return None


def _name(model_id: str) -> str:
    """The family and version, without a provider's affixes or a date."""
    found = re.search(r"claude-([a-z]+-\d+)(?:[-.]([1-9]\d?)(?!\d))?", model_id)
    return "-".join(filter(None, found.groups())) if found else ""


def _field(value: Any, *path: str) -> Any:
    for key in path:
        value = (value or {}).get(key)
    return value


def _thinking(body: Json) -> Any:
    return _field(body, "thinking", "type")


def _on_mismatch(body: Json) -> Any:
    return _field(body, "thinking", "block_binding", "prefix_mismatch_behavior")


def _message_efforts(body: Json) -> list[str]:
    return [level for message in body["messages"] if (level := _field(message, "output_config", "effort"))]


def _efforts(body: Json) -> list[str]:
    return [level for level in (_field(body, "output_config", "effort"), *_message_efforts(body)) if level]


def _thinking_blocks(body: Json) -> Iterator[tuple[str, str, list[Json]]]:
    """The place and the signature of each thinking block, and the messages up to it."""
    for m, message in enumerate(body["messages"]):
        blocks = _blocks(message["content"])
        for b, block in enumerate(blocks):
            if block["type"] in _THINKING_BLOCKS:
                before = [*body["messages"][:m], {**message, "content": blocks[:b]}]
                yield f"messages.{m}.content.{b}", block.get("signature") or block.get("data", ""), before


def _prefix(body: Json, messages: list[Json]) -> str:
    """A digest of the system prompt, tools and messages, less thinking, cache markers and unused deferred tools."""
    said = [{**message, "content": _content(message["content"])} for message in messages]
    said = [message for message in said if message["content"] or message["role"] != "assistant"]
    used = set(_references(said))
    tools = [_unmarked(tool) for tool in body.get("tools", []) if not tool.get("defer_loading") or tool["name"] in used]
    return _digest([_content(body.get("system", [])), tools, said])


def _references(value: Any) -> Iterator[str]:
    """The names of the tools that a search has found or a system message has added."""
    if isinstance(value, dict):
        if value.get("type") == "tool_reference":
            yield value.get("tool_name") or value.get("name", "")
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _references(item)


def _blocks(content: str | list[Json]) -> list[Json]:
    # Claude Code turns a string into a block while a cache marker is on it.
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _content(content: str | list[Json]) -> list[Json]:
    return [_unmarked(block) for block in _blocks(content) if block["type"] not in _THINKING_BLOCKS]


def _unmarked(block: Json) -> Json:
    plain = {key: value for key, value in block.items() if key != "cache_control"}
    if block.get("type") == "tool_result":
        plain["content"] = _content(block.get("content", []))
    return plain


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
