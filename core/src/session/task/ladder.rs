//! Answers evidence of failure with one step up: effort, then the model, or a rescue builder in its place.

use serde::{Deserialize, Serialize};

use crate::base::{Choice, Decimal, Effort, Reason, Rule, Rung, Tier};
use crate::config::StrongStep;
use crate::session::control::Control;
use crate::session::conversation::Conversation;
use crate::session::event::{Sign, Step};
use crate::session::turn::Turn;

/// A model that takes over failed work starts here.
const FRESH_EFFORT: Effort = Effort::High;

/// Two points of success, which is about what benchmarks can tell apart.
const LEAST_GAIN: Decimal = Decimal::from_millionths(20_000);

impl Sign {
    fn is_strong(self) -> bool {
        self >= Self::RepeatedComplaint
    }

    const fn describe(self) -> &'static str {
        match self {
            Self::Complaint => "a complaint",
            Self::SameFailure => "the same failure after an edit",
            Self::RepeatedComplaint => "another failed attempt in a row",
            Self::Regression => "a regression",
            Self::FailingCheck => "stopping on a failing check",
            Self::Blocker => "a reviewer's blocker",
            Self::Pin => "a pin after a complaint",
        }
    }
}

/// The steps that failure has taken.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ladder {
    /// The floor that failure has set.
    pub least: Choice,
    /// Evidence whose step the host cannot take between tool calls.
    pub waiting: Option<Sign>,
    /// The model that has had its second try, with more effort if there was any to give.
    effort_raised_on: Option<Rung>,
    /// The model of the latest rescue builder.
    rescued_on: Option<Rung>,
}

/// Where the work runs now, which decides the steps that are open to it.
#[derive(Clone, Copy)]
pub(crate) struct Position<'a> {
    pub control: Control<'a>,
    pub turn: &'a Turn,
    pub pinned: Choice,
    /// The effort that the task's risk demands.
    pub least_effort: Option<Effort>,
    pub conversation: &'a Conversation,
    /// Whether the attempt that has failed changed code.
    pub has_fresh_edits: bool,
}

impl Position<'_> {
    pub(crate) fn running(&self) -> Option<Rung> {
        self.control.next_model(Some(self.turn)).or(self.turn.route.model)
    }
}

/// A step that could be taken, and where it leads.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub step: Step,
    pub model: Rung,
    pub effort: Option<Effort>,
}

/// Whether a step in effort makes hard work clearly likelier to succeed. Where it does not, weak evidence is no reason for it.
fn gains_enough(at: Position<'_>, next: Move) -> bool {
    let Some(known) = at.control.serving(next.model) else { return false };
    let failure = |effort| at.control.config.catalogue.evidence(known).failure(effort, Tier::T3).millionths();
    failure(at.turn.route.effort).saturating_sub(failure(next.effort)) >= LEAST_GAIN.millionths()
}

impl Ladder {
    /// Whether failure has raised the task's model or effort.
    pub(crate) fn has_climbed(&self) -> bool {
        self.least != Choice::default() || self.effort_raised_on.is_some()
    }

    /// The evidence at a prompt: its complaint, or what has waited for it.
    pub(crate) fn take_sign(&mut self, complaint: Option<Sign>) -> Option<Sign> {
        // A step in effort is for one turn. While the work keeps failing, the next gets nothing weaker anyway.
        self.least.effort = None;
        self.waiting.take().max(complaint)
    }

    pub(crate) fn wait(&mut self, sign: Sign) -> Reason {
        self.waiting = self.waiting.max(Some(sign));
        Reason::new(Rule::LadderWaiting, format!("{} waits for the next stop", sign.describe()))
    }

    /// Takes a step, and says which.
    pub(crate) fn take(&mut self, sign: Sign, Move { step, model, effort }: Move) -> Reason {
        self.waiting = None;
        let (rule, outcome) = match step {
            Step::Effort => {
                if sign.is_strong() {
                    self.effort_raised_on = Some(model);
                }
                self.least.effort = effort;
                (Rule::LadderEffort, format!("raises the effort to {}", effort.unwrap_or(FRESH_EFFORT)))
            }
            Step::Model => {
                self.least = Choice { model: Some(model), effort };
                (Rule::LadderModel, format!("moves the task to {model}"))
            }
            Step::Rescue => {
                self.rescued_on = Some(model);
                (Rule::LadderRescue, format!("hands the task to a fresh builder on {model}"))
            }
        };
        Reason::new(rule, format!("{} {outcome}", sign.describe()))
    }

