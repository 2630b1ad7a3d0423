//! The third stage: the weakest model and least effort that risky work may get.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::{Category, Choice, Effort, Reason, Risk, Rule, Rung};
use crate::config::Config;
use crate::pipeline::{CERTAIN, SUSPECTED, Verdict, file_risk};

/// What sets a floor, besides the prompt.
#[derive(Debug, Clone, Copy, Default)]
pub struct Facts<'a> {
    /// The files that are planned or changed.
    pub files: &'a [String],
    /// The project's folder, whose own name says nothing of a file inside it.
    pub cwd: Option<&'a str>,
    /// Open questions that block the work.
    pub unknowns: &'a [String],
    /// The model on which this kind of task has learned to start.
    pub learned: Option<Rung>,
    /// The words or files that the lesson is tied to.
    pub(crate) learned_from: &'a [String],
}

/// A lower bound on a route.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Floor {
    /// The weakest model, if there is a floor.
    pub model: Option<Rung>,
    /// The least effort, if there is a floor.
    pub effort: Option<Effort>,
    /// The risk behind it.
    pub risk: Risk,
    /// The risky areas.
    pub risks: Vec<Category>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
}

impl Floor {
    /// The weakest model and the least effort, as the later stages take them.
    pub const fn choice(&self) -> Choice {
        Choice { model: self.model, effort: self.effort }
    }

    pub(crate) fn raise(&mut self, config: &Config, risk: Risk, risks: &[Category], reason: Reason) {
        if let Some((model, effort)) = config.floors.at(risk) {
            self.model = self.model.max(Some(model));
            self.effort = self.effort.max(Some(effort));
            self.risk = self.risk.max(risk);
            merge(&mut self.risks, risks);
            self.reasons.push(reason);
        }
    }

    pub(crate) fn raise_for_files(&mut self, config: &Config, files: &[String], cwd: Option<&str>) {
        if files.is_empty() {
            return;
        }
        let paths = files.iter().map(|file| file_risk::project_path(file, cwd));
        let found: Vec<_> = paths.map(|path| (file_risk::path_risk(&config.risk, &path), path)).collect();
        let risk = found.iter().map(|((risk, _), _)| *risk).max().unwrap_or_default();
        let risks: Vec<_> = found.iter().filter_map(|((_, category), _)| *category).collect();
        let culprits = found.iter().filter(|((found, _), _)| *found == risk).map(|(_, path)| path);
        self.raise(config, risk, &risks, Reason::new(Rule::FloorPath, "a sensitive file changes").quoting(culprits));
        let mut areas = BTreeMap::new();
        for (_, path) in &found {
            areas.extend(file_risk::areas_of(&config.risk, path).map(|(name, _)| (name, path)));
        }
        self.reasons.extend(areas.into_iter().map(|(name, path)| Reason::of_area(name).quoting([path])));
    }
}

pub(crate) fn merge(categories: &mut Vec<Category>, more: &[Category]) {
    categories.extend(more);
    categories.sort_unstable();
    categories.dedup();
}

/// The floor that one prompt sets. Keeping it for the rest of the task is the router's job.
pub fn floor(config: &Config, verdict: &Verdict, facts: Facts<'_>) -> Floor {
    let mut floor = Floor::default();
    let risk = match verdict.risk_chance {
        CERTAIN.. => verdict.risk,
        SUSPECTED.. if config.starts_on_opus() => Risk::Critical,
        // Anything short of a plain order is a chance for the plan to price, on top of the lower floor.
        _ => verdict.risk.min(Risk::Elevated),
    };
    if let Some((model, effort)) = config.floors.at(risk) {
        let rule = if risk == Risk::Critical { Rule::FloorCritical } else { Rule::FloorElevated };
        let text = format!("{} needs {model} at {effort} effort", risk_in_words(risk, &verdict.risks));
        let reason = Reason::new(rule, text);
        floor.raise(config, risk, &verdict.risks, reason);
    }
    floor.raise_for_files(config, facts.files, facts.cwd);
    if !facts.unknowns.is_empty() {
        let reason = Reason::new(Rule::FloorUnknowns, "open questions block the work").quoting(facts.unknowns);
        floor.raise(config, Risk::Elevated, &[], reason);
    }
    if let Some(learned) = facts.learned.filter(|&learned| Some(learned) > floor.model) {
        floor.model = Some(learned);
        let text = format!("such work has kept needing {learned} here");
        floor.reasons.push(Reason::new(Rule::FloorLearned, text).quoting(facts.learned_from));
    }
    floor
}

/// Such as "critical risk (payments, production)".
pub(crate) fn risk_in_words(risk: Risk, areas: &[Category]) -> String {
    let areas: Vec<_> = areas.iter().map(|area| area.as_str()).collect();
    if areas.is_empty() { format!("{risk} risk") } else { format!("{risk} risk ({})", areas.join(", ")) }
}
