//! `tierwise pipe`: one JSON request a line, one answer a line.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tierwise::config::{Bar, Mode};
use tierwise::wire::{self, Answer, MAX_REQUEST_BYTES, Request};
use tierwise::{Catalogue, Result, Rung};
use tierwise_store::config::Options;
use tierwise_store::{Places, Project, Session, catch_panic, switches};

use crate::context::{Context, Outcome};
use crate::style;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Go on without a configuration file that has a mistake, as hooks do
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
}

/// An answer in a stored session, with what a host needs beside it.
#[derive(Serialize)]
struct StoredAnswer {
    #[serde(flatten)]
    answer: Option<Answer>,
    stored: Standing,
}

#[derive(Serialize)]
struct Standing {
    mode: Mode,
    bar: Bar,
    /// Whether the guard can stop a call. A host needs that when a later call gets no verdict.
    guard: bool,
    /// The ids that Claude Code's own aliases stand for. An alias also works where a provider spells ids its own way.
    aliased: Vec<String>,
    warnings: Vec<String>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let mut options = context.options();
    options.lenient = args.lenient;
    let project = Project::load(Places::find(None)?, &options)?;
    style::warn(project.warnings());

    let (mut input, mut output, mut line) = (io::stdin().lock(), io::stdout().lock(), Vec::new());
    while let Some(fits) = next_line(&mut input, &mut line)? {
        if fits && line.trim_ascii().is_empty() {
            continue;
        }
        let answer = if fits { catch_panic(|| answer(&line, &project, &options)) } else { Err(wire::too_large()) };
        let answer = answer.unwrap_or_else(|error| wire::encode(&Err::<(), _>(error)));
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

fn answer(line: &[u8], project: &Project, options: &Options) -> Result<String> {
    let mut fields = wire::parse_object(line)?;
    let op = wire::take_op(&mut fields)?;
    if op == "switch_everywhere" {
        return Ok(wire::encode(&switches::set(project.places(), fields).map(|()| Map::new())));
    }
    match fields.remove("stored") {
        None | Some(Value::Null) => Ok(wire::encode(&Ok(project.call(Request::new(&op, fields)?)))),
        Some(stored) => {
            let WithStored { stored } = wire::from_fields(Map::from_iter([("stored".to_owned(), stored)]))?;
            Ok(wire::encode(&answer_stored(&stored, Request::new(&op, fields)?, options)))
        }
    }
}

#[derive(Deserialize)]
struct WithStored {
    stored: Stored,
}

/// The configuration is read again each time, so an edit to it applies to sessions that are running.
fn answer_stored(stored: &Stored, request: Request, options: &Options) -> Result<StoredAnswer> {
    let project = Project::load(Places::find(stored.cwd.as_deref())?, options)?;
    let mut outcome = Session::new(&project, &stored.id).continuing(stored.continues.as_deref()).run(vec![request]);
    let (config, built_in) = (project.router().config(), Catalogue::default());
    let aliased = Rung::ALL.iter().filter(|&&rung| config.catalogue.id(rung) == built_in.id(rung));
    let mode = outcome.after.mode(config);
    let stored = Standing {
        mode,
        bar: config.bar,
        guard: config.guard.enabled && !matches!(mode, Mode::Off | Mode::Shadow),
        aliased: aliased.map(|&rung| built_in.id(rung).to_owned()).collect(),
        warnings: outcome.warnings,
    };
    Ok(StoredAnswer { answer: outcome.answers.pop(), stored })
}
