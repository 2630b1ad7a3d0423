//! Reads the Markdown files below a folder.

use std::fmt::Display;
use std::io;
use std::path::Path;

use tierwise::internal::{AgentSource, Finding, Problem};
use walkdir::{DirEntry, WalkDir};

use crate::disk;

/// A link to a large tree must not stall every prompt.
const MAX_ENTRIES: usize = 10_000;

/// The file at `root`, or the `*.md` files below it in the order of their names. Links are followed, but not in circles.
pub(super) fn read_all(root: &Path, unreadable: &mut Vec<Finding>) -> Vec<AgentSource> {
    let mut sources = Vec::new();
    let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.by_ref().take(MAX_ENTRIES) {
        match entry {
            Ok(entry) if is_candidate(&entry) => match read(&entry) {
                Ok(text) if entry.depth() > 0 && is_readme(entry.path(), &text) => {}
                Ok(text) => sources.push(AgentSource { path: entry.path().display().to_string(), text }),
                Err(error) => unreadable.push(finding(entry.path(), error)),
            },
            Ok(_) => {}
            // Only a circle has no I/O error, and its files are read anyway.
            Err(error) => unreadable.extend(error.io_error().map(|cause| finding(error.path().unwrap_or(root), cause))),
        }
    }
    if entries.next().is_some() {
        unreadable
            .push(finding(root, format_args!("it has more than {MAX_ENTRIES} entries, and the rest were left out")));
    }
    sources
}

pub(super) fn finding(path: &Path, cause: impl Display) -> Finding {
    Finding { path: path.display().to_string(), problem: Problem::unreadable(cause) }
}

fn is_candidate(entry: &DirEntry) -> bool {
    !entry.file_type().is_dir() && (entry.depth() == 0 || entry.path().extension().is_some_and(|it| it == "md"))
}

/// A README that was never meant as an agent.
fn is_readme(path: &Path, text: &str) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme")) && !text.starts_with("---")
}

fn read(entry: &DirEntry) -> io::Result<String> {
    disk::read(entry.path())?.ok_or_else(|| io::ErrorKind::NotFound.into())
}
