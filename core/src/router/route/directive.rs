//! The note that tells the main agent to hand work over: to a workflow, a rescue builder or a subagent.

use crate::base::{Kind, Reason, Rule, Tier, text};
use crate::pipeline::Verdict;
use crate::pipeline::delegation::Delegation;
use crate::pipeline::read::Reading;
use crate::router::Router;
use crate::session::{Notes, Session};

const MATCHED_BYTES: usize = 4_000;
const MAX_AGENT_NAME_BYTES: usize = 200;

impl Router {
    pub(super) fn directive(
        &self,
        session: &mut Session,
        reading: &Reading<'_>,
        verdict: &Verdict,
        delegation: &mut Delegation,
        notes: &mut Notes,
    ) -> Option<String> {
        if reading.is_injected() {
            return None;
        }
        let commands = reading.commands();
        let is_open_ended = verdict.sure && verdict.tier >= Tier::T3 && verdict.kind != Kind::Question;
        if commands.run || self.config.auto_workflow && is_open_ended && !commands.direct {
            session.supervisor(&self.config, notes).start_workflow(reading);
        }
        if session.task.is_handoff_due() {
            delegation.delegate = false;
            let note = "Tierwise starts other agents on this request as soon as you stop, and brings you their \
                        result. Say so in one sentence and stop, without using any tool.";
            return Some(note.to_owned());
        }
        if !delegation.delegate {
            return None;
        }

        let prompt = reading.excerpt(MATCHED_BYTES);
        let named = self.agents.named_in(&prompt);
        let agent = named.or_else(|| self.agents.get(&self.agents.rank(&prompt).pick?));
        let in_file = agent.and_then(|agent| self.config.catalogue.find(agent.model.as_deref()?));
        let floored = delegation.model.max(self.config.floors.at(verdict.risk).map(|(model, _)| model));
        let model = self.config.capped(in_file.map(|known| known.rung).or(floored)?);
        delegation.agent = agent.map(|agent| agent.name.clone());
        delegation.model = Some(model);

        if named.is_some() || !session.control(&self.config).allowed_changes().subagents {
            return None;
        }
        if session.next_model(&self.config).is_some_and(|main| main < model) {
            let text = format!("a subagent on {model} would cost more than the main agent");
            notes.reasons.push(Reason::new(Rule::DelegationPricier, text));
            return None;
        }
        session.turn.as_mut()?.expect_delegation(model);
        notes.reasons.push(Reason::new(Rule::DelegationDirective, format!("a subagent on {model} can take this")));
        let subagent = agent.map_or("general-purpose", |agent| text::head(&agent.name, MAX_AGENT_NAME_BYTES));
        Some(format!(
            "Tierwise: delegate this request. Call the Agent tool with subagent_type {subagent:?} and model \
             \"{model}\", give it a brief that stands alone, and answer from its result."
        ))
    }
}
