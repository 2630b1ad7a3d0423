//! Figures in words, for the reports.

use tierwise::{Money, Timestamp};

pub(crate) const SAME_TOKENS: &str =
    "Assumes that every model would use the same tokens and finish the same work; a weaker one may need more, or fail.";

/// A number and its noun, which must take a plain `s`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// So many parts in `scale`, rounded. Absent if the whole is nothing.
pub(super) fn share(part: u64, whole: u64, scale: u64) -> Option<u128> {
    (u128::from(part) * u128::from(scale) + u128::from(whole / 2)).checked_div(whole.into())
}

pub(crate) fn percent(part: u64, whole: u64) -> String {
    share(part, whole, 100).map_or_else(|| "-".to_owned(), |percent| format!("{percent}%"))
}

pub(super) fn ratio(cost: Money, baseline: Money) -> String {
    let hundredths = share(cost.micro_dollars(), baseline.micro_dollars(), 100);
    hundredths.map_or_else(|| "-".to_owned(), |ratio| format!("{}.{:02}x", ratio / 100, ratio % 100))
}

/// How a cost stands to a baseline, such as "$1.50 (30%) less".
pub(crate) fn difference(cost: Money, baseline: Money) -> String {
    let (gap, word) = if cost > baseline { (cost.beyond(baseline), "more") } else { (baseline.beyond(cost), "less") };
    format!("{gap} ({}) {word}", percent(gap.micro_dollars(), baseline.micro_dollars()))
}

/// The day in UTC.
pub(crate) fn day(time: Option<Timestamp>) -> String {
    let time = time.and_then(|time| jiff::Timestamp::from_second(time.0.try_into().ok()?).ok());
    time.map_or_else(|| "undated".to_owned(), |time| time.strftime("%Y-%m-%d").to_string())
}
