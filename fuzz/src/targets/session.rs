//! A whole session, one request a line: the state stays small, and one turn is continued only so often.

use tierwise::internal::Answer;
use tierwise::wire::Request;
use tierwise::{Action, Event, State};

use crate::invariants::{ROUTER, check_state};

pub fn check(lines: &[u8]) {
    let (mut state, mut continued) = (State::default(), 0);
    for request in lines.split(|&byte| byte == b'\n').filter_map(|line| Request::parse(line).ok()) {
        let is_stop = matches!(&request, Request::Observe(observe) if matches!(observe.event, Event::Stop(_)));
        let answer = ROUTER.call(request.with_state(state.clone()));
        match &answer {
            Answer::Route(_) => continued = 0,
            Answer::Observe(seen) if is_stop => {
                let goes_on =
                    |action| matches!(action, &Action::SendBack { .. } | &Action::Spawn(_) | &Action::SecondLook(_));
                continued += u32::from(seen.actions.iter().any(goes_on));
            }
            _ => {}
        }
        // The gate, review and escalation have four; a handoff that the prompt itself called for is the fifth.
        assert!(continued <= 5);
        state = answer.state().cloned().unwrap_or(state);
    }
    check_state(&state);
}
