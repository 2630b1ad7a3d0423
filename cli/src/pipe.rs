//! `tierwise pipe`: one JSON request a line, one answer a line.

mod correct;

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tierwise::internal::{
    Answer, MAX_REQUEST_BYTES, OfferAnswer, SessionStatus, SidePrompt, SidePromptRequest, encode, from_fields,
    parse_object, take_op, too_large, whole_summary,
};
use tierwise::wire::Request;
use tierwise::{Error, ErrorCode, Result};
use tierwise_store::boundary::catch_panic;
use tierwise_store::config::Options;
use tierwise_store::{HostFlags, Places, Project, SessionMemory, StoredSession, everywhere};

use crate::Outcome;
use crate::context::Context;
use crate::style;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Go on without an entry of the configuration that has a mistake, as hooks do
    #[arg(long)]
    lenient: bool,
}

/// Names the stored session that a request belongs to, in place of `state`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    id: String,
    cwd: Option<PathBuf>,
    continues: Option<String>,
    /// The host's `--add-dir` flags.
    #[serde(default)]
    add_dirs: Vec<PathBuf>,
    /// Its `--plugin-dir` flags.
    #[serde(default)]
    plugin_dirs: Vec<PathBuf>,
    /// Its `--agents` flag.
    agents: Option<Value>,
}

/// Puts `stored` into the path that an error names.
#[derive(Deserialize)]
struct WithStored {
    stored: Option<Stored>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Text {
    text: String,
}

/// An answer in a stored session, with what a host needs beside it.
#[derive(Serialize)]
struct StoredAnswer {
    #[serde(flatten)]
    answer: Option<Answer>,
    stored: SessionStatus,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let mut options = context.options();
    options.lenient = args.lenient;
    let project = Project::load(Places::find(None)?, &options)?;
    style::warn(project.warnings());
    let mut pipe = Pipe { project, options, sessions: SessionMemory::default() };

    let (mut input, mut output, mut line) = (io::stdin().lock(), io::stdout().lock(), Vec::new());
    while let Some(fits) = next_line(&mut input, &mut line)? {
        if fits && line.trim_ascii().is_empty() {
            continue;
        }
        let answer = if fits { catch_panic(|| pipe.answer(&line)) } else { Err(too_large()) };
        let answer = answer.unwrap_or_else(|error| encode(&Err::<(), _>(error)));
        output.write_all((answer + "\n").as_bytes())?;
        output.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Reads a line, and tells whether it is within the limit. The rest of a longer one is skipped, not held.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<bool>> {
    let limit = MAX_REQUEST_BYTES + "\r\n".len();
    line.clear();
    let length = input.take(limit as u64).read_until(b'\n', line)?;
    if length == limit && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(false));
    }
    line.truncate(line.trim_ascii_end().len());
    Ok((length > 0).then_some(true))
}

struct Pipe {
    /// The project of requests that name no stored session.
    project: Project,
    options: Options,
    sessions: SessionMemory,
}

impl Pipe {
    fn answer(&mut self, line: &[u8]) -> Result<String> {
        let mut fields = parse_object(line)?;
        let op = take_op(&mut fields)?;
        if op == "set_everywhere" {
            everywhere::set(self.project.places(), from_fields(fields)?)?;
            return Ok("{}".to_owned());
        }
        if op == "side_prompt" {
            return Ok(encode(&from_fields::<SidePromptRequest>(fields).map(SidePrompt::from)));
        }
        if op == "read_offer_answer" {
            return Ok(encode(&from_fields(fields).map(|Text { text }| OfferAnswer::read(&text))));
        }
        if op == "read_summary" {
            return Ok(encode(&from_fields(fields).map(|Text { text }| json!({ "summary": whole_summary(&text) }))));
        }
        if op == "correct" {
            let reply = correct::answer(&from_fields(fields)?, self.project.places(), &self.options);
            return Ok(encode(&reply.map_err(|error| Error::new(ErrorCode::InvalidConfig, format!("{error:#}")))));
        }
        let WithStored { stored } = from_fields(fields.remove_entry("stored").into_iter().collect())?;
        let Some(stored) = stored else { return Ok(encode(&Ok(self.project.call(Request::new(&op, fields)?)))) };
        if fields.get("state").is_some_and(|state| !state.is_null()) {
            return Err(Error::new(ErrorCode::InvalidRequest, "give `state` or `stored`, not both"));
        }
        Ok(encode(&self.answer_stored(stored, Request::new(&op, fields)?)))
    }

    /// The configuration is read again each time, so an edit to it applies to sessions that are running.
    fn answer_stored(&mut self, stored: Stored, request: Request) -> Result<StoredAnswer> {
        let Stored { id, cwd, continues, add_dirs, plugin_dirs, agents } = stored;
        let places =
            self.project.places().at(cwd.as_deref())?.with_host_flags(HostFlags { add_dirs, plugin_dirs, agents });
        let project = Project::load(places, &self.options)?;
        let session = StoredSession::new(&project, &id).continuing(continues.as_deref());
        let mut outcome = session.run(&mut self.sessions, vec![request]);
        let mut stored = SessionStatus::new(project.router().config(), &outcome.after);
        stored.warnings = outcome.warnings;
        stored.needs_recall = outcome.is_from_disk;
        Ok(StoredAnswer { answer: outcome.answers.pop(), stored })
    }
}
