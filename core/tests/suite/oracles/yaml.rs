//! Generates frontmatter, and compares the agent reader with `saphyr-parser` wherever that finds it valid.

use saphyr_parser::{Event, Parser, ScalarStyle};
use tierwise::agents::read_agent;

use super::choices::Choices;

const PIECES: &[&str] = &[
    "Use",
    " it",
    " for tests",
    " ",
    "é",
    "a:b",
    ": ",
    "#",
    " # c",
    "-",
    "- ",
    "'",
    "''",
    "\"",
    "\\\"",
    "\\\\",
    "\\t",
    "\\u00e9",
    "[x]",
    "{y}",
    ",",
    "|",
    ">",
    "*",
    "?",
    "%",
    "@",
    "1",
    "true",
    "\n  ",
    "\n  ",
    "\n\n  ",
    "\n    ",
    "\\\n  ",
];
/// What opens and closes a value in each of YAML's styles.
const STYLES: [(&str, &str); 14] = [
    ("", ""),
    ("Use ", ""),
    ("\n  ", ""),
    ("'", "'"),
    ("\"", "\""),
    ("\"", "\" # c"),
    ("\n  \"", "\""),
    ("|\n  ", ""),
    ("|-\n  ", "\n"),
    ("|2+ # c\n  ", ""),
    (">\n  ", ""),
    (">-\n\n  ", "\n# c"),
    ("&label ", ""),
    ("!!str ", ""),
];
const TOOLS: &[&str] = &[
    "tools: Read, Grep",
    "tools: [Read, \"Grep\"] # c",
    "tools: [\n  Read, # c\n  'Grep',\n  ]",
    "tools:\n  - Read\n  # c\n  - \"Grep\" # c",
    "tools:\n- Read\n\n- Grep",
    "\"tools\" : >\n  Read\n  Grep",
];
const OTHERS: &[&str] = &[
    "",
    "# description: no",
    "color: blue",
    "hooks:\n  Stop:\n    - description: no\n      command: 'a: b'",
    "meta: {description: no, list: [1, 2]}",
    "notes: |\n  description: no",
    "empty:",
];

/// Every header names the tools `Read` and `Grep`.
pub fn header(choices: &mut Choices<'_>) -> String {
    let (open, close) = STYLES[choices.below(STYLES.len())];
    let text: String = (0..=choices.below(7)).map(|_| choices.of(PIECES)).collect();
    let description = format!("description: {open}{text}{close}");
    let mut fields = ["name: helper", &description, choices.of(TOOLS), choices.of(OTHERS)];
    fields.rotate_left(choices.below(4));
    (fields.join("\n") + "\n").replace('\n', choices.of(&["\n", "\n", "\r\n"]))
}

/// Returns whether the header is strict YAML. The host reads more than that, and ends a header at any `---`.
pub fn assert_agreement(header: &str) -> bool {
    let Ok(events) =
        Parser::new_from_str(header).map(|event| Ok(event?.0)).collect::<Result<Vec<_>, saphyr_parser::ScanError>>()
    else {
        return false;
    };
    if header.contains("---") {
        return false;
    }
    // Like the host, the reader trims a description, and takes a written `\n` for a line break.
    let wanted = description(&events).map(|text| text.trim().replace("\\n", "\n")).filter(|text| !text.is_empty());
    let agent = read_agent(&format!("---\n{header}---\nBody")).agent;
    assert_eq!(agent.as_ref().map(|agent| &agent.description), wanted.as_ref(), "{header:?}");
    if let Some(agent) = agent {
        assert_eq!(agent.tools.unwrap_or_default(), ["Read", "Grep"], "{header:?}");
    }
    true
}

/// The top-level description, if it is text.
fn description<'a>(events: &'a [Event<'_>]) -> Option<&'a str> {
    let mut depth = 0;
    let top_level: Vec<_> = (events.iter())
        .filter(|event| {
            let is_at_top = depth == 1;
            match event {
                Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
                Event::MappingEnd | Event::SequenceEnd => depth -= 1,
                _ => {}
            }
            is_at_top
        })
        .collect();
    let pair = top_level.chunks(2).find(|pair| matches!(pair[0], Event::Scalar(key, ..) if key == "description"))?;
    let Event::Scalar(text, style, ..) = pair[1] else { return None };
    let is_typed = matches!(&**text, "~" | "true") || text.parse::<f64>().is_ok();
    (*style != ScalarStyle::Plain || !is_typed).then_some(text)
}
