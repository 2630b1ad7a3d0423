//! Judges are followed where they speak, can add a risk and never remove one, and never choose the costliest route.

use tierwise::judge::{JudgeReplies, parse};
use tierwise::{Effort, Risk, RouteRequest, Rung};

use crate::invariants::{ROUTER, check_unpinned, two};

pub fn check(text: &str) {
    let (tier, effort) = two(text);
    let mut replies = JudgeReplies::new(Some(effort.to_owned()), Some(tier.to_owned()));
    let opinion = parse(&replies);
    let route = |prompt: &str| {
        let mut request = RouteRequest::new(prompt);
        request.judge_replies = Some(replies.clone());
        let decision = ROUTER.route(request);
        check_unpinned(&decision);
        assert!(decision.judges.is_none() && decision.model <= Some(Rung::Opus));
        assert!(opinion.effort.is_none() || decision.effort < Some(Effort::Max));
        decision
    };

    let prompt = "make the list command handle long names better";
    let plain = route(prompt);
    assert_eq!(plain.tier, opinion.tier.unwrap_or(ROUTER.route(prompt).tier));
    assert_eq!(plain.risk == Risk::None, opinion.risks.is_empty());
    assert!(opinion.risks.iter().all(|risk| plain.risks.contains(risk)));

    assert_eq!(route("drop the users table in production").model, Some(Rung::Opus));

    // A fence and a sentence around a reply change nothing.
    if text.len() < 4096 {
        replies.tier = Some(format!("Here it is:\n```json\n{tier}\n```"));
        assert_eq!(parse(&replies), opinion);
    }
}
