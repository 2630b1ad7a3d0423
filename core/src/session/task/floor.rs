//! The task's risk, and the floor that it sets, which only rises.

use serde::{Deserialize, Serialize};

use crate::base::text::{redact_and_shorten, remember};
use crate::base::{Category, Choice, Reason, Risk, Rule, Rung};
use crate::config::Config;
use crate::pipeline::Verdict;
use crate::pipeline::authority::floor_unmet;
use crate::pipeline::floor::{self, Floor};
use crate::pipeline::judge::Opinion;
use crate::session::conversation::Conversation;
use crate::session::notes::Notes;
use crate::session::stored::is_default;

const MAX_WORDS: usize = 4;
const MAX_FILES: usize = 12;
const NAME_BYTES: usize = 120;
/// Up to this size, a wrong move to the strongest model costs little.
const CHEAP_MOVE_TOKENS: u64 = 40_000;

/// The highest floor that anything in the task has set, with the evidence of how its risky work stands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TaskFloor {
    pub least: Choice,
    pub risk: Risk,
    pub risks: Vec<Category>,
    /// The words or paths that raised it.
    #[serde(skip_serializing_if = "is_default")]
    pub words: Vec<String>,
    /// Words only hinted at the risk, and nothing has confirmed it yet.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) suspected: bool,
    /// The files that the risky work changed.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) edits: RiskyEdits,
    #[serde(skip_serializing_if = "is_default")]
    pub last_turn: LastTurn,
    /// How many prompts in a row had no risk of their own and led to no edit of those files.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) calm_prompts: u8,
}

/// How far the latest edit to the risky files has got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RiskyEdits {
    #[default]
    None,
    Open,
    Checked,
    Committed,
}

/// What the latest turn had to do with the risky work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastTurn {
    /// Its prompt asked for risky work, or told the model to go on with it.
    pub asked: bool,
    pub edited: bool,
}

impl TaskFloor {
    /// A critical risk that rests on one guess is only suspected, where acting on it would write a long conversation
    /// again on the strongest model. An edit then confirms it, or a second sign in the same area.
    pub(crate) fn doubt_lone_risk(
        &self,
        config: &Config,
        conversation: &Conversation,
        verdict: &mut Verdict,
        judged: Option<&Opinion>,
    ) {
        let judges_agree = self.suspected && judged.is_some_and(|opinion| self.shares_area(&opinion.risks));
        let is_second_sign = judges_agree || conversation.is_small(config) && self.is_suspected_in(&verdict.risks);
        let is_lone = verdict.risk == Risk::Critical && !verdict.is_risk_certain && !is_second_sign;
        let is_costly = conversation.tokens >= CHEAP_MOVE_TOKENS
            && self.risk < Risk::Critical
            && conversation.last_model < Some(config.floors.critical_model);
        if is_lone && is_costly {
            verdict.risk = Risk::Elevated;
            verdict.suspected = true;
            verdict.needs_judges = true;
            let text = "this sign of risk is too weak to move so long a conversation";
            verdict.reasons.push(Reason::new(Rule::RiskSuspected, text));
        }
    }

    /// Joins a prompt's own floor to the task's.
    pub(crate) fn raise_for_prompt(&mut self, new: Floor, verdict: &Verdict, notes: &mut Notes) {
        if let Some(model) = self.least.model.filter(|&model| Some(model) > new.model) {
            let text = format!("this task's risk keeps it on {model} until it ends, or am:new");
            notes.reasons.push(Reason::new(Rule::FloorTask, text).quoting(&self.words));
        }
        self.suspected |= verdict.suspected;
        self.raise(new, &verdict.risky_words, notes);
    }

    /// Nothing else raises the floor, and only the task's end lowers it.
    pub(super) fn raise(&mut self, new: Floor, risky_words: &[String], notes: &mut Notes) {
        let least = self.least.at_least(new.choice());
        if least != self.least {
            self.least = least;
            let words = risky_words.iter().chain(new.reasons.iter().flat_map(|reason| &reason.words));
            self.words = words.take(MAX_WORDS).map(|word| redact_and_shorten(word, NAME_BYTES)).collect();
        }
        self.risk = self.risk.max(new.risk);
        self.suspected &= self.risk < Risk::Critical;
        floor::merge(&mut self.risks, &new.risks);
        notes.reasons.extend(new.reasons);
    }

    /// A reason if this model is too weak for the task's risk.
    pub(crate) fn unmet_by(&self, model: Option<Rung>) -> Option<Reason> {
        floor_unmet(Choice { model, effort: None }, self.least)
    }

    pub(super) fn is_suspected_in(&self, areas: &[Category]) -> bool {
        self.suspected && self.shares_area(areas)
    }

    pub(super) fn shares_area(&self, areas: &[Category]) -> bool {
        areas.iter().any(|area| self.risks.contains(area))
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        !self.files.is_empty() && self.files.contains(&redact_and_shorten(path, NAME_BYTES))
    }

    pub(super) fn record_edit(&mut self, path: &str) {
        if !path.is_empty() && !self.has_file(path) {
            remember(&mut self.files, redact_and_shorten(path, NAME_BYTES), MAX_FILES);
        }
        self.edits = RiskyEdits::Open;
        self.last_turn.edited = true;
        self.calm_prompts = 0;
    }

    pub(super) fn record_commit(&mut self) {
        if self.edits != RiskyEdits::None {
            self.edits = RiskyEdits::Committed;
        }
    }
}
