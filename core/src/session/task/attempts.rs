//! Counts the rounds of edits that have failed, by what the user and the model do next.

use serde::{Deserialize, Serialize};

use crate::base::Kind;
use crate::base::text::remember;
use crate::commands::footprint::{Fingerprint, fingerprint};
use crate::pipeline::plan::Purpose;
use crate::pipeline::{Stance, Verdict};
use crate::session::event::Sign;
use crate::session::stored::is_default;

const MAX_FILES: usize = 12;
const STUCK_COMPLAINTS: u8 = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Attempts {
    /// How many have failed in a row.
    #[serde(skip_serializing_if = "is_default")]
    failed: u8,
    /// How often the user has found fault since code last changed.
    #[serde(skip_serializing_if = "is_default")]
    complaints: u8,
    /// Whether the latest prompt answers a turn that changed nothing.
    #[serde(skip_serializing_if = "is_default")]
    answers_talk: bool,
    /// Fingerprints of the files that the latest attempt changed, until the user answers it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    latest: Vec<Fingerprint>,
    /// The same for the attempt before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier: Vec<Fingerprint>,
    /// Whether the latest ask was about a fault.
    #[serde(skip_serializing_if = "is_default")]
    pub is_for_fault: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<Doubt>,
}

/// An answer that does not say that the attempt failed. The next edits or the judges may still show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Doubt {
    /// A bare statement, which the ladder has already taken for a failure.
    Stated,
    /// An ask to mend a fault.
    Reported,
    /// Other work, or thanks.
    MovedOn,
}

impl Attempts {
    /// Whether code has changed, and the user has yet to say anything of it.
    pub(crate) const fn awaits_answer(&self) -> bool {
        !self.latest.is_empty()
    }

    /// Whether this turn, or the one that it answers, has changed code.
    pub(crate) const fn has_fresh_edits(&self) -> bool {
        self.awaits_answer() || !self.answers_talk
    }

    pub(crate) const fn is_empty(&self) -> bool {
        self.latest.is_empty() && self.earlier.is_empty()
    }

    /// Takes in a prompt, and returns the sign of failure that it is, if any.
    pub(crate) fn on_prompt(&mut self, verdict: &Verdict) -> Option<Sign> {
        let purpose = Purpose::of(verdict);
        // A chore, or a question about the edits, says nothing yet of whether they work.
        let is_aside = purpose == Purpose::Chore
            || purpose == Purpose::Talk && verdict.kind == Kind::Question && verdict.stays_on_work();
        if is_aside || verdict.stance == Stance::Continue && !verdict.complaint {
            return None;
        }
        // Nothing has confirmed the last doubt, and the edits have gone to other files.
        if self.doubt.take().is_some_and(|doubt| doubt == Doubt::MovedOn || self.awaits_answer()) {
            (self.failed, self.complaints) = (0, 0);
        }
        self.answers_talk = !self.awaits_answer();
        if self.awaits_answer() {
            (self.earlier, self.complaints) = (std::mem::take(&mut self.latest), 0);
        }
        if !verdict.kind.is_talk() && verdict.stance != Stance::GoAhead {
            self.is_for_fault = verdict.kind == Kind::Debug || verdict.asks_nothing;
        }
        match purpose {
            Purpose::Retry if verdict.only_states => {
                self.doubt = Some(Doubt::Stated);
                return Some(sign_after(self.failed.saturating_add(1)));
            }
            Purpose::Retry if verdict.complaint => return Some(self.count_failure()),
            Purpose::Retry => self.doubt = Some(Doubt::Reported),
            _ if verdict.stays_on_work() => {}
            _ if self.failed > 0 => self.doubt = Some(Doubt::MovedOn),
            _ => {}
        }
        None
    }

    /// Another round of edits to the same code shows that the last one failed.
    pub(crate) fn on_edit(&mut self, path: &str) -> Option<Sign> {
        let id = fingerprint(path);
        if !self.latest.contains(&id) {
            remember(&mut self.latest, id, MAX_FILES);
        }
        if matches!(self.doubt, Some(Doubt::Stated | Doubt::Reported)) && self.earlier.contains(&id) {
            self.confirm_failure()
        } else {
            None
        }
    }

    /// Late judges say that the last attempt failed, of a prompt whose words did or did not complain.
    pub(crate) fn on_judged_failure(&mut self, complained: bool) -> Option<Sign> {
        if complained && self.doubt.is_none() { None } else { self.confirm_failure() }
    }

    /// Returns the sign, unless the ladder has had it.
    fn confirm_failure(&mut self) -> Option<Sign> {
        let is_news = self.doubt.take() != Some(Doubt::Stated);
        Some(self.count_failure()).filter(|_| is_news)
    }

    /// Among rounds of edits, a turn without any is no attempt, until the user is plainly stuck.
    const fn count_failure(&mut self) -> Sign {
        self.complaints = self.complaints.saturating_add(1);
        if !self.answers_talk || self.is_empty() || self.complaints >= STUCK_COMPLAINTS {
            self.failed = self.failed.saturating_add(1);
        }
        sign_after(self.failed)
    }
}

const fn sign_after(failed: u8) -> Sign {
    if failed > 1 { Sign::RepeatedComplaint } else { Sign::Complaint }
}
