//! The values that a session stores between calls, and their text form.

pub(super) mod brief;
mod conversation;
pub(super) mod floor;
pub(super) mod gap;
mod host;
mod ledger;
mod subagents;
pub(super) mod task;
mod turn;
pub(super) mod work;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use self::conversation::Conversation;
use self::floor::EndedFloor;
use self::host::Host;
pub(crate) use self::host::HostFacts;
pub use self::host::{Abilities, Setup};
pub(crate) use self::ledger::Ledger;
pub(crate) use self::subagents::Subagents;
use self::task::Task;
pub(crate) use self::turn::{Progress, Turn};
use crate::base::{Effort, Error, ErrorCode, Rung, Timestamp, text};
use crate::config::{Config, Mode};

const FORMAT: u32 = 1;
const MAX_MODEL_NAME_BYTES: usize = 256;

/// What a session remembers: small, bounded and versioned. It goes in with a call and comes back changed.
///
/// Its contents are private. To store it, use its text form, which is also what the wire carries.
///
/// ```
/// use tierwise::{Router, State};
///
/// let state = Router::default().route("rotate the signing keys").state;
/// assert_eq!(state.to_string().parse::<State>()?, state);
/// # Ok::<(), tierwise::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct State(pub(super) Box<Memory>);

impl State {
    /// The text form is never longer than this.
    pub const MAX_BYTES: usize = 256 << 10;

    /// The mode in force: the session's own, else the configuration's.
    pub fn mode(&self, config: &Config) -> Mode {
        self.0.host.mode(config)
    }
}

/// Stored fields may be added with a default. Any other change needs a new `FORMAT` and a migration.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// How many prompts the person has sent.
    pub prompts: u32,
    #[serde(rename = "session", skip_serializing_if = "is_default")]
    pub host: Host,
    #[serde(skip_serializing_if = "is_default")]
    pub pins: Pins,
    #[serde(skip_serializing_if = "is_default")]
    pub conversation: Conversation,
    pub turn: Option<Turn>,
    pub task: Task,
    #[serde(skip_serializing_if = "is_default")]
    pub ended_floor: Option<EndedFloor>,
    #[serde(skip_serializing_if = "is_default")]
    pub judges: JudgeHealth,
    #[serde(skip_serializing_if = "is_default")]
    pub subagents: Subagents,
    #[serde(skip_serializing_if = "is_default")]
    pub rests: BTreeMap<Rung, Rest>,
    #[serde(skip_serializing_if = "is_default")]
    pub ledger: Ledger,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Pins {
    /// As the user spelt it, since it may name an older model or an unknown one.
    pub model: Option<String>,
    pub effort: Option<Effort>,
}

/// Whether the judges have been answering.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct JudgeHealth {
    pub silences_in_a_row: u8,
    /// The number of the last prompt that they left unanswered.
    pub silent_at: u32,
}

/// How long a model that failed is left alone. It is kept until the model answers again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Rest {
    pub until: Option<Timestamp>,
    /// The number of the prompt that ends it, for a host that gives no time.
    pub until_prompt: u32,
    pub failures_in_a_row: u8,
}

/// Default values are not stored, which keeps the state small.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A model's name from outside, cut to a length that is safe to store.
pub(super) fn model_name(name: &str) -> String {
    text::head(name, MAX_MODEL_NAME_BYTES).to_owned()
}

#[derive(Serialize, Deserialize)]
struct Versioned<M> {
    v: u32,
    memory: M,
}

impl State {
    fn encode(&self) -> String {
        text::to_json(&Versioned { v: FORMAT, memory: &self.0 }, 1 << 10).unwrap_or_default()
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.encode())
    }
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |problem: String| Error::new(ErrorCode::InvalidState, problem);
        let unsupported = |v| invalid(format!("the state has format {v}, and this release reads format {FORMAT}"));
        if text.len() > Self::MAX_BYTES {
            return Err(invalid("the state is larger than any that Tierwise writes".to_owned()));
        }
        match serde_json::from_str(text) {
            Ok(Versioned { v: FORMAT, memory }) => Ok(Self(memory)),
            Ok(Versioned { v, .. }) => Err(unsupported(v)),
            Err(error) => match serde_json::from_str::<Versioned<Option<serde::de::IgnoredAny>>>(text) {
                Ok(Versioned { v, .. }) if v != FORMAT => Err(unsupported(v)),
                _ => Err(invalid(format!("the state is damaged: {error}"))),
            },
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.encode())
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for State {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "State".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let description = "What a session remembers. Opaque: pass it to the next call as it came.";
        schemars::json_schema!({ "description": description, "type": "string" })
    }
}
