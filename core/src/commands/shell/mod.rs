//! Reads shell commands without running them.
//!
//! A command line is parsed, and then walked as the shell would walk it, following variables, `cd`, pipes and
//! wrappers. What comes out is the flat list of [`Call`]s that it may make. Every branch counts as taken.

mod call;
mod changes;
mod cmdlets;
mod inline;
mod output;
mod parse;
mod pattern;
mod place;
mod syntax;
pub(crate) mod table;
mod tasks;
mod walk;
mod windows;
mod wrappers;

pub(crate) use call::{Call, Status};
pub(crate) use place::{Place, absolute, database, file_name, is_temporary, is_within};
pub(crate) use wrappers::is_known_program;

use crate::base::text::without_bom;

const MAX_BYTES: usize = 2 << 20;
const MAX_WORDS: usize = 300_000;
const MAX_DEPTH: usize = 32;

/// Stands for text that only running the command would tell. Other variables without a value keep their own names.
pub(crate) const UNKNOWN: &str = "$unknown";
/// Stands for text that is downloaded or decoded as the command runs.
pub(crate) const OPAQUE: &str = "$opaque";

/// Stands for the files that git does not track.
pub(crate) const UNTRACKED: &str = "$untracked";

/// Stands for the changes that are in no commit.
pub(crate) const UNCOMMITTED: &str = "$uncommitted";
/// The program of a call that stands for a method such as `deleteMany` in inline code.
pub(crate) const ORM: &str = "orm";

/// The language of a command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Posix,
    PowerShell,
    Cmd,
}

/// Why a command has no reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it is, or expands to, more than {} MiB or {MAX_WORDS} words", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("it has {0}")]
    Syntax(&'static str),
}

/// All that a command line may run.
#[derive(Default)]
pub(crate) struct Walk {
    /// In order.
    pub calls: Vec<Call>,
    /// The calls that stand for some of those: wrappers such as `sudo`, and cmdlets.
    pub outer_calls: Vec<Call>,
}

/// The calls that a command line may make, in order.
pub(crate) fn read(command: &str, dialect: Dialect) -> Result<Vec<Call>, Unreadable> {
    Ok(walk(command, dialect, &[])?.calls)
}

/// Reads a command line, and also looks inside these further wrappers, each given by its first words.
pub(crate) fn walk(command: &str, dialect: Dialect, own_wrappers: &[String]) -> Result<Walk, Unreadable> {
    if command.len() > MAX_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let command = without_bom(command);
    match dialect {
        Dialect::Posix => walk::run(command, own_wrappers),
        _ => walk::run(&windows::to_posix(command, dialect)?, own_wrappers),
    }
}

/// Whether an address is on this machine.
pub(crate) fn is_local_url(url: &str) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    host.starts_with("[::1]") || table::listed("local_hosts", host.split(':').next().unwrap_or(host))
}
