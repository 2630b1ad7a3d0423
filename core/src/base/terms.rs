//! The words that every stage shares.

word_enum! {
    /// A step on the ladder of models, weakest first. The catalogue binds each to a model of any vendor.
    pub enum Rung {
        /// The cheapest model.
        Haiku = "haiku",
        /// The everyday model.
        Sonnet = "sonnet",
        /// The strongest model that routing chooses.
        Opus = "opus",
        /// Runs only by a pin.
        Fable = "fable",
    }
}

impl Rung {
    /// Those that a plan may choose. Fable runs only by a pin.
    pub(crate) const ROUTED: [Self; 3] = [Self::Haiku, Self::Sonnet, Self::Opus];

    /// How many rungs it stands under another, if it does.
    pub(crate) const fn rungs_under(self, other: Self) -> u64 {
        (other as u64).saturating_sub(self as u64)
    }
}

word_enum! {
    /// How hard a model is asked to think, least first.
    #[non_exhaustive]
    pub enum Effort {
        /// The least.
        Low = "low",
        /// The host's usual default.
        Medium = "medium",
        /// For substantial or risky work.
        High = "high",
        /// One step above high.
        Xhigh = "xhigh",
        /// The most.
        Max = "max",
    }
}

word_enum! {
    /// The size of the work that a prompt starts.
    pub enum Tier {
        /// Quick: chat, a fact, a lookup, a mechanical action.
        T0 = "T0",
        /// Everyday: a bounded change, or a question that needs some judgment.
        T1 = "T1",
        /// Substantial: several files or steps, or an unknown cause.
        T2 = "T2",
        /// Design or hard: a wrong answer is costly and hard to notice.
        T3 = "T3",
        /// Hard work on which a focused attempt has already failed.
        T4 = "T4",
    }
}

word_enum! {
    /// What sort of work a prompt asks for.
    #[non_exhaustive]
    pub enum Kind {
        /// Greetings, thanks and refusals.
        Chat = "chat",
        /// Wants an answer and no change.
        Question = "question",
        /// Finds things in the project or outside it.
        Search = "search",
        /// A mechanical action: commit, push, run the tests.
        Routine = "routine",
        /// Changes files.
        Edit = "edit",
        /// Finds and fixes a fault.
        Debug = "debug",
        /// Judges existing work.
        Review = "review",
        /// Plans an architecture or weighs a lasting trade-off.
        Design = "design",
    }
}

impl Kind {
    /// Whether the work only reads and answers.
    pub const fn is_talk(self) -> bool {
        matches!(self, Self::Chat | Self::Question | Self::Search)
    }
}

word_enum! {
    /// How much harm a mistake could do.
    #[derive(Default)]
    pub enum Risk {
        /// No risky area, or only a mention of one.
        #[default]
        None = "none",
        /// A change near a risky area, a sensitive path, a blocking unknown or a routine release.
        Elevated = "elevated",
        /// A change or action in a risky area, or an irreversible command.
        Critical = "critical",
    }
}

word_enum! {
    /// An area in which a change is risky.
    #[non_exhaustive]
    pub enum Category {
        /// Authentication, authorisation, cryptography, sandboxing and vulnerabilities.
        Security = "security",
        /// Secrets, keys and passwords.
        Credentials = "credentials",
        /// Database schemas and stored data.
        Migration = "migration",
        /// Wiping data, rewriting history, tearing down infrastructure.
        Destructive = "destructive",
        /// Races, locks and transactions.
        Concurrency = "concurrency",
        /// An API, wire format or webhook that others rely on.
        Contract = "contract",
        /// Billing, charges, refunds and prices.
        Payments = "payments",
        /// Personal, health or financial records.
        SensitiveData = "sensitive_data",
        /// Releasing to real users, or acting on a live system.
        Production = "production",
    }
}
