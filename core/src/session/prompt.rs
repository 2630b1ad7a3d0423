//! What a person's prompt does to the session, before and after its route is chosen.

use std::borrow::Cow;

use super::Session;
use super::state::task::Task;
use super::state::{HostFacts, Turn};
use super::task::ending::Signs;
use crate::base::{Choice, Reason, Risk, Rule, Rung};
use crate::config::Mode;
use crate::pipeline::floor::{Floor, risk_in_words};
use crate::pipeline::read::Reading;
use crate::pipeline::{Verdict, optimize};

impl Session<'_> {
    /// Returns how many seconds have passed since the host last gave the time.
    pub(crate) fn record_host(&mut self, facts: HostFacts<'_>) -> u64 {
        let idle_seconds = facts.now.zip(self.memory.host.now).map_or(0, |(now, before)| now.seconds_since(before));
        self.memory.host.update(facts);
        if let Some(tokens) = facts.context_tokens {
            self.memory.conversation.tokens = tokens;
        }
        idle_seconds
    }

    /// The reply that was kept for the next prompt. It serves only that one.
    pub(crate) fn take_last_reply(&mut self) -> Option<String> {
        self.memory.conversation.last_reply.take()
    }

    /// Ends the task if the signs say so, and adds the prompt's floor to the task that it belongs to. Returns whether
    /// other work begins.
    pub(crate) fn record_prompt(&mut self, reading: &Reading<'_>, signs: &Signs<'_>) -> bool {
        self.memory.prompts = self.memory.prompts.saturating_add(1);
        self.reset_pins_if_asked(reading.commands());
        let starts_task = self.follow_task(signs);
        if reading.commands().new {
            // The user has said that the work is over, so nothing brings its floor back.
            self.memory.ended_floor = None;
        }
        self.raise_floor_for_prompt(signs.floor.clone(), &signs.verdict.reasons);
        if self.mode() == Mode::Off {
            self.memory.task.floor.words.clear();
        }
        self.interrupt_handoff();
        starts_task
    }

    /// Keeps what a prompt says for briefs and for the gate. Neither bears on a route.
    pub(crate) fn record_words(&mut self, reading: &Reading<'_>, verdict: &Verdict, last_reply: Option<&str>) {
        self.learn_from_pin(reading.commands().model, verdict.complaint);
        if self.mode() != Mode::Off {
            self.memory.task.brief.record_prompt(reading, verdict, last_reply);
        }
        self.on_prompt_for_gate(reading);
    }

    /// The model that the work in hand has called for.
    pub(crate) fn needed_model(&self) -> Option<Rung> {
        self.memory.task.needed
    }

    /// Stores the turn that a prompt starts. `work` is the verdict that it was routed by.
    pub(crate) fn start_turn(&mut self, turn: Turn, work: &Verdict) {
        if work.sure {
            let needed = optimize::for_work(&self.within_means(Cow::Borrowed(self.config)), work);
            self.memory.task.needed = self.memory.task.needed.max(Some(needed));
        }
        self.memory.turn = Some(turn);
        self.memory.ledger.start_turn();
    }

    /// Ends the task between two prompts. Nothing brings its floor back.
    pub(crate) fn on_task_ended(&mut self) {
        self.memory.task = Task::default();
        self.memory.ended_floor = None;
        if let Some(turn) = &mut self.memory.turn {
            turn.relax_to(self.config.policy().code_model);
        }
        self.reasons.push(Reason::new(Rule::TaskEnded, "you ended the task"));
    }

    /// Why the task has a floor, if it has one, with the words or paths that raised it.
    pub(crate) fn floor_reason(&self) -> Option<Reason> {
        let floor = &self.memory.task.floor;
        if self.failure_floor() > floor.least.model {
            return Some(Reason::new(Rule::FloorFailure, "an attempt that failed"));
        }
        floor.least.model?;
        if floor.risk == Risk::None {
            return Some(
                Reason::new(Rule::FloorLearned, "what such work has needed here before").quoting(&floor.words),
            );
        }
        Some(Reason::new(Rule::FloorTask, risk_in_words(floor.risk, &floor.risks)).quoting(&floor.words))
    }

    /// What the task's risk and its failures demand together.
    pub(crate) fn task_floor(&self) -> Choice {
        self.risk_floor().at_least(self.memory.task.ladder.least)
    }

    /// A prompt that joins the running turn can pin or raise the floor, and it ends nothing.
    pub(crate) fn on_interjection(&mut self, reading: &Reading<'_>, verdict: &Verdict, floor: Floor) {
        self.reset_pins_if_asked(reading.commands());
        if let Some(turn) = &mut self.memory.turn {
            turn.pinned = reading.commands().choice().or(turn.pinned);
        }
        self.learn_from_pin(reading.commands().model, verdict.complaint);
        self.memory.task.brief.record_prompt(reading, verdict, None);
        if floor.risk > Risk::None {
            self.memory.task.floor.last_turn.asked = true;
        }
        self.raise_floor_for_prompt(floor, &verdict.reasons);
        self.on_prompt_for_gate(reading);
        self.follow_pins();
    }
}
