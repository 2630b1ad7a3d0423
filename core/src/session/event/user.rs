//! Events that the user causes: choices, settings and prompts in the middle of a turn.

use serde::{Deserialize, Serialize};

use super::request::Meter;
use crate::base::{Effort, Salt, Timestamp};
use crate::config::Mode;
use crate::session::setup::Setup;

/// A pin. What is absent stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Pin {
    /// The model, as the host spells it.
    pub model: Option<String>,
    /// The effort.
    pub effort: Option<Effort>,
    /// Give the choice of model back to routing.
    pub reset_model: bool,
    /// Give the choice of effort back to routing.
    pub reset_effort: bool,
    /// It holds for the rest of this turn alone, as a skill's model does.
    pub turn: bool,
}

/// A change of the session's model, in the fields of Claude Code's `PostModelSwitch`. Its other fields are ignored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ModelSwitch {
    /// What caused it, such as `command`, `picker` or `sdk`.
    pub source: String,
    /// The model that the session has now.
    pub to_model: String,
    /// The model that was asked for. Absent when the default was.
    pub requested_model: Option<String>,
}

/// A prompt that joins the running turn. It can raise the floor or pin, and it ends nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Interjection {
    /// The prompt, as submitted.
    pub prompt: String,
}

/// News of the session itself. What is absent stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SessionChange {
    /// The model that the user selected. It is no pin.
    pub model: Option<String>,
    /// A mode for this session alone.
    pub mode: Option<Mode>,
    /// Go back to the configuration's mode.
    pub reset_mode: bool,
    /// The time, which tells what is still cached.
    pub now: Option<Timestamp>,
    /// The host's own figures.
    pub meter: Option<Meter>,
    /// How the host is set up, if that has changed since the last prompt.
    pub setup: Option<Box<Setup>>,
}

/// The conversation so far. A stored session keeps no text, and finds its task's prompts again in this.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Recall {
    /// Oldest first.
    pub messages: Vec<Utterance>,
    /// The store sets it.
    #[serde(skip)]
    #[doc(hidden)]
    pub salt: Salt,
}

/// The text of one message. The host's other fields are ignored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Utterance {
    /// Who wrote it.
    pub role: Speaker,
    /// Its text, without tool calls and their results.
    pub text: String,
}

word_enum! {
    /// Who wrote a message.
    pub enum Speaker {
        /// The user.
        User = "user",
        /// The main agent.
        Assistant = "assistant",
    }
}
