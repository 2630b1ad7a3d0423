//! Which of a decision's reasons decided it.

use crate::base::Rule;
use crate::config::Config;
use crate::session::Session;

/// The rules that can settle a route, the most decisive first.
const MAIN_REASON_ORDER: &[Rule] = &[
    Rule::ModeOff,
    Rule::ModeUnknownModel,
    Rule::OptimizeTooLarge,
    Rule::AuthorityCap,
    Rule::AuthorityCommand,
    Rule::AuthorityHost,
    Rule::AuthoritySession,
    Rule::AuthorityRole,
    Rule::RouteUnchanged,
    Rule::SwitchHold,
    Rule::OptimizeCheaper,
    Rule::LadderRescue,
    Rule::LadderModel,
    Rule::LadderEffort,
    Rule::OptimizeNone,
    Rule::OptimizeIneligible,
    Rule::FloorCritical,
    Rule::FloorTask,
    Rule::FloorFailure,
    Rule::FloorElevated,
    Rule::FloorLearned,
    Rule::FloorPath,
    Rule::FloorUnknowns,
    Rule::OptimizePlanMode,
    Rule::RouteContinue,
    Rule::OptimizeTask,
    Rule::OptimizeUnsure,
];

pub(super) fn main_rule(config: &Config, session: &Session<'_>) -> Rule {
    let minimum = session.turn().map(|turn| turn.minimum);
    // A floor under what the work itself needs has decided nothing.
    let binds = |rule| match rule {
        Rule::FloorCritical => Some(config.floors.critical_model) >= minimum,
        Rule::FloorElevated | Rule::FloorUnknowns => Some(config.floors.elevated_model) >= minimum,
        Rule::FloorTask | Rule::FloorLearned | Rule::FloorPath => session.risk_floor().model >= minimum,
        Rule::FloorFailure => session.failure_floor() >= minimum,
        _ => true,
    };
    let decided = MAIN_REASON_ORDER.iter().copied().find(|&rule| session.has_reason(rule) && binds(rule));
    decided.unwrap_or(Rule::OptimizeWork)
}
