//! Which of a decision's reasons to show first. The route is settled by then.

use crate::base::{Reason, Rule};
use crate::config::Config;
use crate::session::Session;

/// The rules that can settle a route, the most decisive first, each as a user would say it.
const MAIN_RULES: &[(Rule, &str)] = &[
    (Rule::ModeOff, "routing is off"),
    (Rule::ModeUnknownModel, "an unknown model"),
    (Rule::OptimizeTooLarge, "too large for any model"),
    (Rule::AuthorityCap, "capped by max_model"),
    (Rule::AuthorityRefused, "the service would refuse the model"),
    (Rule::AuthorityCommand, "pinned by the prompt"),
    (Rule::AuthorityHost, "chosen in Claude Code"),
    (Rule::AuthoritySession, "pinned for the session"),
    (Rule::AuthorityRole, "a workflow's role"),
    (Rule::RouteUnchanged, "the same work goes on"),
    (Rule::SwitchHold, "a switch would lose the cache"),
    (Rule::OptimizeCheaper, "cheaper at this size"),
    (Rule::OptimizeRisk, "the work may be risky"),
    (Rule::LadderRescue, "the last attempt failed"),
    (Rule::LadderModel, "the last attempt failed"),
    (Rule::LadderEffort, "the last attempt failed"),
    (Rule::OptimizeNone, "a model is unavailable"),
    (Rule::OptimizeIneligible, "a model is unavailable"),
    (Rule::FloorCritical, "critical risk"),
    (Rule::FloorTask, "risk earlier in the task"),
    (Rule::FloorFailure, "failure earlier in the task"),
    (Rule::FloorElevated, "elevated risk"),
    (Rule::FloorLearned, "learned in this project"),
    (Rule::FloorPath, "a sensitive file"),
    (Rule::FloorUnknowns, "open questions"),
    (Rule::OptimizePlanMode, "plan mode"),
    (Rule::RouteContinue, "the same work goes on"),
    (Rule::FloorRetry, "the last attempt failed"),
    (Rule::OptimizeMinimum, "your weakest model for such work"),
    (Rule::OptimizeUnsure, "the size is unclear"),
    (Rule::OptimizeWork, "the size of the work"),
];

/// A rule that settles routes, as a user would say it. Any other keeps its id.
pub fn rule_in_words(id: &str) -> &str {
    place_of(id).map_or(id, |at| MAIN_RULES[at].1)
}

fn place_of(id: &str) -> Option<usize> {
    let wanted = Rule::of(id)?;
    MAIN_RULES.iter().position(|&(rule, _)| rule == wanted)
}

pub(crate) fn main_rule(config: &Config, session: &Session, reasons: &[Reason]) -> Rule {
    let turn = session.turn.as_ref();
    let minimum = turn.map(|turn| turn.route.model.unwrap_or(turn.minimum));
    // A floor under the chosen model has decided nothing.
    let binds = |rule| match rule {
        Rule::FloorCritical => Some(config.floors.critical_model) >= minimum,
        Rule::FloorElevated | Rule::FloorUnknowns => Some(config.floors.elevated_model) >= minimum,
        Rule::FloorTask | Rule::FloorLearned | Rule::FloorPath => session.task.floor.least.model >= minimum,
        Rule::FloorFailure => session.task.ladder.least.model >= minimum,
        Rule::FloorRetry => turn.is_some_and(|turn| turn.job.least.model >= minimum),
        _ => true,
    };
    let places = reasons.iter().filter_map(|reason| place_of(&reason.rule));
    places.filter(|&at| binds(MAIN_RULES[at].0)).min().map_or(Rule::OptimizeWork, |at| MAIN_RULES[at].0)
}
