//! Events about one request to a model: what it used, or that it failed.

use serde::{Deserialize, Serialize};

use crate::base::{CacheTtl, Money, Timestamp, Tokens};
use crate::pipeline::judge::JudgeReplies;

/// A request that failed. One that the user interrupted is none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// The model that it went to.
    pub model: String,
    /// The HTTP status, if it is known.
    pub status: Option<u16>,
    /// Whether the model answered with the stop reason `refusal`. The turn then goes on with the user's own model.
    #[serde(default)]
    pub refused: bool,
    /// When.
    pub at: Option<Timestamp>,
}

impl Failure {
    pub(crate) fn describe(&self) -> String {
        match self.status {
            _ if self.refused => "has refused the request".to_owned(),
            Some(status) => format!("has failed (HTTP {status})"),
            None => "has failed".to_owned(),
        }
    }
}

/// The replies of judges that a route did not wait for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Judged {
    /// Their texts. Send it empty if neither answered in time.
    pub judge_replies: JudgeReplies,
}

/// The tokens of one request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Usage {
    /// The model that answered.
    pub model: String,
    /// When.
    pub at: Option<Timestamp>,
    /// Input that was neither read from the cache nor written to it.
    #[serde(default)]
    pub input: u64,
    /// Input read from the cache.
    #[serde(default)]
    pub cache_read: u64,
    /// Input written to the cache.
    #[serde(default)]
    pub cache_write: u64,
    /// Output.
    #[serde(default)]
    pub output: u64,
    /// The lifetime of what it wrote. Absent means the session's, or five minutes outside the main thread.
    pub cache_ttl: Option<CacheTtl>,
    /// The host's own figures, with this request in them.
    pub meter: Option<Meter>,
}

impl Usage {
    /// A request's usage.
    pub fn new(model: impl Into<String>, at: Option<Timestamp>, tokens: Tokens) -> Self {
        let Tokens { input, cache_read, cache_write, output } = tokens;
        Self { model: model.into(), at, input, cache_read, cache_write, output, cache_ttl: None, meter: None }
    }

    /// The four counts.
    pub const fn tokens(&self) -> Tokens {
        Tokens { input: self.input, cache_read: self.cache_read, cache_write: self.cache_write, output: self.output }
    }
}

/// The host's own figures on what the session has used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Meter {
    /// Its total. Absent means the sum of the usage that it reports.
    pub spent: Option<Money>,
    /// How much of a plan's fullest limit is used. Absent means that there is none.
    pub plan_percent: Option<u16>,
}

/// A request that costs money, and is no part of the main conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SideUsage {
    /// What it was for.
    pub purpose: Purpose,
    /// Its model and tokens.
    pub usage: Usage,
}

word_enum! {
    /// What a request outside the main thread is for.
    #[non_exhaustive]
    pub enum Purpose {
        /// A judge.
        Judge = "judge",
        /// What Tierwise asked for: a reviewer, a second look, a rescue builder or a stage of the workflow.
        Assignment = "assignment",
        /// A summary of the conversation.
        Summary = "summary",
        /// A subagent that the model started.
        Subagent = "subagent",
        /// A side question of the user's.
        Question = "question",
    }
}

impl Purpose {
    /// Whether it counts against Tierwise, and so in no baseline.
    pub const fn is_overhead(self) -> bool {
        matches!(self, Self::Judge | Self::Assignment | Self::Summary)
    }
}
