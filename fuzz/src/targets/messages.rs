//! Any JSON is read as a conversation or refused with its place. No end user buys a model, and a tool round keeps the route.

use serde_json::{Value, json};
use tierwise::{Messages, Rung};

use crate::invariants::{ROUTER, check_unpinned};

pub fn check(text: &[u8]) {
    let Ok(mut value) = serde_json::from_slice::<Value>(text) else { return };
    let decision = match Messages::try_from(value.clone()) {
        Ok(messages) => ROUTER.route_messages(messages),
        Err(error) => return assert!(error.message().starts_with("messages")),
    };
    check_unpinned(&decision);
    assert!(decision.model < Some(Rung::Fable) && decision.judges.is_none());

    // The first round settles any edit that had no result.
    let [first, second] = [(); 2].map(|()| {
        value.as_array_mut().unwrap().extend([
            json!({ "role": "assistant", "content": [{ "type": "tool_use", "name": "Read", "input": {} }] }),
            json!({ "role": "user", "content": [{ "type": "tool_result", "content": "drop the production table" }] }),
        ]);
        ROUTER.route_messages(Messages::try_from(value.clone()).unwrap())
    });
    assert!(first.model >= decision.model);
    assert_eq!((second.recommended, second.risk), (first.recommended, first.risk));
}
