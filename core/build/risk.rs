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
    /// The patterns of each category and level.
    #[serde(flatten)]
    categories: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

pub fn source(rules: &Path, cues: &Lists, vocabulary: &Vocabulary) -> Result<String> {
    let rules: RiskRules = toml::from_str(&fs::read_to_string(rules)?)?;
    let phrases = Phrases::new(cues, vocabulary)?;
    let mut source = format!("pub(super) static CUE_PHRASES: Phrases = {};\n", phrases.source());
    writeln!(
        source,
        "pub(super) static CUE_SETS: &[Cues] = &{:?};\npub(super) static PATTERNS: &[Pattern] = &[",
        phrases.sets
    )?;
    for (category, levels) in &rules.categories {
        for (level, patterns) in levels {
            for pattern in patterns {
                let (category, risk, shape) = (camel_case(category), camel_case(level), shape(pattern, cues)?);
                writeln!(source, "Pattern {{ category: Category::{category}, risk: Risk::{risk}, shape: {shape} }},")?;
            }
        }
    }
    writeln!(source, "];\npub(crate) const NEAR: Cues = {};", mask(&rules.near.join("|"), cues)?)?;
    Ok(source)
}

fn mask(names: &str, cues: &Lists) -> Result<u128> {
    let bit = |name| cues.names().position(|list| list == name).ok_or(format!("no word list is named {name}"));
    names.split('|').try_fold(0, |mask, name| Ok(mask | 1 << bit(name)?))
}

fn shape(pattern: &str, cues: &Lists) -> Result<String> {
    let mask = |names| mask(names, cues);
    Ok(match pattern.split_whitespace().collect::<Vec<_>>()[..] {
        [topic] => format!("Shape::Topic({})", mask(topic)?),
        [action, ">", object] => format!("Shape::Act({}, {})", mask(action)?, mask(object)?),
        [one, "+", other] => format!("Shape::Both({}, {})", mask(one)?, mask(other)?),
        _ => return Err(format!("the risk rule {pattern:?} is not `a`, `a > b` or `a + b`").into()),
    })
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
