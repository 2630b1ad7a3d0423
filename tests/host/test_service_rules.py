import pytest

from host.service_rules import objection, signature

BETAS = "per-turn-control-2026-07-01, thinking-binding-controls-2026-08-01"
MARKER = {"cache_control": {"type": "ephemeral"}}
READ = {"name": "Read", "description": "Reads a file."}
DEFERRED = {"name": "Fetch", "defer_loading": True}
DROP = {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}


def text(words):
    return {"type": "text", "text": words}


def user(*content):
    return {"role": "user", "content": list(content)}


def thinking(kind, **more):
    return {"thinking": {"type": kind, **more}}


def effort(level):
    return {"output_config": {"effort": level}}


def system(**more):
    return {"messages": [user(text("hi")), {"role": "system", "content": "Be brief.", **more}]}


def advisor(model):
    return {"tools": [READ, {"type": "advisor_20260301", "name": "advisor", "model": f"claude-{model}"}]}


def request(model, **fields):
    return {"model": f"claude-{model}", "messages": [user(text("hi"))], **fields}


BUDGET = thinking("enabled", budget_tokens=1024)
FORCED = {"tool_choice": {"type": "any"}}


@pytest.mark.parametrize(
    ("fields", "refuses", "accepts", "reason"),
    [
        (BUDGET, "opus-4-7", "opus-4-6", "type enabled"),
        (thinking("adaptive"), "haiku-4-5", "haiku-5-5", "type adaptive"),
        (thinking("disabled"), "opus-5-6", "opus-5", "type disabled"),
        (thinking("between_tools"), "sonnet-5-6", "sonnet-5-5", "type between_tools"),
        (FORCED, "sonnet-5-6", "haiku-5-5", "forced"),
        ({"tool_choice": {"type": "tool", "name": "Read"}}, "fable-5-1", "fable-5", "forced"),
        ({"temperature": 0}, "haiku-5-5", "haiku-4-5", "default sampling"),
        ({"top_p": 1}, "opus-4-7", "opus-4-6", "default sampling"),
        ({"top_k": 5}, "sonnet-5", "sonnet-4-6", "default sampling"),
        (effort("low"), "haiku-4-5", "opus-4-5", "no effort low"),
        (effort("max"), "opus-4-5", "sonnet-4-6", "no effort max"),
        (effort("xhigh"), "opus-4-6", "opus-4-7", "no effort xhigh"),
        (effort("max") | thinking("disabled"), "haiku-5-5", "sonnet-5", "above high"),
        (effort("high") | system(**effort("low")) | thinking("disabled"), "haiku-5-5", "opus-5", "change of effort"),
        (system(**effort("low")), "fable-5", "fable-5-1", "effort on a message"),
        (system(), "opus-4-7", "opus-4-8", "role system"),
        (advisor("sonnet-5-6"), "opus-5-6", "opus-4-8", "too weak"),
        (advisor("opus-4-8"), "sonnet-5-5", "haiku-5-5", "too weak"),
        (advisor("opus-5"), "fable-5-1", "opus-5-5", "too weak"),
        (advisor("fable-5-1"), "fable-5-2", "fable-5-1", "too weak"),
        (advisor("fable-5-2"), "sonnet-4-5", "haiku-4-5", "no advisor"),
        ({"safeguards": [{"type": "dangerous_tool_use"}]}, "haiku-4-5", "haiku-5-5", "safeguards"),
    ],
)
def test_one_model_refuses_what_another_accepts(fields, refuses, accepts, reason):
    assert reason in objection(request(refuses, **fields), BETAS)
    assert objection(request(accepts, **fields), BETAS) is None


