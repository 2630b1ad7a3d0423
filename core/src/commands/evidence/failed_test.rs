//! How test runners name a test that failed.

use crate::commands::shell::table;

pub(super) fn name(text: &str) -> Option<String> {
    let after = |prefix: &str| text.strip_prefix(prefix).map(str::trim_start);
    let before = |text: &'_ str, mark: &str| text.split(mark).next().unwrap_or_default().to_owned();
    let name = if let Some(name) = after("test ").and_then(|rest| rest.strip_suffix(" ... FAILED")) {
        before(name, " (line ")
    } else if let Some(name) = after("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
        before(name, " (line ")
    } else if let Some(rest) = after("FAILED ").or(after("ERROR ")).filter(|rest| before(rest, " ").contains(".py")) {
        before(rest, " - ")
    } else if let Some(rest) = after("FAIL [") {
        rest.rsplit(' ').next()?.to_owned()
    } else if let Some(rest) = after("FAIL ").filter(|rest| rest.contains(" > ")) {
        rest.to_owned()
    } else if let Some(rest) = after("FAIL: ").or(after("ERROR: ").filter(|rest| rest.starts_with("test"))) {
        rest.to_owned()
    } else if let Some(rest) = after("not ok ").filter(|rest| !rest.contains("# TODO")) {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-').to_owned()
    } else if let Some(rest) = after("● ").filter(|rest| !table::fits("Console|Validation*|Deprecation*", rest)) {
        rest.to_owned()
    } else if let Some(rest) =
        after("✖ ").filter(|rest| rest.ends_with("ms)")).or(after("--- FAIL: ")).or(after("(fail) "))
    {
        without_duration(rest).to_owned()
    } else if let Some(rest) = after("[ERROR] ").filter(|rest| rest.contains("<<< ") && !rest.starts_with("Tests run"))
    {
        before(rest, " ")
    } else if let Some(rest) = after("rspec ./") {
        rest.split_once(" # ")?.1.to_owned()
    } else {
        let (name, _) = text.split_once(" FAILED").filter(|(name, _)| name.contains("::") || name.contains(" > "))?;
        name.to_owned()
    };
    (!name.is_empty()).then_some(name)
}

/// `1) adds up`, as Mocha and Playwright number failures, or Biome's `cart.js:3:1 lint/rule ━━━`.
pub(super) fn candidate(text: &str) -> Option<String> {
    let (first, rest) = text.split_once(' ')?;
    if first.strip_suffix(')').is_some_and(|number| number.parse::<u16>().is_ok()) {
        return Some(rest.trim_end_matches(['─', ' ']).to_owned());
    }
    let (file, _) = first.split_once(':').filter(|_| rest.ends_with('━'))?;
    Some(format!("{file}: {}", rest.split(' ').next()?))
}

fn without_duration(text: &str) -> &str {
    let timed = text.rsplit_once(' ').filter(|(_, last)| last.starts_with(['(', '[']) && table::fits("*s)|*s]", last));
    timed.map_or(text, |(name, _)| name)
}
