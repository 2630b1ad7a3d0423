//! Routed sessions beside those that `holdout` has left on the user's own model.
//!
//! Sessions are drawn, and their prompts are not. So each figure is a ratio of sums over sessions, and its interval comes
//! from how the sessions differ.

use std::collections::BTreeMap;

use serde::Serialize;
use tierwise::internal::Arm;

use super::outcomes::Outcomes;
use crate::words::{count, float};

/// With fewer on either side, a few long sessions decide the result, and no interval can be trusted.
const LEAST_SESSIONS: u64 = 10;

/// The sums of each session, by its side and its id.
#[derive(Default)]
pub(super) struct Sessions(BTreeMap<(Arm, String), Sums>);

#[derive(Clone, Copy, Default)]
struct Sums {
    prompts: f64,
    dollars: f64,
    setbacks: f64,
}

#[derive(Serialize)]
pub(super) struct Comparison {
    routed_sessions: u64,
    held_out_sessions: u64,
    /// In dollars. Both are absent while there is too little data.
    cost_a_prompt: Option<Contrast>,
    setbacks_in_100_prompts: Option<Contrast>,
}

#[derive(Serialize)]
struct Contrast {
    routed: Estimate,
    held_out: Estimate,
    /// Routed, less held out.
    difference: Estimate,
}

/// A value, and how far its 95% interval reaches to either side.
#[derive(Clone, Copy, Serialize)]
struct Estimate {
    value: f64,
    margin: f64,
}

impl Sessions {
    /// A setback is a turn that the user complained of, or that ended on a failing check. Both sides can have those.
    pub(super) fn add(&mut self, arm: Arm, session: &str, turn: &Outcomes) {
        let sums = self.0.entry((arm, session.to_owned())).or_default();
        sums.prompts += 1.0;
        sums.dollars += float(turn.cost.micro_dollars()) / 1e6;
        sums.setbacks += float(turn.complaints | turn.left_failing);
    }

    pub(super) fn compare(&self) -> Option<Comparison> {
        let of = |arm| self.0.iter().filter(|((side, _), _)| *side == arm).map(|(_, &sums)| sums).collect::<Vec<_>>();
        let sides = [of(Arm::Routed), of(Arm::HeldOut)];
        let [routed_sessions, held_out_sessions] = sides.each_ref().map(|side| side.len() as u64);
        let contrast = |measure: fn(&Sums) -> f64| {
            (routed_sessions.min(held_out_sessions) >= LEAST_SESSIONS).then(|| Contrast::of(&sides, measure))
        };
        (!self.0.is_empty()).then(|| Comparison {
            routed_sessions,
            held_out_sessions,
            cost_a_prompt: contrast(|sums| sums.dollars),
            setbacks_in_100_prompts: contrast(|sums| 100.0 * sums.setbacks),
        })
    }
}

impl Contrast {
    fn of(sides: &[Vec<Sums>; 2], measure: fn(&Sums) -> f64) -> Self {
        let [routed, held_out] = sides.each_ref().map(|sessions| {
            let (number, prompts) = (float(sessions.len() as u64), sessions.iter().map(|it| it.prompts).sum::<f64>());
            let value = sessions.iter().map(measure).sum::<f64>() / prompts;
            let squares: f64 = sessions.iter().map(|it| (measure(it) - value * it.prompts).powi(2)).sum();
            // Within 0.02 of Student's t, from nine degrees of freedom on.
            let t = 1.96 + 2.6 / (number - 1.0);
            Estimate { value, margin: t * (squares * number / (number - 1.0)).sqrt() / prompts }
        });
        let difference =
            Estimate { value: routed.value - held_out.value, margin: routed.margin.hypot(held_out.margin) };
        Self { routed, held_out, difference }
    }

    fn line(&self, name: &str, decimals: usize) -> Vec<String> {
        let cell = |Estimate { value, margin }| format!("{value:.decimals$} ± {margin:.decimals$}");
        vec![name.to_owned(), cell(self.routed), cell(self.held_out), cell(self.difference)]
    }

    fn in_words(&self, [less, more, neither]: [&'static str; 3]) -> &'static str {
        let Estimate { value, margin } = self.difference;
        if value.abs() <= margin {
            neither
        } else if value < 0.0 {
            less
        } else {
            more
        }
    }
}

impl Comparison {
    pub(super) fn table(&self) -> Option<Vec<Vec<String>>> {
        let (cost, setbacks) = self.cost_a_prompt.as_ref().zip(self.setbacks_in_100_prompts.as_ref())?;
        let heading = ["", "routed", "held out", "difference"].map(str::to_owned).to_vec();
        Some(vec![heading, cost.line("dollars a prompt", 3), setbacks.line("setbacks in 100 prompts", 1)])
    }

    pub(super) fn sentence(&self) -> String {
        let sessions =
            format!("{} routed and {} held out", count(self.routed_sessions, "session"), self.held_out_sessions);
        let Some((cost, setbacks)) = self.cost_a_prompt.as_ref().zip(self.setbacks_in_100_prompts.as_ref()) else {
            return format!("Too little data to compare: {sessions}, and each side needs {LEAST_SESSIONS}.");
        };
        let cost = cost.in_words(["costs less", "costs more", "shows no clear difference in cost"]);
        let setbacks =
            setbacks.in_words(["has fewer setbacks", "has more setbacks", "shows no clear difference in setbacks"]);
        format!("Over {sessions}, routing {cost}, and {setbacks}. The intervals are 95%.")
    }
}
