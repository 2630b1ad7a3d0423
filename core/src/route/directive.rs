//! The note that tells the main agent to hand work over: to a workflow, a rescue builder or a subagent.

use crate::delegation::Delegation;
use crate::read::Reading;
use crate::task::Tracker;
use crate::task::gap::Offer;
use crate::{Kind, Reason, Router, Tier, Verdict, text};

const MATCHED_BYTES: usize = 4_000;
const MAX_AGENT_NAME_BYTES: usize = 200;

impl Router {
    pub(super) fn directive(
        &self,
        tracker: &mut Tracker<'_>,
        reading: &Reading<'_>,
        verdict: &Verdict,
        delegation: &mut Delegation,
    ) -> Option<String> {
        if reading.is_injected() {
            return None;
        }
        let commands = reading.commands();
        let is_open_ended = verdict.sure && verdict.tier >= Tier::T3 && verdict.kind != Kind::Question;
        if commands.run || self.config.auto_workflow && is_open_ended && !commands.direct {
            tracker.start_workflow(reading);
        }
        if tracker.memory.task.handoff.is_some() {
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
        (delegation.agent, delegation.model) = (agent.map(|agent| agent.name.clone()), Some(model));

        let memory = &mut *tracker.memory;
        if named.is_some() || !memory.reach(&self.config).subagents {
            return None;
        }
        if memory.main_model(&self.config).is_some_and(|main| main < model) {
            let text = format!("a subagent on {model} would cost more than the main agent");
            tracker.reasons.push(Reason::new("delegation.pricier", text));
            return None;
        }
        memory.turn.as_mut()?.progress.offer = Some(Offer::new(model));
        tracker.reasons.push(Reason::new("delegation.directive", format!("a subagent on {model} can take this")));
        let subagent = agent.map_or("general-purpose", |agent| text::head(&agent.name, MAX_AGENT_NAME_BYTES));
        Some(format!(
            "Tierwise: delegate this request. Call the Agent tool with subagent_type {subagent:?} and model \
             \"{model}\", give it a brief that stands alone, and answer from its result."
        ))
    }
}
