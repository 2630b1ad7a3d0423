//! Runs the cases that every language shares, and the faults that a release once had.

use std::fs;

use serde_json::Value;

use crate::support::WireSession;

/// The values at a dotted path. A list on the way gives one for each of its items.
fn values_at<'a>(answer: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split('.').fold(vec![answer], |values, key| {
        let items =
            values.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        items.map(|item| &item[key]).collect()
    })
}

/// For each path under `key` of a step, whether the answer has one of the listed values there.
fn matches<'a>(step: &'a Value, key: &str, answer: &Value) -> Vec<(&'a String, bool)> {
    let is_listed =
        |path, listed: &Value| values_at(answer, path).iter().any(|value| listed.as_array().unwrap().contains(value));
    step[key].as_object().into_iter().flatten().map(|(path, listed)| (path, is_listed(path, listed))).collect()
}

/// A step's `want` lists the values allowed at a path, and `avoid` those that are not. `unless` excuses the step.
fn play(cases: &str) {
    let (mut wrong, mut checked) = (Vec::new(), 0);
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let preset = case["flags"][1].as_str().unwrap_or("balanced");
        let mut session =
            WireSession::new(&format!("preset = '{preset}'\n{}", case["config"].as_str().unwrap_or_default()));
        for step in case["steps"].as_array().unwrap() {
            let answer = session.try_call(step["send"]["op"].as_str().unwrap_or("route"), step["send"].clone());
            if matches(step, "unless", &answer).iter().any(|(_, is_listed)| *is_listed) {
                continue;
            }
            for (key, is_wanted) in [("want", true), ("avoid", false)] {
                for (path, is_listed) in matches(step, key, &answer) {
                    checked += 1;
                    if is_listed != is_wanted || !is_wanted && answer.get("error").is_some() {
                        wrong.push(format!("{}: {path} is {:?}", case["name"], values_at(&answer, path)));
                    }
                }
            }
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_shared_case_gets_an_answer_that_it_allows() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases")).unwrap() {
        let path = file.unwrap().path();
        // The wire's own cases have raw requests, which the test that compares the languages sends.
        if path.extension().unwrap() == "jsonl" && !path.ends_with("wire.jsonl") {
            play(&fs::read_to_string(path).unwrap());
        }
    }
}

#[test]
fn mended_faults_stay_mended() {
    play(include_str!("../fixtures/faults.jsonl"));
}
