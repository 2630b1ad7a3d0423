//! A hook never allows a call and never blocks a prompt, and an unreadable tool call is denied.

#![no_main]

use tierwise::State;
use tierwise::hook::{Feature, Hook, failure};
use tierwise_fuzz::ROUTER;

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let output = match Hook::parse(payload, Feature::ALL) {
        Ok(hook) => {
            let answers: Vec<_> = hook.requests().into_iter().map(|request| ROUTER.call(request)).collect();
            hook.output(ROUTER.config(), &State::default(), &answers, &[])
        }
        Err(error) => {
            let output = failure(payload, Feature::ALL, &error);
            let names_no_event = !payload.windows(15).any(|window| window == b"hook_event_name");
            assert!(!names_no_event || output["hookSpecificOutput"]["permissionDecision"] == "deny");
            output
        }
    };
    let decision = &output["hookSpecificOutput"]["permissionDecision"];
    assert!(decision.is_null() || decision == "ask" || decision == "deny");
    assert_eq!(output.get("decision"), None);
});
