//! Runs requests in a session whose state lives on disk.

mod file;
mod memory;

use tierwise::internal::{Answer, Salt};
use tierwise::wire::Request;
use tierwise::{Action, Event, Mode, Result, State};

pub(crate) use self::file::folder;
use self::file::{SessionFile, Stored};
pub use self::memory::SessionMemory;
use crate::log::{self, Record};
use crate::{Project, clock, learned, salt};

const MAX_LOGGED_ID_CHARS: usize = 64;

/// One conversation in a project.
#[derive(Debug, Clone, Copy)]
pub struct StoredSession<'a> {
    project: &'a Project,
    id: &'a str,
    continues: Option<&'a str>,
}

/// What a session's requests came to.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// The state that the first request got.
    pub before: State,
    /// The state that the last request left.
    pub after: State,
    /// An answer for each request.
    pub answers: Vec<Answer>,
    /// Trouble with files that the user has not yet been told of in this session.
    pub warnings: Vec<String>,
    /// Whether the state came from a file, and so without its text.
    pub is_from_disk: bool,
    /// Whether the disk has the state that the last request left.
    pub(crate) is_saved: bool,
}

impl<'a> StoredSession<'a> {
    /// The session with this id, which is new until something is stored for it.
    pub const fn new(project: &'a Project, id: &'a str) -> Self {
        Self { project, id, continues: None }
    }

    /// If the session is new, it starts from another's state. Claude Code changes the id at `/clear`, and pins outlast that.
    #[must_use]
    pub const fn continuing(self, earlier_id: Option<&'a str>) -> Self {
        Self { continues: earlier_id, ..self }
    }

    /// Runs requests on the stored state, with the time and what the project has learned, then stores and logs the result.
    ///
    /// Trouble with the disk stops nothing: the requests still get their answers, with a warning, and `memory` keeps
    /// what the disk does not.
    pub fn run(self, memory: &mut SessionMemory, requests: Vec<Request>) -> Outcome {
        let mut warnings = self.project.warnings().to_vec();
        let file = SessionFile::open(self.project.places(), self.id, &mut warnings);
        let salt = salt::load(self.project.places(), &mut warnings);
        let (mut stored, is_from_disk) = newest(memory, self.id, file.stored())
            .or_else(|| self.continued(memory, &mut warnings))
            .unwrap_or_default();

        let before = stored.state.clone();
        let answers =
            requests.into_iter().map(|request| self.answer(request, &mut stored.state, salt, &mut warnings)).collect();

        let mut warnings = stored.keep_new(&warnings);
        let without_text = stored.with_state(self.project.router().without_text(stored.state.clone(), salt));
        let saved = file.save(&without_text);
        if let Err(error) = &saved {
            warnings.extend(stored.keep_new(&[error.to_string()]));
        }
        let (after, is_saved) = (stored.state.clone(), saved.is_ok());
        memory.remember(self.id, stored, is_saved.then_some(without_text));
        Outcome { before, after, answers, warnings, is_from_disk, is_saved }
    }

    /// What the earlier session left, if this one continues another.
    fn continued(self, memory: &SessionMemory, warnings: &mut Vec<String>) -> Option<(Stored, bool)> {
        let id = self.continues?;
        let on_disk = ok_or_warn(file::read(self.project.places(), id, warnings), warnings).flatten();
        newest(memory, id, on_disk.as_ref())
    }

