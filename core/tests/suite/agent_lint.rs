//! What the lint reports, and what it leaves alone.

use tierwise::internal::{AgentSource, lint_agents, read_agent};

const SOUND: &str = "Use after editing code. Give it the diff. Returns a list of faults.";

fn file(name: &str, description: &str, fields: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n{fields}\n---\n{body}\n")
}

fn rules(text: &str) -> Vec<String> {
    read_agent(text).problems.iter().map(|problem| format!("{}:{}", problem.rule, problem.line)).collect()
}

fn clashes(files: &[(&str, &str, &str)]) -> Vec<String> {
    let source =
        |&(path, name, text): &(&str, _, _)| AgentSource { path: path.to_owned(), text: file(name, text, "", "") };
    let lint = lint_agents(&files.iter().map(source).collect::<Vec<_>>());
    let between =
        lint.findings.iter().filter(|it| ["name.duplicate", "description.overlap"].contains(&&*it.problem.rule));
    between.map(|finding| format!("{} {}", finding.path, finding.problem.rule)).collect()
}

#[test]
fn a_vague_description_fails_all_three_rules() {
    for description in ["Helps with code review.", "Expert in input validation, output encoding and error reports."] {
        let found = rules(&file("helper", description, "tools: Read", ""));
        assert_eq!(found, ["description.when:3", "description.input:3", "description.output:3"], "{description}");
    }
}

#[test]
fn each_missing_part_is_reported_alone() {
    for (part, rule) in SOUND.split_inclusive(". ").zip(["when", "input", "output"]) {
        let found = rules(&file("helper", &SOUND.replace(part, ""), "tools: Read", ""));
        assert_eq!(found, [format!("description.{rule}:3")]);
    }
}

#[test]
fn a_complete_description_passes_in_any_words() {
    for description in [
        SOUND,
        "Once a migration is drafted, hand it the SQL file and you get back a go or no-go with reasons.",
        "Trigger: a failing build. Input: the CI log. Output: the likely cause.",
        "For flaky tests. Takes a test name and replies with the cause.",
        "Call this before a release with the tag; it reports what changed.",
        "Reach for it if the linter complains. Point it at a folder. The result is a patch.",
        "Best for slow queries. Needs the query and its plan, and comes back with an index to add.",
        "Run on every pull request. Expects a branch name. Writes a summary of the risks.",
        "Whenever docs go stale, tell it which module changed; it answers with the pages to update.",
        "Use for a new module. Takes its path and creates short user guides.",
        "À utiliser pour les requêtes lentes.",
        "テストが失敗したときに使います。ログを渡すと原因を返します。",
    ] {
        assert_eq!(rules(&file("helper", description, "tools: Read", "")), [""; 0], "{description}");
    }
}

#[test]
fn fields_that_do_not_do_what_they_seem_to_are_reported() {
    for (fields, expected) in [
        ("tools: Read\nmodel: sonet", &["model.unknown:5"][..]),
        ("tools: Read\nmodel: my-gateway/large\nvibe: calm\nmode: fast", &[]),
        ("tools: Read\neffort: huge", &["effort.unknown:5"]),
        ("tools: []", &["tools.empty:4"]),
        ("tools: Read\ntools: Grep", &["key.repeated:5"]),
        ("allowed-tools: Read\ndisallowed_tools: Edit", &["key.unknown:4", "key.unknown:5"]),
        ("Context: an example\ntools: Read", &["file.cut:4"]),
        ("color: a --- b\ntools: Read", &["file.cut:4"]),
    ] {
        assert_eq!(rules(&file("helper", SOUND, fields, "")), expected, "{fields}");
    }
    assert_eq!(rules(&file("helper", &format!("{SOUND} See #4."), "", "")), ["file.cut:3"]);
}

#[test]
fn only_a_plain_explorer_is_pointed_at_haiku() {
    let searches = format!("Searches the codebase for usages. {SOUND}");
    let audits = format!("Searches the codebase for vulnerabilities. {SOUND}");
    for (description, fields, expected) in [
        (&searches, "model: opus\ntools: Read, Grep", &["explorer.model:4"][..]),
        (&searches, "tools: Read, Grep", &["explorer.model:1"]),
        (&searches, "model: claude-haiku-4-5\ntools: Read, Grep", &[]),
        (&searches, "model: opus\ntools: Read, Edit", &[]),
        (&audits, "model: opus\ntools: Read, Grep", &[]),
    ] {
        assert_eq!(rules(&file("helper", description, fields, "")), expected, "{description} {fields}");
    }
}

#[test]
fn spawning_is_reported_unless_the_file_means_it() {
    for (name, fields, body, expected) in [
        ("fixer", "tools: Read, Agent", "Fix it.", &["spawn.unintended:4"][..]),
        ("lead", "tools: Read, Agent", "Delegate each part.", &[]),
        ("reviewer", "", "Judge it.", &["spawn.unintended:1"]),
        ("reviewer", "disallowedTools: Agent", "Judge it.", &[]),
        ("fixer", "", "Never spawn other agents.", &["spawn.unintended:1"]),
        ("fixer", "", "Fix it.", &[]),
    ] {
        assert_eq!(rules(&file(name, SOUND, fields, body)), expected, "{name} {fields} {body}");
    }
}

#[test]
fn a_skill_that_the_body_uses_must_be_listed() {
    for (skills, body, expected) in [
        ("", "First:\nUse the `pdf` skill, then use the pdf skill again.", &["skills.unlisted:8"][..]),
        ("", "Follow the house-style skill and load skill `tables`.", &["skills.unlisted:7", "skills.unlisted:7"]),
        ("skills: [docs:pdf]", "Use the pdf skill.", &[]),
        ("", "Use the right skill for the job, with great skill.", &[]),
    ] {
        assert_eq!(rules(&file("helper", SOUND, &format!("tools: Read\n{skills}"), body)), expected, "{body}");
    }
}

#[test]
fn agents_that_could_be_taken_for_each_other_are_reported_once() {
    let files = [
        ("a.md", "reviewer", "Reviews code changes for bugs, style and security problems."),
        ("b.md", "docs", "Writes guides and release notes."),
        ("c.md", "checker", "Reviews pull requests for bugs, security and style."),
    ];
    assert_eq!(clashes(&files), ["c.md description.overlap"]);
}

#[test]
fn one_template_for_two_stacks_is_no_overlap() {
    let files = [
        ("a.md", "rails-expert", "Builds Rails controllers, models, jobs and mailers by convention."),
        ("b.md", "laravel-expert", "Builds Laravel controllers, models, jobs and mailers by convention."),
    ];
    assert_eq!(clashes(&files), [""; 0]);
}

#[test]
fn a_name_clashes_only_within_one_agents_folder() {
    let paths = ["p/agents/a.md", "p/agents/sub-agents/b.md", "home/agents/a.md"];
    assert_eq!(clashes(&paths.map(|path| (path, "twin", SOUND))), ["p/agents/sub-agents/b.md name.duplicate"]);
}
