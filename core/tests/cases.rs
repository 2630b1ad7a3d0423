//! Runs the cases that every language shares.

mod support;

use std::fs;

use serde_json::Value;
use support::Session;

#[test]
fn every_shared_case_gets_an_answer_that_it_allows() {
    let (mut wrong, mut checked) = (Vec::new(), 0);
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases")).unwrap() {
        let path = file.unwrap().path();
        // The wire's own cases have raw requests, which the test that compares the languages sends.
        if path.file_name().unwrap().to_string_lossy().starts_with("wire") {
            continue;
        }
        for line in fs::read_to_string(path).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let mut session = Session::new(&format!("preset = '{}'", case["flags"][1].as_str().unwrap_or("balanced")));
            for step in case["steps"].as_array().unwrap() {
                let answer = session.try_call(step["send"]["op"].as_str().unwrap_or("route"), step["send"].clone());
                for (path, allowed) in step["want"].as_object().into_iter().flatten() {
                    let found = path.split('.').fold(&answer, |value, key| &value[key]);
                    checked += 1;
                    if !allowed.as_array().unwrap().contains(found) {
                        wrong.push(format!("{}: {path} is {found}", case["name"]));
                    }
                }
            }
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{wrong:#?}");
}
