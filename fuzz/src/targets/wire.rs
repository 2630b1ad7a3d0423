//! Any bytes get one well-formed answer, and a state that comes back is accepted.

use crate::invariants::{ROUTER, check_answer};

pub fn check(request: &[u8]) {
    let line = ROUTER.call_json(request);
    assert_eq!(line, ROUTER.call_json(request));
    if let Some(state) = check_answer(&line).get("state") {
        let next = serde_json::json!({ "op": "observe", "event": { "type": "stop" }, "state": state });
        assert_eq!(check_answer(&ROUTER.call_json(next.to_string().as_bytes())).get("error"), None);
    }
}
