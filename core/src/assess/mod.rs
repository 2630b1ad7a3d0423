//! The second stage: the local verdict on a prompt, from word rules and a small trained model.

mod features;
mod kind;
mod model;
mod offer;
mod risk;
mod rules;
mod size;
mod slash;
mod stance;
#[doc(hidden)]
pub mod training;

use model::{Odds, Scores};
use offer::Offer;
pub use rules::Rules;
use stance::Response;

use crate::read::Reading;
use crate::{Kind, Risk, Rung, Stance, Tier, Verdict};

/// What surrounds a prompt.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Context<'a> {
    /// The assistant's last reply. Only its end is read.
    pub last_reply: Option<&'a str>,
    /// How many images or files come with the prompt.
    pub attachments: u32,
    /// Whether the host is in plan mode.
    pub plan_mode: bool,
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
    offer: Option<Offer<'a>>,
}

impl<'a> Case<'a> {
    fn new(reading: &'a Reading<'a>, context: Context<'a>) -> Self {
        let response = Response::of(reading);
        let offer = context.last_reply.filter(|_| response.accepts()).map(|reply| Offer::new(reply, &reading.own));
        Self { reading, context, response, offer }
    }

    fn verdict(&self, rules: &Rules, scores: Scores) -> Verdict {
        let (odds, mut reasons) = (Odds::from(scores), Vec::with_capacity(4));
        let complaint = stance::is_complaint(self, odds, &mut reasons);
        let danger = risk::assess(self, rules, &mut reasons);
        let stance = match stance::of(self, odds, complaint, &mut reasons) {
            Stance::Continue if danger.risk > Risk::None => Stance::GoAhead,
            stance => stance,
        };
        let size::Size { tier, kind, sure } = size::of(self, rules, odds, complaint, &danger, &mut reasons);
        let (need, risk, risks) = (need(tier, kind), danger.risk, danger.categories);
        Verdict { tier, kind, need, effort: None, sure, stance, complaint, risk, risks, reasons }
    }
}

fn need(tier: Tier, kind: Kind) -> Rung {
    match tier {
        Tier::T0 => Rung::Haiku,
        Tier::T1 if kind.is_talk() => Rung::Haiku,
        Tier::T1 | Tier::T2 => Rung::Sonnet,
        Tier::T3 | Tier::T4 => Rung::Opus,
    }
}
