//! Answers evidence of failure with one step up: effort, then the model, or a rescue builder in its place.

use serde::{Deserialize, Serialize};

use super::{Handoff, Tracker};
use crate::config::StrongStep;
use crate::event::{Escalation, Sign, Step};
use crate::{Action, Choice, Effort, Reason, Rung, Verdict};

/// A model that takes over failed work starts here.
const FRESH_EFFORT: Effort = Effort::High;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ladder {
    /// The floor that failure has set.
    pub least: Choice,
    /// Evidence whose step the host cannot take between tool calls.
    pub waiting: Option<Sign>,
    /// The model on which strong evidence has already raised the effort.
    effort_raised_on: Option<Rung>,
    /// The model of the latest rescue builder.
    rescued_on: Option<Rung>,
    complaints_in_a_row: u8,
}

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

impl Tracker<'_> {
    /// Takes the step for a complaint, or for evidence that has waited for this prompt. `fixed` is its own pins.
    pub(crate) fn weigh_prompt(&mut self, verdict: &Verdict, fixed: Choice) {
        let ladder = &mut self.memory.task.ladder;
        ladder.complaints_in_a_row = if verdict.complaint { ladder.complaints_in_a_row.saturating_add(1) } else { 0 };
        let complaint = if ladder.complaints_in_a_row > 1 { Sign::RepeatedComplaint } else { Sign::Complaint };
        let sign = ladder.waiting.take().max(verdict.complaint.then_some(complaint));
        if let Some(turn) = &mut self.memory.turn {
            turn.fixed = fixed;
        }
        let stepped = sign.and_then(|sign| self.climb(sign));
        if let Some(model) = self.memory.task.ladder.least.model.filter(|_| stepped.is_none()) {
            let text = format!("failure has moved this task to {model}; am:new ends that");
            self.reasons.push(Reason::new("floor.failure", text));
        }
    }

    /// Between tool calls the host can change only the model. Any other step waits.
    pub(super) fn weigh_between_calls(&mut self, sign: Sign) {
        if self.next_move(sign).is_some_and(|next| next.step == Step::Model) {
            self.climb(sign);
        } else if self.config.escalation {
            self.memory.task.ladder.waiting = self.memory.task.ladder.waiting.max(Some(sign));
            self.reasons.push(Reason::new("ladder.waiting", format!("{} waits for the next stop", sign.describe())));
        }
    }

    /// Takes one step, if there is one left. All evidence so far is then spent.
    pub(super) fn climb(&mut self, sign: Sign) -> Option<Step> {
        let Move { step, model, effort } = self.next_move(sign)?;
        let (task, turn) = (&mut self.memory.task, self.memory.turn.as_mut()?);
        task.work.count_failures();
        let ladder = &mut task.ladder;
        ladder.waiting = None;
        let (rule, outcome) = match step {
            Step::Effort => {
                ladder.effort_raised_on = sign.is_strong().then_some(model).or(ladder.effort_raised_on);
                (ladder.least.effort, turn.route.effort) = (effort, effort);
                ("ladder.effort", format!("raises the effort to {}", effort.unwrap_or(FRESH_EFFORT)))
            }
            Step::Model => {
                ladder.least = Choice { model: Some(model), effort };
                (turn.route, turn.wanted, turn.minimum) = (ladder.least, Some(model), model);
                ("ladder.model", format!("moves the task to {model}"))
            }
            Step::Rescue => {
                ladder.rescued_on = Some(model);
                task.handoff = Some(Handoff::RescueDue(model));
                ("ladder.rescue", format!("hands the task to a fresh builder on {model}"))
            }
        };
        let (kind, tier) = task.story.work.unwrap_or((turn.kind, turn.tier));
        self.reasons.push(Reason::new(rule, format!("{} {outcome}", sign.describe())));
        self.actions.push(Action::Escalation(Escalation { step, sign, model, effort, kind, tier }));
        Some(step)
    }

    fn next_move(&self, sign: Sign) -> Option<Move> {
        let (config, memory) = (self.config, &*self.memory);
        let (turn, ladder) = (memory.turn.as_ref().filter(|_| config.escalation)?, &memory.task.ladder);
        let (reach, pinned) = (memory.reach(config), memory.pinned(config));
        let running = memory.main_model(config).or(turn.route.model)?;
        let takes_effort = |rung| config.catalogue.on(rung).is_some_and(|model| model.efforts.is_some());

        // The step starts from what work on the task gets, not from the low effort of a side question.
        let effort = turn.route.effort.max(ladder.least.effort).max(memory.task.floor.least.effort);
        let higher = Effort::ALL.iter().copied().find(|&next| Some(next) > effort && next <= Effort::Xhigh);
        let more_effort = higher.filter(|_| reach.effort && pinned.effort.is_none() && turn.route.effort.is_some());
        let more_effort = more_effort.map(|effort| Move { step: Step::Effort, model: running, effort: Some(effort) });

        let stronger = |than: Rung, step| {
            let model = turn.eligible.iter().copied().find(|&rung| rung > than).filter(|_| pinned.model.is_none())?;
            Some(Move { step, model, effort: pinned.effort.or(Some(FRESH_EFFORT)).filter(|_| takes_effort(model)) })
        };
        let is_large = memory.conversation.tokens >= config.rescue_tokens;
        let new_model = if reach.model && !is_large {
            stronger(running, Step::Model)
        } else {
            stronger(ladder.rescued_on.unwrap_or(running).max(running), Step::Rescue).filter(|_| reach.agents)
        };

        let effort_first = config.strong_step == StrongStep::EffortFirst && ladder.effort_raised_on != Some(running);
        match (sign.is_strong(), effort_first) {
            (false, _) => more_effort,
            (true, true) => more_effort.or(new_model),
            (true, false) => new_model.or(more_effort),
        }
    }
}
