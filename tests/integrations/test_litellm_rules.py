"""A proxy with older models under names of its own, and with guardrails, budgets, fallbacks and a logger."""

import json
import time

import pytest

from host import Reply, Sandbox

from .proxy import Proxy
from .test_litellm import PATHS, QUICK, ask

pytestmark = pytest.mark.integration

RISKY = "drop the users table in production"
CONFIG = """
model_list:
  - { model_name: tierwise, litellm_params: { model: anthropic/claude-sonnet-4-6 } }
  - { model_name: fast, litellm_params: { model: anthropic/claude-haiku-4-5-20251001 } }
  - { model_name: usual, litellm_params: { model: anthropic/claude-sonnet-4-6 } }
  - { model_name: strong, litellm_params: { model: anthropic/claude-opus-4-8, guardrails: [no-secrets] } }
  - { model_name: spare, litellm_params: { model: anthropic/spare-model } }
guardrails:
  - { guardrail_name: no-secrets, litellm_params: { guardrail: site_rules.NoSecrets, mode: pre_call } }
router_settings: { num_retries: 0, disable_cooldowns: true, fallbacks: [{ tierwise: [spare] }] }
general_settings: { custom_auth: site_rules.auth }
litellm_settings: { callbacks: [tierwise.litellm.callback, site_rules.logger], enable_post_custom_auth_checks: true }
"""
SITE_RULES = """
import json
from fastapi import HTTPException
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy._types import UserAPIKeyAuth

class NoSecrets(CustomGuardrail):
    async def async_pre_call_hook(self, user_api_key_dict, cache, data, call_type):
        if "hunter2" in str(data.get("messages") or data.get("input")):
            raise HTTPException(400, "a secret")

class Logger(CustomLogger):
    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
        with open("logged.jsonl", "a") as file:
            print(json.dumps(kwargs["standard_logging_object"]["metadata"]["spend_logs_metadata"]), file=file)

logger = Logger()

async def auth(request, api_key):
    budgets = {api_key.removeprefix("sk-limit-"): {"budget_limit": 1e-9, "time_period": "1d"}}
    return UserAPIKeyAuth(api_key=api_key, model_max_budget=budgets if api_key.startswith("sk-limit-") else {})
"""


@pytest.fixture(scope="module")
def proxy(build, python, tmp_path_factory):
    with Sandbox.open(tmp_path_factory.mktemp("rules")) as sandbox:
        sandbox.write("site_rules.py", SITE_RULES)
        with Proxy(sandbox, python).running(CONFIG, build.folder, workers=1) as proxy:
            yield proxy


@pytest.fixture(autouse=True)
def api(proxy):
    proxy.sandbox.api.requests.clear()
    proxy.sandbox.api.refuse = lambda _: None
    return proxy.sandbox.api


def eventually(is_so):
    """The proxy logs a request, and counts its spend, after it has answered."""
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("path", PATHS)
def test_older_models_are_routed_under_their_own_names(proxy, api, path):
    answers = [ask(proxy, path, prompt) for prompt in (QUICK, RISKY)]
    assert [answer.headers["x-tierwise-model"] for answer in answers] == ["fast", "strong"]
    assert [request.route for request in api.requests] == [("haiku", None), ("opus", "high")]


@pytest.mark.parametrize("path", PATHS)
def test_the_routed_models_guardrail_applies(proxy, api, path):
    assert ask(proxy, path, f"{RISKY}, as admin:hunter2").status == 400
    assert not api.requests
    assert ask(proxy, path, "Is hunter2 a word?").status == 200


@pytest.mark.parametrize("path", PATHS)
def test_the_fallbacks_for_tierwise_come_first(proxy, api, path):
    api.refuse = lambda request: 529 if request.rung == "opus" else None
    assert ask(proxy, path, RISKY).headers["x-tierwise-model"] == "spare"
    assert [request.route for request in api.requests] == [("opus", "high"), ("spare-model", None)]


def test_a_model_over_its_budget_is_no_candidate(proxy):
    def answering():
        return ask(proxy, PATHS[0], RISKY, key="sk-limit-strong").headers["x-tierwise-model"]

    assert answering() == "strong"
    eventually(lambda: answering() == "usual")


def test_routed_spend_counts_toward_the_budget_of_tierwise(proxy):
    assert ask(proxy, PATHS[0], RISKY, key="sk-limit-tierwise").status == 200
    eventually(lambda: "budget" in ask(proxy, PATHS[0], RISKY, key="sk-limit-tierwise").text)


@pytest.mark.parametrize("path", PATHS)
def test_loggers_are_told_the_route_and_none_of_the_prompt(proxy, path):
    logged = proxy.sandbox.project / "logged.jsonl"
    logged.write_text("")
    ask(proxy, path, "rotate the signing keys of zanzibar")
    eventually(lambda: "credentials" in logged.read_text())
    note = json.loads(logged.read_text().splitlines()[-1])["tierwise"]
    assert (note["model"], note["rule"]) == ("strong", "floor.critical") and "zanzibar" not in str(note)


def test_claude_code_keeps_its_route_through_a_skill_and_a_compaction(proxy, api, monkeypatch):
    sandbox = proxy.sandbox
    monkeypatch.setitem(sandbox.env, "ANTHROPIC_BASE_URL", proxy.url)
    monkeypatch.setitem(sandbox.env, "ANTHROPIC_MODEL", "tierwise")
    sandbox.write(".claude/skills/tidy/SKILL.md", f"---\nname: tidy\ndescription: Tidies\n---\nFirst {RISKY}.\n")
    api.on("detailed summary", Reply(text=f"<summary>Pending Tasks:\n- {RISKY}</summary>"))
    with sandbox.session() as session:
        for prompt in QUICK, "Add a --limit option to the list command", "/tidy", "/compact", "continue":
            session.say(prompt)
    assert [request.rung for request in api.main()] == ["haiku", "sonnet", "sonnet", "sonnet", "opus"], api.objections
    assert not api.objections
