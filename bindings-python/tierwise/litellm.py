"""A callback for LiteLLM's proxy, which routes the requests for the model `tierwise`.

litellm_settings:
  callbacks: tierwise.litellm.callback
"""

import functools
import logging
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from litellm.integrations.custom_logger import CustomLogger

from . import Router
from . import _litellm_proxy as proxy
from ._litellm_shapes import CALL_TYPES, effort_fields, message_fields, routed_fields
from ._types import Decision

__all__ = ["Callback", "callback"]

_OVERLOADED = 529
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
        catalogue: Mapping[str, Any] = self._router.config["catalogue"] or {}
        self._bound_ids = [catalogue[rung] for rung in ("haiku", "sonnet", "opus", "fable")]
        self._refuses = {id: model["refuses"] for id, model in catalogue["models"].items()}
        self._id_of = functools.lru_cache(maxsize=4096)(lambda name: self._router.find_model(name)["model_id"])
        for warning in self._router.warnings:
            _log.warning("Tierwise: %s", warning)

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: str
    ) -> dict[str, Any]:
        proxy.notes(data).pop("tierwise", None)
        if data.get("model") not in self._models or call_type not in CALL_TYPES:
            return data
        try:
            routed = await self._route(data, call_type, user_api_key_dict)
        except Exception as error:
            _log.warning("Tierwise left a request as it was: %s", error)
            return data
        # Outside the `try`, since a guardrail refuses a request by raising.
        return await proxy.with_guardrails(routed, data, self, user_api_key_dict, call_type)

    async def _route(self, data: dict[str, Any], call_type: str, key: Any) -> dict[str, Any]:
        """A copy of the request on its route."""
        asked = data["model"]
        served = await proxy.within_budget(self._served(key.team_id), key)
        decision: Decision = self._router.route(
            **routed_fields(data, call_type),
            available=list(served),
            setup={"exact_versions": True},
            commands=self._commands,
        )
        model, effort = decision["model_id"], decision["effort"]
        if model is not None and model not in served:
            raise LookupError(f"`model_list` has no `{model}` that this key may use")
        if model is None and decision["rule"] == "optimize.none":
            refusals = [reason["text"] for reason in decision["reasons"] if reason["rule"] == "optimize.refused"]
            raise LookupError("; ".join(refusals) or "`model_list` has no model of the catalogue that this key may use")

        def fields(model: str | None, effort: str | None) -> dict[str, Any]:
            messages = message_fields(data, call_type, "system_message" not in self._refuses.get(model, ()))
            return {"model": served[model] if model else asked, **effort_fields(data, call_type, effort), **messages}

        routed = dict(data)
        if model is not None or effort is not None:
            changes = fields(model, effort)
            routed |= changes
            substitutes = [
                fields(other, its_effort)
                for other, its_effort in self._substitutes(decision)
                if other in served and proxy.has_no_further_guardrails(served[other], [asked, routed["model"]], key)
            ]
            # A fallback that is not Tierwise's own choice gets the client's own effort.
            originals = {name: data.get(name) for name in effort_fields(data, call_type, effort)}
            routed["fallbacks"] = proxy.fallbacks(data, routed["model"], originals, substitutes)
        reason = next((it["text"] for it in reversed(decision["reasons"]) if it["rule"] == decision["rule"]), "")
        note = {"asked": asked, "model": routed["model"], "effort": effort, "rule": decision["rule"], "reason": reason}
        proxy.announce(routed, {**note, "tier": decision["tier"], "risk": decision["risk"]})
        return {name: value for name, value in routed.items() if value is not None}

    def _served(self, team: str | None) -> dict[str, str]:
        """The name in `model_list` for each model of the catalogue. One that is named by its id comes first."""
        served: dict[str, str] = {}
        for name, behind in proxy.groups(self._bound_ids, team):
            # A deployment's own id may be a cloud's, which only its name explains.
            ids = {self._id_of(model) or (name if self._id_of(name) == name else None) for model in behind}
            if name not in self._models and len(ids) == 1 and (only := ids.pop()):
                served.setdefault(only, name)
        return served

    def _substitutes(self, decision: Decision) -> Iterator[tuple[str, str | None]]:
        """The routes that would take over, one after the other, if each model were overloaded."""
        model, state = decision["model_id"], decision["state"]
        tried = {model, None}
        while model:
            route = self._router.observe({"type": "failed", "model": model, "status": _OVERLOADED}, state=state)
            model, state = route["model_id"], route["state"]
            if model is None or model in tried:
                return
            tried.add(model)
            yield model, route["effort"]

    async def async_pre_call_deployment_hook(self, kwargs: dict[str, Any], call_type: Any) -> None:
        """Runs before each attempt. The note is shared with the request, so it comes to name the model that answers."""
        note, group = proxy.notes(kwargs).get("tierwise"), proxy.metadata(kwargs).get("model_group")
        if note and group and group != note["model"]:
            note.update(model=group, effort=None, rule="fallback.rest", reason=f"{note['model']} failed")

    async def async_post_call_response_headers_hook(
        self, data: dict[str, Any], user_api_key_dict: Any, response: Any, request_headers: Any = None
    ) -> dict[str, str]:
        note = proxy.notes(data).get("tierwise", {})
        shown = {name: note[name] for name in ("model", "effort", "rule", "reason") if note.get(name)}
        return {f"x-tierwise-{name}": text.encode("unicode_escape").decode() for name, text in shown.items()}

    async def async_log_success_event(self, kwargs: Any, response_obj: Any, start_time: Any, end_time: Any) -> None:
        await proxy.charge_asked_model(kwargs, response_obj, start_time, end_time)


callback = Callback()
