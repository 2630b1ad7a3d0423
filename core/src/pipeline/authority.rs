//! Whose word is final. Model and effort are settled separately.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::base::{Choice, Effort, Reason, Role, Rule, Rung};
use crate::config::Config;
use crate::pipeline::plan::cap_reason;

word_enum! {
    /// Who settled a model or an effort, weakest first.
    #[non_exhaustive]
    pub enum Authority {
        /// The optimizer's candidate.
        Optimizer = "optimizer",
        /// The floor.
        Floor = "floor",
        /// A workflow role.
        Role = "role",
        /// `/model` or `/effort`.
        Session = "session",
        /// This prompt's `am:` command.
        Command = "command",
    }
}

impl Authority {
    /// Whether it stands even under the floor.
    pub fn is_final(self) -> bool {
        self >= Self::Role
    }
}

/// Everything that has a say, strongest first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Claims {
    /// This prompt's `am:` commands.
    pub command: Choice,
    /// The session's pins.
    pub session: Choice,
    /// The workflow role.
    pub role: Option<Role>,
    /// The floor in force.
    pub floor: Choice,
    /// The optimizer's candidate.
    pub candidate: Choice,
}

/// The winning claims.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Resolution {
    /// The model, under the cap.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// The effort.
    pub effort: Option<Effort>,
    /// Who settled the model.
    pub model_by: Authority,
    /// Who settled the effort.
    pub effort_by: Authority,
    /// Why, in order.
    pub reasons: Vec<Reason>,
}

/// Settles the claims. A pin wins even under the floor, and `max_model` caps everything.
pub fn resolve_pins(config: &Config, claims: Claims) -> Resolution {
    let mut resolution = strongest_claims(config, claims);
    let route = Choice { model: resolution.model, effort: resolution.effort };
    resolution.reasons.extend(floor_unmet(route, claims.floor));
    resolution
}

/// [`resolve_pins`] without the check of the floor, which a whole route makes once, after its last stage.
pub(crate) fn strongest_claims(config: &Config, claims: Claims) -> Resolution {
    let Claims { command, session, role, floor, candidate } = claims;
    let (wanted, model_by) =
        strongest([command.model, session.model, role.map(Role::model)], floor.model, candidate.model);
    let (effort, effort_by) = strongest([command.effort, session.effort, None], floor.effort, candidate.effort);
    let model = wanted.map(|rung| config.capped(rung));

    let mut reasons = Vec::new();
    reasons.extend(wanted.and_then(|model| pin_reason(model_by, model)));
    reasons.extend(effort.and_then(|effort| pin_reason(effort_by, format_args!("{effort} effort"))));
    reasons.extend(wanted.zip(model).filter(|(wanted, model)| model < wanted).map(|(a, b)| cap_reason(a, b)));
    let model_id = model.map(|rung| config.catalogue.id(rung).to_owned());
    Resolution { model, model_id, effort, model_by, effort_by, reasons }
}

/// A reason if the route is under the floor. A model that takes no effort cannot be under the floor's.
pub(crate) fn floor_unmet(route: Choice, floor: Choice) -> Option<Reason> {
    let is_under = route.model < floor.model || route.effort.is_some() && route.effort < floor.effort;
    is_under.then(|| Reason::new(Rule::AuthorityFloorUnmet, "the floor is unmet"))
}

fn strongest<T: Ord + Copy>(pins: [Option<T>; 3], floor: Option<T>, candidate: Option<T>) -> (Option<T>, Authority) {
    let mut pins = pins.into_iter().zip([Authority::Command, Authority::Session, Authority::Role]);
    let unpinned = if floor.is_some() && floor >= candidate { Authority::Floor } else { Authority::Optimizer };
    pins.find(|(pin, _)| pin.is_some()).unwrap_or((floor.max(candidate), unpinned))
}

fn pin_reason(authority: Authority, value: impl Display) -> Option<Reason> {
    match authority {
        Authority::Command => Some(Reason::new(Rule::AuthorityCommand, format!("this prompt asks for {value}"))),
        Authority::Session => Some(Reason::new(Rule::AuthoritySession, format!("{value} is pinned until am:reset"))),
        Authority::Role => Some(Reason::new(Rule::AuthorityRole, format!("the role runs on {value}"))),
        Authority::Floor | Authority::Optimizer => None,
    }
}
