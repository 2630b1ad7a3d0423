//! A session's parts together.

use serde::{Deserialize, Serialize};

use super::choices::Choices;
use super::control::Control;
use super::conversation::{Conversation, end_of_reply};
use super::event::{Recall, Speaker, Usage};
use super::host::Host;
use super::notes::Notes;
use super::setup::Setup;
use super::stored::is_default;
use super::subagents::Subagents;
use super::supervisor::Supervisor;
use super::task::Task;
use super::turn::{PastTurn, Turn};
use crate::agents::{Agent, AgentIndex};
use crate::base::catalogue::{Known, Route, is_inherit};
use crate::base::{Choice, Rung, Salt};
use crate::config::Config;
use crate::pipeline::assess::{Rules, gist};
use crate::pipeline::read::read;

/// All that a session remembers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub host: Host,
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Choices,
    pub conversation: Conversation,
    pub task: Task,
    /// Absent until the first prompt.
    pub turn: Option<Turn>,
    #[serde(skip_serializing_if = "is_default")]
    pub subagents: Subagents,
}

impl Session {
    pub(crate) const fn control<'a>(&'a self, config: &'a Config) -> Control<'a> {
        Control { config, host: &self.host, choices: &self.choices }
    }

    pub(crate) fn supervisor<'a>(&'a mut self, config: &'a Config, notes: &'a mut Notes) -> Supervisor<'a> {
        let control = Control { config, host: &self.host, choices: &self.choices };
        Supervisor { control, conversation: &self.conversation, task: &mut self.task, turn: self.turn.as_mut(), notes }
    }

    /// Finds a model as the host spells it. The session may change while the answer is held.
    pub(crate) fn find_model<'a>(&self, config: &'a Config, name: &str) -> Option<Known<'a>> {
        config.catalogue.find(self.control(config).find(name)?.id)
    }

    /// The model that the main agent's next request will use, where that is known.
    pub(crate) fn next_model(&self, config: &Config) -> Option<Rung> {
        self.control(config).next_model(self.turn.as_ref())
    }

    /// The last turn or, if that was an aside, the work that it interrupted. There is none once the user has ended the task.
    pub(crate) fn last_work(&self) -> Option<PastTurn> {
        let &Turn { tier, kind, sure, job, route, .. } = self.turn.as_ref().filter(|turn| !turn.progress.is_closed)?;
        Some(match self.task.paused.filter(|_| job.purpose.is_aside()) {
            Some(work) if work.route.model >= route.model => work,
            Some(work) => PastTurn { route, ..work },
            None => PastTurn { tier, kind, sure, job, route },
        })
    }

    /// The part of the route that the host should apply, with its model's id.
    pub(crate) fn applied(&self, config: &Config) -> (Choice, Option<String>) {
        let control = self.control(config);
        let applied = control.applied(self.turn.as_ref());
        (applied, applied.model.map(|rung| control.model_id(rung).to_owned()))
    }

    pub(crate) fn set_up(&mut self, setup: &Setup, agents: &AgentIndex) {
        // A definition that cannot be read, such as one from the SDK, may name a model.
        let names_model = |agent: &Agent| agent.model.as_deref().is_some_and(|name| !is_inherit(name));
        let agent_has_model = setup.agent.as_deref().is_some_and(|name| agents.get(name).is_none_or(names_model));
        self.choices.set_host_pin(setup.fast, agent_has_model);
        self.host.setup = setup.shortened();
    }

    /// Takes in a main-thread request, which ran on `ran_on` if the catalogue knows its model.
    pub(crate) fn record_request(
        &mut self,
        config: &Config,
        usage: &Usage,
        ran_on: Option<Known<'_>>,
        notes: &mut Notes,
    ) {
        let control = Control { config, host: &self.host, choices: &self.choices };
        self.conversation.record_request(usage, ran_on, self.turn.as_ref(), control);
        self.conversation.ledger.warn_of_runaway(control.mode(), notes);
        if let Some(known) = ran_on {
            if control.exact_id(known.rung).is_none() {
                self.host.note_behind_alias(known, &config.catalogue);
            }
            self.host.rests.end(&known.rung);
            self.host.rejected.end(known.id);
        }
        self.host.clock.set(usage.at);
    }

    /// Forgets all that the conversation has shown, so that it can be read again. The host, the pins and the bill stay.
    pub(crate) fn start_over(&mut self) {
        let ledger = std::mem::take(&mut self.conversation.ledger);
        (self.task, self.turn, self.conversation) = Default::default();
        self.conversation.ledger = ledger;
    }

    /// Takes a request of this size to have run on the route, where no usage says how it did.
    pub(crate) fn assume_request(&mut self, config: &Config, tokens: u64, cached: u64) {
        let control = Control { config, host: &self.host, choices: &self.choices };
        let Choice { model, effort } = control.applied(self.turn.as_ref());
        let known = model.map_or_else(|| control.own_model(), |rung| control.serving(rung));
        let ran_on = known.map(|known| Route { known, effort: effort.or_else(|| control.own_effort(known)) });
        self.conversation.note_request(ran_on, tokens, cached, None);
        if let Some(turn) = &mut self.turn {
            (turn.running_model, turn.progress.has_begun) = (self.conversation.last_model, true);
        }
    }

    /// Leaves what was concluded, and nothing of what was said beyond the words of the lists.
    pub(crate) fn forget_text(&mut self, rules: &Rules, salt: Salt) {
        self.task.forget_text(rules, salt);
        self.conversation.place = None;
        for text in [&mut self.conversation.last_reply, &mut self.conversation.last_subject].into_iter().flatten() {
            *text = gist(rules, text);
        }
    }

    /// Takes back from the host's conversation what [`Self::forget_text`] has taken out.
    pub(crate) fn recall(&mut self, config: &Config, Recall { messages, salt }: &Recall) {
        let mut reply = "";
        for message in messages.iter().filter(|message| !message.text.is_empty()) {
            match message.role {
                Speaker::Assistant => reply = &message.text,
                Speaker::User => self.task.recall(&read(config, &message.text), &end_of_reply(reply), *salt),
            }
        }
        if self.conversation.last_reply.is_some() && !reply.is_empty() {
            self.conversation.last_reply = Some(end_of_reply(reply));
        }
    }

    /// `am:reset` gives every choice back to routing, and every model another chance.
    pub(crate) fn reset_pins(&mut self) {
        self.choices.reset_pins();
        self.host.rests.end_all();
        self.host.rejected.end_all();
    }

    /// The session's pins are the user's standing choice, so they outlast the conversation.
    pub(crate) fn clear(&mut self) {
        self.conversation.clear();
        self.choices.start_turn(Choice::default());
        self.task = Task::default();
        self.turn = None;
    }
}
