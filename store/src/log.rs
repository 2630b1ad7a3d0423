//! The decision log: one JSON line for each thing that was decided or spent. It holds no text from prompts or commands.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tierwise::event::{Charge, Escalation, Gap, TaskStatus, TurnOutcome, TurnStatus};
use tierwise::guard::{Class, Ruling};
use tierwise::internal::{Answer, Arm, Rule, without_bom};
use tierwise::{
    Action, CacheTtl, Category, Choice, Decision, Effort, Kind, Mode, Result, Risk, Rung, Tier, Timestamp, Tokens,
};

use crate::Places;
use crate::disk::{self, Lock, private};

/// When the current file reaches this size it replaces the previous one, so the log holds twice this at most.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// Fields may be added to a line with a default. Any other change needs a new number and a migration.
const FORMAT: u32 = 1;
const CURRENT: &str = "decisions.jsonl";
const PREVIOUS: &str = "decisions.1.jsonl";

/// One line of the log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The format version.
    pub v: u32,
    /// When it was written.
    pub at: Timestamp,
    /// The session's id.
    pub session: String,
    /// The project's folder, on the line of a route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// What happened.
    #[serde(flatten)]
    pub record: Record,
}

/// What a line of the log records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    /// A prompt was routed.
    Route {
        /// The decision.
        decision: Audit,
        /// Whether the judges were called.
        judged: bool,
        /// The cache's lifetime, if the host gave it.
        cache_ttl: Option<CacheTtl>,
        /// The model and effort that would have run without Tierwise, as far as they are known.
        #[serde(default)]
        own: Choice,
        /// The session's side in the comparison that `holdout` makes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arm: Option<Arm>,
    },
    /// A main-thread request was answered.
    Usage {
        /// The catalogue's id for the model; null for an unknown one.
        model: Option<String>,
        /// Its tokens.
        tokens: Tokens,
        /// The lifetime of what it cached, if the host gave it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cache_ttl: Option<CacheTtl>,
        /// The effort that it ran at.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        effort: Option<Effort>,
        /// The size of its turn, which late judges may have changed since the route.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tier: Option<Tier>,
    },
    /// A request outside the main thread was answered.
    Charge(Charge),
    /// The conversation was compacted or cleared.
    Compacted,
    /// A subagent was routed or refused.
    Spawn {
        /// Its model.
        model: Option<Rung>,
        /// Whether it was refused.
        denied: bool,
    },
    /// A guard objected.
    Guard {
        /// Ask or deny.
        verdict: Ruling,
        /// What the command would have done.
        classes: Vec<Class>,
    },
    /// A task took a step up the ladder.
    Escalation(Escalation),
    /// A turn should have delegated and did not.
    Gap(Gap),
    /// The gate sent the model back for an edit that no check had covered.
    UncheckedEdit,
    /// A reviewer or a second look found a blocker.
    Blocker,
    /// The user pinned a model or an effort for the session.
    Pin,
    /// A turn ended.
    Outcome {
        /// Whether its work can be relied on.
        status: TurnStatus,
        /// The id of the rule that says why.
        rule: String,
        /// That rule's own words.
        cause: String,
        /// Whether the turn itself changed files.
        #[serde(default)]
        edited: bool,
    },
    /// A kind of line from a later release.
    #[serde(other)]
    Unknown,
}

/// A decision with no text from the prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audit {
    pub applied: Choice,
    pub recommended: Choice,
    pub minimum: Rung,
    pub held: bool,
    pub tier: Tier,
    pub kind: Kind,
    pub sure: bool,
    pub risk: Risk,
    pub risks: Vec<Category>,
    pub delegate: bool,
    pub rule: String,
    pub rules: Vec<String>,
    pub mode: Mode,
    pub version: String,
    pub config_fingerprint: String,
}

impl From<&Decision> for Audit {
    fn from(decision: &Decision) -> Self {
        let Decision { model, effort, recommended, minimum, held, tier, kind, sure, risk, mode, .. } = *decision;
        Self {
            applied: Choice { model, effort },
            recommended,
            minimum,
            held,
            tier,
            kind,
            sure,
            risk,
            risks: decision.risks.clone(),
            delegate: decision.delegation.delegate,
            rule: decision.rule.to_string(),
            rules: decision.reasons.iter().map(|reason| reason.rule.to_string()).collect(),
            mode,
            version: decision.version.to_string(),
            config_fingerprint: decision.config_fingerprint.clone(),
        }
    }
}

impl From<&TurnOutcome> for Record {
    fn from(TurnOutcome { status, cause, edited, .. }: &TurnOutcome) -> Self {
        Self::Outcome { status: *status, rule: cause.rule.to_string(), cause: cause.text.to_string(), edited: *edited }
    }
}

