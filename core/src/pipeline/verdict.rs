//! What a prompt asks for, whoever judged it.

use serde::{Deserialize, Serialize};

use super::{Odds, Sizes};
use crate::base::{Category, Choice, Effort, Kind, Reason, Risk, Rung, Tier};

word_enum! {
    /// How a prompt relates to the conversation before it.
    #[non_exhaustive]
    pub enum Stance {
        /// It asks for something, and may well belong to the task in progress.
        Ask = "ask",
        /// It plainly starts other work, which ends the task in progress and its floor.
        NewTask = "new_task",
        /// It accepts what the last reply offered.
        GoAhead = "go_ahead",
        /// It declines what the last reply offered.
        Refusal = "refusal",
        /// It only says to carry on, so the route stays as it is.
        Continue = "continue",
    }
}

/// The size, kind and risk of the work that a prompt starts. It never depends on the running model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The size of the work; the best guess when not `sure`.
    pub tier: Tier,
    /// The sort of work.
    pub kind: Kind,
    /// The model that the work calls for, before floors and presets.
    pub need: Rung,
    /// The effort that the caller asked for. Without one, the plan chooses.
    pub effort: Option<Effort>,
    /// Whether the tier can be trusted.
    pub sure: bool,
    /// How the prompt relates to the conversation.
    pub stance: Stance,
    /// Whether the prompt says that the last work is wrong.
    pub complaint: bool,
    /// The risk of what the prompt asks for or approves.
    pub risk: Risk,
    /// The risky areas that it changes, in the order of [`Category`].
    pub risks: Vec<Category>,
    /// The chance that the work is risky, in percent. It is 100 for a plain order, which alone sets a critical floor.
    pub risk_chance: u32,
    /// The odds of each size, after rules and judges have had their say. A plan is priced over these.
    pub sizes: Sizes,
    /// What the trained model makes of the prompt, before rules and judges have their say.
    pub odds: Odds,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// The weakest model and least effort for this prompt alone, whatever its tier and the preset. It sets no floor
    /// for the task.
    pub least: Choice,
    /// The words behind the risk.
    #[serde(skip)]
    pub(crate) risky_words: Vec<String>,
    /// Whether the prompt leans on the work before it, as "handle that too", a go-ahead and a complaint do.
    #[serde(skip)]
    pub(crate) points_back: bool,
    /// Whether the prompt only says how things are, which is how people report a fault.
    #[serde(skip)]
    pub(crate) asks_nothing: bool,
    /// Whether the complaint is only a statement after an edit, which may be about something else.
    #[serde(skip)]
    pub(crate) only_states: bool,
    /// Whether the judges are worth their wait. They are for large work, however sure its size, since it may hide a
    /// risk. They are not for a plain risk, which they cannot lower.
    #[serde(skip)]
    pub(crate) needs_judges: bool,
    /// Whether the conversation is about data frames after this prompt.
    #[serde(skip)]
    pub(crate) is_among_frames: bool,
    #[serde(skip)]
    pub(crate) own: OwnFindings,
}

/// What the user's own rules say of a prompt, for the judges' opinion and the delegation score to respect.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct OwnFindings {
    pub settled: Settled,
    /// The kind and tier that a rule has replaced.
    pub unruled: Option<(Kind, Tier)>,
    /// The rules' delegation points, and the words that earned them.
    pub points: i32,
    pub point_words: Vec<String>,
    /// The first of the user's critical words, in whatever role it stands.
    pub critical_word: Option<String>,
}

/// What the user's own rules have settled, and no judge may change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub tier: Option<Tier>,
    pub kind: Option<Kind>,
    /// Whether the prompt has one of the user's risky words.
    pub is_risky: bool,
    /// The areas whose risk lay in ignored words alone. A judge's word on them does not count.
    pub cleared: Vec<Category>,
}

impl Verdict {
    /// Takes the size of the work as given.
    pub(crate) fn set_tier(&mut self, tier: Tier) {
        (self.tier, self.sizes, self.sure) = (tier, Sizes::of(tier), true);
    }

    /// The same conclusions, with none of the prompt's words and nothing that its text form lacks.
    pub(crate) fn without_words(&self) -> Self {
        let (reasons, risky_words, own) = (Vec::new(), Vec::new(), OwnFindings::default());
        Self {
            risks: self.risks.clone(),
            reasons,
            risky_words,
            own,
            points_back: false,
            asks_nothing: false,
            only_states: false,
            needs_judges: false,
            is_among_frames: false,
            ..*self
        }
    }

    /// Whether it is talk or a quick chore.
    pub(crate) fn is_aside(&self) -> bool {
        self.kind.is_talk() || self.is_quick_routine()
    }

    /// Whether it asks for nothing new, but has the model go on with or mend what it was doing.
    pub(crate) fn carries_on(&self) -> bool {
        self.complaint || matches!(self.stance, Stance::Continue | Stance::GoAhead)
    }

    /// Whether the user is still on the work before it: it carries that on, reports a fault or asks about it.
    pub(crate) fn stays_on_work(&self) -> bool {
        self.carries_on() || self.kind == Kind::Debug || self.kind == Kind::Question && self.points_back
    }

    /// Whether it is a quick chore, such as a commit, which is no part of the task's own work.
    pub(crate) fn is_quick_routine(&self) -> bool {
        self.kind == Kind::Routine && self.tier == Tier::T0
    }
}

/// The model that work of this size and sort calls for.
pub(crate) const fn need_of(tier: Tier, kind: Kind) -> Rung {
    match tier {
        Tier::T0 => Rung::Haiku,
        Tier::T1 if kind.is_talk() => Rung::Haiku,
        Tier::T1 | Tier::T2 => Rung::Sonnet,
        Tier::T3 | Tier::T4 => Rung::Opus,
    }
}
