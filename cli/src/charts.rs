//! What the pages of `replay` and `stats` draw. Places are percentages, so a chart fits any screen and its labels keep
//! their size.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use tierwise::Money;

use crate::split::Costs;
use crate::words::{dollars, float};

const MAX_BARS: usize = 45;

/// Spend over time, beside what another way would have cost.
pub(crate) struct Timeline {
    pub title: String,
    pub other: &'static str,
    pub first: String,
    pub last: String,
    pub most: String,
    pub bar_width: f64,
    pub periods: Vec<Period>,
}

pub(crate) struct Period {
    /// Where its two bars start.
    pub starts: [f64; 2],
    /// The heights of what was spent, and of the other way.
    pub heights: [f64; 2],
    pub caption: String,
}

impl Timeline {
    /// Absent for a single day. A long time is shown in periods of several days.
    pub(crate) fn new(days: &BTreeMap<String, Costs>, other: &'static str, cost: fn(&Costs) -> Money) -> Option<Self> {
        let dated: Vec<(Date, _)> = days.iter().filter_map(|(day, costs)| Some((day.parse().ok()?, costs))).collect();
        let [(first, _), .., (last, _)] = dated[..] else { return None };
        let since_first = |day: Date| usize::try_from((day - first).get_days()).unwrap_or_default();
        let length = (since_first(last) + 1).div_ceil(MAX_BARS);
        let mut sums = vec![[Money::default(); 2]; since_first(last) / length + 1];
        for (day, costs) in dated {
            let [spent, otherwise] = &mut sums[since_first(day) / length];
            (*spent, *otherwise) = (*spent + costs.spent, *otherwise + cost(costs));
        }
        let most = sums.iter().flatten().copied().max().filter(|&most| most > Money::default())?;
        let width = 100.0 / float(sums.len() as u64);
        let starts = first.series(i64::try_from(length).ok()?.days());
        let periods = sums.iter().zip(starts).zip(0..).map(|((&[spent, otherwise], start), place)| Period {
            starts: [0.1, 0.5].map(|offset| (float(place) + offset) * width),
            heights: [spent, otherwise].map(|cost| 100.0 * float(cost.micro_dollars()) / float(most.micro_dollars())),
            caption: format!("{start}: {} spent, {} {other}", dollars(spent), dollars(otherwise)),
        });
        Some(Self {
            title: if length == 1 { "Spend by day".to_owned() } else { format!("Spend by {length} days") },
            other,
            first: first.to_string(),
            last: last.to_string(),
            most: dollars(most),
            bar_width: 0.4 * width,
            periods: periods.collect(),
        })
    }
}
