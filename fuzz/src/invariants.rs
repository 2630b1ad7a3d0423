//! What the fuzz targets share.

use std::sync::LazyLock;

use serde_json::Value;
use tierwise::{Decision, Risk, Router, Rung, State};

pub static ROUTER: LazyLock<Router> = LazyLock::new(Router::default);

/// What holds for every decision of the default router that no pin and no list of models overrules.
pub fn check_unpinned(decision: &Decision) {
    let floor = [Rung::Haiku, Rung::Sonnet, Rung::Opus][decision.risk as usize];
    assert!(decision.model.is_none_or(|model| model >= decision.minimum && model >= floor));
    assert!(decision.risk != Risk::Critical || !decision.delegation.delegate);
    assert!(decision.reasons.iter().all(|reason| !reason.to_string().contains(char::is_control)));
    check_state(&decision.state);
}

pub fn check_state(state: &State) {
    assert_eq!(state.to_string().parse::<State>().as_ref(), Ok(state));
}

/// Every answer is one line holding one object, and an error has a code and a printable message.
pub fn check_answer(line: &str) -> Value {
    let answer: Value = serde_json::from_str(line).unwrap();
    assert!(answer.is_object() && !line.contains('\n'));
    if let Some(error) = answer.get("error") {
        assert!(error["code"].is_string() && error["code"] != "internal");
        assert!(error["message"].as_str().is_some_and(|text| !text.is_empty() && !text.contains(char::is_control)));
    }
    answer
}

/// Splits an input into two texts at its first NUL.
pub fn two(text: &str) -> (&str, &str) {
    text.split_once('\0').unwrap_or((text, ""))
}
