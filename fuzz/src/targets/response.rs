//! Any JSON is recorded as a response, or refused with its place and no change to the session.

use crate::invariants::{ROUTER, check_unpinned};

pub fn check(text: &[u8]) {
    let Ok(response) = serde_json::from_slice::<serde_json::Value>(text) else { return };
    let mut session = ROUTER.session();
    let before = session.route("Add a --limit option to the list command").state;
    if let Err(error) = session.record(&response) {
        assert!(error.message().starts_with("response"));
        assert_eq!(session.state(), &before);
    }
    check_unpinned(&session.route("yes"));
}
