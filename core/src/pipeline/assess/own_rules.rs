//! What the user's `[[rules]]` and critical words make of a whole prompt.

use std::collections::BTreeMap;

use super::risk::is_negated;
use super::rules::Meaning;
use super::size::Size;
use super::{Case, Rules};
use crate::base::{Kind, Reason, Risk, Rule};
use crate::config::WordRule;
use crate::pipeline::Sizes;
use crate::pipeline::verdict::OwnFindings;

/// Finds the user's phrases, and gives the size that their rules ask for. With `may_lower` off, a rule only raises.
pub(super) fn apply(
    case: &Case<'_>,
    rules: &Rules,
    size: &mut Size,
    may_lower: bool,
    reasons: &mut Vec<Reason>,
) -> OwnFindings {
    let own = &case.reading.own;
    let mut findings = OwnFindings::default();
    // The first words that meet each rule, by its place in the configuration.
    let mut met = BTreeMap::new();
    for sentence in own.sentences() {
        for phrase in rules.find(own, sentence.tokens) {
            let words = own.between(sentence.tokens[phrase.at.start], sentence.tokens[phrase.at.end - 1]);
            match phrase.meaning {
                Meaning::Risky { risk: Risk::Critical, .. } => {
                    findings.critical_word.get_or_insert_with(|| words.to_owned());
                }
                Meaning::Risky { .. } | Meaning::Ignored => {}
                _ if is_negated(sentence.tokens, &phrase.at) => {}
                Meaning::Rule(index) => {
                    met.entry(index).or_insert(words);
                }
            }
        }
    }

    let met = met.iter().map(|(&index, &words)| (&rules.rule_list[index], words));
    for (rule, words) in met.clone().filter(|(rule, _)| rule.points != 0) {
        findings.points = findings.points.saturating_add(rule.points);
        findings.point_words.push(words.to_owned());
    }
    // Where rules disagree, the highest tier wins, and among equals the last.
    let sizing = met.filter(|(rule, _)| rule.tier.is_some() || rule.kind.is_some()).max_by_key(|(rule, _)| rule.tier);
    if let Some((rule, words)) = sizing {
        let text = if may_lower || raises(rule, *size) {
            findings.unruled = Some((size.kind, size.tier));
            findings.settled.tier = rule.tier;
            findings.settled.kind = rule.kind.filter(|&kind| may_lower || !is_light(kind));
            size.tier = findings.settled.tier.unwrap_or(size.tier);
            size.kind = findings.settled.kind.unwrap_or(size.kind);
            size.sure |= rule.tier.is_some();
            size.odds = rule.tier.map_or(size.odds, Sizes::of);
            "a rule of the configuration sizes this work"
        } else {
            "a rule of the configuration is set aside, since none lowers risky or failing work"
        };
        reasons.push(Reason::new(Rule::VerdictOwn, text).quoting([words]));
    }
    findings
}

fn raises(rule: &WordRule, size: Size) -> bool {
    match rule.tier {
        Some(tier) => tier > size.tier,
        None => rule.kind.is_some_and(|kind| !is_light(kind)),
    }
}

/// Work of these kinds is spared a floor's effort.
fn is_light(kind: Kind) -> bool {
    kind.is_talk() || kind == Kind::Routine
}
