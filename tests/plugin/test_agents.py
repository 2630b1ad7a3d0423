"""Delegation, subagents' routes, and the guards."""

import json

from host import Reply, tool

from .scene import FACT, RISKY, SEARCH, Scene, delegate


def test_a_search_is_delegated_and_a_gap_is_logged_when_it_is_not(scene: Scene) -> None:
    scene.api.on(SEARCH, delegate("List the callers of log()", model="sonnet"))
    with scene.session() as session:
        session.say(f"am:opus {SEARCH}")
        without_gap = scene.sandbox.run("tierwise", "gaps", "--json").stdout
        scene.api.on(SEARCH, Reply())
        session.say(f"am:opus {SEARCH}")
    assert 'Call the Agent tool with subagent_type "' in scene.api.main()[0].news
    assert 'model "sonnet"' in scene.api.main()[0].news
    assert [requests[0].rung for requests in scene.api.agents()] == ["sonnet"]
    assert "search" not in without_gap
    assert "search" in json.dumps(json.loads(scene.sandbox.run("tierwise", "gaps", "--json").stdout))


def test_a_subagent_is_routed_from_its_brief(scene: Scene) -> None:
    scene.api.on("Ask around", delegate(FACT), delegate(RISKY, model="haiku"))
    with scene.session() as session:
        session.say("am:sonnet am:low Ask around")
    assert [requests[0].route for requests in scene.api.agents()] == [("haiku", "medium"), ("opus", "high")]
    assert set(scene.routes()) == {("sonnet", "low")}


def test_a_fork_runs_on_its_parents_route(scene: Scene) -> None:
    scene.sandbox.env["CLAUDE_CODE_FORK_SUBAGENT"] = "1"
    scene.api.on("Ask around", tool("Agent", description="work", prompt=FACT, subagent_type="fork"))
    scene.api.on(FACT, Reply())
    with scene.session() as session:
        session.say("am:sonnet am:xhigh Ask around")
        scene.api.wait_for(FACT)
    assert [requests[0].route for requests in scene.api.agents()] == [("sonnet", "xhigh")]


def test_agents_nest_no_deeper_than_the_limit(scene: Scene) -> None:
    scene.configure("max_depth = 2")
    scene.api.on("Pass it on", delegate("Pass it on"))
    with scene.session() as session:
        session.say("am:sonnet Pass it on")
    _, innermost = scene.api.agents()
    assert "agents nest 2 deep at most" in innermost[-1].news


def test_a_subagents_push_is_denied(scene: Scene) -> None:
    scene.sandbox.write(scene.sandbox.bin / "git", '#!/bin/sh\n[ "$1" = push ] && echo "$2" >> pushed\n')
    scene.api.on("Ship it", delegate("Publish the branch"), tool("Bash", command="git push by-main"))
    scene.api.on("Publish the branch", tool("Bash", command="git push by-subagent"))
    with scene.session() as session:
        session.say("am:sonnet Ship it")
    assert "Tierwise:" in scene.api.agents()[0][-1].news
    assert (scene.sandbox.project / "pushed").read_text() == "by-main\n"


def test_only_the_user_is_told_where_the_off_switch_is(scene: Scene) -> None:
    scene.api.on(FACT, scene.write(".tierwise.toml", 'mode = "off"'))
    with scene.session() as session:
        session.say(FACT)
    [notice] = session.notices
    assert "TIERWISE_GUARD=off" in notice
    assert "Tierwise:" in scene.api.main()[-1].news
    assert "TIERWISE_GUARD=off" not in scene.api.main()[-1].text
    assert not (scene.sandbox.project / ".tierwise.toml").exists()


def test_an_irreversible_command_is_left_to_opus(scene: Scene) -> None:
    scene.sandbox.write(scene.sandbox.bin / "dropdb", "#!/bin/sh\necho dropped >> log\n")
    drop = tool("Bash", command="dropdb shop")
    scene.api.on(FACT, drop, drop)
    with scene.session() as session:
        session.say(FACT)
    assert [request.rung for request in scene.api.main()] == ["haiku", "opus", "opus"]
    assert (scene.sandbox.project / "log").read_text() == "dropped\n"


def test_a_verdict_of_ask_asks_although_the_tool_is_allowed(scene: Scene) -> None:
    scene.configure('[guard]\nrecursive_delete = "ask"')
    doomed = scene.sandbox.write("notes/draft.txt", "")
    scene.api.on(FACT, tool("Bash", command="rm -rf notes"))
    with scene.session("--permission-prompt-tool", "stdio") as session:
        session.send(FACT)
        question = session.read_until("control_request")
        assert "Tierwise:" in json.dumps(question)
        assert doomed.exists()
        session.allow(question)
        session.result()
    assert not doomed.exists()
