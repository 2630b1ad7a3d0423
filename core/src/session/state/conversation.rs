//! What usage has shown of the conversation.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::base::{Rung, Timestamp, Tokens};
use crate::pipeline::switch::Caches;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversation {
    pub tokens: u64,
    /// The model that answered last.
    #[serde(rename = "last")]
    pub last_model: Option<Rung>,
    pub caches: Caches,
    /// The end of the last reply, kept for the next prompt.
    pub last_reply: Option<String>,
    /// Whether agents were still running when the main agent last stopped.
    #[serde(skip_serializing_if = "is_default")]
    pub has_background_agents: bool,
    /// The size at which a compaction was last offered, if none has happened since.
    #[serde(skip_serializing_if = "is_default")]
    pub compaction_offered_at: Option<u64>,
}

impl Conversation {
    /// Records a request, which went to `model` if the catalogue knows it.
    pub(crate) fn record(&mut self, model: Option<Rung>, tokens: Tokens, at: Option<Timestamp>) {
        self.tokens = tokens.context();
        self.last_model = model;
        self.caches.record(model, tokens, at);
    }

    /// After a compaction or a clear, only the system prompt and the tools are left.
    pub(crate) fn forget(&mut self) {
        self.caches.forget_conversation();
        self.compaction_offered_at = None;
        self.tokens = self.caches.largest();
    }
}
