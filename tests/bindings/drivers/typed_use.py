"""Only type-checked, never run."""

import json
from pathlib import Path
from typing import Any

import tierwise
from tierwise import Action, Decision, Router, Rung, TierwiseError

router = Router(preset="careful", config={"catalogue": {"opus": "claude-opus-5-6"}})
decision: Decision = router.route("hi", files=["a.py"], verdict={"tier": "T1"}, state=None, now=1.5)
model: Rung | None = decision["model"]
actions: list[Action] = router.observe({"type": "stop"}, state=decision["state"])["actions"]
router.resolve_pins(candidate=decision["recommended"], floor={"model": "opus"})
if agent := router.read_agent("text")["agent"]:
    Router.load(".", agents=[agent, {"name": "a", "description": "b"}])
for action in actions:
    if action["type"] == "send_back":
        print(action["message"])
try:
    print(tierwise.hook(b"{}", features=["guard"]).strip())
except TierwiseError as error:
    code: tierwise.ErrorCode = error.code
parsed: dict[str, Any] = json.loads("{}")
names: list[str] = []
Router(config=parsed).route("hi", files=(Path("a.py"), "b.py"), unknowns=names, cwd=Path())
verdict = router.assess("hi")
floor = router.floor("hi", verdict=verdict)
resolution = router.resolve_pins(floor=floor, candidate=router.optimize(verdict=verdict, floor=floor))
router.switch_check(running="opus", target=resolution)
model = router.route(messages=[{"role": "user", "content": "hi"}], commands=True)["model"]
session: tierwise.Session = router.session("id", judge=lambda **_: "{}")
actions = session.record(parsed)["actions"] + session.route("hi")["actions"]

Router(config={"max_modle": "opus"})  # type: ignore[dict-item]
session.route("hi", state="")  # type: ignore[call-overload]
Router(preset="cheap")  # type: ignore[arg-type]
router.route("hi", files="a.py")  # type: ignore[call-overload]
router.route("hi", last_replay="")  # type: ignore[call-overload]
router.switch_check(running="opus")  # type: ignore[call-arg]
print(decision["modle"])  # type: ignore[typeddict-item]
print(tierwise.Decisoin)  # type: ignore[attr-defined]
tierwise.run_hook(features=["gaurd"])  # type: ignore[list-item]
