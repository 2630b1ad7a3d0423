//! The addon behind `index.js`. JSON text crosses the boundary, which is quicker than building objects through Node-API.

#![allow(unsafe_code, reason = "the code that `#[napi]` generates")]
#![expect(clippy::needless_pass_by_value, reason = "Node-API hands over owned values")]
#![expect(clippy::missing_errors_doc, reason = "each throws the error of `embed`, with its code")]

use napi::bindgen_prelude::{Either, Uint8Array};
use napi_derive::napi;
use serde_json::{Map, Value};
use tierwise::internal::{MAX_REQUEST_BYTES, OPERATIONS, encode, parse_object};
use tierwise_store::boundary::catch_panic;
use tierwise_store::embed::{self, Embedded, EmbeddedSession, Unfit};

/// The status becomes the `code` of the JavaScript error.
type Result<T> = napi::Result<T, &'static str>;
type JsonText = Either<String, Uint8Array>;

fn throw(error: tierwise::Error) -> napi::Error<&'static str> {
    napi::Error::new(error.code().as_str(), error.message())
}

fn with_options<T>(json: &str, work: impl FnOnce(Map<String, Value>) -> tierwise::Result<T>) -> Result<T> {
    catch_panic(|| work(parse_object(json.as_bytes())?)).map_err(throw)
}

/// The version of Tierwise.
#[napi]
pub const VERSION: &str = tierwise::VERSION;

/// What `index.js` builds its methods and its checks from, as JSON.
#[napi]
pub fn describe() -> String {
    let operations: Vec<_> = OPERATIONS.iter().map(|operation| (operation.name, operation.positional)).collect();
    let (depth, lenient) = (embed::MAX_DEPTH, Unfit::LENIENT_FIELDS);
    serde_json::json!({ "operations": operations, "maxDepth": depth, "maxBytes": MAX_REQUEST_BYTES, "lenientFields": lenient })
        .to_string()
}

/// An immutable router.
#[napi]
#[derive(Debug)]
pub struct Engine(Embedded);

#[napi]
impl Engine {
    /// Builds a router from its options alone.
    #[napi(factory)]
    pub fn create(options: String) -> Result<Self> {
        with_options(&options, Embedded::new).map(Self)
    }

    /// Builds a router from the user's and the project's files.
    #[napi(factory)]
    pub fn load(options: String) -> Result<Self> {
        with_options(&options, Embedded::load).map(Self)
    }

    /// What was left out of the configuration.
    #[napi]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// The configuration in force, as JSON.
    #[napi]
    pub fn config(&self) -> String {
        encode(&Ok(self.0.router().config()))
    }

    /// Starts a session.
    #[napi]
    pub fn session(&self, options: String) -> Result<SessionEngine> {
        with_options(&options, |options| self.0.session(options)).map(SessionEngine)
    }

    /// Answers a request, or gives `{"error": …}`.
    #[napi]
    pub fn call(&self, request: JsonText) -> String {
        encode(&self.0.call_json(request.as_ref()))
    }
}

/// One conversation.
#[napi]
#[derive(Debug)]
pub struct SessionEngine(EmbeddedSession);

#[napi]
impl SessionEngine {
    /// Answers a request, asks for the judges, or gives `{"error": …}`.
    #[napi]
    pub fn call(&mut self, op: String, fields: String, judge_api: Option<String>) -> String {
        encode(&parse_object(fields.as_bytes()).and_then(|fields| self.0.call(&op, fields, judge_api.as_deref())))
    }

    /// The state that the last call left.
    #[napi]
    pub fn state(&self) -> String {
        self.0.state().to_string()
    }

    /// Trouble with files, and why judges have failed.
    #[napi]
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    /// Notes why a judge gave no reply.
    #[napi]
    pub fn judge_failed(&mut self, problem: String) {
        self.0.judge_failed(&problem);
    }
}

/// The text in `{"response": …}`, which a judge returned.
#[napi]
pub fn reply_text(fields: String) -> Result<String> {
    with_options(&fields, |mut fields| embed::reply_text(fields.remove("response")))
}

/// Answers a command hook's payload.
#[napi]
pub fn hook(payload: JsonText, options: String) -> Result<String> {
    with_options(&options, |options| embed::hook(payload.as_ref(), options))
}

/// Answers a parsed payload that cannot go on the wire.
#[napi]
pub fn hook_unfit(event: Option<String>, problem: String, options: String) -> Result<String> {
    with_options(&options, |options| embed::hook_unfit(event.as_deref(), &problem, options))
}

/// Runs a command hook from standard input to standard output.
#[napi]
pub fn run_hook(options: String) -> Result<()> {
    with_options(&options, embed::run_hook)
}

/// Throws the shared error for a value that cannot go on the wire. `fault` names a limit, or else a type.
#[napi]
pub fn refuse(field: String, fault: String) -> Result<()> {
    let unfit = match &*fault {
        "not finite" => Unfit::NotFinite,
        "too deep" => Unfit::TooDeep,
        "too large" => Unfit::TooLarge,
        name => Unfit::Type(name),
    };
    Err(throw(unfit.in_field(&field)))
}
