//! Notices that a task's risky work is over, so that its floor ends, and that ended work is taken up again.

use serde::{Deserialize, Serialize};

use super::Task;
use super::floor::{LastTurn, RiskyEdits, TaskFloor};
use super::ladder::Ladder;
use crate::base::{Reason, Risk, Rule};
use crate::pipeline::floor::{self, Floor};
use crate::pipeline::judge::Opinion;
use crate::pipeline::{Stance, Verdict};
use crate::session::event::TaskStatus;
use crate::session::notes::Notes;

const BREAK_SECONDS: u64 = 3_600;
/// A floor outlasts this many prompts in a row that have nothing to do with its risk.
const CALM_PROMPTS: u8 = 2;
/// For this many prompts after a floor has ended, its work can bring it back.
const RESUMABLE_PROMPTS: u32 = 8;

/// A critical floor whose task has ended. It is kept for a while, in case that work is taken up again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct EndedFloor {
    pub(super) floor: TaskFloor,
    /// The number of the prompt at which it ended.
    prompt: u32,
    /// Other code has changed since, so a complaint may be about that.
    other_work: bool,
}

/// What a prompt shows of whether the task goes on.
pub(crate) struct Signs<'a> {
    pub verdict: &'a Verdict,
    /// The floor that the prompt sets by itself.
    pub floor: &'a Floor,
    /// What the judges said, if they gave a verdict.
    pub judged: Option<&'a Opinion>,
    /// Whether the judges or the caller say that other work begins.
    pub says_new_task: bool,
    /// Whether the user says so, with `am:new`. Then nothing brings the floor back.
    pub is_ended_by_user: bool,
    pub idle_seconds: u64,
}

/// Why a task has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    NewTask,
    Break,
    JudgedOtherWork,
    Finished,
    JudgedSafe,
    Calm,
}

impl Ending {
    const fn describe(self) -> &'static str {
        match self {
            Self::NewTask => "this prompt starts other work",
            Self::Break => "there was a long break",
            Self::JudgedOtherWork => "the judges see other work, and no risky edit is open",
            Self::Finished => "its change was checked, or committed",
            Self::JudgedSafe => "the judges see no risk, and no risky edit is open",
            Self::Calm => "several prompts have had nothing to do with it",
        }
    }

    /// Whether other work begins. Otherwise only the risky part is over, and the record of edits and checks goes on.
    const fn starts_afresh(self) -> bool {
        matches!(self, Self::NewTask | Self::Break | Self::JudgedOtherWork)
    }
}

impl Signs<'_> {
    /// Whether the prompt asks for nothing new, but has the model go on with or mend what it was doing.
    fn carries_on(&self) -> bool {
        self.verdict.complaint || matches!(self.verdict.stance, Stance::Continue | Stance::GoAhead)
    }

    /// Whether the prompt may be about the work before it. Its wording decides, unless the judges have looked.
    fn points_back(&self) -> bool {
        self.carries_on() || self.verdict.points_back && self.judged.is_none()
    }

    /// Whether the prompt's own risk belongs with this floor. A weaker one does if it is in the same area, and the
    /// judges have not cleared it.
    fn renews(&self, held: &TaskFloor) -> bool {
        let is_same_area = held.shares_area(&self.floor.risks);
        self.floor.risk > Risk::None && (self.floor.risk >= held.risk || is_same_area && self.judged.is_none())
    }
}

impl Task {
    /// Ends the task or its floor where the evidence says so, or brings an ended floor back. Returns whether other
    /// work begins.
    pub(in crate::session) fn follow(
        &mut self,
        signs: &Signs<'_>,
        prompt: u32,
        awaits_review: bool,
        notes: &mut Notes,
    ) -> bool {
        if self.floor.edits == RiskyEdits::Open && self.work.status() == TaskStatus::Verified {
            self.floor.edits = RiskyEdits::Checked;
        }
        let ending = self.ending(signs, awaits_review);
        if let Some(ending) = ending {
            self.end(ending, prompt, notes);
        } else if self.is_taken_up_again(signs, prompt) {
            self.resume_floor(notes);
        }
        if signs.is_ended_by_user {
            self.ended_floor = None;
        }
        self.end_ladder_if_moved_on(signs, notes);
        if !signs.carries_on() {
            self.needed = None;
        }

        let held = &mut self.floor;
        let asked = signs.renews(held) || held.last_turn.asked && signs.carries_on();
        held.last_turn = LastTurn { asked, edited: false };
        if asked {
            held.calm_prompts = 0;
        } else if held.least.model.is_some() && !signs.carries_on() {
            held.calm_prompts = held.calm_prompts.saturating_add(1);
        }
        ending.is_some_and(Ending::starts_afresh)
    }

    /// Whether the judges' word could end a critical floor at this prompt.
    pub(crate) fn judges_could_end_floor(&self, verdict: &Verdict) -> bool {
        let is_bare_go_ahead = verdict.stance == Stance::GoAhead && verdict.risk == Risk::None;
        let follows_up = verdict.complaint || is_bare_go_ahead && self.floor.last_turn.asked;
        self.floor.risk == Risk::Critical && verdict.risk < Risk::Critical && !follows_up && !self.has_open_risky_edit()
    }

