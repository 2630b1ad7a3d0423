//! Agent files read as Claude Code reads them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tierwise::Effort;
use tierwise::internal::{Agent, MAX_FILE_BYTES, read_agent};

fn parse(fields: &str) -> Result<Agent, (String, usize)> {
    let text = format!("---\nname: helper\n{fields}\n---\nThe body.\n");
    Agent::parse(&text, None).map_err(|problem| (problem.rule.into_owned(), problem.line))
}

#[test]
fn descriptions_load_as_the_host_loads_them() {
    for (fields, description) in [
        ("description: Use when: a test fails", "Use when: a test fails"),
        ("description: [beta] helper", "[beta] helper"),
        ("description: **Bold** helper", "**Bold** helper"),
        ("description: \"Fast\" helper: yes", "\"Fast\" helper: yes"),
        ("description: one\\ntwo", "one\ntwo"),
        ("description: Fix issue #1 now", "Fix issue"),
        ("description: Fix issue #1 now\ncolor: a: b", "Fix issue #1 now"),
        ("description: Writes C#", "Writes C#"),
        ("description: when:\u{a0}see\u{a0}#1", "when:\u{a0}see\u{a0}#1"),
        ("description: one --- two", "one"),
        ("description: one\n  two\n\n  three", "one two\nthree"),
        ("description:\n  one\n  two", "one two"),
        ("description: one\nContext: two", "one"),
        ("description: 'it''s fine' # a comment", "it's fine"),
        ("description: \"a \\\"b\\\" \\u00e9\n  c\"", "a \"b\" é c"),
        ("description: >-\n  a: b\n  c\n\n  d\nmodel: haiku", "a: b c\nd"),
        ("description: |\n  a\n    # b\n # a comment", "a\n  # b"),
        ("description: \"a \\ud83d\\ude00\"", "a 😀"),
        ("description: Fix issue #1\ntools:\n\t- Read", "Fix issue #1"),
        ("description: x\nhooks:\n  a: &same 1\nmeta:\n  b: *same", "x"),
        ("description: first\ndescription: last", "last"),
        ("# a comment\n\"description\" :\tyes\nhooks:\n  Stop:\n    - matcher: a", "yes"),
    ] {
        assert_eq!(parse(fields).map(|agent| agent.description).as_deref(), Ok(description), "{fields}");
    }
}

#[test]
fn fields_that_make_the_host_skip_the_file_are_named_with_their_line() {
    for (fields, rule, line) in [
        ("description: one\ntwo", "file.yaml", 4),
        ("description: \"Fast\" helper", "file.yaml", 3),
        ("description: 'it's bad'", "file.yaml", 3),
        ("description: \"a \\d\"", "file.yaml", 3),
        ("description: Examples:", "file.yaml", 3),
        ("description: one: two\n  three", "file.yaml", 3),
        ("description:helper", "file.yaml", 3),
        ("description: |\n\tone", "file.yaml", 3),
        ("description: >\n  sound\ncolor: a: b", "file.yaml", 5),
        ("color: a: b\ndescription: 'it's bad'\nmodel: haiku", "file.yaml", 4),
        ("description: one: two\n\n<example>", "file.yaml", 5),
        ("description: x\nhooks:\n  a: b: c", "file.yaml", 4),
        ("description: x\ntools:\n  - Read\n - Grep", "file.yaml", 4),
        ("description: [a, b]", "description.missing", 3),
        ("description: 12", "description.missing", 3),
        ("description: \"\"", "description.missing", 3),
        ("Description: helper", "description.missing", 3),
        ("model: haiku", "description.missing", 1),
        ("description: x\nname: a:b", "name.invalid", 4),
        ("description: x\nname:", "name.missing", 4),
    ] {
        assert_eq!(parse(fields), Err((rule.to_owned(), line)), "{fields}");
    }
}

#[test]
fn the_frontmatter_must_open_the_file_and_be_closed() {
    for text in ["", "Prose.", "\n---\nname: a\ndescription: b\n---\n", "---\nname: a\ndescription: b\n"] {
        let file = read_agent(text);
        assert_eq!((file.agent, &*file.problems[0].rule), (None, "file.frontmatter"), "{text:?}");
    }
    assert_eq!(read_agent(&"x".repeat(MAX_FILE_BYTES + 1)).problems[0].rule, "file.size");
}

