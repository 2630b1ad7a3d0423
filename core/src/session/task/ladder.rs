//! Answers evidence of failure with one step up: effort, then the model, or a rescue builder in its place.

use crate::base::{Choice, Effort, Reason, Rule, Rung};
use crate::config::{Mode, StrongStep};
use crate::pipeline::Verdict;
use crate::pipeline::file_risk::{self, Purpose};
use crate::pipeline::read::Reading;
use crate::session::event::{Action, Escalation, Setback, Sign, Step};
use crate::session::learning::subject;
use crate::session::state::brief::Latest;
use crate::session::state::task::Handoff;
use crate::session::{Session, Turn};

/// A model that takes over failed work starts here.
const FRESH_EFFORT: Effort = Effort::High;

impl Sign {
    fn is_strong(self) -> bool {
        self >= Self::RepeatedComplaint
    }

    const fn describe(self) -> &'static str {
        match self {
            Self::Complaint => "a complaint",
            Self::SameFailure => "the same failure after an edit",
            Self::RepeatedComplaint => "another complaint in a row",
            Self::Regression => "a regression",
            Self::FailingCheck => "stopping on a failing check",
            Self::Blocker => "a reviewer's blocker",
            Self::Pin => "a pin after a complaint",
        }
    }
}

/// A step that could be taken, and where it leads.
#[derive(Clone, Copy)]
struct Move {
    step: Step,
    model: Rung,
    effort: Option<Effort>,
}