    fn answer(self, mut request: Request, state: &mut State, salt: Salt, warnings: &mut Vec<String>) -> Answer {
        clock::stamp(&mut request, clock::now);
        let arm = state.draw_arm(self.project.router().config(), self.id);
        let mut judged = false;
        let mut cache_ttl = None;
        let has_attachments = matches!(&request, Request::Route(route) if route.attachments > 0);
        let mut records = Vec::new();
        let mut load_learned = || ok_or_warn(learned::load(self.project.places(), warnings), warnings);
        match &mut request {
            Request::Route(route) => {
                (route.learned, judged, cache_ttl) = (load_learned(), route.judge_replies.is_some(), route.cache_ttl);
            }
            Request::RouteMessages(route) => {
                (route.learned, judged, cache_ttl) = (load_learned(), route.judge_replies.is_some(), route.cache_ttl);
            }
            Request::Observe(observe) => records.extend(self.complete(&mut observe.event, state, salt)),
            _ => {}
        }

        let mut answer = self.project.call(request.with_state(state.clone()));
        if let Some(after) = answer.state_to_keep() {
            state.clone_from(after);
            if has_attachments || !has_only_commands(&answer) {
                let own = state.own_setting(self.project.router().config());
                records.extend(Record::all_of(&answer, judged, cache_ttl, own, arm));
            }
            self.log(records, state, warnings);
            self.learn(&mut answer, warnings);
        }
        answer
    }

    /// Stores an answer's lessons, and adds the notice of any habit that they complete.
    fn learn(self, answer: &mut Answer, warnings: &mut Vec<String>) {
        let actions = match answer {
            Answer::Route(decision) => &mut decision.actions,
            Answer::Observe(observation) => &mut observation.actions,
            _ => return,
        };
        let mut notices = Vec::new();
        for action in &*actions {
            if let Action::Setback(lesson) = action {
                let places = self.project.places();
                let stored = learned::change(places, warnings, |learned| learned.record(lesson, clock::now()));
                notices.extend(ok_or_warn(stored, warnings).unwrap_or_default());
            }
        }
        actions.extend(notices.into_iter().map(|message| Action::Notify { message }));
    }

    fn log(self, records: Vec<Record>, state: &State, warnings: &mut Vec<String>) {
        let places = self.project.places();
        let config = self.project.router().config();
        let now = clock::now();
        if state.mode(config) != Mode::Off {
            let id: String = self.id.chars().take(MAX_LOGGED_ID_CHARS).collect();
            ok_or_warn(log::append(places, &id, now, records), warnings);
        }
    }

    /// Adds what only the disk can tell, and returns the event's line for the log.
    fn complete(self, event: &mut Event, state: &State, salt: Salt) -> Option<Record> {
        match event {
            Event::Usage(usage) => {
                let config = self.project.router().config();
                let model = state.catalogue_id(config, &usage.model).map(str::to_owned);
                let (effort, tier) = state.effort_and_tier(config, &usage.model);
                return Some(Record::Usage { model, tokens: usage.tokens(), cache_ttl: usage.cache_ttl, effort, tier });
            }
            Event::Compacted | Event::Cleared => return Some(Record::Compacted),
            Event::Pin(pin) if !pin.turn && (pin.model.is_some() || pin.effort.is_some()) => return Some(Record::Pin),
            Event::ModelSwitch(switch) if switch.is_pin() => return Some(Record::Pin),
            Event::Stop(stop) => stop.has_checks = stop.has_checks.or_else(|| Some(self.project.has_checks())),
            Event::Recall(recall) => recall.salt = salt,
            // Paths are judged from the project's root, wherever the shell has wandered.
            Event::Tool(tool) => tool.cwd = Some(self.project.places().project.to_string_lossy().into_owned()),
            _ => {}
        }
        None
    }
}

/// A prompt such as `am:reset` goes to no model, so it starts no turn.
fn has_only_commands(answer: &Answer) -> bool {
    matches!(answer, Answer::Route(decision) if decision.prompt.as_ref().is_some_and(|rest| rest.trim().is_empty()))
}

/// What is known of a session, and whether only its file has that.
fn newest(memory: &SessionMemory, id: &str, on_disk: Option<&Stored>) -> Option<(Stored, bool)> {
    match memory.current(id, on_disk) {
        Some(own) => Some((own, false)),
        None => on_disk.map(|stored| (stored.clone(), true)),
    }
}

fn ok_or_warn<T>(result: Result<T>, warnings: &mut Vec<String>) -> Option<T> {
    result.map_err(|error| warnings.push(error.to_string())).ok()
}
