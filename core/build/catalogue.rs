//! Compiles the built-in models into Rust values, since parsing them took a fifth of a hook's work.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    dated: String,
    haiku: String,
    sonnet: String,
    opus: String,
    fable: String,
    models: BTreeMap<String, toml::Table>,
}

pub fn source(text: &str) -> Result<String> {
    let Catalogue { dated, haiku, sonnet, opus, fable, models } = toml::from_str(text)?;
    let mut source = format!("pub(super) const DATED: &str = {dated:?};\n");
    writeln!(source, "pub(super) const IDS: [&str; 4] = {:?};", [&haiku, &sonnet, &opus, &fable])?;
    writeln!(source, "pub(super) const ALL_IDS: &[&str] = &{:?};", models.keys())?;
    let of_rungs = [&haiku, &sonnet, &opus].map(|id| {
        let figures = models.get(id).and_then(|model| model.get("evidence"));
        expression("evidence", figures.ok_or(format!("`{id}` has no evidence"))?)
    });
    let of_rungs = of_rungs.into_iter().collect::<Result<Vec<_>>>()?.join(", ");
    writeln!(source, "pub(super) static EVIDENCE: [ModelEvidence; 3] = [{of_rungs}];")?;
    writeln!(source, "pub(super) fn models() -> [(&'static str, Model); {}] {{ [", models.len())?;
    for (id, model) in &models {
        writeln!(source, "({id:?}, {}),", literal("Model", model)?)?;
    }
    Ok(source + "] }\n")
}

/// A struct with these fields. The compiler then checks their names and types.
fn literal(name: &str, fields: &toml::Table) -> Result<String> {
    let fields = fields.iter().map(|(key, value)| Ok(format!("{key}: {}.into(), ", expression(key, value)?)));
    Ok(format!("{name} {{ {}..Default::default() }}", fields.collect::<Result<String>>()?))
}

fn expression(key: &str, value: &toml::Value) -> Result<String> {
    use toml::Value::{Array, Boolean, Float, Integer, String, Table};
    let variant = |name: &str| {
        name.split('_')
            .flat_map(|word| [word[..1].to_uppercase(), word[1..].to_owned()])
            .collect::<std::string::String>()
    };
    Ok(match (key, value) {
        ("rung", String(word)) => format!("Rung::{}", variant(word)),
        ("efforts" | "effort_levels" | "default_effort", String(word)) => format!("Effort::{}", variant(word)),
        ("refuses", String(word)) => format!("RequestFeature::{}", variant(word)),
        ("auto_mode", String(word)) => format!("AutoMode::{}", variant(word)),
        ("advisor_rank", Integer(rank)) => format!("{rank}_u8"),
        ("aliases", String(alias)) => format!("{alias:?}.to_owned()"),
        ("prices", Table(fields)) => literal("Prices", fields)?,
        ("step", Table(fields)) => literal("PriceStep", fields)?,
        ("dated" | "source", String(text)) => format!("Cow::Borrowed({text:?})"),
        // It is also a constant, so it has no conversions and no defaults.
        ("evidence", Table(fields)) => {
            let fields = fields.iter().map(|(key, value)| Ok(format!("{key}: {}", expression(key, value)?)));
            format!("ModelEvidence {{ {} }}", fields.collect::<Result<Vec<_>>>()?.join(", "))
        }
        ("window" | "max_output" | "above", Integer(tokens)) => format!("{tokens}_u64"),
        (_, Integer(number)) => format!("Decimal::from_millionths({})", number * 1_000_000),
        (_, Float(number)) => format!("Decimal::from_millionths({:.0})", number * 1e6),
        (_, Boolean(flag)) => flag.to_string(),
        (_, Array(items)) => {
            format!("[{}]", items.iter().map(|item| expression(key, item)).collect::<Result<Vec<_>>>()?.join(", "))
        }
        _ => return Err(format!("the catalogue's `{key}` has a value of the wrong type").into()),
    })
}
