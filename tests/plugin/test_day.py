"""A model-written day of 30 prompts, with Tierwise and without, against a mock that keeps prompt caches."""

import csv
from pathlib import Path

from host import Reply, Request, Session, tool

from .scene import Scene

DAYS = Path(__file__).parents[1] / "cases/days.tsv"
FIRST_TOKENS, GROWTH = 30_000, 2_000


def play(scene: Scene, session: Session, turns: list[dict[str, str]]) -> tuple[list[tuple[str, str | None]], float]:
    """Each turn's last route, and Claude Code's own total. Every turn runs one command, and then answers."""
    cached: dict[str, int] = {}
    scene.api.requests.clear()

    def answer(request: Request) -> Reply | None:
        if not request.body.get("tools"):
            return None
        size, read = FIRST_TOKENS + GROWTH * len(scene.api.main()), cached.get(request.model, 0)
        cached[request.model] = size
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": size - read, "output_tokens": 500}
        return Reply(tools=tool("Bash", command="ls").tools if len(scene.api.main()) % 2 else (), usage=usage)

    scene.api.refuse = answer
    for turn in turns:
        assert session.say(turn["prompt"]) == "ok"
    return scene.routes()[1::2], session.messages[-1]["total_cost_usd"]


def test_a_day_costs_less_than_without_tierwise_and_its_risky_turns_run_on_opus(scene: Scene) -> None:
    with DAYS.open(encoding="utf-8") as file:
        turns = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["day"] == "shop"]
    with scene.session() as session:
        routes, routed = play(scene, session, turns)
    with scene.without_plugin() as session:
        _, alone = play(scene, session, turns)
    assert len(routes) == 30 and routed < alone
    assert all(model == "opus" for (model, _), turn in zip(routes, turns, strict=True) if turn["risky"] == "1")
    assert not {effort for _, effort in routes} & {"xhigh", "max"}