    fn has_open_risky_edit(&self) -> bool {
        self.floor.edits == RiskyEdits::Open
            || self.floor.edits != RiskyEdits::None && self.work.status() == TaskStatus::Failing
    }

    fn ending(&self, signs: &Signs<'_>, awaits_review: bool) -> Option<Ending> {
        let held = &self.floor;
        if signs.verdict.stance == Stance::NewTask {
            return Some(Ending::NewTask);
        }
        if signs.verdict.complaint
            || signs.verdict.stance == Stance::Continue
            || held.risk > Risk::None && signs.renews(held)
        {
            return None;
        }
        if signs.idle_seconds >= BREAK_SECONDS
            && (!signs.points_back() || signs.verdict.kind.is_talk() && !signs.carries_on())
        {
            return Some(Ending::Break);
        }
        let is_open = self.has_open_risky_edit();
        // A go-ahead starts the risky work that the last turn planned, whatever the judges make of it.
        let follows_up = held.last_turn.asked && signs.carries_on();
        if signs.says_new_task && (held.risk == Risk::None || signs.judged.is_some() && !is_open && !follows_up) {
            return Some(Ending::JudgedOtherWork);
        }
        held.least.model?;
        // With nothing left open, a prompt that stands alone ends it one sooner.
        let patience = if is_open || signs.points_back() { CALM_PROMPTS } else { CALM_PROMPTS - 1 };
        let is_finished = held.edits == RiskyEdits::Committed || held.edits == RiskyEdits::Checked && !awaits_review;
        if !is_open && is_finished && !signs.points_back() {
            Some(Ending::Finished)
        } else if signs.judged.is_some() && !is_open && !held.last_turn.edited && !follows_up {
            Some(Ending::JudgedSafe)
        } else if held.calm_prompts >= patience && self.work.status() != TaskStatus::Failing {
            Some(Ending::Calm)
        } else {
            None
        }
    }

    fn end(&mut self, ending: Ending, prompt: u32, notes: &mut Notes) {
        let floor = std::mem::take(&mut self.floor);
        if floor.least.model.is_some() || self.ladder.has_climbed() && ending.starts_afresh() {
            let text = format!("the last task's floor has ended: {}", ending.describe());
            notes.reasons.push(Reason::new(Rule::TaskEnded, text).quoting(&floor.words));
        }
        if ending.starts_afresh() {
            *self = Self { ended_floor: self.ended_floor.take(), ..Self::default() };
        } else {
            self.work.reviewed = false;
        }
        if floor.risk == Risk::Critical {
            self.ended_floor = Some(EndedFloor { floor, prompt, other_work: false });
        }
    }

    /// What failure has added lasts until the work is right and the user asks for something else.
    fn end_ladder_if_moved_on(&mut self, signs: &Signs<'_>, notes: &mut Notes) {
        if self.ladder.has_climbed() && !self.work.is_open() && !signs.carries_on() {
            self.ladder = Ladder::default();
            let text = "the steps that failure took have ended: no check fails, and the work has moved on";
            notes.reasons.push(Reason::new(Rule::TaskEnded, text));
        }
    }

    fn resumable_floor(&self, prompt: u32) -> Option<&EndedFloor> {
        let ended = self.ended_floor.as_ref()?;
        (prompt.saturating_sub(ended.prompt) <= RESUMABLE_PROMPTS).then_some(ended)
    }

    fn is_taken_up_again(&self, signs: &Signs<'_>, prompt: u32) -> bool {
        self.resumable_floor(prompt).is_some_and(|ended| {
            let is_same_area = ended.floor.shares_area(&signs.floor.risks);
            let is_about_last_change = !ended.other_work && ended.floor.edits != RiskyEdits::None;
            is_same_area && (signs.judged.is_none() || signs.verdict.complaint)
                || signs.verdict.complaint && is_about_last_change
        })
    }

    pub(super) fn resume_floor_for_edit(
        &mut self,
        path: &str,
        is_sensitive: bool,
        is_small: bool,
        prompt: u32,
        notes: &mut Notes,
    ) {
        // An ordinary file is weak evidence: enough only if the risky work changed no other, and a move is affordable.
        let is_its_file =
            |floor: &TaskFloor| floor.has_file(path) && (is_sensitive || is_small && floor.files.len() == 1);
        if self.resumable_floor(prompt).is_some_and(|ended| is_its_file(&ended.floor)) {
            self.resume_floor(notes);
        } else if let Some(ended) = &mut self.ended_floor {
            ended.other_work = true;
        }
    }

    fn resume_floor(&mut self, notes: &mut Notes) {
        let Some(EndedFloor { floor: ended, .. }) = self.ended_floor.take() else { return };
        let held = &mut self.floor;
        if held.risk < ended.risk {
            notes.reasons.push(Reason::new(Rule::TaskResumed, "risky work is taken up again").quoting(&ended.words));
            let other = std::mem::replace(held, TaskFloor { calm_prompts: 0, ..ended });
            held.least = held.least.at_least(other.least);
            held.last_turn = LastTurn::default();
            floor::merge(&mut held.risks, &other.risks);
        }
    }
}
