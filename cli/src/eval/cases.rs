//! Reads labelled prompts from JSON Lines or CSV.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use tierwise::internal::{Catalogue, without_bom};
use tierwise::{Risk, Rung, Tier};

use crate::words::size_of_work;

const MAX_FILE_BYTES: u64 = 16 << 20;
const LABELS: [&str; 3] = ["model", "tier", "risk"];
/// A record that is put after the last line. The CSV reader takes an unclosed quote to run to the end, and so loses it.
const END: &str = "\0";

/// A prompt, and what the user expects of its route. At least one label is present.
pub(super) struct Case {
    pub line: u64,
    pub prompt: String,
    pub last_reply: Option<String>,
    pub model: Option<Rung>,
    pub tier: Option<Tier>,
    pub risk: Option<Risk>,
}

#[derive(Default)]
pub(super) struct Cases {
    pub labelled: Vec<Case>,
    /// The lines that have a prompt and no label.
    pub unlabelled: Vec<u64>,
    /// The names of the other columns, of which one may be misspelt.
    pub ignored_columns: BTreeSet<String>,
}

pub(super) fn read(path: &Path, catalogue: &Catalogue) -> Result<Cases> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        anyhow!("line {line}: the text is not UTF-8; in a spreadsheet, save it as \"CSV UTF-8\"")
    })?;
    let text = without_bom(text).replace("\r\n", "\n").replace('\r', "\n");

    if let Some(at) = text.find(END) {
        bail!("line {}: there is a NUL character; save the file as UTF-8 text", text[..at].split('\n').count());
    }
    let mut cases = Cases::default();
    let is_named_json = path.extension().is_some_and(|end| end.to_ascii_lowercase().to_string_lossy().contains("json"));
    if is_named_json || text.trim_start().starts_with('{') {
        cases.add_json_lines(&text, catalogue)?;
    } else {
        cases.add_csv(&text, catalogue)?;
    }
    ensure!(!cases.labelled.is_empty(), "no prompt has a `model`, a `tier` or a `risk`");
    Ok(cases)
}

impl Cases {
    fn add_json_lines(&mut self, text: &str, catalogue: &Catalogue) -> Result<()> {
        for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let object: BTreeMap<String, Value> = serde_json::from_str(text).map_err(|error| {
                anyhow!("line {line}, column {}: expected one whole JSON object on each line", error.column())
            })?;
            let cells = object.iter().map(|(name, value)| match value {
                Value::Null => (name.as_str(), String::new()),
                Value::String(text) => (name.as_str(), text.clone()),
                other => (name.as_str(), other.to_string()),
            });
            self.add(line, cells, catalogue).with_context(|| format!("line {line}"))?;
        }
        Ok(())
    }

    fn add_csv(&mut self, text: &str, catalogue: &Catalogue) -> Result<()> {
        let text = format!("{text}\n{END}");
        let mut tables: Vec<_> = b",;\t".iter().filter_map(|&delimiter| from_header(&text, delimiter)).collect();
        tables.sort_by_key(|((line, _), _)| *line);
        let Some(((mut last_line, header), rows)) = tables.into_iter().next() else {
            bail!("no row names a `prompt` column and a `model`, `tier` or `risk`, with commas, semicolons or tabs");
        };
        for (line, row) in rows {
            if &row[0] == END {
                return Ok(());
            }
            last_line = line;
            if row.iter().any(|cell| cell.ends_with(END)) {
                break;
            }
            let has_more_cells = row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
            ensure!(!has_more_cells, "line {line}: more cells than the header has; put the prompt in quotes");
            let cells = header.iter().zip(row.iter().map(str::to_owned));
            self.add(line, cells, catalogue).with_context(|| format!("line {line}"))?;
        }
        bail!("line {last_line}: a quote is never closed")
    }

    fn add<'a>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = (&'a str, String)>,
        catalogue: &Catalogue,
    ) -> Result<()> {
        let mut known = BTreeMap::new();
        for (name, cell) in cells.filter(|(_, cell)| !cell.trim().is_empty()) {
            if let Some(column) = column(name) {
                ensure!(known.insert(column, cell.trim().to_owned()).is_none(), "two columns give the `{column}`");
            } else {
                self.ignored_columns.insert(name.trim().to_owned());
            }
        }
        let is_labelled = LABELS.iter().any(|label| known.contains_key(label));
        match (known.remove("prompt"), is_labelled) {
            (Some(prompt), true) => self.labelled.push(Case {
                line,
                prompt,
                last_reply: known.remove("last_reply"),
                model: known.get("model").map(|name| model(name, catalogue)).transpose().context("model")?,
                tier: known.get("tier").map(|name| tier(name)).transpose().context("tier")?,
                risk: known.get("risk").map(|name| name.parse()).transpose().context("risk")?,
            }),
            (Some(_), false) => self.unlabelled.push(line),
            (None, true) => bail!("there is a label and no `prompt`"),
            (None, false) => {}
        }
        Ok(())
    }
}

type Row = (u64, csv::StringRecord);

/// The header and the rows below it, each with its line, if this delimiter gives a header. A title may stand above it.
fn from_header(text: &str, delimiter: u8) -> Option<(Row, impl Iterator<Item = Row>)> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Rows of any length from valid text in memory cannot fail.
    let mut rows = reader.into_records().map_while(Result::ok).filter_map(move |row| {
        let start = row.position()?;
        // A record's position is before the blank lines above it.
        let blank_lines = text.get(usize::try_from(start.byte()).ok()?..)?.bytes().take_while(|&byte| byte == b'\n');
        Some((start.line() + blank_lines.count() as u64, row))
    });
    let header = rows.find(|(_, row)| {
        let columns: Vec<_> = row.iter().filter_map(column).collect();
        columns.contains(&"prompt") && LABELS.iter().any(|label| columns.contains(label))
    })?;
    Some((header, rows))
}

/// The column that a heading such as "Expected Model" or "last-reply" names.
fn column(heading: &str) -> Option<&'static str> {
    let letters: String = heading.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    match letters.strip_prefix("expected").unwrap_or(&letters) {
        "prompt" => Some("prompt"),
        "lastreply" => Some("last_reply"),
        name => LABELS.into_iter().find(|&label| label == name),
    }
}

fn model(name: &str, catalogue: &Catalogue) -> Result<Rung> {
    catalogue.find(name).map_or_else(|| Ok(name.parse()?), |known| Ok(known.rung))
}

fn tier(name: &str) -> Result<Tier> {
    let is_named = |tier: &Tier| name.eq_ignore_ascii_case(size_of_work(*tier)) || name == &tier.as_str()[1..];
    Tier::ALL.iter().copied().find(is_named).map_or_else(|| Ok(name.parse()?), Ok)
}
