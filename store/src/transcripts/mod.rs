//! Streams Claude Code's transcripts as conversations of prompts, requests and tool calls.
//!
//! Files are parsed in pieces on several threads, and the pieces are joined in order, so the result never depends on
//! timing. Memory holds a few pieces, and about 20 bytes for each message id.

mod conversations;
mod json;
mod line;
mod piece;
mod tools;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{fmt, fs, thread};

use serde::Serialize;
use tierwise::event::{Stop, ToolUse};
use tierwise::internal::RecordedRequest;
use tierwise::{Result, RouteRequest, SpawnRequest};
use walkdir::WalkDir;

use self::conversations::Conversations;
use self::piece::Piece;
use crate::disk;

/// A longer line is reported and skipped.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// Of a longer prompt, only both ends are kept.
pub const MAX_PROMPT_BYTES: usize = 1 << 20;
/// [`Damage`] lists this many places, and counts the rest.
pub const MAX_LISTED_PROBLEMS: usize = 20;
/// Of one message, no more calls than this are played.
const MAX_TOOL_CALLS: usize = 256;
/// Each thread may hold a line of the greatest length twice over, so this bounds memory.
const MAX_THREADS: usize = 3;

/// The transcript files under some paths.
#[derive(Debug, Clone)]
pub struct Transcripts {
    /// Each file's size.
    files: BTreeMap<PathBuf, u64>,
    damage: Damage,
}

/// What the reader meets, in the order of the files' paths and then of their lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    /// Something happened in a conversation.
    Step(Conversation, Step),
    /// A conversation has no more steps.
    End(Conversation),
    /// This many more bytes have been read.
    Progress(u64),
}

/// A session's main thread, or one run of a subagent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conversation {
    /// Its place among all that were read.
    pub number: u64,
    /// Whether it is a subagent's.
    pub is_subagent: bool,
}

/// Something that bears on a conversation's route or its cost.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// The person typed a prompt, or a slash command that put the model to work.
    Prompt(Box<RouteRequest>),
    /// A subagent got its brief.
    Brief(Box<SpawnRequest>),
    /// A model answered.
    Response(Response),
    /// The conversation was compacted.
    Compacted,
    /// The conversation was cleared.
    Cleared,
    /// On the main thread, a tool that the last response called has run.
    Tool(Box<ToolUse>),
    /// On the main thread, the last response called no tool, and so ended the turn.
    Stop(Box<Stop>),
}

/// One message from a model, however many lines it takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    /// The model, as the transcript spells it.
    pub model: String,
    /// Its usage. [`RecordedRequest::counted_output`] is set where a resumed or forked session repeats the message.
    pub request: RecordedRequest,
    /// The requests before it that belong to the same message, as when the model asked an advisor.
    pub earlier: Vec<RecordedRequest>,
    /// Whether it was written by Claude Code 2.1.56 or older, which records too little output.
    pub understates_output: bool,
    /// Each request to an advisor within the message, with the advisor's model. They are not in `request`.
    pub advice: Vec<(String, RecordedRequest)>,
    /// The folder that the conversation started in.
    pub folder: Option<String>,
}

/// What could not be read.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Damage {
    /// How many lines and files were skipped.
    pub count: u64,
    /// The first of them.
    pub first: Vec<Problem>,
}

/// A line or a file that was skipped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The file.
    pub file: String,
    /// The line, counted from 1. Absent if the file could not be read.
    pub line: Option<u64>,
    /// What is wrong with it.
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", self.file, self.cause)
    }
}

impl Damage {
    fn note(&mut self, file: &Path, line: Option<u64>, cause: impl fmt::Display) {
        self.count += 1;
        if self.first.len() < MAX_LISTED_PROBLEMS {
            self.first.push(Problem { file: file.display().to_string(), line, cause: cause.to_string() });
        }
    }

    /// Adds the damage of a piece that starts after so many lines of its file.
    fn append(&mut self, later: Self, lines_before: u64) {
        self.count += later.count;
        let moved = |problem: Problem| Problem { line: problem.line.map(|line| lines_before + line), ..problem };
        self.first.extend(later.first.into_iter().map(moved));
        self.first.truncate(MAX_LISTED_PROBLEMS);
    }
}

impl Transcripts {
    /// Finds the `.jsonl` files under each folder. A file stands for itself and for its session's subagents.
    ///
    /// # Errors
    ///
    /// `Storage` if a path does not exist.
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        let mut found = Self { files: BTreeMap::new(), damage: Damage::default() };
        for path in paths {
            let metadata = fs::metadata(path).map_err(disk::failed(path))?;
            if metadata.is_dir() {
                found.add_folder(path);
            } else if metadata.is_file() {
                found.files.insert(path.clone(), metadata.len());
                let subagents = path.with_extension("").join("subagents");
                if subagents.is_dir() {
                    found.add_folder(&subagents);
                }
            } else {
                found.damage.note(path, None, "neither a regular file nor a folder");
            }
        }
        Ok(found)
    }

    fn add_folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
                Ok((metadata, path)) if metadata.is_file() && disk::is_json_lines(&path) => {
                    self.files.insert(path, metadata.len());
                }
                Ok(_) => {}
                Err(error) => self.damage.note(error.path().unwrap_or(folder), None, &error),
            }
        }
    }

    /// How many files there are.
    pub fn files(&self) -> usize {
        self.files.len()
    }

    /// Their size in all.
    pub fn bytes(&self) -> u64 {
        self.files.values().sum()
    }

    /// Visits everything in the files, on the calling thread. Damage stops nothing.
    pub fn read(&self, visit: impl FnMut(Item)) -> Damage {
        let pieces: Vec<_> = self.files.iter().flat_map(|(path, &size)| Piece::all_of(path, size)).collect();
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let (mut conversations, mut damage) = (Conversations::new(visit), self.damage.clone());
        thread::scope(|scope| {
            let start = |first| {
                let (sender, receiver) = mpsc::sync_channel(2);
                let mut share = pieces.iter().skip(first).step_by(threads);
                scope.spawn(move || share.try_for_each(|piece| sender.send(piece.parse()).ok()));
                receiver
            };
            let receivers: Vec<_> = (0..threads).map(start).collect();
            let in_order = receivers.iter().cycle().map_while(|receiver| receiver.recv().ok());
            let mut lines_before = 0;
            for (piece, parsed) in pieces.iter().zip(in_order) {
                if piece.is_first() {
                    conversations.end_file();
                    lines_before = 0;
                }
                damage.append(parsed.damage, lines_before);
                lines_before += parsed.line_count;
                parsed.lines.into_iter().for_each(|line| conversations.take(line));
                conversations.progress(piece.bytes());
            }
        });
        conversations.end_file();
        damage
    }
}
