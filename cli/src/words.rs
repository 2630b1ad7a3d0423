//! Figures in words, for the reports.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use tierwise::{Money, Tier, Timestamp};

pub(crate) static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

pub(crate) const ESTIMATED_WORK: &str = "Costs on another model or effort are estimates: they scale each request by \
    published measurements of its work, and assume that it would finish the task.";

/// A number and its noun, which must take a plain `s`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// So many parts in `scale`, rounded. Absent if the whole is nothing.
pub(crate) fn share(part: u64, whole: u64, scale: u64) -> Option<u128> {
    (u128::from(part) * u128::from(scale) + u128::from(whole / 2)).checked_div(whole.into())
}

pub(crate) fn percent(part: u64, whole: u64) -> String {
    share(part, whole, 100).map_or_else(|| "-".to_owned(), |percent| format!("{percent}%"))
}

pub(crate) fn ratio(cost: Money, baseline: Money) -> String {
    let hundredths = share(cost.micro_dollars(), baseline.micro_dollars(), 100);
    hundredths.map_or_else(|| "-".to_owned(), |ratio| format!("{}.{:02}x", ratio / 100, ratio % 100))
}

/// A difference in quality, with its sign.
pub(crate) fn points(quality: f64) -> String {
    if quality.abs() < 0.05 { "0.0".to_owned() } else { format!("{quality:+.1}") }
}

/// How a cost stands to a baseline, such as "$1.50 (30%) less".
pub(crate) fn difference(cost: Money, baseline: Money) -> String {
    let (gap, word) = if cost > baseline { (cost.beyond(baseline), "more") } else { (baseline.beyond(cost), "less") };
    format!("{} ({}) {word}", dollars(gap), percent(gap.micro_dollars(), baseline.micro_dollars()))
}

/// The day on this machine's clock.
pub(crate) fn day(time: Option<Timestamp>) -> String {
    let time = time.and_then(|time| jiff::Timestamp::from_second(time.0.try_into().ok()?).ok());
    time.map_or_else(|| "undated".to_owned(), |time| ZONE.to_datetime(time).date().to_string())
}

/// A span of days, or the one day that it lies in.
pub(crate) fn days(first: Option<Timestamp>, last: Option<Timestamp>) -> String {
    let (first, last) = (day(first), day(last));
    if first == last { first } else { format!("{first} to {last}") }
}

/// Dollars and cents, with more places for an amount under a cent.
pub(crate) fn dollars(amount: Money) -> String {
    match amount.micro_dollars() {
        1..100 => "<$0.0001".to_owned(),
        micro_dollars @ 100..9_950 => format!("$0.{:04}", (micro_dollars + 50) / 100),
        _ => amount.to_string(),
    }
}

/// A number with its thousands set off, such as "1,234,567".
pub(crate) fn thousands(number: u64) -> String {
    if number < 1_000 { number.to_string() } else { format!("{},{:03}", thousands(number / 1_000), number % 1_000) }
}

/// Counts and sums are far under the size at which a float loses a unit.
#[expect(clippy::cast_precision_loss, reason = "see above")]
pub(crate) const fn float(number: u64) -> f64 {
    number as f64
}

pub(crate) const fn size_of_work(tier: Tier) -> &'static str {
    match tier {
        Tier::T0 => "quick",
        Tier::T1 => "everyday",
        Tier::T2 => "substantial",
        Tier::T3 => "hard",
        Tier::T4 => "retried",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_nothing_reads_as_no_money() {
        let shown = [0, 99, 100, 4_249, 9_949, 9_950, 1_234_567].map(|amount| dollars(amount.into()));
        assert_eq!(shown, ["$0.00", "<$0.0001", "$0.0001", "$0.0042", "$0.0099", "$0.01", "$1.23"]);
    }
}
