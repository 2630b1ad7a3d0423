//! What a project's file may change. It comes with a clone, so it can tighten and never loosen.

use super::Config;
use super::source::Assignment;
use crate::guard::Ruling;

/// Whether the change to `key`, from `before` to `after`, would weaken a floor or a guard, or overrule the user's limits.
pub(super) fn loosens(key: &str, before: &Config, after: &Config) -> bool {
    let (floors, guard) = ((before.floors, after.floors), (&before.guard, &after.guard));
    match key {
        "floors.elevated_model" => floors.1.elevated_model < floors.0.elevated_model,
        "floors.elevated_effort" => floors.1.elevated_effort < floors.0.elevated_effort,
        "floors.critical_model" => floors.1.critical_model < floors.0.critical_model,
        "floors.critical_effort" => floors.1.critical_effort < floors.0.critical_effort,
        "guard.enabled" => guard.0.enabled && !guard.1.enabled,
        "guard.git_write" => softens(guard.0.git_write, guard.1.git_write),
        "guard.recursive_delete" => softens(guard.0.recursive_delete, guard.1.recursive_delete),
        "guard.destructive" => softens(guard.0.destructive, guard.1.destructive),
        "gate" => before.gate && !after.gate,
        "review" => before.review && !after.review,
        "escalation" => before.escalation && !after.escalation,
        "learning" => before.learning && !after.learning,
        "commands" => !before.commands && after.commands,
        "max_depth" => after.max_depth > before.max_depth,
        "mode" => after.mode != before.mode,
        // Each of these could put a weak model under a floor's name.
        "max_model" => after.max_model != before.max_model,
        "available" => after.available != before.available,
        _ if key.starts_with("guard_floor.") => {
            before.guard_floor.iter().any(|(class, ruling)| after.guard_floor.get(class) < Some(ruling))
        }
        _ => key.starts_with("catalogue."),
    }
}

/// `ask` is stricter than a built-in pass and milder than a built-in denial, so a project gets only the first half.
pub(super) fn confine_ask(assignment: &mut Assignment) {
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
