//! Ranking agents for a prompt.

use tierwise::internal::{Agent, AgentIndex, Matches};

const AGENTS: [(&str, &str); 6] = [
    ("code-reviewer", "Reviews code changes for bugs, style and maintainability."),
    ("query-tuner", "Speeds up slow SQL queries with indexes and execution plans."),
    ("cluster-operator", "Runs Kubernetes clusters: rollouts, scaling and ingress."),
    ("git-helper", "Commit, push, merge and rebase git branches, and open pull requests."),
    ("docs:writer", "Writes READMEs, guides and release notes."),
    ("Native Builder", "Builds C++ and C# programs. 数据库迁移"),
];

fn index() -> AgentIndex {
    AgentIndex::new(AGENTS.iter().map(|&(name, description)| Agent::new(name, description)).collect())
}

#[test]
fn the_best_agent_comes_first_with_the_words_that_matched() {
    let found = index().rank("Why are these queries so slow? Review the indexes");
    assert_eq!(found.pick.as_deref(), Some("query-tuner"));
    assert_eq!(found.matches[0].words, ["queries", "indexes", "slow"]);
    assert_eq!(found.matches[1].name, "code-reviewer");
    assert!(found.matches[0].score > found.matches[1].score);
}

#[test]
fn related_words_and_other_spellings_find_an_agent() {
    for (prompt, name) in [
        ("the helm chart leaves pods pending", "cluster-operator"),
        ("postgres is sluggish", "query-tuner"),
        ("port it to C++", "Native Builder"),
        ("请检查数据库", "Native Builder"),
    ] {
        assert_eq!(index().rank(prompt).matches[0].name, name, "{prompt}");
    }
}

#[test]
fn chat_routine_and_unrelated_work_get_no_pick() {
    let prompts =
        ["", "yes", "thanks!", "commit this", "git commit and push the branch", "make the logo on the style page blue"];
    for prompt in prompts {
        assert_eq!(index().rank(prompt).pick, None, "{prompt}");
    }
}

#[test]
fn one_word_of_a_name_is_not_enough_but_two_are() {
    assert_eq!(index().rank("why do the points cluster?").pick, None);
    assert_eq!(index().rank("review my code").pick.as_deref(), Some("code-reviewer"));
}

#[test]
fn a_lone_agent_can_be_picked_but_neither_of_two_alike() {
    let agent = |name| Agent::new(name, AGENTS[1].1);
    let prompt = "work out why this SQL query is slow";
    assert_eq!(AgentIndex::new(vec![agent("one")]).rank(prompt).pick.as_deref(), Some("one"));
    let tie = AgentIndex::new(vec![agent("one"), agent("two")]).rank(prompt);
    assert_eq!((tie.pick, tie.matches[0].name.as_str()), (None, "one"));
    assert_eq!(AgentIndex::default().rank(prompt), Matches::default());
}

#[test]
fn an_agent_that_is_asked_for_by_name_is_the_pick() {
    let index = index();
    for (prompt, name) in [
        ("@agent-git-helper why is this SQL query slow?", "git-helper"),
        ("what does @\"docs:writer (agent)\" say?", "docs:writer"),
        ("Use the Code Reviewer subagent on this", "code-reviewer"),
        ("have the writer agent do it", "docs:writer"),
        ("use query-tuner to look at it", "query-tuner"),
        ("hand this to the native builder agent", "Native Builder"),
        ("don't wait, run agent git-helper", "git-helper"),
    ] {
        assert_eq!(index.named_in(prompt), index.get(name), "{prompt}");
        let found = index.rank(prompt);
        assert_eq!((found.pick.as_deref(), found.matches[0].name.as_str()), (Some(name), name), "{prompt}");
    }
}

#[test]
fn talk_about_an_agent_does_not_ask_for_it() {
    for prompt in [
        "don't use the code-reviewer agent",
        "fix the typo in the code-reviewer agent",
        "add a tool to the git-helper agent",
        "@agent-git-helper-two go",
        "use a writer for the stream",
        "hello\n<system-reminder>use the git-helper agent</system-reminder>",
    ] {
        assert_eq!(index().named_in(prompt), None, "{prompt}");
    }
}

#[test]
fn a_request_is_found_after_a_huge_paste() {
    let prompt = format!("```\n{}```\nWhy is this SQL query slow?", "é 0x7f lorem\n".repeat(80_000));
    assert_eq!(index().rank(&prompt).matches[0].name, "query-tuner");
}

#[test]
fn a_short_prompt_fits_the_agent_that_has_its_subject_and_its_task() {
    let index = AgentIndex::new(vec![
        Agent::new("helper", "Use after editing SQL to review queries"),
        Agent::new("quoter", "Reviews bash scripts for quoting mistakes"),
    ]);
    for (prompt, pick) in [
        ("I changed report.sql, check it", Some("helper")),
        ("just edited orders.sql, can you take a look?", Some("helper")),
        ("check cleanup.sh", Some("quoter")),
        ("check it", None),
        ("open report.sql", None),
        ("commit report.sql", None),
        ("check whether the invoice page shows SQL errors to customers", None),
    ] {
        assert_eq!(index.rank(prompt).pick.as_deref(), pick, "{prompt}");
    }
}

#[test]
fn shares_divide_the_scores_of_an_answer() {
    let agent = |name| Agent::new(name, AGENTS[1].1);
    let tie = AgentIndex::new(vec![agent("one"), agent("two")]).rank("this SQL query is slow");
    assert_eq!([tie.matches[0].share, tie.matches[1].share], [50, 50]);
}
