//! A whole command hook in one call.

use std::path::Path;
use std::{env, io};

use serde_json::Value;
use tierwise::hook::Feature;
use tierwise::internal::{Hook, failure};
use tierwise::wire::Request;
use tierwise::{Result, State};

use crate::boundary::catch_panic;
use crate::config::Options;
use crate::{Places, Project, SessionMemory, StoredSession, disk};

/// Answers a command hook's payload with the JSON to print. It loads the configuration and keeps the session's state.
///
/// It never fails: an error leaves a prompt untouched, and denies a guarded call.
pub fn hook(payload: &[u8], features: &[Feature], options: &Options) -> Value {
    catch_panic(|| run(payload, features, options)).unwrap_or_else(|error| failure(payload, features, &error))
}

fn run(payload: &[u8], features: &[Feature], options: &Options) -> Result<Value> {
    let hook = Hook::parse(payload, features)?;
    let options = Options { lenient: true, ..options.clone() };
    let project = Project::load(Places::find(hook.cwd().map(Path::new))?.in_hook(), &options)?;
    let config = project.router().config();
    let Some(id) = hook.session_id() else {
        let answers: Vec<_> = hook.requests().into_iter().map(|request| project.call(request)).collect();
        return Ok(hook.output(config, &State::default(), &answers, true, project.warnings()));
    };
    let mut outcome = StoredSession::new(&project, &stored_id(id)).run(&mut SessionMemory::default(), hook.requests());
    if !outcome.is_saved {
        let is_prompt = hook.requests().iter().any(|request| matches!(request, Request::Route(_)));
        // With nowhere at all to leave a mark, once for each prompt is the least that is sure to be seen.
        outcome.warnings.retain(|warning| mark_as_shown(id, warning).unwrap_or(is_prompt));
    }
    Ok(hook.output(config, &outcome.before, &outcome.answers, outcome.is_saved, &outcome.warnings))
}

/// The plugin may be following the same session with other abilities, so hooks and session objects keep their own state.
pub(crate) fn stored_id(id: &str) -> String {
    format!("hook-{id}")
}

/// Leaves an empty file in the system's temporary folder, and returns whether the warning is new in this session.
fn mark_as_shown(session: &str, warning: &str) -> io::Result<bool> {
    let name = disk::file_name(&format!("{session} {warning}/tierwise-warned"));
    match disk::private::options().write(true).create_new(true).open(env::temp_dir().join(name).with_extension("")) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}
