//! What to ask a model that has the conversation before it, in a request that is no part of the conversation.

use serde::{Deserialize, Serialize};

use super::summary;
use crate::session::event::Purpose;

/// Thinking counts toward it. This is the most that every model takes.
const MAX_ANSWER_TOKENS: u32 = 32_000;
const RECAP: &str = "Recap the work so far in at most 40 words: the goal, where it stands, and the next step.";

word_enum! {
    /// What is wanted of the conversation.
    pub enum SideTopic {
        /// A summary that replaces it.
        Summary = "summary",
        /// A few words on where the work stands.
        Recap = "recap",
        /// The answer to a question of the user's.
        Question = "question",
    }
}

/// A request outside the conversation, which needs its prompt.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SidePromptRequest {
    /// What is wanted.
    pub topic: SideTopic,
    /// The user's question, or their instructions for the summary.
    #[serde(default)]
    pub text: String,
}

/// What to send after the conversation.
#[derive(Debug, Clone, Serialize)]
pub struct SidePrompt {
    /// The last user message.
    pub prompt: String,
    /// The limit on the answer, for a request that does not have the conversation's own.
    pub max_tokens: u32,
    /// What to report its usage as.
    pub purpose: Purpose,
}

impl From<SidePromptRequest> for SidePrompt {
    fn from(SidePromptRequest { topic, text }: SidePromptRequest) -> Self {
        let ask = match topic {
            SideTopic::Summary => &summary::prompt(&text),
            SideTopic::Recap => RECAP,
            SideTopic::Question => &text,
        };
        let purpose = if topic == SideTopic::Summary { Purpose::Summary } else { Purpose::Question };
        Self {
            prompt: format!("Answer in text alone, and call no tool. {ask}"),
            max_tokens: MAX_ANSWER_TOKENS,
            purpose,
        }
    }
}
