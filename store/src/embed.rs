//! What the Python, Node and C bindings share: options and requests in, answers out, and no panic.
//!
//! Options are JSON objects, read like the fields of a request, so every language refuses the same mistakes in the
//! same words.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tierwise::hook::Feature;
use tierwise::internal::{Agent, Answer, Layers, Preset, failure, from_fields, take_op, too_large};
use tierwise::wire::Request;
use tierwise::{Config, Decision, Error, ErrorCode, Result, Router, RouterSession, State};

use crate::boundary::{catch_panic, read_input};
use crate::config::{self, Options};
pub use crate::embed_session::{EmbeddedSession, Reply, reply_text};
use crate::runners::{InMemory, OnDisk};
use crate::{Places, Project, agents};

/// How many objects and lists may lie inside one another, the request included. It is the JSON parser's limit.
pub const MAX_DEPTH: usize = 127;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewOptions {
    preset: Option<Preset>,
    config: Option<Value>,
    agents: Option<Vec<Agent>>,
    /// Only a copy of a loaded router has this.
    #[serde(default, rename = "_origin")]
    origin: Origin,
}

/// What a router knows of the files that it was loaded from.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Origin {
    cwd: Option<PathBuf>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SessionOptions {
    id: Option<String>,
    cwd: Option<PathBuf>,
    state: Option<State>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LoadOptions {
    cwd: Option<PathBuf>,
    config_file: Option<PathBuf>,
    preset: Option<Preset>,
    config: Option<Value>,
    agents: Option<Vec<Agent>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HookOptions {
    features: Option<Vec<Feature>>,
    config_file: Option<PathBuf>,
    preset: Option<Preset>,
    config: Option<Value>,
}

/// An immutable router inside another language's process.
#[derive(Debug)]
pub struct Embedded {
    router: Arc<Router>,
    origin: Origin,
}

impl Embedded {
    /// Builds a router from `preset`, `config` (an object or TOML text) and `agents`. It reads no file or variable.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidRequest`] for a bad option, and [`ErrorCode::InvalidConfig`] for a mistake in `config`.
    pub fn new(options: Map<String, Value>) -> Result<Self> {
        catch_panic(|| {
            let NewOptions { preset, config, agents, origin } = from_fields(options)?;
            let router = build(Layers::default(), config, preset)?;
            Ok(Self { router: router.with_agents(agents.unwrap_or_default()).into(), origin })
        })
    }

    /// Builds the router that the program would use in `cwd`, with `config_file` and the options of [`Self::new`] on top.
    ///
    /// # Errors
    ///
    /// Those of [`Self::new`], [`Places::find`] and [`config::load`].
    pub fn load(options: Map<String, Value>) -> Result<Self> {
        catch_panic(|| {
            let LoadOptions { cwd, config_file, preset, config, agents } = from_fields(options)?;
            let places = Places::find(cwd.as_deref())?;
            let loaded = config::load(&places, &Options { file: config_file, ..Options::default() })?;
            let router = build(loaded.layers, config, preset)?;
            let agents = agents.unwrap_or_else(|| agents::discover(&places).agents());
            let origin = Origin { cwd: Some(places.cwd), warnings: loaded.warnings };
            Ok(Self { router: router.with_agents(agents).into(), origin })
        })
    }

    /// What was left out of the configuration, and why.
    pub fn warnings(&self) -> &[String] {
        &self.origin.warnings
    }

    /// The router.
    pub fn router(&self) -> &Router {
        &self.router
    }

    /// The options from which [`Self::new`] builds an equal router, in any process.
    pub fn options(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Options<'a> {
            config: &'a Config,
            agents: &'a [Agent],
            #[serde(rename = "_origin")]
            origin: &'a Origin,
        }
        Options { config: self.router.config(), agents: self.router.agents().agents(), origin: &self.origin }
    }

    /// Starts a session. With `id` it is stored, as one of the project in `cwd`. Without, it may start from `state`.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidRequest`] or [`ErrorCode::InvalidState`] for a bad option, and those of [`Places::find`].
    pub fn session(&self, options: Map<String, Value>) -> Result<EmbeddedSession> {
        let SessionOptions { id, cwd, state } = from_fields(options)?;
        let refuse = |problem| Err(Error::new(ErrorCode::InvalidRequest, problem));
        let session = match id {
            None => RouterSession::new(InMemory(Arc::clone(&self.router))).with_state(state.unwrap_or_default()),
            Some(_) if state.is_some() => return refuse("give `id` or `state`, not both"),
            Some(id) if id.is_empty() => return refuse("id: expected at least one character"),
            Some(id) => {
                let places = Places::find(cwd.as_deref().or(self.origin.cwd.as_deref()))?;
                let project = Project::with_router(places, Router::clone(&self.router), Vec::new());
                RouterSession::new(OnDisk::new(project, &id))
            }
        };
        Ok(EmbeddedSession::new(session))
    }

    /// Runs the operation that the request names in `op`.
    ///
    /// # Errors
    ///
    /// Those of [`take_op`] and [`Request::new`].
    pub fn call(&self, mut request: Map<String, Value>) -> Result<Answer> {
        self.run(&take_op(&mut request)?, request)
    }

    /// Runs an operation on its fields.
    ///
    /// # Errors
    ///
    /// Those of [`Request::new`].
    pub fn run(&self, op: &str, fields: Map<String, Value>) -> Result<Answer> {
        catch_panic(|| Ok(self.router.call(Request::new(op, fields)?)))
    }

    /// Routes a prompt that comes with no other field.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Internal`] if routing panics.
    pub fn route(&self, prompt: String) -> Result<Decision> {
        catch_panic(|| Ok(self.router.route(prompt)))
    }

    /// Runs a request that is JSON text.
    ///
    /// # Errors
    ///
    /// Those of [`Request::parse`].
    pub fn call_json(&self, request: &[u8]) -> Result<Answer> {
        catch_panic(|| Ok(self.router.call(Request::parse(request)?)))
    }
}

fn build(mut layers: Layers, config: Option<Value>, preset: Option<Preset>) -> Result<Router> {
    match config {
        None => {}
        Some(Value::String(toml)) => layers.add_toml("config", &toml)?,
        Some(Value::Object(values)) => layers.add_json("config", values)?,
        Some(_) => return Err(bad_config()),
    }
    layers.add_json("preset", preset_layer(preset))?;
    Router::new(layers.into_config())
}

fn bad_config() -> Error {
    Error::new(ErrorCode::InvalidRequest, "config: expected an object or TOML text")
}

fn preset_layer(preset: Option<Preset>) -> Map<String, Value> {
    preset.map(|preset| ("preset".to_owned(), preset.as_str().into())).into_iter().collect()
}

impl HookOptions {
    fn features(&self) -> &[Feature] {
        self.features.as_deref().unwrap_or(Feature::ALL)
    }

    fn answer(&self, payload: &[u8]) -> Result<String> {
        let mut options = Options { file: self.config_file.clone(), ..Options::default() };
        match self.config.clone() {
            None => {}
            Some(Value::String(toml)) => options.toml = Some(toml),
            Some(Value::Object(values)) => options.values = values,
            Some(_) => return Err(bad_config()),
        }
        options.values.extend(preset_layer(self.preset));
        Ok(crate::hook(payload, self.features(), &options).to_string())
    }
}

/// Answers a command hook's payload with the JSON to print. It takes `features`, `config_file`, `config` and `preset`.
///
/// # Errors
///
/// [`ErrorCode::InvalidRequest`] for a bad option. Any other trouble is answered as [`hook`](crate::hook) does.
pub fn hook(payload: &[u8], options: Map<String, Value>) -> Result<String> {
    catch_panic(|| from_fields::<HookOptions>(options)?.answer(payload))
}

/// Answers a parsed payload that cannot go on the wire as [`hook`] answers unreadable text, so a guard still denies.
///
/// # Errors
///
/// Those of [`hook`].
pub fn hook_unfit(event: Option<&str>, problem: &str, options: Map<String, Value>) -> Result<String> {
    let payload = serde_json::json!({ "hook_event_name": event }).to_string();
    let error = Error::new(ErrorCode::InvalidJson, problem);
    Ok(failure(payload.as_bytes(), from_fields::<HookOptions>(options)?.features(), &error).to_string())
}

/// Runs [`hook`] from the process's standard input to its standard output.
///
/// # Errors
///
/// Those of [`hook`], and [`ErrorCode::Storage`] if the answer cannot be written.
pub fn run_hook(options: Map<String, Value>) -> Result<()> {
    catch_panic(|| {
        let options: HookOptions = from_fields(options)?;
        // Input that cannot be read is answered like any broken payload.
        let payload = read_input().unwrap_or_default();
        let mut output = io::stdout().lock();
        writeln!(output, "{}", options.answer(&payload)?)
            .and_then(|()| output.flush())
            .map_err(|error| Error::new(ErrorCode::Storage, format!("standard output: {error}")))
    })
}

/// Why a value of another language cannot go on the wire. JSON text with the same fault gets the same code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfit<'a> {
    /// NaN or an infinity.
    NotFinite,
    /// A value of this type, for which JSON has nothing.
    Type(&'a str),
    /// Nested past [`MAX_DEPTH`], as a value that contains itself is.
    TooDeep,
    /// Larger, as JSON, than the limit of a request.
    TooLarge,
}

impl Unfit<'_> {
    /// The fields that hold another library's objects. In them a value with no JSON form, such as a date or an image's
    /// bytes, counts as an empty object, which is refused only where it is read.
    pub const LENIENT_FIELDS: [&'static str; 4] = ["messages", "response", "system", "tools"];

    /// The error for finding this somewhere in a request's field.
    pub fn in_field(self, field: &str) -> Error {
        let invalid = |problem: &str| Error::new(ErrorCode::InvalidJson, format!("{field}: {problem}"));
        match self {
            Self::NotFinite => invalid("expected a finite number"),
            Self::Type(name) => invalid(&format!("JSON has no form for `{name}`")),
            Self::TooDeep => invalid(&format!("the value contains itself, or nests more than {MAX_DEPTH} deep")),
            Self::TooLarge => too_large(),
        }
    }
}
