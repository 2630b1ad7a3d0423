//! Chances, in whole percent: of each size of work, and of risk.

use serde::{Deserialize, Serialize};

use crate::base::Tier;

/// The `risk_chance` of a plain order.
pub(crate) const CERTAIN: u32 = 100;
/// That of words which imply a critical risk, and of an edit in the very area that was suspected.
pub(crate) const LIKELY: u32 = 50;
/// That of words which may mean a critical risk. From here on, the work counts as a suspected risk.
pub(crate) const SUSPECTED: u32 = 10;

/// The chance that either of two independent signs is right, in percent. It is certain only if one of them is.
pub(crate) fn either(one: u32, other: u32) -> u32 {
    CERTAIN - (CERTAIN.saturating_sub(one) * CERTAIN.saturating_sub(other)).div_ceil(CERTAIN)
}

/// How likely each outcome is, in percent. The three sizes add up to 100, give or take rounding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Odds {
    /// The work is quick.
    pub quick: u32,
    /// It is everyday work.
    pub everyday: u32,
    /// It is large.
    pub large: u32,
    /// The prompt complains of the last work.
    pub complaint: u32,
    /// It follows up on the last work.
    pub follow_up: u32,
}

/// How likely the work is to be of each size, in percent: T0, T1, T2, and T3 or above.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sizes(pub [u8; 4]);

impl Sizes {
    /// Work that is certain to be of this size.
    pub(crate) const fn of(tier: Tier) -> Self {
        Self(match tier {
            Tier::T0 => [100, 0, 0, 0],
            Tier::T1 => [0, 100, 0, 0],
            Tier::T2 => [0, 0, 100, 0],
            Tier::T3 | Tier::T4 => [0, 0, 0, 100],
        })
    }

    /// These odds, moved by a share of the way toward one size.
    #[must_use]
    pub(crate) fn toward(self, tier: Tier, percent: u32) -> Self {
        let certain = Self::of(tier).0;
        let mix = |at: usize| (u32::from(self.0[at]) * (100 - percent) + u32::from(certain[at]) * percent + 50) / 100;
        Self::from_percents(std::array::from_fn(mix))
    }

    /// The same odds for work that is not quick, however it looks.
    #[must_use]
    pub(crate) const fn without_quick(self) -> Self {
        let [quick, everyday, substantial, hard] = self.0;
        Self([0, everyday.saturating_add(quick), substantial, hard])
    }

    /// The chance that it is substantial or hard.
    pub(crate) const fn large(self) -> u8 {
        self.0[2].saturating_add(self.0[3])
    }

    fn from_percents(percents: [u32; 4]) -> Self {
        Self(percents.map(|percent| u8::try_from(percent).unwrap_or(100)))
    }
}

impl From<Odds> for Sizes {
    /// In real sessions, about one large turn in seven is hard.
    fn from(Odds { quick, everyday, large, .. }: Odds) -> Self {
        Self::from_percents([quick, everyday, large - large / 7, large / 7])
    }
}