impl Session<'_> {
    /// Whether failure has raised the task's model or effort.
    pub(crate) fn has_climbed(&self) -> bool {
        self.memory.task.ladder.least != Choice::default()
    }

    /// Takes the step for a complaint, or for evidence that has waited for this prompt. The new route then follows
    /// from the raised floor.
    pub(crate) fn climb_at_prompt(&mut self, verdict: &Verdict, pinned_this_turn: Choice) {
        let ladder = &mut self.memory.task.ladder;
        ladder.complaints_in_a_row = if verdict.complaint { ladder.complaints_in_a_row.saturating_add(1) } else { 0 };
        let complaint = match ladder.complaints_in_a_row {
            0 => None,
            1 => Some(Sign::Complaint),
            _ => Some(Sign::RepeatedComplaint),
        };
        let pinned = pinned_this_turn.or(self.session_pins());
        if let Some(sign) = self.memory.task.ladder.waiting.take().max(complaint)
            && let Some(next) = self.next_move(sign, pinned)
        {
            self.record_move(sign, next);
        } else if let Some(model) = self.memory.task.ladder.least.model {
            let text = format!("failure has moved this task to {model} until its checks pass");
            self.reasons.push(Reason::new(Rule::FloorFailure, text));
        }
    }

    /// Between tool calls the host can change only the model. Any other step waits.
    pub(super) fn climb_between_calls(&mut self, sign: Sign) {
        if self.next_move(sign, self.pinned()).is_some_and(|next| next.step == Step::Model) {
            self.climb(sign);
        } else if self.config.escalation {
            self.memory.task.ladder.waiting = self.memory.task.ladder.waiting.max(Some(sign));
            self.reasons.push(Reason::new(Rule::LadderWaiting, format!("{} waits for the next stop", sign.describe())));
        }
    }

    /// Takes one step in the running turn, if there is one left.
    pub(super) fn climb(&mut self, sign: Sign) -> Option<Step> {
        let next = self.next_move(sign, self.pinned())?;
        self.record_move(sign, next);
        let turn = self.memory.turn.as_mut()?;
        match next.step {
            Step::Effort => turn.raise_effort(next.effort),
            Step::Model => turn.hand_over(next.model, next.effort),
            Step::Rescue => {}
        }
        Some(next.step)
    }

    /// Raises the task's floor by a step. All evidence so far is then used up.
    fn record_move(&mut self, sign: Sign, Move { step, model, effort }: Move) {
        let Some(turn) = &self.memory.turn else { return };
        let task = &mut self.memory.task;
        task.work.count_failures();
        task.ladder.waiting = None;
        let (rule, outcome) = match step {
            Step::Effort => {
                if sign.is_strong() {
                    task.ladder.effort_raised_on = Some(model);
                }
                task.ladder.least.effort = effort;
                (Rule::LadderEffort, format!("raises the effort to {}", effort.unwrap_or(FRESH_EFFORT)))
            }
            Step::Model => {
                task.ladder.least = Choice { model: Some(model), effort };
                (Rule::LadderModel, format!("moves the task to {model}"))
            }
            Step::Rescue => {
                task.ladder.rescued_on = Some(model);
                task.handoff = Some(Handoff::RescueDue(model));
                (Rule::LadderRescue, format!("hands the task to a fresh builder on {model}"))
            }
        };
        let (kind, tier) = task.brief.work.unwrap_or((turn.kind, turn.tier));
        self.reasons.push(Reason::new(rule, format!("{} {outcome}", sign.describe())));
        self.actions.push(Action::Escalation(Escalation { step, sign, model, effort, kind, tier }));
        if step != Step::Effort {
            let setback = self.take_setback(model);
            self.actions.extend(setback.map(Action::Setback));
        }
    }

    /// A pin to a stronger model, with a complaint or right after one, is a step up that the user took.
    pub(in crate::session) fn learn_from_pin(&mut self, pinned: Option<Rung>, complains: bool) {
        // Fable runs only by a pin, so the most that one teaches is Opus.
        let Some(model) = pinned.map(|rung| rung.min(Rung::Opus)) else { return };
        let is_stronger = self.turn().and_then(|turn| turn.route.model).is_some_and(|running| running < model);
        let follows_complaint = complains || self.memory.task.brief.latest == Latest::Complaint;
        if is_stronger
            && follows_complaint
            && self.config.escalation
            && self.mode() != Mode::Off
            && let Some(setback) = self.take_setback(model)
        {
            let Setback { kind, tier, .. } = setback;
            let escalation = Escalation { step: Step::Model, sign: Sign::Pin, model, effort: None, kind, tier };
            self.actions.extend([Action::Escalation(escalation), Action::Setback(setback)]);
        }
    }

    /// What the project can learn from the latest ask's move to a model. It is given once for each model.
    fn take_setback(&mut self, model: Rung) -> Option<Setback> {
        let task = &mut self.memory.task;
        if !self.config.learning || task.brief.latest == Latest::Aside || task.brief.taught >= Some(model) {
            return None;
        }
        let (kind, tier) = task.brief.work?;
        let mut words = subject::words(&Reading::plain(task.brief.latest_ask()?));
        words.truncate(Setback::MAX_WORDS);
        let code = task.work.files.iter().rev().filter(|path| file_risk::purpose(path) == Purpose::Code);
        let paths = code.take(Setback::MAX_PATHS).cloned().collect();
        let counted_for = task.brief.taught.replace(model);
        Some(Setback { kind, tier, model, counted_for, words, paths, at: None })
    }

    fn next_move(&self, sign: Sign, pinned: Choice) -> Option<Move> {
        if !self.config.escalation {
            return None;
        }
        let turn = self.turn()?;
        let running = self.next_model().or(turn.route.model)?;
        let more_effort =
            self.more_effort(turn, running, pinned, if sign.is_strong() { Effort::Xhigh } else { Effort::High });
        if !sign.is_strong() {
            return more_effort;
        }
        let stronger_model = self.stronger_model(turn, running, pinned);
        let has_had_more_effort = self.memory.task.ladder.effort_raised_on == Some(running);
        if self.config.strong_step == StrongStep::EffortFirst && !has_had_more_effort {
            more_effort.or(stronger_model)
        } else {
            stronger_model.or(more_effort)
        }
    }

    fn more_effort(&self, turn: &Turn, running: Rung, pinned: Choice, most: Effort) -> Option<Move> {
        if !self.allowed_changes().effort || pinned.effort.is_some() {
            return None;
        }
        // The step starts from what work on the task gets, not from the low effort of a side question.
        let task = &self.memory.task;
        let current = Some(turn.route.effort?).max(task.ladder.least.effort).max(task.floor.least.effort);
        let higher = Effort::ALL.iter().copied().find(|&next| Some(next) > current && next <= most)?;
        Some(Move { step: Step::Effort, model: running, effort: Some(higher) })
    }

    /// The next model takes over the conversation or, where that is too large to write again, a fresh agent's.
    fn stronger_model(&self, turn: &Turn, running: Rung, pinned: Choice) -> Option<Move> {
        let allowed = self.allowed_changes();
        let (step, weaker) = if pinned.model.is_some() {
            return None;
        } else if allowed.model && self.memory.conversation.tokens < self.config.rescue_tokens {
            (Step::Model, running)
        } else if allowed.agents {
            (Step::Rescue, self.memory.task.ladder.rescued_on.unwrap_or(running).max(running))
        } else {
            return None;
        };
        let model = turn.eligible.iter().copied().find(|&rung| rung > weaker)?;
        let takes_effort = self.serving(model).is_some_and(|known| known.model.efforts.is_some());
        Some(Move { step, model, effort: takes_effort.then_some(pinned.effort.unwrap_or(FRESH_EFFORT)) })
    }
}
