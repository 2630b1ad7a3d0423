//! The second stage: the local verdict on a prompt, from word rules and a small trained model.

mod care;
mod features;
mod follow_up;
mod gist;
mod kind;
mod model;
mod offer;
mod own_rules;
mod response;
mod risk;
mod rules;
mod size;
mod stance;
pub(crate) mod training;

pub(crate) use self::gist::gist;
pub(crate) use self::response::opens_with_yes;
pub(crate) use self::risk::subject_of;
use model::{Odds, Scores};
use offer::ReplyOffer;
use response::{Response, only_answers};
pub use rules::Rules;

use crate::base::{Risk, Rung, Tier};
use crate::pipeline::read::Reading;
use crate::pipeline::read::tags::Tags;
use crate::pipeline::verdict::{OwnFindings, need_of};
use crate::pipeline::{Stance, Verdict};

/// What surrounds a prompt.
#[derive(Debug, Clone, Copy, Default)]
pub struct Context<'a> {
    /// The assistant's last reply. Only its end is read.
    pub last_reply: Option<&'a str>,
    /// How many images or files come with the prompt.
    pub attachments: u32,
    /// Whether the host is in plan mode.
    pub plan_mode: bool,
    /// Whether the task or its files set a floor, under which the user's rules only raise.
    pub(crate) has_floor: bool,
    /// Whether earlier prompts were about data frames, whose rows and columns are no database's.
    pub(crate) is_among_frames: bool,
    /// Whether the last turn changed code.
    pub(crate) follows_edits: bool,
    /// Whether it was asked to mend a fault.
    pub(crate) follows_fault: bool,
    /// Whether it only answered a question.
    pub(crate) follows_talk: bool,
    /// What that question was about, if it would be risky to change.
    pub(crate) last_subject: Option<&'a str>,
}

impl Context<'_> {
    /// Whether the last turn changed code to mend a fault, by its ask or by its own word.
    fn follows_fix(&self) -> bool {
        self.follows_edits && (self.follows_fault || self.last_reply.is_some_and(offer::claims_fix))
    }
}

/// Judges the size, kind and risk of the work that a prompt starts.
///
/// ```
/// use tierwise::assess::{Context, Rules, assess};
/// use tierwise::{Risk, read::Reading};
///
/// let verdict = |prompt| assess(&Rules::default(), &Reading::plain(prompt), Context::default());
/// assert_eq!(verdict("deploy to production").risk, Risk::Critical);
/// assert_eq!(verdict("fix the typo, and don't deploy to production").risk, Risk::None);
/// ```
pub fn assess(rules: &Rules, reading: &Reading<'_>, context: Context<'_>) -> Verdict {
    let case = Case::new(reading, context);
    case.verdict(rules, model::score(&case))
}

/// A prompt in its context.
struct Case<'a> {
    reading: &'a Reading<'a>,
    context: Context<'a>,
    response: Response,
    /// What the last reply offered, if the prompt accepts it.
    offer: Option<ReplyOffer<'a>>,
}

impl<'a> Case<'a> {
    fn new(reading: &'a Reading<'a>, context: Context<'a>) -> Self {
        let (own, response) = (&reading.own, Response::of(reading));
        let (response, offer) = match context.last_reply {
            Some(reply) if response.accepts() => {
                let offer = ReplyOffer::new(reply, own);
                // A number after a fix picks nothing, where nothing was on offer.
                let is_fact = own.tags.has(Tags::NUMBER)
                    && !own.tags.has(Tags::YES | Tags::ACTION)
                    && !offer.is_explicit
                    && offer.is_brief()
                    && context.follows_fix();
                if is_fact { (Response::Other, None) } else { (response, Some(offer)) }
            }
            Some(reply) if only_answers(reading) && (response == Response::No || !own.tags.has(Tags::CHAT)) => {
                ReplyOffer::waiting(reply, own.tags.has(Tags::NO))
                    .map_or((response, None), |work| (Response::Yes, Some(work)))
            }
            _ => (response, None),
        };
        Self { reading, context, response, offer }
    }

    fn asks_nothing(&self) -> bool {
        let own = &self.reading.own;
        self.response == Response::Other && self.reading.slash_command.is_none() && !own.has_order && !own.has_question
    }

    fn verdict(&self, rules: &Rules, scores: Scores) -> Verdict {
        let odds = Odds::from(scores);
        let mut reasons = Vec::with_capacity(4);
        let has_words_of_complaint = stance::is_complaint(self, odds, &mut reasons);
        let only_states = !has_words_of_complaint && stance::answers_fix_with_a_fact(self, &mut reasons);
        let complaint = has_words_of_complaint || only_states;
        let risk = risk::assess(self, rules, &mut reasons);
        let stance = match stance::of(self, odds, complaint, &mut reasons) {
            Stance::Continue if risk.risk > Risk::None => Stance::GoAhead,
            stance => stance,
        };
        let (mut size, size_reason) = size::of(self, rules, odds, complaint);
        reasons.push(size_reason);
        let least = care::least(self, rules, size.kind, &mut reasons);
        let needs_care = least.model.is_some();
        size.weigh_doubts(self, complaint, &risk, needs_care, &mut reasons);
        let mut needs_judges = size.needs_judges(self, odds, &risk, needs_care);
        let mut own = OwnFindings::default();
        if rules.has_words() {
            let keeps_floor = self.context.has_floor && stance != Stance::NewTask && !self.reading.commands().new;
            let may_lower = risk.risk == Risk::None && !complaint && !keeps_floor;
            own = own_rules::apply(self, rules, &mut size, may_lower, &mut reasons);
            own.settled.is_risky = risk.is_own;
            // A judge that names such an area may mean something else in a longer prompt.
            if may_lower && self.reading.pasted_bytes() == 0 && self.reading.own.sentences().len() == 1 {
                own.settled.cleared = risk.cleared;
            }
        }
        if own.settled.tier.is_some_and(|tier| tier < Tier::T2) {
            // The size is settled, so the judges could only find a risk.
            needs_judges &= risk.risk > Risk::None || risk.is_near;
        }
        Verdict {
            tier: size.tier,
            kind: size.kind,
            need: need_of(size.tier, size.kind).max(least.model.unwrap_or(Rung::Haiku)),
            effort: None,
            sure: size.sure,
            stance,
            complaint,
            risk: risk.risk,
            risks: risk.categories,
            risk_chance: risk.chance,
            sizes: size.odds,
            risky_words: risk.words,
            odds,
            reasons,
            least,
            needs_judges,
            asks_nothing: self.asks_nothing(),
            only_states,
            is_among_frames: risk.is_among_frames,
            own,
            points_back: complaint || stance != Stance::NewTask && follow_up::points_back(self, odds),
        }
    }
}
