//! Who may do what.

use super::Caller;
use super::hazard::{Cause, Harm, Hazard};
use crate::base::Rule;
use crate::config::guard::{GuardSettings, Ruling};

pub(super) const READ_ONLY: Cause = (Rule::GuardReadOnly, "This role is read-only; report what should change instead");
pub(super) const FLOOR: Cause = (Rule::GuardFloor, "The configuration is stricter with this class of command");
pub(super) const UNREAD_RULES: Cause =
    (Rule::GuardUnreadRules, "A part of the configuration cannot be read, and may have had a rule against this");

pub(super) const fn own_rule(ruling: Ruling) -> Cause {
    let text = match ruling {
        Ruling::Pass => "A rule of the configuration lets this pass",
        Ruling::Ask => "A rule of the configuration asks about this",
        Ruling::Deny => "A rule of the configuration forbids this",
    };
    (Rule::GuardOwnRule, text)
}

/// The ruling on a hazard, unless there is nothing to say. `is_passed` tells that the user has a rule for the call.
pub(super) fn ruling_on(
    hazard: Hazard,
    caller: Caller,
    settings: &GuardSettings,
    is_passed: bool,
) -> Option<(Ruling, Cause)> {
    let configured = hazard.class.and_then(|class| settings.ruling(class));
    Some(match (caller, configured, hazard.harm) {
        (Caller::ReadOnly, _, Harm::Local | Harm::Shared | Harm::Irreversible) => (Ruling::Deny, READ_ONLY),
        _ if is_passed => (Ruling::Pass, own_rule(Ruling::Pass)),
        (_, Some(ruling), _) => {
            (ruling, (Rule::GuardSetting, "The configuration sets the ruling on this class of command"))
        }
        (Caller::Subagent, _, Harm::Shared | Harm::Irreversible) => (
            Ruling::Deny,
            (Rule::GuardSubagent, "A subagent may not do this; report it, and leave it to the main agent"),
        ),
        (Caller::Liftable, _, Harm::Irreversible) => {
            (Ruling::Deny, (Rule::GuardLift, "A stronger model takes over to decide; run it again only if it is right"))
        }
        (Caller::Stranded, _, Harm::Irreversible) => {
            (Ruling::Ask, (Rule::GuardAsk, "The model is under the floor for this, and cannot be moved up"))
        }
        (Caller::Trusted, _, Harm::Irreversible) => {
            (Ruling::Pass, (Rule::GuardTrusted, "The model is strong enough to decide this"))
        }
        _ => return None,
    })
}
