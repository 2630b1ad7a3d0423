//! Any prompt routes, the same way each time, and no pin or verdict hides its risk.

use tierwise::judge::Opinion;
use tierwise::read::read;
use tierwise::{RouteRequest, Rung, Tier};

use crate::invariants::{ROUTER, check_unpinned, two};

pub fn check(text: &str) {
    let (prompt, last_reply) = two(text);
    let mut request = RouteRequest::new(prompt);
    request.last_reply = Some(last_reply.to_owned());
    let decision = ROUTER.route(request.clone());
    assert_eq!(decision, ROUTER.route(request.clone()));

    let reading = read(ROUTER.config(), prompt);
    assert!(reading.without_commands().is_none_or(|rest| rest.len() < prompt.len()));
    match reading.commands().model {
        Some(pin) => assert_eq!(decision.model, Some(pin)),
        None => check_unpinned(&decision),
    }
    assert!(decision.sure || reading.commands().model.is_some() || decision.model != Some(Rung::Haiku));

    let mut quick = Opinion::default();
    quick.tier = Some(Tier::T0);
    request.verdict = Some(quick);
    assert_eq!(ROUTER.route(request).risk, decision.risk);
}
