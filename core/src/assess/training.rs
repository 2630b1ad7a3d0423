//! What the trainer needs, so that features are computed in one place. No part of the stable interface.

use super::features::{self, Label, Sink};
use super::model::{OUTPUTS, Scores, bag_scale};
use super::{Case, Context, Rules};
use crate::Verdict;
use crate::read::Reading;
use crate::read::spelling::letters;

#[derive(Default)]
struct Names {
    facts: Vec<String>,
    words: Vec<String>,
}

fn name(labels: &[Label<'_>]) -> String {
    labels.iter().map(|label| letters(label.text).collect()).collect::<Vec<String>>().join(" ")
}

impl Sink for Names {
    fn fact(&mut self, labels: &[Label<'_>]) {
        self.facts.push(name(labels));
    }

    fn word(&mut self, labels: &[Label<'_>]) {
        self.words.push(name(labels));
    }
}

/// The name of each feature of a prompt, with its value in 256ths.
pub fn features(reading: &Reading<'_>, context: Context<'_>) -> Vec<(String, i32)> {
    let mut names = Names::default();
    features::extract(&Case::new(reading, context), &mut names);
    let scale = bag_scale(names.words.len());
    let words = names.words.into_iter().map(|name| (name, scale));
    names.facts.into_iter().map(|name| (name, 256)).chain(words).collect()
}

/// The verdict that these outputs of the model would lead to.
pub fn assess_with(reading: &Reading<'_>, context: Context<'_>, scores: [i32; OUTPUTS]) -> Verdict {
    Case::new(reading, context).verdict(&Rules::default(), Scores(scores))
}
