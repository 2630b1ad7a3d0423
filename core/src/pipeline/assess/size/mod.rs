//! Settles the tier, and whether it can be trusted.

mod slash;

use super::model::Odds;
use super::offer::ReplyOffer;
use super::response::{Response, only_asks_why};
use super::risk::PromptRisk;
use super::{Case, Rules, kind};
use crate::base::{Kind, Reason, Risk, Rule, Tier};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::{CERTAIN, Sizes};

// How likely, in percent, a tier must be to be trusted. `tools/train` prints what these limits achieve.
const SURE_QUICK: u32 = 60;
const SURE_QUICK_ROUTINE: u32 = 50;
const SURE_EVERYDAY: u32 = 90;
const SURE_LARGE: u32 = 75;
/// A sure tier is right more often than the trained model's odds say, so they move this far toward it.
const TRUST_WHEN_SURE: u32 = 80;
/// Quick and everyday questions go to the same model, so less is needed to tell them apart.
const SURE_QUICK_QUESTION: u32 = 35;
/// Work that may be large is never trusted to the cheapest model. Chores are large less often than their odds say.
const MAX_LARGE_WHEN_CHEAP: u32 = 15;
const MAX_LARGE_WHEN_ROUTINE: u32 = 20;
/// A question that is this unlikely to be quick, or large, is not worth the judges' wait.
const MAX_OTHER_SIZE_WHEN_UNJUDGED: u32 = 30;
const MAX_BARE_COMPLAINT_WORDS: usize = 24;
/// So few words cannot spell out large work.
const MAX_TERSE_WORDS: usize = 24;
/// A longer prompt for large work, such as a plan, names hard things in passing.
const MAX_HARD_ASK_WORDS: usize = 80;

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) tier: Tier,
    pub(super) kind: Kind,
    pub(super) sure: bool,
    pub(super) odds: Sizes,
}

/// The size by the prompt's words alone.
pub(super) fn of(case: &Case<'_>, rules: &Rules, odds: Odds, complaint: bool) -> (Size, Reason) {
    let own = &case.reading.own;
    if let Some(name) = case.reading.slash_command {
        return slash::size(name, own, rules);
    }
    let kind = match (case.response, &case.offer) {
        (Response::No, _) => Kind::Chat,
        (Response::Yes | Response::CarryOn, Some(offer)) => kind::named(offer.verbs() | own.verbs),
        _ => kind::of(own, complaint),
    };
    by_rule(case, kind, odds, complaint).unwrap_or_else(|| by_model(case, kind, odds))
}

impl Size {
    /// Withdraws trust from a size that risk, a need for care or the context puts in doubt.
    pub(super) fn weigh_doubts(
        &mut self,
        case: &Case<'_>,
        complaint: bool,
        risk: &PromptRisk,
        needs_care: bool,
        reasons: &mut Vec<Reason>,
    ) {
        let is_cheap = self.tier == Tier::T0 || self.kind.is_talk();
        if is_cheap && let Some(doubt) = doubt(case, complaint, risk) {
            self.odds = self.odds.without_quick();
            if std::mem::take(&mut self.sure) {
                reasons.push(Reason::new(Rule::VerdictDoubt, doubt));
            }
        }
        let may_be_hard = needs_care && (self.tier < Tier::T2 || case.reading.own.tokens.len() <= MAX_HARD_ASK_WORDS);
        // T3 and T4 stay sure, since an unsure verdict would send them to a weaker model.
        if (may_be_hard || risk.is_suspected) && self.tier < Tier::T3 {
            self.sure = false;
        }
        if risk.risk == Risk::Critical && self.kind != Kind::Routine {
            self.tier = self.tier.max(Tier::T1);
        }
    }

    /// Whether the judges might well find a risk, or a size that goes to another model.
    pub(super) fn needs_judges(self, case: &Case<'_>, odds: Odds, risk: &PromptRisk, needs_care: bool) -> bool {
        match risk.risk {
            Risk::Critical | Risk::Elevated => risk.chance < CERTAIN,
            Risk::None if needs_care => true,
            Risk::None if risk.is_near => !self.sure || self.tier >= Tier::T2,
            Risk::None if only_complains(case) => false,
            Risk::None => self.tier >= Tier::T2 || !self.sure && !is_everyday_question(case, self.kind, odds),
        }
    }
}

/// Whether it says that the last work is wrong, and asks for nothing new.
fn only_complains(case: &Case<'_>) -> bool {
    let own = &case.reading.own;
    own.tags.has(Tags::COMPLAINT) && !own.verbs.has(Tags::CHANGE) && own.tokens.len() <= MAX_BARE_COMPLAINT_WORDS
}

/// Whether it changes nothing, and is unlikely to be either quick or large.
fn is_everyday_question(case: &Case<'_>, kind: Kind, odds: Odds) -> bool {
    let is_all_in_view =
        case.response == Response::Other && case.reading.slash_command.is_none() && case.reading.pasted_bytes() == 0;
    kind.is_talk() && is_all_in_view && odds.quick.max(odds.large) <= MAX_OTHER_SIZE_WHEN_UNJUDGED
}

