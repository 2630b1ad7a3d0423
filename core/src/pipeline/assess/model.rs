//! The trained model: logistic regression in integers, with the weights of `data/model/weights.tsv`.

use super::Case;
use super::features::{self, FULL};
pub(super) use crate::pipeline::Odds;
use crate::pipeline::read::spelling::{EMPTY, mix};
use crate::pipeline::read::table::Table;

/// Quick, everyday and large work; a complaint; a follow-up.
pub const OUTPUTS: usize = 5;

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{OUTPUTS, Table};
    include!(concat!(env!("OUT_DIR"), "/model.rs"));
}

/// Logits to base 2, in 256ths.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scores(pub(super) [i32; OUTPUTS]);

impl From<Scores> for Odds {
    fn from(Scores([quick, everyday, large, complaint, follow_up]): Scores) -> Self {
        let [quick, everyday, large] = softmax([quick, everyday, large]);
        Self { quick, everyday, large, complaint: softmax([complaint, 0])[0], follow_up: softmax([follow_up, 0])[0] }
    }
}

fn softmax<const N: usize>(logits: [i32; N]) -> [u32; N] {
    let top = logits.into_iter().fold(i32::MIN, i32::max);
    let shares = logits.map(|logit| halvings(top.abs_diff(logit)));
    let total: u32 = shares.iter().sum();
    shares.map(|share| (share * 100 + total / 2) / total)
}

/// 65,536 halved `steps / 256` times. A parabola gives the fraction to within 0.4%, the same on every platform.
fn halvings(steps: u32) -> u32 {
    let fraction = steps % 256;
    (65_536 - 172 * fraction + 44 * fraction * fraction / 256).checked_shr(steps / 256).unwrap_or(0)
}

pub(super) fn score(case: &Case<'_>) -> Scores {
    let mut sums = [0; OUTPUTS];
    features::extract(case, &mut |labels, value| {
        let key = labels.iter().fold(EMPTY, |key, label| mix(key, label.hash.into()));
        if let Some(row) = compiled::FEATURES.get(key) {
            for (sum, weight) in sums.iter_mut().zip(compiled::WEIGHTS[usize::from(row)]) {
                *sum += i32::from(weight) * value;
            }
        }
    });
    Scores(sums.map(|sum| sum / FULL))
}

#[cfg(test)]
mod tests {
    use super::softmax;

    #[test]
    fn softmax_agrees_with_powers_of_two() {
        assert_eq!(softmax([512, 256, 256]), [50, 25, 25]);
        assert_eq!(softmax([128, 0]), [59, 41]);
        assert_eq!(softmax([i32::MAX, i32::MIN]), [100, 0]);
    }
}
