"""Writes a starting corpus for each fuzz target, from the tests, the docs and the plugin's agents."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LONGEST_SEED = 4096


def texts(pattern: str) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern)) if path.is_file()]


def string_literals(pattern: str) -> list[str]:
    found = re.findall(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', "\n".join(texts(pattern)), re.DOTALL)
    return [raw or escaped.replace("\\n", "\n").replace('\\"', '"') for raw, escaped in found]


def write(target: str, seeds: Iterable[str]) -> None:
    folder = ROOT / "fuzz" / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        data = seed.encode(errors="replace")[:LONGEST_SEED]
        (folder / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)


def judge_replies() -> Iterable[str]:
    """Well-formed replies, since random bytes hardly ever become the JSON that a judge's words are read from."""
    tiers, needs, efforts = ["T0", "T1", "T2", "T3", "T4"], ["haiku", "sonnet", "opus", "fable"], ["low", "max"]
    for tier, need, effort, risks in itertools.product(tiers, needs, efforts, [[], ["payments"]]):
        verdict = {"tier": tier, "kind": "edit", "need": need, "risks": risks, "new_task": True}
        yield json.dumps(verdict) + "\0" + json.dumps({"effort": effort})


def main() -> None:
    cases = [json.loads(line) for text in texts("tests/cases/*.jsonl") for line in text.splitlines() if line]
    sessions = [[{"op": "route", **step["send"]} for step in case["steps"]] for case in cases]
    requests = [json.dumps(request) for session in sessions for request in session]

    write("prompt", string_literals("core/tests/suite/r[ei]*.rs"))
    write("wire", requests)
    write("c_abi", requests)
    write("session", ("\n".join(map(json.dumps, session)) for session in sessions))
    write("config", string_literals("core/tests/suite/config.rs"))
    write("config", re.findall(r"```toml\n(.*?)```", "".join(texts("docs/*.md")), re.DOTALL))
    write("judge", judge_replies())
    write("shell", string_literals("core/tests/suite/guard*.rs") + string_literals("core/tests/suite/shell*.rs"))
    write("evidence", ("cargo test | tail\0" + text for text in texts("core/tests/fixtures/evidence/**/*")))
    write("agent_file", texts("plugin/agents/*.md") + string_literals("core/tests/suite/agent*.rs"))
    write("messages", (json.dumps(step["messages"]) for steps in sessions for step in steps if "messages" in step))
    write("response", texts("core/tests/fixtures/responses/*"))
    write("hook", texts("core/tests/fixtures/hooks/*"))


if __name__ == "__main__":
    main()
