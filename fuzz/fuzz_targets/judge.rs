//! Whatever the judges say, a floor stands and no second round is asked for.

#![no_main]

use tierwise::judge::JudgeReplies;
use tierwise::{Effort, RouteRequest, Rung};
use tierwise_fuzz::{ROUTER, check_unpinned, two};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (tier, effort) = two(text);
    let mut replies = JudgeReplies::default();
    (replies.tier, replies.effort) = (Some(tier.to_owned()), Some(effort.to_owned()));

    let risky = ROUTER.route("drop the users table in production");
    let mut request = RouteRequest::new("now the rest of it").with_state(risky.state);
    request.judge_replies = Some(replies);
    let decision = ROUTER.route(request);
    check_unpinned(&decision);
    assert!(decision.model == Some(Rung::Opus) && decision.judges.is_none() && decision.effort >= Some(Effort::Low));
});
