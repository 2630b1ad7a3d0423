//! Money, time and tokens. All are integers, so that every platform computes the same answer.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

const MILLION: u64 = 1_000_000;

/// A number with six decimal places, such as a price in dollars per million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "f64", into = "f64")]
pub struct Decimal(u64);

impl Decimal {
    /// The number that is this many millionths.
    pub const fn from_millionths(millionths: u64) -> Self {
        Self(millionths)
    }

    /// The number, in millionths.
    #[doc(hidden)]
    pub const fn millionths(self) -> u64 {
        self.0
    }

    /// This number times `count`, rounded down.
    pub(crate) fn times(self, count: u64) -> u64 {
        match self.0.checked_mul(count) {
            Some(product) => product / MILLION,
            None => u64::try_from(u128::from(self.0) * u128::from(count) / u128::from(MILLION)).unwrap_or(u64::MAX),
        }
    }

    /// This number divided by another, which counts as a millionth at least.
    pub(crate) fn over(self, other: Self) -> Self {
        Self(self.0.saturating_mul(MILLION) / other.0.max(1))
    }
}

impl TryFrom<f64> for Decimal {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        whole((number * 1e6).round()).map(Self).ok_or("expected a number from 0 to a million")
    }
}

impl From<Decimal> for f64 {
    #[expect(clippy::cast_precision_loss, reason = "values are far below 2^53")]
    fn from(number: Decimal) -> Self {
        number.0 as Self / 1e6
    }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the range is checked")]
fn whole(number: f64) -> Option<u64> {
    (0.0..=1e12).contains(&number).then_some(number as u64)
}

/// Seconds since the Unix epoch. A fraction is accepted and dropped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "f64")]
pub struct Timestamp(pub u64);

impl Timestamp {
    pub(crate) const fn seconds_since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl TryFrom<f64> for Timestamp {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        whole(seconds).map(Self).ok_or("expected Unix seconds, not milliseconds or a negative number")
    }
}

/// An amount in millionths of a US dollar.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "u64")]
pub struct Money(u64);

impl Money {
    /// The amount in millionths of a dollar.
    pub const fn micro_dollars(self) -> u64 {
        self.0
    }

    /// How far this amount exceeds another; zero if it does not.
    #[must_use]
    pub const fn beyond(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    pub(crate) fn times(self, count: u64) -> Self {
        self.0.saturating_mul(count).into()
    }

    pub(crate) fn scaled(self, factor: Decimal) -> Self {
        factor.times(self.0).into()
    }

    pub(crate) fn percent(self, percent: u32) -> Self {
        (self.0.saturating_mul(percent.into()) / 100).into()
    }

    pub(crate) const fn cents(cents: u64) -> Self {
        Self(cents * 10_000)
    }

    pub(crate) fn dollars(dollars: Decimal) -> Self {
        dollars.0.into()
    }
}

/// Amounts saturate where JavaScript's numbers stop being exact.
impl From<u64> for Money {
    fn from(micro_dollars: u64) -> Self {
        Self(micro_dollars.min((1 << 53) - 1))
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        (self.0 + other.0).into()
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

/// Dollars and cents, rounded.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cents = (self.0 + 5_000) / 10_000;
        f.pad(&format!("${}.{:02}", cents / 100, cents % 100))
    }
}

word_enum! {
    /// How long the prompt cache lives: five minutes on an API key, an hour on a plan.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum CacheTtl {
        /// The default with an API key.
        FiveMinutes = "5m",
        /// The default on a plan, which most users have.
        #[default]
        OneHour = "1h",
    }
}

impl CacheTtl {
    /// The lifetime in seconds.
    pub const fn seconds(self) -> u64 {
        match self {
            Self::FiveMinutes => 300,
            Self::OneHour => 3600,
        }
    }
}

/// The tokens of one model request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Input read from the cache.
    pub cache_read: u64,
    /// Input written to the cache.
    pub cache_write: u64,
    /// Output, thinking included.
    pub output: u64,
}

impl Tokens {
    /// All of the input: the size of the conversation.
    pub const fn context(self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    /// The size of the prefix that the request leaves in the cache.
    pub(crate) const fn cached(self) -> u64 {
        self.cache_read.saturating_add(self.cache_write)
    }

    /// An average request in the middle of a warm conversation of this size.
    pub(crate) const fn typical(context: u64) -> Self {
        Self { input: 0, cache_read: context, cache_write: 1_500, output: 500 }
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal;

    #[test]
    fn a_product_is_exact_until_it_saturates() {
        let times = |count| Decimal::from_millionths(2_500_000).times(count);
        assert_eq!([3, 1 << 60, u64::MAX].map(times), [7, 5 << 59, u64::MAX]);
    }
}
