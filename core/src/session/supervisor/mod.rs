//! Follows the task through prompts and tool calls, and moves the turn when the task calls for it.

mod requests;
mod reviews;
mod stop;

use super::control::Control;
use super::conversation::Conversation;
use super::event::{Action, Escalation, Sign, Step, ToolUse};
use super::learning::Lesson;
use super::notes::Notes;
use super::task::ladder::{Move, Position};
use super::task::tools::{Effect, Recorder};
use super::task::{Handoff, Task, gate};
use super::turn::Turn;
use crate::base::{Choice, Reason, Rule, Rung};
use crate::config::{Mode, StrongStep};
use crate::pipeline::Verdict;
use crate::pipeline::floor::Floor;
use crate::pipeline::judge::Hearing;
use crate::pipeline::read::Reading;

/// It changes only the task and the turn.
pub(crate) struct Supervisor<'a> {
    pub(super) control: Control<'a>,
    pub(super) conversation: &'a Conversation,
    pub(super) task: &'a mut Task,
    pub(super) turn: Option<&'a mut Turn>,
    pub(super) notes: &'a mut Notes,
}

/// What a prompt shows of whether the task goes on.
pub(crate) struct Signs<'a> {
    pub verdict: &'a Verdict,
    /// The floor that the prompt sets by itself.
    pub floor: &'a Floor,
    /// What the judges said, if they gave a verdict.
    pub hearing: Option<Hearing>,
    pub caller_sees_new_task: bool,
    pub idle_seconds: u64,
}

impl<'a> Supervisor<'a> {
    /// Ends the task if the signs say so, and adds the prompt's floor to the task that it belongs to. Returns whether
    /// other work begins.
    pub(crate) fn on_prompt(&mut self, signs: &Signs<'_>) -> bool {
        let starts_task = self.task.follow(signs.verdict, signs.idle_seconds, self.awaits_review(), self.notes)
            || signs.hearing.is_some_and(|hearing| self.task.follow_judges(hearing, signs.verdict, self.notes))
            || signs.caller_sees_new_task && self.task.follow_caller(signs.verdict, self.notes);
        self.task.floor.raise_for_prompt(signs.floor.clone(), signs.verdict, self.notes);
        if self.control.mode() == Mode::Off {
            self.task.floor.words.clear();
        }
        self.task.work.accept_silenced_tests();
        self.task.drop_finished_edits(signs.verdict);
        self.interrupt_handoff();
        starts_task
    }

    /// Keeps what a prompt says for lessons, briefs and the gate. None of them bears on its route.
    pub(crate) fn record_words(&mut self, reading: &Reading<'_>, verdict: &Verdict, last_reply: Option<&str>) {
        self.learn_from_pin(reading.commands().model, verdict.complaint);
        if self.control.mode() != Mode::Off {
            self.task.brief.record_prompt(reading, verdict, last_reply);
        }
        if self.control.allowed_changes().second_look {
            self.task.brief.note_aside(reading, verdict);
        }
        gate::hear_wishes(&mut self.task.work, reading);
    }

    /// A prompt that joins the running turn can raise the floor, and it ends nothing.
    pub(crate) fn on_interjection(&mut self, reading: &Reading<'_>, verdict: &Verdict, floor: Floor) {
        self.record_words(reading, verdict, None);
        if let Some(turn) = &mut self.turn {
            turn.progress.has_acted = true;
        }
        self.task.floor.raise_for_prompt(floor, verdict, self.notes);
        self.follow_pins();
    }

    /// Returns whether the call shows that a quick turn has grown into real work.
    pub(crate) fn on_tool(&mut self, call: &ToolUse) -> bool {
        let floor_before = self.task.floor.least;
        let recorder = Recorder {
            config: self.control.config,
            author: self.turn.as_ref().and_then(|turn| turn.running_model),
            task: self.task,
            notes: self.notes,
            effect: Effect::default(),
        };
        let Effect { edited, code_lines, delegated, sign } = recorder.record(call);
        let mut has_grown = false;
        if let Some(turn) = &mut self.turn {
            turn.progress.edited |= edited;
            turn.progress.has_acted |= edited || sign.is_some();
            turn.progress.reported &= !edited;
            turn.progress.gap.take_if(|_| delegated);
            has_grown = code_lines > 0 && self.task.handoff.is_none() && turn.count_code(code_lines);
        }
        if has_grown {
            self.task.brief.take_up_aside();
            self.notes.reasons.push(Reason::new(Rule::RouteGrown, "this quick turn has grown into work on the code"));
        }
        if self.task.floor.least != floor_before {
            self.lift_to_floor();
        }
        if let Some(sign) = sign {
            self.climb_between_calls(sign);
        }
        has_grown
    }

    /// Moves a running turn up to the floor's model. The effort follows at the next prompt or blocked stop.
    fn lift_to_floor(&mut self) {
        if let (Some(turn), Some(model)) = (&mut self.turn, self.task.floor.least.model) {
            turn.raise_model(model, self.control.pinned().model.is_some());
        }
    }

    /// Brings a running turn into line with the pins or, where there are none, with the floor.
    pub(crate) fn follow_pins(&mut self) {
        self.lift_to_floor();
        let pins = self.control.pinned();
        if let Some(turn) = &mut self.turn {
            turn.follow_pins(Choice { model: pins.model.map(|rung| self.control.config.capped(rung)), ..pins });
        }
    }

