//! What a prompt asks for, whoever judged it.

use serde::Serialize;

use crate::{Category, Effort, Kind, Reason, Risk, Rung, Tier};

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
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The size of the work; the best guess when not `sure`.
    pub tier: Tier,
    /// The sort of work.
    pub kind: Kind,
    /// The model that the work calls for, before floors and presets.
    pub need: Rung,
    /// The effort that a judge or the caller asked for. Without one, the model's own for the tier applies.
    pub effort: Option<Effort>,
    /// Whether the route that the tier implies can be trusted. An unsure verdict gets `unsure_model`.
    pub sure: bool,
    /// How the prompt relates to the conversation.
    pub stance: Stance,
    /// Whether the prompt says that the last work is wrong.
    pub complaint: bool,
    /// The risk of what the prompt asks for or approves.
    pub risk: Risk,
    /// The risky areas that it changes, in the order of [`Category`].
    pub risks: Vec<Category>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
}

impl Verdict {
    /// Whether it is a quick chore, such as a commit, which is no part of the task's own work.
    pub(crate) fn is_errand(&self) -> bool {
        self.kind == Kind::Routine && self.tier == Tier::T0
    }
}
