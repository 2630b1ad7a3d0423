"""What a session spends, as the bar and `/tierwise` show it, and what happens when money runs short."""

import json
import re

from host import Reply

from .scene import EDIT, FACT, RISKY, SEARCH, UNSURE, Scene, delegate, needs_tmux
from .test_tasks import script_workflow

COSTLY = Reply(usage={"cache_creation_input_tokens": 60_000, "output_tokens": 20_000})
TOTAL = r"Estimated cost: +(\$[\d.]+)"


def script_every_sort_of_request(scene: Scene) -> None:
    scene.api.on_system("You rate", Reply(usage={"output_tokens": 50_000}))
    scene.api.on(UNSURE, delegate(SEARCH), COSTLY)
    scene.api.on(SEARCH, COSTLY)
    scene.api.on(RISKY, COSTLY)


def test_the_spend_is_the_hosts_total_and_starts_again_with_it(scene: Scene) -> None:
    script_every_sort_of_request(scene)
    with scene.session() as session:
        session.say(FACT)
        session.say(UNSURE)
        session.say(RISKY)
        total = session.messages[-1]["total_cost_usd"]
        status = session.say("/tierwise")
        assert re.search(
            rf"Spent: about \${total:.2f}, against an estimated \$\S+ on your own setting, opus medium", status
        )
        session.say("/clear")
        status = session.say("/tierwise")
        assert session.messages[-1]["total_cost_usd"] == 0
        assert "Spent: about $0.00, against an estimated $0.00" in status
    stats = json.loads(scene.sandbox.run(scene.sandbox.bin / "tierwise", "stats", "--json").stdout)
    assert set(stats["side_costs"]) == {"judge", "subagent"}
    assert abs(stats["routed"]["spent"] / 1e6 - total) < 0.001


def test_the_plugins_own_agents_and_summaries_are_logged(scene: Scene) -> None:
    script_workflow(scene)
    scene.api.on(FACT, Reply(usage={"cache_read_input_tokens": 300_000}))
    with scene.session() as session:
        session.say(f"am:run {EDIT}")
        session.say(f"am:sonnet {FACT}")
        session.say("/compact")
    stats = json.loads(scene.sandbox.run(scene.sandbox.bin / "tierwise", "stats", "--json").stdout)
    assert stats["side_costs"]["assignment"] > 0
    assert stats["side_costs"]["summary"] > 0


@needs_tmux
def test_the_bar_has_the_hosts_total_wide_and_narrow(scene: Scene) -> None:
    script_every_sort_of_request(scene)
    scene.api.on(RISKY, Reply(text="all done", usage=COSTLY.usage))
    # The agent's end may start one more request, whose usage the bar then shows. At that size a summary is offered.
    scene.api.on("<task-notification", COSTLY)
    scene.configure('compact = "off"')
    with scene.terminal(columns=150) as terminal:
        terminal.wait_for("routes your next prompt")
        terminal.enter(UNSURE)
        terminal.wait_for(r"context .*\b6%")
        terminal.enter(RISKY)
        terminal.wait_for("all done")
        terminal.enter("/cost")
        [total] = map(re.escape, re.findall(TOTAL, terminal.wait_for(TOTAL)))
        terminal.tmux("send-keys", "Escape")
        terminal.wait_for(rf"◆ opus high │ ~{total} \(opus medium est. \$\S+\) │ context █.* │ critical risk")
        terminal.resize(30)
        terminal.wait_for(rf"◆ opus high │ ~{total} +\[-\]")


def test_past_the_budget_routing_is_thrifty_and_says_so_once(scene: Scene) -> None:
    scene.configure("budget = 0.01")
    scene.api.on(FACT, COSTLY)
    with scene.session() as session:
        session.say(FACT)
        assert scene.route_of(session, EDIT)[0] == "haiku"
        assert scene.route_of(session, RISKY) == ("opus", "high")
        assert "thrifty for now" in session.say("/tierwise")
    assert sum("budget of $0.01 is spent" in notice for notice in session.notices) == 1


def test_near_a_plans_limit_routing_is_thrifty(scene: Scene) -> None:
    # The host reports no limits for an API key, so this copy of the plugin is given some.
    limits = '[{ kind: "seven_day", percentUsed: 99, resetsAt: "2001-01-01T00:00:00Z" }, '
    limits += '{ kind: "five_hour", percentUsed: 93.5 }]'
    hooks = scene.plugin / "hooks/register.js"
    with_limits = f"async () => ({{ ...(await $.session.usage()), rateLimits: {limits} }})"
    hooks.write_text(hooks.read_text().replace("() => $.session.usage()", with_limits))
    with scene.session() as session:
        assert scene.route_of(session, EDIT)[0] == "haiku"
        assert "Plan: 5h limit 93% used" in session.say("/tierwise")
    assert any("93% of your plan's limit" in notice for notice in session.notices)


def test_a_runaway_turn_is_told_of_once(scene: Scene) -> None:
    scene.api.on(RISKY, Reply(tools=delegate(SEARCH).tools, usage={"output_tokens": 300_000}), COSTLY)
    with scene.session() as session:
        session.say(RISKY)
    assert sum("this turn has cost about $6.00" in notice for notice in session.notices) == 1
    assert sum("this turn has cost" in notice for notice in session.notices) == 1
