//! Compiles the risk rules, and the phrases of the lists that they name.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Result;
use crate::lists::Lists;
use crate::phrases::Phrases;
use crate::vocabulary::Vocabulary;

#[derive(Deserialize)]
struct RiskRules {
    near: Vec<String>,
    unless: Vec<String>,
    /// The patterns of each category and level.
    #[serde(flatten)]
    categories: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

pub fn source(rules: &Path, cues: &Lists, vocabulary: &Vocabulary) -> Result<String> {
    let rules: RiskRules = toml::from_str(&fs::read_to_string(rules)?)?;
    let phrases = Phrases::new(cues, vocabulary)?;
    let mut source = format!("pub(super) static PHRASES: Phrases = {};\n", phrases.source());
    let (mut firsts, mut seconds, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    let mut hints = Vec::new();
    let always = rules.unless.join("|");
    source += "pub(super) static PATTERNS: &[Pattern] = &[\n";
    for (category, levels) in &rules.categories {
        for (level, pattern) in levels.iter().flat_map(|(level, all)| all.iter().map(move |one| (level, one))) {
            let (pattern, unless) = pattern.split_once(" unless ").unwrap_or((pattern, &always));
            doubts.push(mask(unless, cues)? | mask(&always, cues)?);
            let (shape, first, second) = parse(pattern)?;
            firsts.push(mask(first, cues)?);
            seconds.push(mask(second, cues)?);
            let is_hint = level == "hinted";
            hints.push(is_hint);
            let (category, risk) = (camel_case(category), camel_case(if is_hint { "elevated" } else { level }));
            writeln!(
                source,
                "Pattern {{ category: Category::{category}, risk: Risk::{risk}, shape: Shape::{shape} }},"
            )?;
        }
    }
    if firsts.len() > u128::BITS as usize {
        return Err("there are more than 128 risk rules".into());
    }
    let hints = hints.iter().rev().fold(0, |bits, &is_hint| bits << 1 | u128::from(is_hint));
    writeln!(source, "];\npub(super) const HINTS: u128 = {hints};")?;
    source += "pub(super) static CUES: &[Cues] = &[\n";
    let near = mask(&rules.near.join("|"), cues)?;
    for set in &phrases.sets {
        let met = |sides: &[u128]| sides.iter().rev().fold(0, |bits, side| bits << 1 | u128::from(side & set != 0));
        writeln!(
            source,
            "Cues {{ first: {}, second: {}, doubts: {}, is_near: {} }},",
            met(&firsts),
            met(&seconds),
            met(&doubts),
            set & near != 0
        )?;
    }
    Ok(source + "];\n")
}

/// The shape of a pattern, and the lists on each of its sides.
fn parse(pattern: &str) -> Result<(&str, &str, &str)> {
    match pattern.split_whitespace().collect::<Vec<_>>()[..] {
        [topic] => Ok(("Topic", topic, topic)),
        [action, ">", object] => Ok(("Act", action, object)),
        [one, "+", other] => Ok(("Both", one, other)),
        _ => Err(format!("the risk rule {pattern:?} is not `a`, `a > b` or `a + b`").into()),
    }
}

fn mask(names: &str, cues: &Lists) -> Result<u128> {
    let bit = |name| cues.names().position(|list| list == name).ok_or(format!("no word list is named {name}"));
    names.split('|').try_fold(0, |mask, name| Ok(mask | 1 << bit(name)?))
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
