//! What a project's file and variables may change. They come with a clone, so they can tighten and never loosen.

use super::guard::Ruling;
use super::source::Assignment;
use super::{Config, Preset};

/// The least `rescue_tokens` that a project may set, where the user has set none.
const LEAST_RESCUE_TOKENS: u64 = 100_000;

/// What becomes of a key in a project's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Permission {
    Allowed,
    /// This value would weaken a floor or a guard, or spend more than the user agreed to.
    Loosens,
    /// No value is allowed.
    UserOnly,
}

/// Takes out what a project may not set, and says why. `after` is what all the assignments would make of `before`.
pub(super) fn leave_out_loosening(
    assignments: &mut Vec<Assignment>,
    before: &Config,
    after: &Config,
    can_be_check: fn(&str) -> bool,
) -> Vec<String> {
    let mut objections = Vec::new();
    assignments.retain_mut(|assignment| {
        if assignment.path == ["checks"]
            && let Some(checks) = assignment.value.as_array_mut()
        {
            for check in checks.extract_if(.., |check| !check.as_str().is_some_and(can_be_check)) {
                objections.push(format!("{}: the check {check} is ignored: it tests nothing", assignment.origin));
            }
        }
        let why = objection(assignment, before, after);
        objections.extend(why.map(|why| format!("{}: `{}` is ignored: {why}", assignment.origin, assignment.key())));
        why.is_none()
    });
    objections
}

fn objection(assignment: &Assignment, before: &Config, after: &Config) -> Option<&'static str> {
    // A heading with nothing under it sets nothing.
    if assignment.value.is_object() {
        return None;
    }
    match permission(&assignment.key(), before, after) {
        Some(Permission::Allowed) => None,
        Some(Permission::Loosens) => Some("a project may only tighten it"),
        Some(Permission::UserOnly) | None => Some("a project may not set it"),
    }
}

/// Classes every key. One that is missing here gets `None`, which is refused, and fails the test below.
#[expect(clippy::match_same_arms, reason = "each group of keys has its own reason")]
fn permission(key: &str, before: &Config, after: &Config) -> Option<Permission> {
    let is_careful = before.failure_cost() >= Preset::Careful.failure_cost();
    let loosens = match key {
        // Which model suits the project's work. Floors stand above all of these.
        "reach_haiku" | "code_model" | "unsure_model" | "strong_step" => false,
        "min_model" => after.min_model < before.min_model,
        // A careful user relies on the price to put a suspected risk on Opus. Past a budget, that price is thrifty's.
        "preset" | "failure_cost" => is_careful && after.failure_cost() < before.failure_cost(),
        "opus_start" => !after.starts_on_opus(),
        "budget" => is_careful || (before.budget.is_some() && after.budget > before.budget),
        // In a conversation past this size, failure no longer moves it to a stronger model.
        "rescue_tokens" => after.rescue_tokens < before.rescue_tokens.or(Some(LEAST_RESCUE_TOKENS)),
        // These lists only grow. A `!` takes back none of the user's globs, and no rule lowers risky work.
        "checks"
        | "rules"
        | "risk.critical_words"
        | "risk.elevated_words"
        | "risk.critical_paths"
        | "risk.elevated_paths" => false,

        "guard.deny" | "guard.ask" | "guard.wrappers" => false,

        "risk.ignore_words" | "guard.pass" => return Some(Permission::UserOnly),
        _ if key.starts_with("risk.areas") => lowers_area(key, before, after),

        "floors.elevated_model" => after.floors.elevated_model < before.floors.elevated_model,
        "floors.elevated_effort" => after.floors.elevated_effort < before.floors.elevated_effort,
        "floors.critical_model" => after.floors.critical_model < before.floors.critical_model,
        "floors.critical_effort" => after.floors.critical_effort < before.floors.critical_effort,
        "guard.enabled" => before.guard.enabled && !after.guard.enabled,
        "guard.git_write" => softens(before.guard.git_write, after.guard.git_write),
        "guard.recursive_delete" => softens(before.guard.recursive_delete, after.guard.recursive_delete),
        "guard.destructive" => softens(before.guard.destructive, after.guard.destructive),
        "gate" => before.gate && !after.gate,
        "review" => before.review && !after.review,
        "escalation" => before.escalation && !after.escalation,
        "learning" => before.learning && !after.learning,
        "commands" => !before.commands && after.commands,
        "max_depth" => after.max_depth > before.max_depth,

        // More would spend the user's money and time, and less would leave risks unseen.
        "judges" if after.judges != before.judges => return Some(Permission::UserOnly),
        "judge_deadline_ms" if after.judge_deadline_ms != before.judge_deadline_ms => {
            return Some(Permission::UserOnly);
        }
        "second_look" if after.second_look != before.second_look => return Some(Permission::UserOnly),
        "holdout" if after.holdout != before.holdout => return Some(Permission::UserOnly),
        "judges" | "judge_deadline_ms" | "second_look" | "holdout" => false,
        "auto_workflow" => !before.auto_workflow && after.auto_workflow,

        // Each of these could put a weak model under a floor's name.
        "mode" => after.mode != before.mode,
        "max_model" => after.max_model != before.max_model,
        "available" => after.available != before.available,

        // What the user sees, what their scripts read, and what is dropped from their conversation.
        "bar" | "send_back_in_scripts" | "compact" => return Some(Permission::UserOnly),

        _ => match key.split('.').next()? {
            "slash" | "switch" | "delegation" => false,
            "guard_floor" => before.guard_floor.iter().any(|(class, was)| after.guard_floor.get(class) < Some(was)),
            "catalogue" | "tools" => return Some(Permission::UserOnly),
            _ => return None,
        },
    };
    Some(if loosens { Permission::Loosens } else { Permission::Allowed })
}

/// Whether the key is the level of an area that the user has, and lowers it.
fn lowers_area(key: &str, before: &Config, after: &Config) -> bool {
    let name = key.strip_prefix("risk.areas.").and_then(|rest| rest.strip_suffix(".level"));
    let level = |config: &Config| Some(config.risk.areas.get(name?)?.level);
    level(after) < level(before)
}

/// Puts a project's value where it cannot take back one of the user's.
pub(super) fn confine(assignment: &mut Assignment) {
    // The last glob that matches decides, and so does the last of equal rules.
    assignment.goes_first = assignment.path[0] != "checks";
    // `ask` is stricter than a built-in pass and milder than a built-in denial, so a project gets only the first half.
    let is_ask = assignment.value.as_str().is_some_and(|word| word.parse() == Ok(Ruling::Ask));
    if let [section, _class] = &mut *assignment.path
        && section == "guard"
        && is_ask
    {
        "guard_floor".clone_into(section);
    }
}

/// With no ruling set, the built-in policy applies, and that may deny.
fn softens(before: Option<Ruling>, after: Option<Ruling>) -> bool {
    match before {
        Some(_) => after < before,
        None => after != Some(Ruling::Deny) && after.is_some(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Layers;

    #[test]
    fn every_key_is_classed() {
        let config = Config::default();
        let mut keys: Vec<_> = Layers::default().settings().into_iter().map(|setting| setting.key).collect();
        keys.push("a_new_key".to_owned());
        keys.retain(|key| permission(key, &config, &config).is_none());
        assert_eq!(keys, ["a_new_key"], "say in `permission` whether a project may set the others");
    }
}
