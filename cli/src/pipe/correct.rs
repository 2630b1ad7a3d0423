//! `/tierwise wrong`: lists the core's fixes for a route, and saves the chosen one in a file of the user's.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use tierwise::internal::{CorrectRequest, Correction};
use tierwise_store::config::Options;
use tierwise_store::{Places, Project};
use toml_edit::{Table, Value};

use crate::config::edit;
use crate::config::file::{self, Scope};

const RULE_COMMENT: &str =
    "From `/tierwise wrong`: such a prompt needed a stronger model. Delete this table to undo it.";

pub(super) fn answer(request: &CorrectRequest, places: &Places, options: &Options) -> Result<serde_json::Value> {
    let places = places.at(request.cwd.as_deref().map(Path::new))?;
    let project = Project::load(places.clone(), options)?;
    let Some(correction) = request.correction(project.router())? else {
        return Ok(json!(request.choices(project.router())));
    };
    let scope = if request.everywhere { Scope::User } else { Scope::UserHere };
    let saved = file::change(&places, scope, |text| match correction {
        Correction::IgnoreWords(words) => edit::add(text, "risk.ignore_words", words),
        Correction::Rule(words, tier, kind) => {
            let mut rule = Table::new();
            rule.insert("words", Value::from_iter([words]).into());
            rule.insert("tier", tier.as_str().into());
            rule.extend(kind.map(|kind| ("kind", kind.as_str())));
            edit::append_table(text, "rules", rule, RULE_COMMENT)
        }
    })?;
    // Where the prompt would go now, in a new session.
    let model = Project::load(places, options)?.router().route(&*request.prompt).recommended.model;
    Ok(json!({ "path": saved.path.to_string_lossy(), "model": model }))
}
