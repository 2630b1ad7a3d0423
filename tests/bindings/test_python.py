import datetime
import inspect
import json
import pickle
import pydoc
import re
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import pytest

from .build import ROOT, run

RISKY = "deploy the payment system"
AGENT = {"name": "sql-tuner", "description": "Tunes slow SQL queries and database indexes"}


def refusal(tw, call, *values, **fields):
    with pytest.raises(tw.TierwiseError) as caught:
        call(*values, **fields)
    return caught.value.code, str(caught.value)


def test_importing_loads_no_other_module():
    script = "import sys; before = set(sys.modules); import tierwise; print(*sorted(set(sys.modules) - before))"
    assert run(sys.executable, "-S", "-c", script).stdout.split() == ["tierwise", "tierwise._native"]


def test_the_types_exist_at_run_time_and_describe_the_answers(tw):
    from tierwise import Decision, RouteRequest, Rung

    decision = tw.Router().route(RISKY)
    assert Decision.__required_keys__ <= decision.keys() <= Decision.__annotations__.keys()
    assert {"model", "effort", "state"} <= Decision.__required_keys__
    assert RouteRequest.__required_keys__ == {"prompt"}
    assert decision["model"] in typing.get_args(Rung)
    assert not hasattr(tw, "Literal")


def test_every_way_to_call_gives_the_same_answer(tw):
    router, request = tw.Router(), {"op": "route", "prompt": RISKY}
    decision = router.route(RISKY)
    assert decision["version"] == tw.__version__
    assert router.route(prompt=RISKY) == router.call("route", prompt=RISKY) == router.call(**request) == decision
    assert json.loads(router.call_json(json.dumps(request))) == decision
    assert json.loads(router.call_json(json.dumps(request).encode())) == decision
    assert json.loads(router.call_json("{"))["error"]["code"] == "invalid_json"


def test_an_answer_shares_nothing_with_those_before_it(tw):
    def empty(value):
        if isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                empty(part)
            value.clear()

    router = tw.Router()
    for prompt in [RISKY, "am:opus hi", "sort out the sync thing", "am:run hi", "what is 2 + 2?"] * 2:
        answer = router.route(prompt)
        on_the_wire = json.loads(router.call_json(json.dumps({"op": "route", "prompt": prompt})))
        assert json.dumps(answer) == json.dumps(on_the_wire)
        empty(answer)


@pytest.mark.parametrize("prompt", [RISKY, "", "cut \ud83d here", "\ud83d\ude00 am:opus", "word " * 4000], ids=len)
def test_a_prompt_is_routed_alike_by_position_and_by_name(tw, prompt):
    router = tw.Router()
    assert router.route(prompt) == router.route(prompt=prompt)


def test_methods_behave_as_python_functions_do(tw):
    router = tw.Router()
    assert "model and effort" in router.route.__doc__
    with pytest.raises(TypeError, match="positional"):
        router.route("a", "b")
    with pytest.raises(TypeError, match="multiple values"):
        router.route("a", prompt="b")


def test_help_shows_real_signatures_and_names(tw):
    assert {"prompt", "messages", "last_reply"} <= inspect.signature(tw.Router().route).parameters.keys()
    assert str(inspect.signature(tw.Router().session().guard)).startswith("(tool, input, *, agent=None")
    assert "last_reply: The reply before it." in pydoc.render_doc(tw.Router.route)
    assert all(hasattr(tw, name) for name in tw.__all__) and "Router" in tw.__all__
    assert repr(tw.Router(preset="careful")) == "<tierwise.Router preset='careful' mode='on' agents=0>"


def test_a_router_pickles_and_shows_its_configuration(tw, home):
    (home / "config.toml").write_text("checks = ['just all']\nswitch.return_weight = 0.1\ntools.sh.like = 'Bash'\n")
    (home / "project/.tierwise.toml").write_text("gate = false\n")
    router = tw.Router.load(preset="careful", agents=[AGENT])
    assert (router.config["preset"], router.config["checks"]) == ("careful", ["just all"])
    (home / "config.toml").unlink()
    copy = pickle.loads(pickle.dumps(router))
    assert copy.config == router.config == tw.Router(config=router.config).config
    assert copy.warnings == router.warnings != []
    assert copy.route(RISKY) == router.route(RISKY)
    assert copy.match_agents("tune this slow SQL query")["pick"] == "sql-tuner"


def test_the_plugin_is_written_once_and_a_missing_program_is_explained(tw, build, monkeypatch):
    monkeypatch.setenv("TIERWISE_BIN", str(build.folder / "program"))
    with ThreadPoolExecutor(4) as pool:
        [plugin] = set(pool.map(lambda _: Path(tw.plugin_path()), range(4)))
    assert (plugin / "program.txt").read_text() == str(build.folder / "program")
    (plugin / "hooks/hooks.json").unlink()
    assert Path(tw.plugin_path(), "hooks/hooks.json").is_file()
    monkeypatch.setenv("TIERWISE_BIN", "./absent")
    assert refusal(tw, tw.plugin_path) == ("storage", "cannot start ./absent: No such file or directory")


