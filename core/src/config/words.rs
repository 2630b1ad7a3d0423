//! The settings that take one of a few words.

use crate::base::Decimal;

word_enum! {
    /// A named value of `failure_cost`, cheapest first.
    pub enum Preset {
        /// Haiku takes everyday and substantial work too.
        Thrifty = "thrifty",
        /// Haiku for quick work, Sonnet for code, Opus for risk and design.
        Balanced = "balanced",
        /// Opus first, with quick work moved down.
        Careful = "careful",
    }
}

impl Preset {
    /// What a failed turn costs such a user, in dollars.
    pub(crate) fn failure_cost(self) -> Decimal {
        Decimal::from_millionths(match self {
            Self::Thrifty => 1_000_000,
            Self::Balanced => 2_800_000,
            Self::Careful => 6_000_000,
        })
    }
}

word_enum! {
    /// What it takes to start hard work on Opus.
    pub enum OpusStart {
        /// Whatever makes Opus the best plan, such as a failure.
        Evidence = "evidence",
        /// The verdict's word alone.
        Need = "need",
    }
}

word_enum! {
    /// How much of a decision is applied.
    #[non_exhaustive]
    pub enum Mode {
        /// All of it.
        On = "on",
        /// The effort; every model stays the user's.
        EffortOnly = "effort-only",
        /// Subagents are routed; the main agent keeps the user's model and effort.
        SubagentsOnly = "subagents-only",
        /// Decide and log, and apply nothing.
        Shadow = "shadow",
        /// Nothing, guards included.
        Off = "off",
    }
}

impl Mode {
    /// Whether guards and the gate may stop anything.
    pub const fn intervenes(self) -> bool {
        !matches!(self, Self::Shadow | Self::Off)
    }
}

word_enum! {
    /// When to ask the two judges.
    pub enum Judges {
        /// When the local verdict is unsure.
        Unsure = "unsure",
        /// For every prompt that they could change.
        Always = "always",
        /// The local verdict stands alone.
        Never = "never",
    }
}

word_enum! {
    /// Whether a large conversation is replaced by a summary when that pays.
    pub enum Compact {
        /// If the user agrees.
        Ask = "ask",
        /// Without asking.
        Auto = "auto",
        /// Never.
        Off = "off",
    }
}

word_enum! {
    /// What strong evidence of failure raises first.
    pub enum StrongStep {
        /// The effort, and the model on the next piece of evidence.
        EffortFirst = "effort-first",
        /// The model.
        ModelFirst = "model-first",
    }
}

word_enum! {
    /// How the plugin draws its bar.
    pub enum Bar {
        /// Colours and a gauge of blocks.
        Color = "color",
        /// ASCII with no colour.
        Plain = "plain",
        /// The model and effort alone.
        Minimal = "minimal",
        /// No bar.
        Hidden = "hidden",
    }
}

word_enum! {
    /// Whose changes to code get a second look.
    pub enum SecondLooks {
        /// Nobody's.
        Off = "off",
        /// Haiku's.
        Haiku = "haiku",
        /// Every model's.
        All = "all",
    }
}

word_enum! {
    /// A session's side in the comparison that `holdout` makes.
    pub enum Arm {
        /// It is routed as usual.
        Routed = "routed",
        /// It runs on the user's own model, and only the guard acts.
        HeldOut = "held_out",
    }
}
