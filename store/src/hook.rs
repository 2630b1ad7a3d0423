//! A whole command hook in one call.

use std::path::Path;

use serde_json::Value;
use tierwise::hook::{Feature, Hook, failure};
use tierwise::{Result, State};

use crate::boundary::catch_panic;
use crate::config::Options;
use crate::{Places, Project, Session};

/// Answers a command hook's payload with the JSON to print. It loads the configuration and keeps the session's state.
///
/// It never fails: an error leaves a prompt untouched, and denies a guarded call.
pub fn hook(payload: &[u8], features: &[Feature], options: &Options) -> Value {
    catch_panic(|| run(payload, features, options)).unwrap_or_else(|error| failure(payload, features, &error))
}

fn run(payload: &[u8], features: &[Feature], options: &Options) -> Result<Value> {
    let hook = Hook::parse(payload, features)?;
    let options = Options { lenient: true, ..options.clone() };
    let project = Project::load(Places::find(hook.cwd().map(Path::new))?, &options)?;
    let config = project.router().config();
    let Some(id) = hook.session_id() else {
        let answers: Vec<_> = hook.requests().into_iter().map(|request| project.call(request)).collect();
        return Ok(hook.output(config, &State::default(), &answers, project.warnings()));
    };
    // The plugin may be following the same session with other abilities, so hooks keep a state of their own.
    let outcome = Session::new(&project, &format!("hook-{id}")).run(hook.requests());
    Ok(hook.output(config, &outcome.before, &outcome.answers, &outcome.warnings))
}
