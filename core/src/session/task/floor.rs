//! The task's floor, which only rises.

use crate::base::{Category, Choice, Reason, Risk, Rule, Rung};
use crate::pipeline::Verdict;
use crate::pipeline::file_risk::{self, Purpose};
use crate::pipeline::floor::{self, Floor};
use crate::pipeline::judge::Opinion;
use crate::session::Session;
use crate::session::state::floor::RiskyEdits;

/// Up to this size, a wrong move to the strongest model costs little.
const CHEAP_MOVE_TOKENS: u64 = 40_000;
const RISK_RULES: [Rule; 3] = [Rule::RiskCritical, Rule::RiskElevated, Rule::RiskSuspected];

impl Session<'_> {
    pub(crate) fn task_risk(&self) -> Risk {
        self.memory.task.floor.risk
    }

    pub(crate) fn task_risks(&self) -> &[Category] {
        &self.memory.task.floor.risks
    }

    /// What the task's risk demands, without what failure has added.
    pub(crate) fn risk_floor(&self) -> Choice {
        self.memory.task.floor.least
    }

    /// The weakest model that failure has left the task.
    pub(crate) fn failure_floor(&self) -> Option<Rung> {
        self.memory.task.ladder.least.model
    }

    /// The floor for one prompt. Its model holds for the whole task, and its effort only for work that changes something.
    pub(crate) fn floor_for(&self, verdict: &Verdict) -> Choice {
        let mut of_risk = self.memory.task.floor.least;
        let mut of_failure = self.memory.task.ladder.least;
        if verdict.is_harmless_talk() {
            of_risk.effort = None;
        }
        if verdict.is_harmless_talk() || verdict.is_quick_routine() && !verdict.complaint {
            of_failure.effort = None;
        }
        of_risk.at_least(of_failure)
    }

    /// A critical risk that rests on one guess is only suspected, where acting on it would write a long conversation
    /// again on the strongest model. An edit then confirms it, or a second sign in the same area.
    pub(crate) fn doubt_lone_risk(&self, verdict: &mut Verdict, judged: Option<&Opinion>) {
        let (held, conversation) = (&self.memory.task.floor, &self.memory.conversation);
        let judges_agree = held.suspected && judged.is_some_and(|opinion| held.shares_area(&opinion.risks));
        let is_second_sign = judges_agree || self.confirms_suspicion(&verdict.risks);
        let is_lone = verdict.risk == Risk::Critical && !verdict.is_risk_certain && !is_second_sign;
        let is_costly = conversation.tokens >= CHEAP_MOVE_TOKENS
            && held.risk < Risk::Critical
            && conversation.last_model < Some(self.config.floors.critical_model);
        if is_lone && is_costly {
            verdict.risk = Risk::Elevated;
            verdict.needs_judges = true;
            let text = "this sign of risk is too weak to move so long a conversation";
            verdict.reasons.push(Reason::new(Rule::RiskSuspected, text));
        }
    }

    /// Whether a second weak sign, such as a word or a path, is in the area of a suspected risk. Two such signs are still
    /// too little to move a large conversation.
    fn confirms_suspicion(&self, areas: &[Category]) -> bool {
        let held = &self.memory.task.floor;
        held.suspected && held.shares_area(areas) && self.memory.conversation.tokens < self.config.rescue_tokens
    }

    /// Joins a prompt's floor to the task's. `causes` are the verdict's reasons, which quote the risky words.
    pub(in crate::session) fn raise_floor_for_prompt(&mut self, new: Floor, causes: &[Reason]) {
        let held = &self.memory.task.floor;
        if let Some(model) = held.least.model.filter(|&model| Some(model) > new.model) {
            let text = format!("this task's risk keeps it on {model} until it ends, or am:new");
            self.reasons.push(Reason::new(Rule::FloorTask, text).quoting(&held.words));
        }
        self.raise_floor(new, causes);
    }

    /// Nothing else raises the task's floor, and only the task's end lowers it.
    fn raise_floor(&mut self, new: Floor, causes: &[Reason]) {
        let held = &mut self.memory.task.floor;
        let least = held.least.at_least(new.choice());
        if least != held.least {
            held.least = least;
            let of_risk = causes.iter().filter(|reason| RISK_RULES.iter().any(|&rule| reason.is(rule)));
            held.set_cause(self.memory.prompts, of_risk.chain(&new.reasons).flat_map(|reason| &reason.words));
        }
        held.risk = held.risk.max(new.risk);
        held.suspected =
            held.risk < Risk::Critical && (held.suspected || causes.iter().any(|it| it.is(Rule::RiskSuspected)));
        floor::merge(&mut held.risks, &new.risks);
        self.reasons.extend(new.reasons);
    }

    /// What an edit does to the floor: it can raise it, confirm a suspicion, keep it, or bring an ended one back.
    /// `diff_risk` is the risk of the changed lines in that file.
    pub(super) fn weigh_edit(&mut self, path: &str, diff_risk: Risk) {
        let before = self.memory.task.floor.least;
        let mut floor = Floor::default();
        floor.raise_for_files(self.config, &[path.to_owned()], None);
        let is_sensitive = floor.risk > Risk::None;
        let is_code = file_risk::purpose(path) == Purpose::Code;

        let held = &self.memory.task.floor;
        let is_confirmed_by_path = held.last_turn.asked && self.confirms_suspicion(&floor.risks);
        if held.suspected && (diff_risk == Risk::Critical || is_confirmed_by_path) {
            let reason = Reason::new(Rule::FloorConfirmed, "an edit confirms the suspected risk").quoting([path]);
            floor.raise(self.config, Risk::Critical, &[], reason);
        }
        if is_code {
            self.resume_floor_for_edit(path, is_sensitive);
        }
        self.raise_floor(floor, &[]);

        let held = &mut self.memory.task.floor;
        if is_sensitive || is_code && (held.last_turn.asked || held.has_file(path)) {
            held.record_edit(path);
        }
        if held.least != before {
            self.lift_to_floor();
        }
    }

    pub(super) fn on_commit(&mut self) {
        let floor = &mut self.memory.task.floor;
        if floor.edits != RiskyEdits::None {
            floor.edits = RiskyEdits::Committed;
        }
    }

    /// Moves a running turn up to the floor's model. The effort follows at the next prompt or blocked stop.
    pub(crate) fn lift_to_floor(&mut self) {
        let is_pinned = self.pinned().model.is_some();
        if let Some(turn) = &mut self.memory.turn
            && let Some(model) = self.memory.task.floor.least.model
        {
            turn.raise_model(model, is_pinned);
        }
    }

    /// Brings in a model that is strong enough to decide on an irreversible command, for the rest of this turn.
    pub(crate) fn lift_for_command(&mut self) {
        if let Some(turn) = &mut self.memory.turn
            && let Some((model, _)) = self.config.floors.at(Risk::Critical)
        {
            turn.raise_model(model, false);
            let text = format!("an irreversible command moves the rest of this turn to {model}");
            self.reasons.push(Reason::new(Rule::FloorIrreversible, text));
        }
    }
}
