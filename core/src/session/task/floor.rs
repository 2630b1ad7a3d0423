//! The task's risk: the floor, which only rises, and the chance that the work is risky.

use serde::{Deserialize, Serialize};

use crate::base::text::{redact_and_shorten, remember};
use crate::base::{Category, Choice, Reason, Risk, Rule, Rung};
use crate::pipeline::authority::floor_unmet;
use crate::pipeline::floor::{self, Floor};
use crate::pipeline::{CERTAIN, LIKELY, SUSPECTED, Verdict, either};
use crate::session::notes::Notes;
use crate::session::stored::is_default;

const MAX_WORDS: usize = 4;
const MAX_FILES: usize = 12;
const NAME_BYTES: usize = 120;
/// A floor ends when this much of it has faded, in percent.
const MOST_FADED: u32 = 70;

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
    /// How much of the floor has faded since a prompt or an edit last called for it, in percent.
    #[serde(skip_serializing_if = "is_default")]
    faded: u32,
    /// The chance that the work is risky, by what came before the latest prompt, in percent.
    #[serde(skip_serializing_if = "is_default")]
    earlier_chance: u32,
    /// The same by that prompt, and by its edits.
    #[serde(skip_serializing_if = "is_default")]
    latest_chance: u32,
    /// The files that the risky work changed.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) edits: RiskyEdits,
    /// Whether the latest prompt asked for the risky work, or told the model to go on with it.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_asked_for: bool,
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

impl TaskFloor {
    /// The chance that the work is risky, in percent.
    pub(crate) fn chance(&self) -> u32 {
        either(self.earlier_chance, self.latest_chance)
    }

    pub(crate) fn is_suspected(&self) -> bool {
        self.chance() >= SUSPECTED
    }

    pub(super) fn start_turn(&mut self, carries_on: bool) {
        (self.earlier_chance, self.latest_chance) = (self.chance(), 0);
        self.is_asked_for &= carries_on;
    }

    /// Leaves a share of what earlier prompts have set. If that ends the floor, it returns the floor's words.
    pub(super) fn fade(&mut self, percent_left: u32) -> Option<Vec<String>> {
        self.earlier_chance = self.earlier_chance.min(CERTAIN) * percent_left / 100;
        self.least.model?;
        self.faded = 100 - 100_u32.saturating_sub(self.faded) * percent_left / 100;
        if self.faded < MOST_FADED {
            return None;
        }
        let chances =
            Self { earlier_chance: self.earlier_chance, latest_chance: self.latest_chance, ..Self::default() };
        Some(std::mem::replace(self, chances).words)
    }

    /// Joins a prompt's own floor and chance to the task's.
    pub(crate) fn raise_for_prompt(&mut self, new: Floor, verdict: &Verdict, notes: &mut Notes) {
        if let Some(model) = self.least.model.filter(|&model| Some(model) > new.model) {
            let text = format!("this task's risk keeps it on {model} until it ends, or am:new");
            notes.reasons.push(Reason::new(Rule::FloorTask, text).quoting(&self.words));
        }
        self.is_asked_for |= (new.risk == Risk::Critical || verdict.risk_chance >= LIKELY)
            && (new.risk >= self.risk || self.shares_area(&new.risks));
        self.suspect(verdict.risk_chance);
        self.raise(new, &verdict.risky_words, notes);
    }

    /// Takes in a sign of risk in the latest turn.
    pub(super) fn suspect(&mut self, chance: u32) {
        self.latest_chance = self.latest_chance.max(chance);
    }

    /// The judges' verdict on a prompt replaces what its words alone suggested.
    pub(crate) const fn revise_prompts_chance(&mut self, chance: u32) {
        self.latest_chance = chance;
    }

    /// Nothing else raises the floor, and only the task's end lowers it.
    pub(crate) fn raise(&mut self, new: Floor, risky_words: &[String], notes: &mut Notes) {
        if new.model.is_some() && new.model >= self.least.model {
            self.faded = 0;
        }
        let least = self.least.at_least(new.choice());
        if least != self.least {
            self.least = least;
            let words = risky_words.iter().chain(new.reasons.iter().flat_map(|reason| &reason.words));
            self.words = words.take(MAX_WORDS).map(|word| redact_and_shorten(word, NAME_BYTES)).collect();
        }
        self.risk = self.risk.max(new.risk);
        if new.risk == Risk::Critical {
            self.suspect(CERTAIN);
        }
        floor::merge(&mut self.risks, &new.risks);
        notes.reasons.extend(new.reasons);
    }

    /// A reason if this model is too weak for the task's risk.
    pub(crate) fn unmet_by(&self, model: Option<Rung>) -> Option<Reason> {
        floor_unmet(Choice { model, effort: None }, self.least)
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
        self.faded = 0;
    }

    pub(super) fn record_commit(&mut self) {
        if self.edits != RiskyEdits::None {
            self.edits = RiskyEdits::Committed;
        }
    }
}
