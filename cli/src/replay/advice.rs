//! What a replay recommends, and how it says so.

use serde::Serialize;
use tierwise::internal::Preset;

use super::report::{Fixed, Report};
use crate::words::{count, difference, dollars};

/// A preset may be expected to lose this many points against the user's own setting.
const MOST_LOSS: f64 = 1.5;
/// A smaller saving, in percent, is within what the estimates may be off.
const LEAST_SAVING: u64 = 5;

#[derive(Serialize)]
pub(super) struct Advice {
    /// The cheapest preset that is about as good as the user's own setting, or else the best.
    pub preset: Preset,
    /// Whether that saves enough to be worth installing.
    pub saves: bool,
    /// The cheapest fixed setting that is about as good, or else the best.
    pub best_fixed: Fixed,
    /// What applies the advice. With too little to go by, or no saving, it only starts watching.
    pub command: String,
    #[serde(skip)]
    is_firm: bool,
}

/// The cheapest of those that lose little, or else the one that loses least.
fn best<T>(all: impl Iterator<Item = T> + Clone, figures: impl Fn(&T) -> (tierwise::Money, f64)) -> Option<T> {
    let good = all.clone().filter(|it| figures(it).1 >= -MOST_LOSS).min_by_key(|it| figures(it).0);
    good.or_else(|| all.max_by(|one, other| figures(one).1.total_cmp(&figures(other).1)))
}

impl Advice {
    pub(super) fn of(report: &Report) -> Option<Self> {
        let presets = report.presets.iter().filter(|_| report.counts.requests > 0);
        let (&preset, row) = best(presets, |(_, row)| (row.cost, row.quality))?;
        let best_fixed = best(report.fixed.iter(), |fixed| (fixed.row.cost, fixed.row.quality))?.clone();
        let saves = row.cost.micro_dollars() < report.same_rungs.cost.micro_dollars() / 100 * (100 - LEAST_SAVING);
        let is_firm = saves && !report.is_small_sample;
        let setting = if is_firm { format!("preset {preset}") } else { "mode shadow".to_owned() };
        let command = format!("tierwise config set {setting} && tierwise install");
        Some(Self { preset, saves, best_fixed, command, is_firm })
    }

    pub(super) fn sentences(&self, report: &Report) -> Vec<String> {
        let (preset, row, own) = (self.preset, &report.presets[&self.preset], report.same_rungs.cost);
        let opening =
            if self.saves { format!("Use {preset}. It") } else { format!("No preset saves enough. At best, {preset}") };
        let quality = match row.quality {
            ..=-0.05 => format!("lose {:.1} points", -row.quality),
            0.05.. => format!("gain {:.1} points", row.quality),
            _ => "be as good".to_owned(),
        };
        let mut all = vec![format!("{opening} would cost {} than yours, and {quality}.", difference(row.cost, own))];
        let compacted = &report.with_compaction.presets[&preset];
        if compacted.cost < row.cost {
            let (offers, cost) = (count(compacted.compactions, "offer"), dollars(compacted.cost));
            all.push(format!("Accepting its {offers} to compact makes that {cost}; the other rows do not compact."));
        }
        if self.best_fixed.row.cost < row.cost.min(own) {
            let risky = match row.lifted {
                0 => String::new(),
                lifted => format!(", but does nothing for your {}", count(lifted, "risky prompt")),
            };
            all.push(format!(
                "Always {} would cost only {}{risky}.",
                self.best_fixed.name(),
                dollars(self.best_fixed.row.cost)
            ));
        }
        all
    }

    /// What to do next, and its command.
    pub(super) fn step(&self) -> (&'static str, &str) {
        (if self.is_firm { "To apply this:" } else { "To watch it advise, and change nothing:" }, &self.command)
    }
}
