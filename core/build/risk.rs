//! Compiles the risk rules, and the phrases of the lists that they name.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::lists::Lists;
use crate::phrases::{ListSet, Phrases};
use crate::vocabulary::Vocabulary;
use crate::{Result, bit_set};

/// The contents of `risk-rules.toml`.
#[derive(Deserialize)]
struct RulesFile {
    near: Vec<String>,
    unless: Vec<String>,
    setting: Setting,
    /// The rules of each category and level.
    #[serde(flatten)]
    categories: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

#[derive(Deserialize)]
struct Setting {
    from: String,
    until: String,
}

struct RiskRule<'a> {
    category: &'a str,
    level: &'a str,
    shape: &'a str,
    first: ListSet,
    second: ListSet,
    unless: ListSet,
}

pub fn source(path: &Path, lists: &Lists, vocabulary: &Vocabulary) -> Result<String> {
    let file: RulesFile = toml::from_str(&fs::read_to_string(path)?)?;
    let rules = rules(&file, lists)?;
    let rules_that = |test: &dyn Fn(&RiskRule<'_>) -> bool| {
        bit_set::source(rules.len(), (0..rules.len()).filter(|&index| test(&rules[index])))
    };
    let phrases = Phrases::new(lists, vocabulary)?;
    let mut source = format!("pub(super) static PHRASES: Phrases = {};\n", phrases.source());
    writeln!(source, "pub(super) const BLOCKS: usize = {};", bit_set::blocks(rules.len()))?;
    writeln!(source, "pub(super) const UNHINTED: RuleSet = {};", rules_that(&|rule| rule.level != "hinted"))?;
    let (from, until) = (named(&file.setting.from, lists)?, named(&file.setting.until, lists)?);
    writeln!(
        source,
        "pub(super) const DOUBTED_IN_SETTING: RuleSet = {};",
        rules_that(&|rule| !rule.unless.is_disjoint(&from))
    )?;

    source += "pub(super) static PATTERNS: &[Pattern] = &[\n";
    for &RiskRule { category, level, shape, .. } in &rules {
        let category = camel_case(category);
        let risk = camel_case(if level == "hinted" { "elevated" } else { level });
        writeln!(source, "Pattern {{ category: Category::{category}, risk: Risk::{risk}, shape: Shape::{shape} }},")?;
    }

    source += "];\npub(super) static RULE_SIDES: &[RuleSides] = &[\n";
    let near = named(&file.near.join("|"), lists)?;
    for set in &phrases.sets {
        writeln!(
            source,
            "RuleSides {{ first: {}, second: {}, doubts: {}, is_near: {}, in_setting: {:?} }},",
            rules_that(&|rule| !rule.first.is_disjoint(set)),
            rules_that(&|rule| !rule.second.is_disjoint(set)),
            rules_that(&|rule| !rule.unless.is_disjoint(set)),
            !near.is_disjoint(set),
            if until.is_disjoint(set) { (!from.is_disjoint(set)).then_some(true) } else { Some(false) }
        )?;
    }
    Ok(source + "];\n")
}

fn rules<'a>(file: &'a RulesFile, lists: &Lists) -> Result<Vec<RiskRule<'a>>> {
    let always = file.unless.join("|");
    let mut rules = Vec::new();
    for (category, levels) in &file.categories {
        for (level, texts) in levels {
            for text in texts {
                let (pattern, unless) = text.split_once(" unless ").unwrap_or((text, &always));
                let (shape, first, second) = parse(pattern)?;
                let unless = &named(unless, lists)? | &named(&always, lists)?;
                let (first, second) = (named(first, lists)?, named(second, lists)?);
                rules.push(RiskRule { category, level, shape, first, second, unless });
            }
        }
    }
    Ok(rules)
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

/// The lists that `a|b` names.
fn named(names: &str, lists: &Lists) -> Result<ListSet> {
    let find = |name| lists.names().position(|list| list == name).ok_or(format!("no word list is named {name}"));
    names.split('|').map(|name| Ok(find(name)?)).collect()
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