def test_tuples_mappings_and_paths_stand_for_lists_objects_and_strings(tw):
    router = tw.Router()
    plain = router.route("tidy this", files=["auth/login.py"], verdict={"tier": "T2"})
    assert router.route("tidy this", files=(Path("auth/login.py"),), verdict=MappingProxyType({"tier": "T2"})) == plain


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (float("nan"), "expected a finite number"),
        ([-float("inf")], "expected a finite number"),
        (10**400, "expected a finite number"),
        ({"a"}, "JSON has no form for `set`"),
        (b"a", "JSON has no form for `bytes`"),
        ({1: 2}, "JSON has no form for `int key`"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_json_cannot_hold_is_refused(tw, value, problem):
    assert refusal(tw, tw.Router().route, "hi", now=value) == ("invalid_json", f"now: {problem}")


def test_a_cycle_and_a_list_that_doubles_are_refused(tw):
    cycle, doubling = [], ["x" * 1000]
    cycle.append(cycle)
    for _ in range(60):
        doubling = [doubling, doubling]
    assert refusal(tw, tw.Router().guard, "Read", cycle)[0] == "invalid_json"
    assert refusal(tw, tw.Router().guard, "Read", doubling)[0] == "too_large"


def test_an_error_survives_pickling(tw):
    with pytest.raises(tw.TierwiseError) as caught:
        tw.Router().call("rout")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, copy.message) == ("unknown_op", caught.value.message)


def test_a_configuration_is_a_mapping_or_toml_and_the_preset_wins(tw):
    decision = tw.Router(config={"max_model": "sonnet", "preset": "careful"}).route(RISKY)
    assert decision["model"] == "sonnet"
    assert tw.Router(config="max_model = 'sonnet'\npreset = 'thrifty'", preset="careful").route(RISKY) == decision


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        ({"presett": "careful"}, "invalid_request", "`preset`"),
        ({"preset": "cheap"}, "invalid_request", "thrifty"),
        ({"config": {"max_modle": "opus"}}, "invalid_config", "`max_model`"),
        ({"config": "\ngate ="}, "invalid_config", "line 2"),
        ({"config": 3}, "invalid_request", "TOML text"),
        ({"agents": [{"name": "a"}]}, "invalid_request", "description"),
    ],
)
def test_a_bad_option_is_refused_alike_in_every_binding(tw, build, options, code, cause):
    found, message = refusal(tw, tw.Router, **options)
    assert found == code
    assert cause in message
    error = {"code": code, "message": message}
    assert json.loads(run(*build.driver("c", options), input="", check=False).stdout) == {"error": error}
    script = "try { new (require('tierwise').Router)(JSON.parse(process.argv[1])) } catch ({ code, message }) "
    script += "{ console.log(JSON.stringify({ code, message })) }"
    assert json.loads(run("node", "-e", script, json.dumps(options)).stdout) == error


def test_only_load_reads_files(tw, home, tmp_path):
    (home / "config.toml").write_text("max_model = 'sonnet'\n")
    (home / "project/.tierwise.toml").write_text("[guard]\nenabled = false\n")
    (home / "further.toml").write_text("max_model = 'haiku'\n")
    assert tw.Router().route(RISKY)["model"] == "opus"
    assert tw.Router.load().route(RISKY)["model"] == "sonnet"
    assert tw.Router.load(config_file=home / "further.toml").route(RISKY)["model"] == "haiku"
    assert tw.Router.load(config={"max_model": "opus"}).route(RISKY)["model"] == "opus"
    [warning] = tw.Router.load(home / "project").warnings
    assert "guard.enabled" in warning
    assert tw.Router.load(tmp_path).warnings == []
    assert refusal(tw, tw.Router.load, config_file="missing.toml")[0] == "invalid_config"


def test_agents_are_given_or_loaded(tw):
    Path(".claude/agents").mkdir(parents=True)
    Path(".claude/agents/a.md").write_text(f"---\nname: on-disk\ndescription: {AGENT['description']}\n---\nTune.\n")
    routers = [tw.Router(), tw.Router(agents=[AGENT]), tw.Router.load(), tw.Router.load(agents=[AGENT])]
    picks = [router.match_agents("tune this slow SQL query")["pick"] for router in routers]
    assert picks == [None, "sql-tuner", "on-disk", "sql-tuner"]


def test_one_router_answers_eight_threads(tw):
    router = tw.Router()
    # The long prompts release the GIL, so those calls really overlap.
    prompts = [f"{ask} {n}. " * times for ask in [RISKY, "what is"] for n in range(4) for times in [1, 2000]]
    expected = [router.route(prompt) for prompt in prompts]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(router.route, prompts * 8)) == expected * 8


def test_the_stubs_accept_good_use_and_reject_bad(build):
    """Each line that must be rejected has an ignore comment, and strict mode reports one that is not needed."""
    run(sys.executable, "-m", "mypy", "--strict", "typed_use.py", cwd=build.folder)


def test_the_manual_runs(tw):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    run(sys.executable, "-c", "\n".join(blocks))


def test_the_gateway_pages_example_runs(tw):
    [block] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gateways.md").read_text(encoding="utf-8"), re.DOTALL)
    run(sys.executable, "-c", block)


def test_a_value_with_no_json_form_is_refused_only_where_it_is_read(tw):
    odd = {"at": datetime.date(2026, 1, 1), "score": float("nan"), 7: "seven"}
    content = [{"type": "image", "image": b"\xff"}, {"type": "text", "text": "drop the users table", **odd}]
    assert tw.Router().route(messages=[{"role": "user", "content": content}], temperature=1.0)["model"] == "opus"
    with pytest.raises(tw.TierwiseError, match=r"content\[0\]\.text: expected a string"):
        tw.Router().route(messages=[{"role": "user", "content": [{"type": "text", "text": b"hi"}]}])