impl Record {
    /// What is worth logging in an answer. `judged` and `cache_ttl` come from a route's request, and the rest from its session.
    pub(crate) fn all_of(
        answer: &Answer,
        judged: bool,
        cache_ttl: Option<CacheTtl>,
        own: Choice,
        arm: Option<Arm>,
    ) -> Vec<Self> {
        let (of_answer, actions): (_, &[Action]) = match answer {
            Answer::Route(decision) if !decision.unchanged => {
                // A route that is kept though it asks for the judges has late ones.
                let judged = judged || decision.judges.is_some();
                (Some(Self::Route { decision: decision.into(), judged, cache_ttl, own, arm }), &decision.actions)
            }
            Answer::Route(decision) => (None, &decision.actions),
            Answer::Observe(observation) => (observation.outcome.as_ref().map(Self::from), &observation.actions),
            Answer::Guard(guard) if guard.verdict != Ruling::Pass => {
                (Some(Self::Guard { verdict: guard.verdict, classes: guard.classes.clone() }), &[])
            }
            Answer::Spawn(spawn) => (Some(Self::Spawn { model: spawn.model, denied: spawn.denied }), &[]),
            _ => (None, &[]),
        };
        let of_actions = actions.iter().filter_map(|action| match action {
            Action::Escalation(escalation) => Some(Self::Escalation(*escalation)),
            Action::Charge(charge) => Some(Self::Charge(*charge)),
            Action::Gap(gap) => Some(Self::Gap(*gap)),
            Action::Spawn(agent) => Some(Self::Spawn { model: Some(agent.model), denied: false }),
            _ => None,
        });
        Self::caught_in(answer).into_iter().chain(of_answer).chain(of_actions).collect()
    }

    /// What the gate or a reviewer has caught.
    fn caught_in(answer: &Answer) -> Option<Self> {
        let Answer::Observe(observation) = answer else { return None };
        let gave = |rule| observation.reasons.iter().any(|reason| reason.is(rule));
        if gave(Rule::ReviewBlock) {
            Some(Self::Blocker)
        } else {
            (gave(Rule::GateSendBack) && observation.status == TaskStatus::Unverified).then_some(Self::UncheckedEdit)
        }
    }
}

/// Every file that the log may have.
pub(crate) fn files(places: &Places) -> [PathBuf; 3] {
    let [current, previous] = [CURRENT, PREVIOUS].map(|name| folder(places).join(name));
    [disk::lock_file_for(&current), current, previous]
}

pub(crate) fn folder(places: &Places) -> PathBuf {
    places.data.join("log")
}

/// Appends records in one write, which the system keeps whole. So no session waits for another.
pub(crate) fn append(places: &Places, session: &str, at: Timestamp, records: Vec<Record>) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    let folder = folder(places);
    let path = folder.join(CURRENT);
    let write = || {
        match path.metadata() {
            Ok(file) if file.len() >= MAX_FILE_BYTES => rotate(&path)?,
            Ok(_) => {}
            Err(_) => private::create_folder(&folder)?,
        }
        let mut file = private::open(&path, |how| how.append(true).read(true))?;
        let mut lines = if ends_in_mid_line(&mut file) { vec![b'\n'] } else { Vec::new() };
        for record in records {
            let project = matches!(record, Record::Route { .. }).then(|| places.project.to_string_lossy().into_owned());
            serde_json::to_writer(&mut lines, &Entry { v: FORMAT, at, session: session.to_owned(), project, record })?;
            lines.push(b'\n');
        }
        file.write_all(&lines)
    };
    write().map_err(disk::failed(&path))
}

/// Makes a full log the previous one, unless another process is doing so or has just done so.
fn rotate(path: &Path) -> io::Result<()> {
    if let Some(_lock) = Lock::try_take(path)?
        && path.metadata().is_ok_and(|file| file.len() >= MAX_FILE_BYTES)
    {
        fs::rename(path, path.with_file_name(PREVIOUS))?;
    }
    Ok(())
}

/// A writer that was killed may have left half a line, which must not swallow the next one.
fn ends_in_mid_line(file: &mut File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).is_ok() && last != *b"\n"
}

/// Visits every entry, oldest first, and returns how many lines could not be read.
///
/// # Errors
///
/// `Storage` if a file exists and cannot be read.
pub fn read(places: &Places, visit: impl FnMut(Entry)) -> Result<usize> {
    let files = [PREVIOUS, CURRENT].map(|name| folder(places).join(name));
    read_files(files.into_iter().filter(|path| path.exists()), visit)
}

/// As [`read`], for any files of logs, such as those of a team.
///
/// # Errors
///
/// `Storage` if one cannot be read.
pub fn read_files(files: impl IntoIterator<Item = PathBuf>, mut visit: impl FnMut(Entry)) -> Result<usize> {
    files.into_iter().map(|path| read_file(&path, &mut visit).map_err(disk::failed(&path))).sum()
}

fn read_file(path: &Path, visit: &mut impl FnMut(Entry)) -> io::Result<usize> {
    let mut damaged = 0;
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        match serde_json::from_slice(without_bom(line.as_slice())) {
            Ok(entry @ Entry { v: FORMAT, .. }) => visit(entry),
            _ => damaged += usize::from(!line.trim_ascii().is_empty()),
        }
    }
    Ok(damaged)
}

#[cfg(test)]
mod tests {
    use super::Audit;

    #[test]
    fn a_logged_route_has_no_text_from_the_prompt() {
        let decision = tierwise::Router::default().route("am:high rotate the Stripe secret of Acme");
        let audit = serde_json::to_string(&Audit::from(&decision)).unwrap().to_lowercase();
        assert!(
            audit.contains("floor.critical") && !["stripe", "acme", "rotate"].iter().any(|word| audit.contains(word))
        );
    }
}
