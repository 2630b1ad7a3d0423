//! Each target's first inputs, from the tests, the docs and the plugin's agents.

use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use serde_json::{Value, json};
use walkdir::WalkDir;

pub use self::{requests as c_abi, requests as wire};

pub fn agent_file() -> Vec<String> {
    [texts("plugin/agents", "", ".md"), strings_in_tests("agent")].concat()
}

pub fn config() -> Vec<String> {
    let manual = texts("docs", "", ".md").concat().replace('\r', "");
    let examples = manual.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    examples.map(str::to_owned).chain(strings_in_tests("config")).collect()
}

pub fn evidence() -> Vec<String> {
    let outputs = texts("core/tests/fixtures/evidence", "", "");
    outputs.iter().map(|output| format!("cargo test | tail\0{output}")).collect()
}

pub fn hook() -> Vec<String> {
    texts("core/tests/fixtures/hooks", "", ".json")
}

/// Well-formed replies, since random bytes hardly ever become the JSON that a judge's words are read from.
pub fn judge() -> Vec<String> {
    let mut replies = Vec::new();
    for tier in ["T0", "T1", "T2", "T3", "T4"] {
        for need in ["haiku", "sonnet", "opus", "fable"] {
            for risks in [json!([]), json!(["payments"])] {
                let verdict = json!({ "tier": tier, "kind": "edit", "need": need, "risks": risks, "new_task": true });
                replies.extend(["low", "max"].map(|effort| format!("{verdict}\0{}", json!({ "effort": effort }))));
            }
        }
    }
    replies
}

pub fn messages() -> Vec<String> {
    cases().iter().flatten().filter_map(|request| request.get("messages")).map(Value::to_string).collect()
}

pub fn prompt() -> Vec<String> {
    ["read", "replay", "risk"].map(strings_in_tests).concat()
}

pub fn requests() -> Vec<String> {
    cases().iter().flatten().map(Value::to_string).collect()
}

pub fn response() -> Vec<String> {
    texts("core/tests/fixtures/responses", "", ".json")
}

pub fn session() -> Vec<String> {
    cases().iter().map(|requests| requests.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")).collect()
}

/// A string may be one script, or a table with a command on each line.
pub fn shell() -> Vec<String> {
    let strings = ["guard", "shell"].map(strings_in_tests).concat();
    let lines = strings.iter().flat_map(|string| string.lines()).map(|line| line.trim().to_owned()).collect();
    [strings, lines].concat()
}

/// An oracle reads its input as a list of choices, so any text will do.
#[cfg(target_os = "linux")]
pub fn bash_oracle() -> Vec<String> {
    texts("core/tests/fixtures/evidence", "", ".txt")
}

/// The files below a folder whose names start and end so. Finding none fails, so that a moved file is noticed.
fn texts(folder: &str, start: &str, end: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut texts = Vec::new();
    for entry in WalkDir::new(root.join(folder)).sort_by_file_name() {
        let entry = entry.unwrap();
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_file() && name.starts_with(start) && name.ends_with(end) {
            texts.push(fs::read_to_string(entry.path()).unwrap());
        }
    }
    assert!(!texts.is_empty(), "no seeds in {folder}/{start}*{end}");
    texts
}

/// The string literals of the core's test files whose names start so.
fn strings_in_tests(start: &str) -> Vec<String> {
    texts("core/tests/suite", start, ".rs").iter().flat_map(|source| strings(source.parse().unwrap())).collect()
}

fn strings(tokens: TokenStream) -> Vec<String> {
    let mut found = Vec::new();
    for token in tokens {
        if let TokenTree::Group(group) = token {
            found.extend(strings(group.stream()));
        } else if let Ok(literal) = syn::parse2::<syn::LitStr>(token.into()) {
            found.push(literal.value());
        }
    }
    found
}

/// The requests of each case that the languages share.
fn cases() -> Vec<Vec<Value>> {
    let request = |step: &Value| {
        let mut request = step["send"].clone();
        request.as_object_mut().unwrap().entry("op").or_insert("route".into());
        request
    };
    let files = texts("tests/cases", "", ".jsonl");
    let lines = files.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty());
    let cases = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    cases.map(|case| case["steps"].as_array().unwrap().iter().map(request).collect()).collect()
}
