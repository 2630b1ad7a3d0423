//! Drives a session over the wire, as any host would.

use proptest::test_runner::{Config as Proptest, RngSeed};
use serde_json::{Value, json};
use tierwise::{Config, Router};

pub const PASSED: &str = "test result: ok. 3 passed; 0 failed; 0 ignored";

/// A configuration under which every model and effort takes the same work, so that sums follow from list prices alone.
pub const EQUAL_WORK: &str = "[catalogue.models]
    claude-haiku-5-5.evidence.work = [1, 1, 1, 1, 1]
    claude-sonnet-5-6.evidence.work = [1, 1, 1, 1, 1]
    claude-opus-5-6.evidence.work = [1, 1, 1, 1, 1]";

pub fn failed(test: &str) -> String {
    format!("test {test} ... FAILED\n\nfailures:\n    {test}\n\ntest result: FAILED. 2 passed; 1 failed; 0 ignored")
}

pub fn seeded(cases: u32) -> Proptest {
    Proptest { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Proptest::default() }
}

#[derive(Clone)]
pub struct WireSession {
    pub router: Router,
    pub state: Value,
}

impl WireSession {
    pub fn new(config: &str) -> Self {
        Self { router: Router::new(Config::from_toml(config).unwrap()).unwrap(), state: Value::Null }
    }

    /// A session that has begun an everyday edit on Sonnet.
    pub fn editing(config: &str) -> Self {
        let mut session = Self::new(config);
        session.ask("Add a --limit option to the list command", "T1", "edit");
        session
    }

    pub fn try_call(&mut self, op: &str, mut fields: Value) -> Value {
        fields["op"] = op.into();
        if ["route", "observe", "guard", "spawn"].contains(&op) {
            fields["state"] = self.state.clone();
        }
        let answer: Value = serde_json::from_str(&self.router.call_json(fields.to_string().as_bytes())).unwrap();
        if let Some(state) = answer.get("state") {
            self.state = state.clone();
        }
        answer
    }

    pub fn call(&mut self, op: &str, fields: Value) -> Value {
        let answer = self.try_call(op, fields);
        assert_eq!(answer.get("error"), None);
        answer
    }

    pub fn route(&mut self, prompt: &str) -> Value {
        self.call("route", json!({ "prompt": prompt }))
    }

    /// Routes with a given verdict, so that the test does not depend on the trained model.
    pub fn ask(&mut self, prompt: &str, tier: &str, kind: &str) -> Value {
        self.call("route", json!({ "prompt": prompt, "verdict": { "tier": tier, "kind": kind } }))
    }

    pub fn observe(&mut self, event: Value) -> Value {
        self.call("observe", Value::from_iter([("event", event)]))
    }

    pub fn used(&mut self, model: &str, tokens: u64) -> Value {
        self.observe(json!({ "type": "usage", "model": model, "at": 1000, "cache_read": tokens, "output": 500 }))
    }

    pub fn edit(&mut self, path: &str, text: &str) -> Value {
        let input = json!({ "file_path": path, "old_string": "", "new_string": text });
        self.observe(json!({ "type": "tool", "tool": "Edit", "input": input }))
    }

    pub fn run(&mut self, command: &str, output: &str, failed: bool) -> Value {
        let input = json!({ "command": command });
        self.observe(json!({ "type": "tool", "tool": "Bash", "input": input, "output": output, "failed": failed }))
    }

    pub fn pass(&mut self) -> Value {
        self.run("cargo test", PASSED, false)
    }

    pub fn fail(&mut self, test: &str) -> Value {
        self.run("cargo test", &failed(test), true)
    }

    pub fn stop(&mut self) -> Value {
        self.observe(json!({ "type": "stop" }))
    }

    pub fn finish(&mut self, answer: &str) -> Value {
        self.observe(json!({ "type": "agent_finished", "answer": answer }))
    }

    pub fn guard(&mut self, command: &str) -> Value {
        self.call("guard", json!({ "tool": "Bash", "input": { "command": command } }))
    }
}

/// The model and effort of an answer, as "sonnet/high", with "-" for null.
pub fn route_of(answer: &Value) -> String {
    ["model", "effort"].map(|field| answer[field].as_str().unwrap_or("-")).join("/")
}

fn names<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().into_iter().flatten().map(|item| item[field].as_str().unwrap()).collect()
}

pub fn rules(answer: &Value) -> Vec<&str> {
    names(&answer["reasons"], "rule")
}

pub fn reason<'a>(answer: &'a Value, rule: &str) -> &'a Value {
    answer["reasons"].as_array().unwrap().iter().find(|reason| reason["rule"] == rule).unwrap()
}

pub fn actions(answer: &Value) -> Vec<&str> {
    names(&answer["actions"], "type")
}

pub fn action<'a>(answer: &'a Value, kind: &str) -> &'a Value {
    answer["actions"].as_array().unwrap().iter().find(|action| action["type"] == kind).unwrap()
}
