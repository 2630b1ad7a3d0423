//! What a session remembers between calls.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::config::Mode;
use crate::spawn::Subagent;
use crate::switch::Cache;
use crate::task::Task;
use crate::task::gap::Offer;
use crate::{Abilities, CacheTtl, Choice, Config, Effort, Error, ErrorCode, Kind, Rung, Tier, Timestamp, text};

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
pub struct State(pub(crate) Box<Memory>);

impl State {
    /// The text form is never longer than this.
    pub const MAX_BYTES: usize = 256 << 10;

    /// The mode in force: the session's own, else the configuration's.
    pub fn mode(&self, config: &Config) -> Mode {
        self.0.mode(config)
    }
}

/// Stored fields may be added with a default. Any other change needs a new `FORMAT` and a migration.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// How many prompts the person has sent.
    pub prompts: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub session: Session,
    #[serde(skip_serializing_if = "is_default")]
    pub pins: Pins,
    #[serde(skip_serializing_if = "is_default")]
    pub conversation: Conversation,
    pub turn: Option<Turn>,
    pub task: Task,
    #[serde(skip_serializing_if = "is_default")]
    pub subagents: Vec<Subagent>,
}

/// What the host has said of itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub model: Option<String>,
    pub mode: Option<Mode>,
    pub abilities: Abilities,
    pub cache_ttl: CacheTtl,
    pub now: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pins {
    /// As the user spelt it, since it may name an older model or an unknown one.
    pub model: Option<String>,
    pub effort: Option<Effort>,
}

/// What usage has shown.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversation {
    pub tokens: u64,
    /// The model that answered last.
    pub last: Option<Rung>,
    pub caches: Vec<Cache>,
    pub last_reply: Option<String>,
}

/// The latest prompt and its route.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub tier: Tier,
    pub kind: Kind,
    pub sure: bool,
    /// The route, whether or not the host can apply it.
    pub route: Choice,
    /// The model before the switch check.
    pub wanted: Option<Rung>,
    pub minimum: Rung,
    pub eligible: Vec<Rung>,
    /// The model that is making the tool calls. A raised route is not that until a request has used it.
    pub issuer: Option<Rung>,
    /// What an `am:` command or a role fixed for this turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed: Choice,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Progress,
}

/// What has happened since the person last wrote.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub edited: bool,
    pub reviewed: bool,
    pub reported: bool,
    pub continuations: u8,
    pub offer: Option<Offer>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn model_name(name: &str) -> String {
    text::head(name, MAX_MODEL_NAME_BYTES).to_owned()
}

/// What may be changed now, given the host, the mode and the session's model.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reach {
    pub model: bool,
    pub effort: bool,
    /// Routing of subagents, and delegation.
    pub subagents: bool,
    /// Starting a reviewer, a rescue builder or a workflow.
    pub agents: bool,
    /// Guards and the gate.
    pub intervene: bool,
}

impl Memory {
    pub(crate) fn mode(&self, config: &Config) -> Mode {
        self.session.mode.unwrap_or(config.mode)
    }

    /// The model that the user selected, as they spelt it.
    pub(crate) fn selected_model(&self) -> Option<&str> {
        self.pins.model.as_deref().or(self.session.model.as_deref())
    }

    pub(crate) fn is_foreign(&self, config: &Config) -> bool {
        self.selected_model().is_some_and(|name| config.catalogue.find(name).is_none())
    }

    pub(crate) fn reach(&self, config: &Config) -> Reach {
        let (mode, host, known) = (self.mode(config), self.session.abilities, !self.is_foreign(config));
        let subagents = known && matches!(mode, Mode::On | Mode::SubagentsOnly);
        Reach {
            model: known && host.model && mode == Mode::On,
            effort: known && host.effort && matches!(mode, Mode::On | Mode::EffortOnly),
            subagents,
            agents: subagents && host.agents,
            intervene: mode.intervenes(),
        }
    }

    pub(crate) fn session_pins(&self, config: &Config) -> Choice {
        let model = self.pins.model.as_deref().and_then(|name| config.catalogue.find(name));
        Choice { model: model.map(|known| known.rung), effort: self.pins.effort }
    }

    /// What no evidence may change in this turn.
    pub(crate) fn pinned(&self, config: &Config) -> Choice {
        self.turn.as_ref().map(|turn| turn.fixed).unwrap_or_default().or(self.session_pins(config))
    }

    /// The model that the main agent's next request will use, where that is known.
    pub(crate) fn main_model(&self, config: &Config) -> Option<Rung> {
        let routed = self.turn.as_ref().and_then(|turn| turn.route.model).filter(|_| self.reach(config).model);
        routed.or_else(|| Some(config.catalogue.find(self.selected_model()?)?.rung))
    }

    /// The part of the route that the host should apply, and the model's id.
    pub(crate) fn applied(&self, config: &Config) -> (Choice, Option<String>) {
        let Some(turn) = &self.turn else { return Default::default() };
        let reach = self.reach(config);
        // A command is the user's own word, so it holds even in a session that is otherwise left alone.
        let commanded = turn.fixed.model.is_some() && self.session.abilities.model && self.mode(config) == Mode::On;
        let model = turn.route.model.filter(|_| reach.model || commanded);
        let id = model.map(|rung| self.model_id(config, rung).to_owned());
        (Choice { model, effort: turn.route.effort.filter(|_| reach.effort || commanded) }, id)
    }

    /// A session pin may name another model of the rung than the bound one.
    pub(crate) fn model_id<'a>(&'a self, config: &'a Config, rung: Rung) -> &'a str {
        let is_commanded = self.turn.as_ref().is_some_and(|turn| turn.fixed.model.is_some());
        let pin = self.pins.model.as_deref().filter(|_| !is_commanded).and_then(|name| config.catalogue.find(name));
        pin.filter(|known| known.rung == rung).map_or_else(|| config.catalogue.id(rung), |known| known.id)
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<M> {
    v: u32,
    memory: M,
}

impl State {
    fn encode(&self) -> String {
        serde_json::to_string(&Versioned { v: FORMAT, memory: &self.0 }).unwrap_or_default()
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