/// Whether large work is spelt out or is of a familiar sort. A few words such as "port it to Rust" can hide anything.
fn is_known_work(case: &Case<'_>) -> bool {
    let own = &case.reading.own;
    own.tokens.len() > MAX_TERSE_WORDS
        || case.reading.pasted_bytes() > 0
        || case.response.accepts()
        || own.tags.has(Tags::TICKET | Tags::REVIEW) && !own.tags.has(Tags::HARD)
}

/// The cases that are too rare in real prompts for the model to learn.
fn by_rule(case: &Case<'_>, kind: Kind, odds: Odds, complaint: bool) -> Option<(Size, Reason)> {
    let own = &case.reading.own;
    let is_hard = own.tags.has(Tags::HARD);
    let (tier, reason) = if own.tags.has(Tags::RETRIED) && is_hard && (complaint || own.tags.has(Tags::FAULT)) {
        let reason = Reason::new(Rule::VerdictRetried, "hard work on which an attempt has already failed");
        (Tier::T4, reason.quoting(own.quotes(Tags::RETRIED | Tags::HARD)))
    } else if kind == Kind::Design {
        let reason = Reason::new(Rule::VerdictDesign, "asks for a design");
        let tier = if is_hard || own.tags.has(Tags::DEEP) || own.quotes(Tags::DESIGN).nth(1).is_some() {
            Tier::T3
        } else {
            Tier::T2
        };
        (tier, reason.quoting(own.quotes(Tags::DESIGN | Tags::HARD)))
    } else if kind == Kind::Chat && case.offer.is_none() && case.response != Response::Yes {
        (Tier::T0, Reason::new(Rule::VerdictChat, "asks for no work"))
    } else {
        return None;
    };
    Some((Size { tier, kind, sure: true, odds: Sizes::from(odds).toward(tier, TRUST_WHEN_SURE) }, reason))
}

fn by_model(case: &Case<'_>, kind: Kind, odds: Odds) -> (Size, Reason) {
    let Odds { quick, everyday, large, .. } = odds;
    let (min_quick, max_large) = match kind {
        Kind::Routine => (SURE_QUICK_ROUTINE, MAX_LARGE_WHEN_ROUTINE),
        _ => (SURE_QUICK, MAX_LARGE_WHEN_CHEAP),
    };
    let not_large = large <= max_large;
    let is_light_question =
        kind.is_talk() && case.reading.own.is_question() && quick >= SURE_QUICK_QUESTION && not_large;
    let (tier, sure) = if quick > everyday.max(large) {
        (Tier::T0, quick >= min_quick && not_large || is_light_question)
    } else if large > everyday {
        (Tier::T2, large >= SURE_LARGE && !kind.is_talk() && is_known_work(case))
    } else {
        (Tier::T1, everyday >= SURE_EVERYDAY && (not_large || !kind.is_talk()) || is_light_question)
    };
    let text = format!("its words make the work {quick}% likely quick, {everyday}% everyday and {large}% large");
    // A light question is sure to be no more than everyday, and either size is a short answer.
    let likely = if is_light_question { Tier::T0 } else { tier };
    let odds = Sizes::from(odds).toward(likely, if sure { TRUST_WHEN_SURE } else { 0 });
    (Size { tier, kind, sure, odds }, Reason::new(if sure { Rule::VerdictSure } else { Rule::VerdictUnsure }, text))
}

/// Why work that looks cheap may not be.
fn doubt(case: &Case<'_>, complaint: bool, risk: &PromptRisk) -> Option<&'static str> {
    Some(if case.context.attachments > 0 || case.reading.marks_image() {
        "the attachments may hold more work than the words do"
    } else if case.context.plan_mode {
        "work that is being planned is seldom quick"
    } else if case.reading.own.tokens.is_empty()
        || case.response == Response::CarryOn
        || only_asks_why(&case.reading.own)
    {
        "the prompt does not say what the work is"
    } else if case.response == Response::Yes && case.offer.is_none() {
        "the work that it accepts is out of view"
    } else if case.response == Response::YesAnd && case.offer.as_ref().is_some_and(ReplyOffer::is_for_work) {
        "it also starts the work that the last reply offered"
    } else if complaint {
        "work that went wrong once is seldom quick"
    } else if risk.risk > Risk::None || risk.is_near || case.reading.own.verbs.has(Tags::OPERATE) {
        "work near a risky area is seldom as small as it looks"
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use crate::pipeline::assess::{Context, Rules, assess};
    use crate::pipeline::read::Reading;

    #[test]
    fn the_judges_are_needed_where_they_could_change_the_route() {
        for (prompt, expected) in [
            ("/code-review", true),
            ("add a search box above the users table", true),
            ("is this thread safe?", true),
            ("add a retry to the uploader", true),
            ("drop the users table", false),
            ("commit and push", false),
            ("that still doesn't work", false),
        ] {
            let verdict = assess(&Rules::default(), &Reading::plain(prompt), Context::default());
            assert_eq!(verdict.needs_judges, expected, "{prompt}");
        }
    }
}