#[test]
fn aliases_and_deep_nesting_cost_no_more_than_their_text() {
    let doubled: Vec<_> = (0..100).map(|n| format!("  - &a{} [*a{n}, *a{n}]", n + 1)).collect();
    let bomb = format!("  - &a0 x\n{}", doubled.join("\n"));
    for nested in [bomb, format!("  {}x", "- ".repeat(100_000))] {
        assert_eq!(parse(&format!("meta:\n{nested}\ndescription: x")).unwrap().description, "x");
    }
    let brackets = format!("description: x\nmeta:\n  {}{}", "[".repeat(256), "]".repeat(256));
    assert_eq!(parse(&brackets), Err(("file.yaml".to_owned(), 4)));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "---\nname: helper\ndescription: Use when: it breaks\ntools:\n  - Read\n  - Grep\neffort: high\n---\n";
    let expected = read_agent(clean);
    assert_eq!(expected.agent.as_ref().unwrap().effort, Some(Effort::High));
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "  \n"),
        clean.replace("  ", "\t"),
        clean.trim_end().to_owned(),
    ];
    for variant in variants {
        assert_eq!(read_agent(&variant), expected, "{variant:?}");
    }
}

#[test]
fn tools_may_be_written_in_any_of_the_usual_ways() {
    let forms = [
        " Read, Bash(git diff:*)",
        " Read Bash(git diff:*)",
        " [Read,\n  'Bash(git diff:*)']",
        " [\n  Read,\n  Bash(git diff:*)\n]",
        " [Read, Bash(git diff:*)] # a comment\ncolor: a: b",
        "\n- Read\n- Bash(git diff:*)",
    ];
    for form in forms {
        let agent = parse(&format!("description: x\ntools:{form}")).unwrap();
        assert_eq!(agent.tools.unwrap(), ["Read", "Bash(git diff:*)"], "{form}");
    }
}

#[test]
fn tools_decide_whether_an_agent_can_spawn_or_edit() {
    for (fields, can_spawn, is_read_only) in [
        ("", true, false),
        ("tools: *", true, false),
        ("tools: []", false, true),
        ("tools: Read, Bash", false, true),
        ("tools: Edit, Task", true, false),
        ("tools: Agent(a, b)", true, true),
        ("disallowedTools: Agent", false, false),
        ("disallowedTools: Agent(a), Edit, Write", true, true),
    ] {
        let agent = parse(&format!("description: x\n{fields}")).unwrap();
        assert_eq!((agent.can_spawn(), agent.is_read_only()), (can_spawn, is_read_only), "{fields}");
    }
}

#[test]
fn an_agent_survives_json_and_needs_only_a_name_and_a_description() {
    let agent = parse("description: x\nmodel: inherit\neffort: low\ndisallowedTools: Agent\nskills: pdf").unwrap();
    assert_eq!(serde_json::from_value::<Agent>(serde_json::to_value(&agent).unwrap()).unwrap(), agent);
    let bare: Agent = serde_json::from_str(r#"{"name": "a", "description": "b", "model": null}"#).unwrap();
    assert_eq!(bare, Agent::new("a", "b"));
}

const PIECES: &[&str] = &[
    "description:",
    "tools:",
    "model: ",
    " ",
    "\n",
    "\n  ",
    "\r",
    "\t",
    "\"",
    "'",
    "\\",
    "#",
    "|",
    ">",
    "[",
    "]",
    "-",
    "---",
    ":",
    "é",
    "漢",
    "\u{a0}",
    "\u{1b}",
    "word",
    "use the `x` skill",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_an_agent_or_a_printable_reason(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24)) {
        let text = format!("---\nname: a\ndescription: b{}\n---\n", pieces.concat());
        let file = read_agent(&text);
        prop_assert!(file.agent.is_some() || file.problems.len() == 1);
        for problem in file.problems {
            prop_assert!((1..=text.lines().count()).contains(&problem.line));
            prop_assert!(!(problem.message + &problem.fix).contains(char::is_control));
        }
    }
}
