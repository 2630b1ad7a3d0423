//! A session as a value that a host can store.

mod migrate;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::parts::Session;
use crate::base::{Choice, Effort, Error, ErrorCode, Tier, text};
use crate::config::{Arm, Config, Mode};

/// A field may be added with a default. Any other change needs a new number and a migration.
const FORMAT: u32 = 2;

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
pub struct State(pub(crate) Box<Session>);

#[derive(Serialize, Deserialize)]
struct Versioned<M> {
    v: u32,
    memory: M,
}

impl State {
    /// The text form is never longer than this.
    pub const MAX_BYTES: usize = 256 << 10;

    /// The mode in force: the session's own, else the configuration's.
    #[doc(hidden)]
    pub fn mode(&self, config: &Config) -> Mode {
        self.0.control(config).mode()
    }

    /// Puts the session on its side of the comparison that `holdout` makes, and returns that side.
    #[doc(hidden)]
    pub fn draw_arm(&mut self, config: &Config, session_id: &str) -> Option<Arm> {
        self.0.choices.arm = config.arm_of(session_id);
        self.0.control(config).arm()
    }

    /// The catalogue's id for a model as this session's host spells it.
    #[doc(hidden)]
    pub fn catalogue_id<'a>(&self, config: &'a Config, name: &str) -> Option<&'a str> {
        self.0.find_model(config, name).map(|known| known.id)
    }

    /// The effort that a request to this model runs at now, and the size of its turn.
    #[doc(hidden)]
    pub fn effort_and_tier(&self, config: &Config, name: &str) -> (Option<Effort>, Option<Tier>) {
        let (control, turn) = (self.0.control(config), self.0.turn.as_ref());
        (control.find(name).and_then(|known| control.effort_in_force(known, turn)), turn.map(|turn| turn.tier))
    }

    /// The model and effort that would run without Tierwise, where they are known.
    #[doc(hidden)]
    pub fn own_setting(&self, config: &Config) -> Choice {
        let control = self.0.control(config);
        let own = control.own_model();
        Choice { model: own.map(|known| known.rung), effort: own.and_then(|known| control.own_effort(known)) }
    }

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
        let damaged = |error| invalid(format!("the state is damaged: {error}"));
        if text.len() > Self::MAX_BYTES {
            return Err(invalid("the state is larger than any that Tierwise writes".to_owned()));
        }
        // Nearly every state is of today's format, and is read in one pass.
        if let Ok(Versioned { v: FORMAT, memory }) = serde_json::from_str(text) {
            return Ok(Self(memory));
        }
        let Versioned::<Option<Value>> { v, memory } = serde_json::from_str(text).map_err(damaged)?;
        let memory = match v {
            1 => memory.map(migrate::from_format_1),
            FORMAT => memory,
            _ => return Err(invalid(format!("the state has format {v}, and this release reads up to {FORMAT}"))),
        };
        serde_json::from_value(memory.unwrap_or_default()).map(Self).map_err(damaged)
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
