//! Follows the main agent's own subagents, and notices a turn that was told to delegate and did not.

use crate::base::Rung;
use crate::session::Session;
use crate::session::event::{Action, AgentStart};
use crate::session::state::gap::DelegationGap;

impl Session<'_> {
    /// The main agent has been told to delegate to this model. Returns false if there is no turn to follow.
    pub(crate) fn expect_delegation(&mut self, model: Rung) -> bool {
        let Some(turn) = &mut self.memory.turn else { return false };
        turn.progress.gap = Some(DelegationGap::new(model));
        true
    }

    pub(crate) fn on_spawn(&mut self, agent: &str, depth: u8) {
        self.memory.subagents.add(agent, depth);
        self.on_delegated();
    }

    pub(super) fn on_delegated(&mut self) {
        if let Some(turn) = &mut self.memory.turn {
            turn.progress.gap = None;
        }
    }

    pub(crate) fn on_agent_started(&mut self, start: &AgentStart) {
        self.memory.subagents.mark_started(&start.agent, &start.id);
    }

    pub(super) fn log_gap(&mut self) {
        let main = self.next_model().unwrap_or(Rung::Opus);
        if let Some(turn) = &mut self.memory.turn
            && let Some(gap) = turn.progress.gap.take()
        {
            self.actions.push(Action::Gap(gap.estimate(self.config, main, turn.kind, self.memory.host.cache_ttl)));
        }
    }
}
