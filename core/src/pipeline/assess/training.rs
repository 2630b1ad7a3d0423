//! What the trainer needs, so that features are computed in one place.

use super::features;
use super::model::{OUTPUTS, Scores};
use super::{Case, Context, Rules};
use crate::pipeline::Verdict;
use crate::pipeline::read::Reading;
use crate::pipeline::read::spelling::letters;

/// The name of each feature of a prompt, with its value in 256ths.
pub fn features(reading: &Reading<'_>, context: Context<'_>) -> Vec<(String, i32)> {
    let mut found = Vec::new();
    features::extract(&Case::new(reading, context), &mut |labels, value| {
        let parts: Vec<String> = labels.iter().map(|label| letters(label.text).collect()).collect();
        found.push((parts.join(" "), value));
    });
    found
}

/// The verdict that these outputs of the model would lead to.
pub fn assess_with(reading: &Reading<'_>, context: Context<'_>, scores: [i32; OUTPUTS]) -> Verdict {
    Case::new(reading, context).verdict(&Rules::default(), Scores(scores))
}
