//! Runs requests in a session whose state lives on disk.

use serde::{Deserialize, Serialize};
use tierwise::config::Mode;
use tierwise::event::{Event, Step};
use tierwise::wire::{Answer, Request};
use tierwise::{Result, State, printable};

use crate::disk::{self, Folder};
use crate::log::{self, Record};
use crate::{Project, learned};

const MAX_SESSIONS: usize = 400;
const MAX_WARNINGS: usize = 32;
const MAX_LOGGED_ID_CHARS: usize = 64;

/// One conversation in a project.
#[derive(Debug, Clone, Copy)]
pub struct Session<'a> {
    project: &'a Project,
    id: &'a str,
    continues: Option<&'a str>,
}

/// What a session's requests came to.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The state that the first request got.
    pub before: State,
    /// The state that the last request left.
    pub after: State,
    /// An answer for each request.
    pub answers: Vec<Answer>,
    /// Trouble with files that the user has not yet been told of in this session.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    state: State,
    #[serde(default)]
    warned: Vec<String>,
}

impl<'a> Session<'a> {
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
    /// Trouble with the disk stops nothing: the requests still get their answers, with a warning.
    pub fn run(self, requests: Vec<Request>) -> Outcome {
        let (places, name) = (self.project.places(), disk::file_name(self.id));
        let mut warnings = self.project.warnings().to_vec();
        let opened = Folder::lock(places.data.join("sessions")).and_then(|folder| {
            let own: Option<Stored> = folder.load(&name, &mut warnings)?;
            let earlier =
                self.continues.filter(|_| own.is_none()).map(|id| folder.load(&disk::file_name(id), &mut warnings));
            Ok((earlier.transpose()?.flatten(), own, folder))
        });
        let opened = noting(opened, &mut warnings);
        let mut stored =
            opened.as_ref().and_then(|(earlier, own, _)| own.clone().or(earlier.clone())).unwrap_or_default();

        let before = stored.state.clone();
        let answers =
            requests.into_iter().map(|request| self.answer(request, &mut stored.state, &mut warnings)).collect();

        warnings = warnings.iter().map(|warning| printable(warning).into_owned()).take(MAX_WARNINGS).collect();
        warnings.retain(|warning| !stored.warned.contains(warning));
        stored.warned.splice(..0, warnings.iter().cloned());
        stored.warned.truncate(MAX_WARNINGS);
        if let Some((_, own, folder)) = opened.filter(|(_, own, _)| own.as_ref() != Some(&stored)) {
            noting(folder.save(&name, &stored), &mut warnings);
            if own.is_none() {
                folder.keep_newest(MAX_SESSIONS);
            }
        }
        Outcome { before, after: stored.state, answers, warnings }
    }

    fn answer(self, mut request: Request, state: &mut State, warnings: &mut Vec<String>) -> Answer {
        let (places, config, now) = (self.project.places(), self.project.router().config(), disk::now());
        let (mut judged, mut cache_ttl, mut records) = (false, None, Vec::new());
        if let Request::Route(route) = &mut request {
            route.now = route.now.or(Some(now));
            route.learned = noting(learned::load(places, warnings), warnings);
            (judged, cache_ttl) = (route.judge_replies.is_some(), route.cache_ttl);
        } else if let Request::Observe(observe) = &mut request {
            records.extend(self.complete(&mut observe.event));
        }

        let answer = self.project.call(request.with_state(state.clone()));
        // The host asks again, on the same state, once the judges have had their say.
        let is_provisional = matches!(&answer, Answer::Route(decision) if decision.judges.is_some());
        let Some(after) = answer.state().filter(|_| !is_provisional) else { return answer };
        state.clone_from(after);
        records.extend(Record::all_of(&answer, judged, cache_ttl));

        for record in &records {
            if let Record::Escalation(escalation) = record
                && config.learning
                && escalation.step != Step::Effort
            {
                noting(learned::record(places, escalation, now, warnings), warnings);
            }
        }
        if state.mode(config) != Mode::Off {
            let id: String = self.id.chars().take(MAX_LOGGED_ID_CHARS).collect();
            noting(log::append(places, &id, now, records), warnings);
        }
        answer
    }

    /// Adds what only the disk and the clock can tell, and returns the event's line for the log.
    fn complete(self, event: &mut Event) -> Option<Record> {
        match event {
            Event::Usage(usage) => {
                usage.at = usage.at.or_else(|| Some(disk::now()));
                let model =
                    self.project.router().config().catalogue.find(&usage.model).map(|known| known.id.to_owned());
                return Some(Record::Usage { model, tokens: usage.tokens() });
            }
            Event::Compacted | Event::Cleared => return Some(Record::Compacted),
            Event::Stop(stop) => stop.has_checks = stop.has_checks.or_else(|| Some(self.project.has_checks())),
            // Paths are judged from the project's root, wherever the shell has wandered.
            Event::Tool(tool) => tool.cwd = Some(self.project.places().project.to_string_lossy().into_owned()),
            _ => {}
        }
        None
    }
}

fn noting<T>(result: Result<T>, warnings: &mut Vec<String>) -> Option<T> {
    result.map_err(|error| warnings.push(error.to_string())).ok()
}
