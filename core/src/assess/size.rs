//! Settles the tier, and whether it can be trusted.

use super::model::Odds;
use super::risk::Danger;
use super::stance::Response;
use super::{Case, Rules, kind, slash};
use crate::read::lexicon::Tags;
use crate::{Kind, Reason, Risk, Tier};

// How likely, in percent, a tier must be to be trusted. `tools/train` prints what these limits achieve.
const SURE_QUICK: u32 = 60;
const SURE_QUICK_ROUTINE: u32 = 50;
const SURE_EVERYDAY: u32 = 90;
const SURE_LARGE: u32 = 80;
/// Quick and everyday questions go to the same model, so less is needed to tell them apart.
const SURE_QUICK_QUESTION: u32 = 35;
/// Work that may be large is never trusted to the cheapest model. Chores are large less often than their odds say.
const MAX_LARGE_WHEN_CHEAP: u32 = 15;
const MAX_LARGE_WHEN_ROUTINE: u32 = 20;

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) tier: Tier,
    pub(super) kind: Kind,
    pub(super) sure: bool,
}

pub(super) fn of(
    case: &Case<'_>,
    rules: &Rules,
    odds: Odds,
    complaint: bool,
    danger: &Danger,
    reasons: &mut Vec<Reason>,
) -> Size {
    let own = &case.reading.own;
    let (mut size, reason) = if let Some(name) = case.reading.slash_command {
        slash::size(name, own, rules)
    } else {
        let kind = match (case.response, &case.offer) {
            (Response::No, _) => Kind::Chat,
            (Response::Yes | Response::CarryOn, Some(offer)) => kind::named(offer.verbs() | own.verbs),
            _ => kind::of(own, complaint),
        };
        by_rule(case, kind, complaint).unwrap_or_else(|| by_model(kind, odds))
    };
    reasons.push(reason);
    let is_cheap = size.tier == Tier::T0 || size.kind.is_talk();
    if size.sure
        && is_cheap
        && let Some(doubt) = doubt(case, complaint, danger)
    {
        size.sure = false;
        reasons.push(Reason::new("verdict.doubt", doubt));
    }
    if danger.risk == Risk::Critical && size.kind != Kind::Routine {
        size.tier = size.tier.max(Tier::T1);
    }
    size
}

/// The cases that are too rare in real prompts for the model to learn.
fn by_rule(case: &Case<'_>, kind: Kind, complaint: bool) -> Option<(Size, Reason)> {
    let own = &case.reading.own;
    let is_hard = own.tags.has(Tags::HARD);
    let (tier, reason) = if own.tags.has(Tags::RETRIED) && is_hard && (complaint || own.tags.has(Tags::FAULT)) {
        let reason = Reason::new("verdict.retried", "hard work on which an attempt has already failed");
        (Tier::T4, reason.quoting(own.quotes(Tags::RETRIED | Tags::HARD)))
    } else if kind == Kind::Design {
        let reason = Reason::new("verdict.design", "asks for a design");
        let tier = if is_hard || own.quotes(Tags::DESIGN).nth(1).is_some() { Tier::T3 } else { Tier::T2 };
        (tier, reason.quoting(own.quotes(Tags::DESIGN | Tags::HARD)))
    } else if kind == Kind::Chat && case.offer.is_none() && case.response != Response::Yes {
        (Tier::T0, Reason::new("verdict.chat", "asks for no work"))
    } else {
        return None;
    };
    Some((Size { tier, kind, sure: true }, reason))
}

fn by_model(kind: Kind, odds: Odds) -> (Size, Reason) {
    let Odds { quick, everyday, large, .. } = odds;
    let (min_quick, max_large) = match kind {
        Kind::Routine => (SURE_QUICK_ROUTINE, MAX_LARGE_WHEN_ROUTINE),
        _ => (SURE_QUICK, MAX_LARGE_WHEN_CHEAP),
    };
    let not_large = large <= max_large;
    let is_light_question = kind == Kind::Question && quick >= SURE_QUICK_QUESTION && not_large;
    let (tier, sure) = if quick > everyday.max(large) {
        (Tier::T0, quick >= min_quick && not_large || is_light_question)
    } else if large > everyday {
        (Tier::T2, large >= SURE_LARGE && !kind.is_talk())
    } else {
        (Tier::T1, everyday >= SURE_EVERYDAY && (not_large || !kind.is_talk()) || is_light_question)
    };
    let text = format!("its words make the work {quick}% likely quick, {everyday}% everyday and {large}% large");
    (Size { tier, kind, sure }, Reason::new(if sure { "verdict.sure" } else { "verdict.unsure" }, text))
}

/// Why work that looks cheap may not be.
fn doubt(case: &Case<'_>, complaint: bool, danger: &Danger) -> Option<&'static str> {
    Some(if case.context.attachments > 0 || case.reading.marks_image() {
        "the attachments may hold more work than the words do"
    } else if case.context.plan_mode {
        "work that is being planned is seldom quick"
    } else if case.reading.own.tokens.is_empty() || case.response == Response::CarryOn {
        "the prompt does not say what the work is"
    } else if case.response == Response::Yes && case.offer.is_none() {
        "the work that it accepts is out of view"
    } else if complaint {
        "work that went wrong once is seldom quick"
    } else if danger.risk > Risk::None || danger.is_near {
        "work near a risky area is seldom as small as it looks"
    } else {
        return None;
    })
}
