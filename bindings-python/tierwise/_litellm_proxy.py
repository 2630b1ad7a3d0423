"""Keeps the proxy's own rules in force for a request whose model has changed.

The proxy settles guardrails, budgets and fallbacks by the name that the client asked for, before any callback runs.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import litellm
from litellm.constants import RETURN_RAW_MODEL_NAME_METADATA_KEY
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.router_utils.fallback_event_handlers import get_fallback_model_group
from litellm.types.guardrails import GuardrailEventHooks

Data = dict[str, Any]


def _server() -> Any:
    """It is still loading when it imports the callback."""
    from litellm.proxy import proxy_server

    return proxy_server


def _deployments(name: str, team: str | None) -> list[Data]:
    return list(_server().llm_router.get_model_list(name, team) or ())


def metadata(data: Data) -> Data:
    """Where the API has a `metadata` of its own, the proxy's is `litellm_metadata`."""
    found: Data = data.get("litellm_metadata") or data.get("metadata") or {}
    return found


def groups(first: Sequence[str], team: str | None) -> Iterator[tuple[str, list[str]]]:
    """Each name in `model_list`, with the models behind it. Those in `first` may also match a wildcard."""
    for name in dict.fromkeys([*first, *_server().llm_router.get_model_names(team_id=team)]):
        if deployments := _deployments(name, team):
            yield name, [it["model_info"].get("base_model") or it["litellm_params"]["model"] for it in deployments]


async def within_budget(served: Mapping[str, str], key: Any) -> dict[str, str]:
    """Those models that the key, its user and its team may still spend on."""
    from litellm.proxy.auth.user_api_key_auth import _is_within_every_model_budget as is_within

    limiter = _server().model_max_budget_limiter
    return {model: name for model, name in served.items() if await is_within(key, limiter, name)}


async def charge_asked_model(kwargs: Data, *rest: Any) -> None:
    """The proxy counts spend toward the budgets of the model that ran, and checks those of the one asked for."""
    payload = kwargs.get("standard_logging_object") or {}
    note = ((payload.get("metadata") or {}).get("spend_logs_metadata") or {}).get("tierwise")
    if note and note["asked"] != payload.get("model_group"):
        as_asked = {**kwargs, "standard_logging_object": {**payload, "model_group": note["asked"]}}
        await _server().model_max_budget_limiter.async_log_success_event(as_asked, *rest)


def _guardrails(name: str, key: Any) -> set[str]:
    listed = (it["litellm_params"].get("guardrails") or () for it in _deployments(name, key.team_id))
    return {guardrail for names in listed for guardrail in ([names] if isinstance(names, str) else names)}


def has_no_further_guardrails(name: str, checked: Sequence[str], key: Any) -> bool:
    return _guardrails(name, key) <= {guardrail for other in checked for guardrail in _guardrails(other, key)}


async def with_guardrails(routed: Data, asked: Data, callback: object, key: Any, call_type: str) -> Data:
    """Adds the routed model's guardrails, and runs them now if the proxy is already past any."""
    from litellm.proxy.utils import check_and_merge_model_level_guardrails as merge

    def due(data: Data) -> list[object]:
        passed = litellm.callbacks[: litellm.callbacks.index(callback)]
        guardrails = (it for it in passed if isinstance(it, CustomGuardrail))
        return [it for it in guardrails if it.should_run_guardrail(data=data, event_type=GuardrailEventHooks.pre_call)]

    have_run = due(asked)
    merged: Data = merge(routed, _server().llm_router, trust_client_model_info=False)
    if due(merged) != have_run:
        merged = await _server().proxy_logging_obj.pre_call_hook(key, merged, call_type, guardrails_only=True)
    return merged


def fallbacks(data: Data, routed: str, originals: Data, substitutes: list[Data]) -> list[Data]:
    """Those set for the routed model, then those for the one asked for, and then Tierwise's own."""
    configured = data.get("fallbacks") or _server().llm_router.fallbacks or []
    if all(isinstance(it, str) or "model" in it for it in configured):
        targets = configured
    else:
        targets = [
            it for name in (routed, data["model"]) for it in get_fallback_model_group(list(configured), name)[0] or ()
        ]
    own = [{**originals, **({"model": it} if isinstance(it, str) else it)} for it in targets]
    chain: dict[str, Data] = {}
    for target in [*own, *substitutes]:
        chain.setdefault(target["model"], target)
    return [{routed: [target for name, target in chain.items() if name != routed]}]


def notes(data: Data) -> Data:
    """What the proxy hands to its loggers, and keeps with the request's spend."""
    kept = metadata(data).get("spend_logs_metadata")
    return kept if isinstance(kept, dict) else {}


def announce(data: Data, note: Data) -> None:
    """Logs the route, and has the response name the model that answered."""
    metadata(data)["spend_logs_metadata"] = {**notes(data), "tierwise": note}
    metadata(data)[RETURN_RAW_MODEL_NAME_METADATA_KEY] = True