    /// Takes the step for a complaint, or for evidence that has waited for this prompt. The new route then follows
    /// from the raised floor.
    pub(crate) fn climb_at_prompt(&mut self, verdict: &Verdict, turn_pins: Choice) {
        let pinned = turn_pins.or(self.control.session_pins());
        if let Some(sign) = self.task.ladder.take_sign(self.task.attempts.on_prompt(verdict))
            && !self.grants_retry(sign, pinned)
            && let Some(next) = self.next_move(sign, pinned)
        {
            self.record_move(sign, next);
        } else if let Some(model) = self.task.ladder.least.model {
            let text = format!("failure has moved this task to {model} until its checks pass");
            self.notes.reasons.push(Reason::new(Rule::FloorFailure, text));
        }
    }

    /// Between tool calls the host can change only the model. Any other step waits, and so does a task's first, since
    /// checks often fail on the way to working code. What the user has seen fail twice does not wait.
    pub(crate) fn climb_between_calls(&mut self, sign: Sign) {
        let may_move = self.task.ladder.has_climbed()
            || sign == Sign::RepeatedComplaint
            || self.control.config.strong_step == StrongStep::ModelFirst;
        if may_move && self.next_move(sign, self.control.pinned()).is_some_and(|next| next.step == Step::Model) {
            self.climb(sign);
        } else if let Some(next) = self.move_without_stop() {
            self.take_step(Sign::RepeatedComplaint, next);
        } else if self.control.config.escalation {
            self.notes.reasons.push(self.task.ladder.wait(sign));
        }
    }

    /// A direct host may never report a stop to wait for, so there a second sign in a row takes the turn off Haiku.
    fn move_without_stop(&self) -> Option<Move> {
        let is_due = self.control.host.abilities().direct && self.control.config.escalation;
        let turn = self.turn.as_deref().filter(|_| is_due && self.task.ladder.waiting.is_some())?;
        let at = self.position(turn, self.control.pinned());
        self.task
            .ladder
            .stronger_model(at, at.running().filter(|&model| model == Rung::Haiku)?)
            .filter(|next| next.step == Step::Model)
    }

    /// Takes one step in the running turn, if there is one left. A second try counts as a step in effort.
    fn climb(&mut self, sign: Sign) -> Option<Step> {
        if self.grants_retry(sign, self.control.pinned()) {
            return Some(Step::Effort);
        }
        self.take_step(sign, self.next_move(sign, self.control.pinned())?)
    }

    fn take_step(&mut self, sign: Sign, next: Move) -> Option<Step> {
        self.record_move(sign, next);
        let turn = self.turn.as_mut()?;
        match next.step {
            Step::Effort => turn.raise_effort(next.effort),
            Step::Model => turn.hand_over(next.model, next.effort),
            Step::Rescue => {}
        }
        Some(next.step)
    }

    fn next_move(&self, sign: Sign, pinned: Choice) -> Option<Move> {
        self.task.ladder.next_move(sign, self.position(self.turn.as_deref()?, pinned))
    }

    fn grants_retry(&mut self, sign: Sign, pinned: Choice) -> bool {
        let Some(at) = self.turn.as_deref().map(|turn| self.position(turn, pinned)) else { return false };
        let Some(reason) = self.task.ladder.grant_retry(sign, at) else { return false };
        self.task.work.count_failures();
        self.notes.reasons.push(reason);
        true
    }

    fn position<'t>(&self, turn: &'t Turn, pinned: Choice) -> Position<'t>
    where
        'a: 't,
    {
        let (control, least_effort) = (self.control, self.task.floor.least.effort);
        let has_fresh_edits = self.task.attempts.has_fresh_edits();
        Position { control, turn, pinned, least_effort, conversation: self.conversation, has_fresh_edits }
    }

    /// All evidence so far is used up by a step.
    fn record_move(&mut self, sign: Sign, next @ Move { step, model, effort }: Move) {
        let Some(turn) = &self.turn else { return };
        let (kind, tier) = self.task.brief.work.unwrap_or((turn.kind, turn.tier));
        self.task.work.count_failures();
        self.notes.reasons.push(self.task.ladder.take(sign, next));
        self.notes.actions.push(Action::Escalation(Escalation { step, sign, model, effort, kind, tier }));
        if step == Step::Rescue {
            self.task.handoff = Some(Handoff::RescueDue(model));
        }
        if step != Step::Effort
            && let Some(lesson) = self.take_lesson(model)
        {
            self.notes.actions.push(Action::Setback(lesson));
        }
    }

    /// A pin to a stronger model, with a complaint or right after one, is a step up that the user took.
    pub(crate) fn learn_from_pin(&mut self, pinned: Option<Rung>, complains: bool) {
        // Fable runs only by a pin, so the most that one teaches is Opus.
        let Some(model) = pinned.map(|rung| rung.min(Rung::Opus)) else { return };
        let running = self.turn.as_ref().and_then(|turn| turn.route.model);
        if running.is_some_and(|running| running < model)
            && (complains || self.task.brief.ends_in_complaint())
            && self.control.config.escalation
            && self.control.mode() != Mode::Off
            && let Some(lesson @ Lesson { kind, tier, .. }) = self.take_lesson(model)
        {
            let escalation = Escalation { step: Step::Model, sign: Sign::Pin, model, effort: None, kind, tier };
            self.notes.actions.extend([Action::Escalation(escalation), Action::Setback(lesson)]);
        }
    }

    fn take_lesson(&mut self, model: Rung) -> Option<Lesson> {
        if self.control.config.learning { self.task.brief.take_lesson(model, &self.task.work.files) } else { None }
    }

    fn next_model(&self) -> Option<Rung> {
        self.control.next_model(self.turn.as_deref())
    }
}