    /// A model that has no more effort to give still gets a second try, since the failing output helps more than a
    /// stronger model does. Returns the reason if this evidence is used up by that.
    pub(crate) fn grant_retry(&mut self, sign: Sign, at: Position<'_>) -> Option<Reason> {
        let running = at.running()?;
        let is_due = at.control.config.escalation
            && sign > Sign::RepeatedComplaint
            && self.tries_effort_first(at, running)
            && self.more_effort(at, running, Effort::High).is_none();
        if !is_due {
            return None;
        }
        (self.waiting, self.effort_raised_on) = (None, Some(running));
        Some(Reason::new(Rule::LadderRetry, format!("after {}, {running} gets one more try", sign.describe())))
    }

    fn tries_effort_first(&self, at: Position<'_>, running: Rung) -> bool {
        at.control.config.strong_step == StrongStep::EffortFirst && self.effort_raised_on != Some(running)
    }

    pub(crate) fn next_move(&self, sign: Sign, at: Position<'_>) -> Option<Move> {
        let config = at.control.config;
        if !config.escalation {
            return None;
        }
        let running = at.running()?;
        let more_effort = |most| self.more_effort(at, running, most);
        if !sign.is_strong() {
            return more_effort(Effort::High).filter(|&next| gains_enough(at, next));
        }
        let first = if self.tries_effort_first(at, running) { more_effort(Effort::High) } else { None };
        // Above `high`, effort costs as much as the next model and gains less, so it is the last step, and takes more than words.
        let last = || if sign == Sign::RepeatedComplaint { None } else { more_effort(Effort::Xhigh) };
        first.or_else(|| self.stronger_model(at, running)).or_else(last)
    }

    fn more_effort(&self, at: Position<'_>, running: Rung, most: Effort) -> Option<Move> {
        if !at.control.allowed_changes().effort || at.pinned.effort.is_some() {
            return None;
        }
        // The step starts from what work on the task gets, not from the low effort of a side question.
        let current = Some(at.turn.route.effort?).max(self.least.effort).max(at.least_effort);
        let higher = Effort::ALL.iter().copied().find(|&next| Some(next) > current && next <= most)?;
        let is_sent = at.control.effort_sent(Some(running), higher) == higher;
        is_sent.then_some(Move { step: Step::Effort, model: running, effort: Some(higher) })
    }

    /// The next model takes over the conversation or, where that costs more, a fresh agent's. A builder that has changed
    /// nothing leaves the next one nothing new, so then its model gets the conversation.
    pub(crate) fn stronger_model(&self, at: Position<'_>, running: Rung) -> Option<Move> {
        let allowed = at.control.allowed_changes();
        let tried = self.rescued_on.unwrap_or(running).max(running);
        let untried = at.turn.eligible.iter().copied().find(|&rung| rung > tried);
        let model = untried.or(Some(tried)).filter(|&model| model > running && at.pinned.model.is_none())?;
        let is_too_large = at.control.config.rescue_tokens.map(|tokens| at.conversation.tokens >= tokens);
        let may_move = allowed.model && is_too_large != Some(true);
        let may_rescue = allowed.agents && allowed.send_back && (untried.is_some() || may_move && at.has_fresh_edits);
        let pays = || is_too_large.is_none() && at.conversation.builder_pays(at.control, running, model);
        let step = if may_rescue && (!may_move || pays()) {
            Step::Rescue
        } else if may_move {
            Step::Model
        } else {
            return None;
        };
        let takes_effort = at.control.serving(model).is_some_and(|known| known.model.efforts.is_some());
        Some(Move { step, model, effort: takes_effort.then_some(at.pinned.effort.unwrap_or(FRESH_EFFORT)) })
    }
}