@pytest.mark.parametrize(
    ("model", "refused", "accepted", "reason"),
    [
        ("opus-4-6", FORCED | BUDGET, FORCED | thinking("adaptive"), "forced tool"),
        ("opus-4-5", BUDGET | {"temperature": 0}, BUDGET | {"temperature": 1}, "sampling"),
        ("opus-4-5", BUDGET | {"top_p": 0.9}, BUDGET | {"top_p": 0.95}, "sampling"),
        ("opus-5-6", {"temperature": 1, "top_p": 0.99}, {"temperature": 1}, "sampling"),
        ("haiku-4-5", advisor("haiku-4-5"), advisor("sonnet-4-6"), "too weak"),
        ("haiku-5-5", thinking("disabled", **DROP), thinking("adaptive", **DROP), "needs thinking"),
    ],
)
def test_a_model_refuses_one_request_and_accepts_another(model, refused, accepted, reason):
    assert reason in objection(request(model, **refused), BETAS)
    assert objection(request(model, **accepted), BETAS) is None


@pytest.mark.parametrize("fields", [system(**effort("low")), thinking("adaptive", **DROP)])
def test_a_beta_feature_needs_its_header(fields):
    assert "beta" in objection(request("opus-5-6", **fields), "")
    assert objection(request("opus-5-6", **fields), BETAS) is None


@pytest.mark.parametrize(
    ("model", "known"),
    [
        ("us.anthropic.claude-opus-5-5-v1:0", True),
        ("anthropic/claude-opus-5-6", True),
        ("anthropic/claude-sonnet-4.6", True),
        ("claude-opus-4-5@20251101", True),
        ("claude-sonnet-4-20250514", True),
        ("claude-opus-4-0", True),
        ("claude-opus-5-7", False),
        ("claude-opus-5-50", False),
        ("my-deployment", False),
    ],
)
def test_only_a_known_model_draws_an_objection(model, known):
    assert bool(objection(request("", **effort("no such level")) | {"model": model}, "")) == known


def conversation(model):
    """Three answers that begin with thinking, at messages 1, 3 and 5. The last follows a tool search."""
    body = request(model, system="Help.", tools=[dict(READ), dict(DEFERRED)])
    found = {"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "Fetch"}]}
    for block in (text("go on"), found, text("thanks")):
        thought = {"type": "thinking", "thinking": "", "signature": signature(body)}
        body["messages"] += [{"role": "assistant", "content": [thought, text("ok")]}, user(block)]
    return body


def content(body, message):
    return body["messages"][message]["content"]


EDITS = {
    "system prompt": (1, lambda body: body.update(system="Help more.")),
    "tool": (1, lambda body: body["tools"][0].update(description="Reads.")),
    "deferred tool in use": (5, lambda body: body["tools"].pop()),
    "earlier message": (3, lambda body: content(body, 2).append(text("please"))),
    "text before the block": (5, lambda body: content(body, 5).insert(0, text("well"))),
    "middle block left out": (5, lambda body: content(body, 3).pop(0)),
}
HARMLESS = {
    "nothing": lambda body: None,
    "parameters": lambda body: body.update(effort("max"), max_tokens=1),
    "marker on the system prompt": lambda body: body.update(system=[text("Help.") | MARKER]),
    "marker on a tool": lambda body: body["tools"][0].update(MARKER),
    "marker in a tool result": lambda body: content(body, 4)[0]["content"][0].update(MARKER),
    "unused deferred tool": lambda body: body["tools"].append(DEFERRED | {"name": "Mail"}),
    "oldest block left out": lambda body: content(body, 1).pop(0),
    "newest block left out": lambda body: content(body, 5).pop(0),
    "later message": lambda body: content(body, 6).append(text("again")),
}


@pytest.mark.parametrize(("first", "edit"), EDITS.values(), ids=EDITS)
def test_thinking_is_refused_after_its_prefix_changes(first, edit):
    body = conversation("opus-5-6")
    edit(body)
    assert objection(body, BETAS).startswith(f"messages.{first}.")
    assert objection(body | thinking("adaptive", **DROP), BETAS) is None
    assert objection(body | {"model": "claude-sonnet-5-6"}, BETAS) is None
    older = conversation("opus-5")
    edit(older)
    assert objection(older, BETAS) is None


@pytest.mark.parametrize("edit", HARMLESS.values(), ids=HARMLESS)
def test_thinking_survives_what_is_not_part_of_its_prefix(edit):
    body = conversation("opus-5-6")
    edit(body)
    assert objection(body, BETAS) is None
