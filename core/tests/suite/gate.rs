//! What "verified" means, and when the gate keeps quiet.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{PASSED, WireSession, action, actions, failed, rules, seeded};

fn edited() -> WireSession {
    let mut session = WireSession::editing("");
    session.edit("src/list.rs", "x");
    session
}

fn status_after_failure(failing: &str, passing: &str) -> Value {
    // A file of no language is seen by every check.
    let mut session = WireSession::editing("");
    session.edit("web/limits.json", "x");
    assert_eq!(session.run(failing, "no good", true)["status"], "failing", "{failing}");
    session.edit("web/limits.json", "y");
    session.run(passing, "", false)["status"].clone()
}

#[test]
fn a_failure_is_cleared_by_the_same_check_or_a_wider_one() {
    let pairs = [
        ("cargo test", "RUST_LOG=1 cargo test -q -- --nocapture"),
        ("cargo test -p cart totals::empty", "cargo test -p cart totals"),
        ("cargo test --lib", "cargo nextest run --workspace"),
        ("cargo build", "cargo test"),
        ("cargo fmt --check && cargo clippy", "cargo clippy && cargo fmt --all --check"),
        ("pytest tests/test_a.py::test_b", "uv run pytest -n 4 --tb short tests/"),
        ("pytest -k cart", "make test"),
        ("go test ./cart -run TestA", "go test -count=1 -race ./..."),
        ("cd web && npx vitest run a.test.ts", "cd web && pnpm test"),
        ("npm run typecheck", "npx tsc --noEmit"),
        ("npm run test:unit", "npm test"),
        ("golangci-lint run", "mise run ci"),
        ("./gradlew test --tests CartTest", "./gradlew check"),
    ];
    for (failing, passing) in pairs {
        assert_eq!(status_after_failure(failing, passing), "verified", "{failing}, then {passing}");
    }
}

#[test]
fn a_failure_outlasts_a_narrower_check_or_one_of_another_sort() {
    let pairs = [
        ("cargo test", "cargo clippy"),
        ("cargo test", "cargo test totals"),
        ("cargo test", "cargo test --no-run"),
        ("cargo test", "cargo test -- --skip totals"),
        ("cargo test -p cart", "cargo test -p tax"),
        ("cargo test --workspace", "cargo test"),
        ("cargo clippy -- -D warnings", "cargo clippy"),
        ("pytest", "pytest tests/test_a.py"),
        ("pytest", "pytest -m 'not slow'"),
        ("pytest", "npm test"),
        ("go test ./...", "go test ."),
        ("npm test", "npm test -- cart"),
        ("npm test", "npm run lint"),
        ("npm run test:e2e", "npm test"),
        ("cd api && npm test", "cd web && npm test"),
        ("mypy .", "ruff check ."),
        ("make lint test", "make lint"),
        ("mvn verify", "mvn verify -DskipTests"),
    ];
    for (failing, passing) in pairs {
        assert_eq!(status_after_failure(failing, passing), "unverified", "{failing}, then {passing}");
    }
}

#[test]
fn a_check_of_layout_verifies_nothing() {
    assert_eq!(edited().run("cargo fmt --check", "", false)["status"], "unverified");
}

#[test]
fn a_send_back_names_the_broken_check_and_tells_the_user() {
    let mut session = edited();
    session.fail("a");
    session.edit("src/list.rs", "y");
    session.run("cargo build", "", false);
    let answer = session.stop();
    assert_eq!(actions(&answer), ["send_back", "notify"]);
    for kind in ["notify", "send_back"] {
        assert!(action(&answer, kind)["message"].as_str().unwrap().contains("cargo test"));
    }
}

#[test]
fn only_a_revert_of_all_the_tasks_files_excuses_a_failure() {
    let expected = [
        ("git stash -u", true),
        ("git stash push -m wip -- src", true),
        ("git restore src/list.rs; git checkout -- src/cart.rs", true),
        ("git checkout main -- .", true),
        ("git restore src/list.rs", false),
        ("git checkout -- Cargo.lock", false),
        ("git stash --keep-index", false),
        ("git commit -am wip && git stash", false),
        ("git -C /tmp/other reset --hard", false),
    ];
    for (revert, excuses) in expected {
        let mut session = edited();
        session.edit("src/cart.rs", "x");
        session.run(revert, "", false);
        session.fail("a");
        session.edit("src/list.rs", "y");
        assert_eq!(session.fail("a")["status"] != "failing", excuses, "{revert}");
    }
    let both = "git stash && cargo test; git stash pop && cargo test";
    assert_eq!(edited().run(both, &format!("{PASSED}\n{}", failed("a")), true)["status"], "failing");
}

#[test]
fn a_check_in_the_background_is_no_pass_but_its_edits_count() {
    let call = |tool: &str, input: Value| json!({ "type": "tool", "tool": tool, "input": input, "output": PASSED });
    let unfinished = [
        call("Bash", json!({ "command": "cargo test", "run_in_background": true })),
        call("Monitor", json!({ "command": "cargo test" })),
    ];
    for event in unfinished {
        assert_eq!(edited().observe(event)["status"], "unverified");
    }
    let expected = [
        (call("Monitor", json!({ "command": "sed -i s/a/b/ src/a.rs" })), "unverified"),
        (call("PowerShell", json!({ "command": r"Set-Content src\a.rs 'x'" })), "unverified"),
        (call("mcp__filesystem__edit_file", json!({ "path": "src/a.rs", "edits": [] })), "unverified"),
        (call("mcp__serena__replace_symbol_body", json!({ "relative_path": "src/a.rs" })), "unverified"),
        (call("mcp__desktop__start_process", json!({ "command": "echo >> src/a.rs" })), "unverified"),
        (call("mcp__filesystem__read_file", json!({ "path": "src/a.rs" })), "verified"),
        (call("mcp__github__create_or_update_file", json!({ "repo": "shop", "path": "src/a.rs" })), "verified"),
    ];
    for (event, status) in expected {
        let mut session = edited();
        session.pass();
        assert_eq!(session.observe(event.clone())["status"], status, "{event}");
    }
}

/// Whether the gate is excused when the prompt is followed by an edit, and by whatever `then` does.
fn is_excused(prompt: &str, then: fn(&mut WireSession)) -> bool {
    let mut session = WireSession::new("");
    session.ask(prompt, "T1", "edit");
    session.edit("src/list.rs", "x");
    then(&mut session);
    let answer = session.stop();
    assert_eq!(rules(&answer) == ["gate.excused"], actions(&answer).is_empty(), "{prompt}");
    actions(&answer).is_empty()
}

#[test]
fn the_gate_is_quiet_when_the_user_declines_checks() {
    let declining = [
        "Do not run any tests.",
        "no need to run the test suite",
        "Don’t bother testing, I’m in a hurry",
        "no tests please",
        "skip tests for now",
        "do it without running the build",
        "I'll test it myself",
        "leave the testing to me",
        "please don't run cargo test",
        "tests aren't needed",
        "不用跑测试",
    ];
    let other = [
        "don't skip the tests",
        "there are no tests for it yet",
        "don't touch the tests",
        "never push without running the tests",
        "skip the tests on Windows",
        "don't build a new parser",
        "CI does not run the tests",
        "the tests don't run",
        "```\n# don't run the tests\n```",
    ];
    for (wishes, excused) in [(&declining[..], true), (&other[..], false)] {
        for wish in wishes {
            assert_eq!(is_excused(&format!("Add a --limit option.\n{wish}"), |_| {}), excused, "{wish}");
        }
    }
}

#[test]
fn a_refusal_holds_for_the_task_until_checks_are_asked_for() {
    let mut session = WireSession::new("");
    for (prompt, rule) in [
        ("Add a --limit option to list, but don't run the tests", "gate.excused"),
        ("also make it default to 20", "gate.excused"),
        ("make it 30 and run the tests", "gate.send_back"),
    ] {
        session.ask(prompt, "T1", "edit");
        session.edit("src/list.rs", prompt);
        assert_eq!(rules(&session.stop()), [rule], "{prompt}");
    }
}

#[test]
fn a_red_test_that_was_asked_for_may_stay_red() {
    let expected = [
        ("can we craft a failing test for the empty cart?", true),
        ("add a test that fails on the rounding bug", true),
        ("reproduce the bug in a unit test", true),
        ("write the tests for totals first, do not implement anything", true),
        ("write a failing test for the rounding bug, then fix it", false),
        ("fix the failing test", false),
        ("make the failing test pass", false),
        ("add discounts, using TDD", false),
    ];
    for (prompt, excused) in expected {
        assert_eq!(is_excused(prompt, |session| drop(session.fail("a"))), excused, "{prompt}");
    }
}

#[test]
fn a_question_waits_but_a_courtesy_does_not() {
    let expected = [
        ("I added the flag. Should it apply before or after the filter?", true),
        ("Which do you prefer?\n\n1. Keep the old name\n2. Rename it", true),
        ("**Is the limit per page?**", true),
        ("默认值应该是多少？", true),
        ("Done. Anything else?", false),
        ("Added. Want me to commit it?", false),
        ("Added. Shall I run the tests?", false),
        ("Why did it break? The index was off by one. Fixed.", false),
        ("It now reads `rows.first()?` and https://example.com/?a=1", false),
    ];
    for (reply, excused) in expected {
        let answer = edited().observe(json!({ "type": "stop", "last_reply": reply }));
        assert_eq!(rules(&answer), [if excused { "gate.excused" } else { "gate.send_back" }], "{reply}");
    }
}

#[test]
fn edits_that_no_check_covers_need_none() {
    let expected = [
        ("echo x >> web/theme.scss; echo x >> .gitignore; echo x >> .github/workflows/ci.yml", true),
        ("echo x > probe.py && python probe.py && rm probe.py", true),
        ("mkdir demo && echo x > demo/a.js && rm -r demo", true),
        ("sed -i s/a/b/ a.py && git restore a.py", true),
        ("echo x >> a.py && rm a.py", false),
        ("echo x > a.py && git commit -am a && rm a.py", false),
        ("echo x > probe.py; echo x >> a.py; rm probe.py", false),
    ];
    for (command, is_quiet) in expected {
        let mut session = WireSession::editing("");
        session.run(command, "", false);
        assert_eq!(actions(&session.stop()).is_empty(), is_quiet, "{command}");
    }
}

/// Each check, and the others whose failures its pass clears.
const CHECKS: [(&str, &[usize]); 7] = [
    ("cargo test", &[1, 2]),
    ("cargo test totals", &[]),
    ("cargo build", &[]),
    ("cargo clippy", &[]),
    ("cargo fmt --check", &[]),
    ("pytest", &[6]),
    ("pytest tests/test_a.py", &[]),
];
const FILES: [&str; 3] = ["src/a.rs", "src/b.rs", "tests/a.rs"];

#[derive(Debug, Clone)]
enum Move {
    Edit(usize),
    Check {
        index: usize,
        passes: bool,
    },
    Unfinished(usize),
    RestoreOther(&'static str),
    /// Runs a check on the stashed code, and brings the changes back.
    CheckStashed {
        index: usize,
        passes: bool,
    },
}

fn any_move() -> impl Strategy<Value = Move> {
    let check = 0..CHECKS.len();
    prop_oneof![
        2 => (0..FILES.len()).prop_map(Move::Edit),
        6 => (check.clone(), prop::bool::weighted(0.7)).prop_map(|(index, passes)| Move::Check { index, passes }),
        1 => check.clone().prop_map(Move::Unfinished),
        1 => prop::sample::select(&["README.md", "src/other.rs", "src/a.rs"][..]).prop_map(Move::RestoreOther),
        1 => (check, any::<bool>()).prop_map(|(index, passes)| Move::CheckStashed { index, passes }),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    /// Every failure has a name of its own, so none that is seen with the changes was also there without them.
    #[test]
    fn nothing_is_verified_while_a_check_that_the_task_broke_has_not_passed_again(moves in prop::collection::vec(any_move(), 1..24)) {
        let mut session = WireSession::editing("");
        session.edit("src/main.rs", "x");
        let mut broken = [false; CHECKS.len()];
        for (number, step) in moves.iter().enumerate() {
            let run = |session: &mut WireSession, index: usize, passes: bool| {
                let output = if passes { String::new() } else { failed(&format!("case_{number}")) };
                session.run(CHECKS[index].0, &output, !passes)
            };
            let answer = match *step {
                Move::Edit(file) => session.edit(FILES[file], "x"),
                Move::Check { index, passes } => {
                    broken[index] = !passes;
                    CHECKS[index].1.iter().for_each(|&covered| broken[covered] &= !passes);
                    run(&mut session, index, passes)
                }
                Move::Unfinished(index) => session.run(CHECKS[index].0, "Command timed out after 2m 0s", false),
                Move::RestoreOther(path) => session.run(&format!("git restore {path}"), "", false),
                Move::CheckStashed { index, passes } => {
                    session.run("git stash", "", false);
                    prop_assert_ne!(&run(&mut session, index, passes)["status"], "verified");
                    session.run("git stash pop", "", false)
                }
            };
            let is_verified = answer["status"] == "verified";
            prop_assert!(!(is_verified && broken.contains(&true)), "{step:?}");
            if matches!(*step, Move::Check { index: 0, passes: true }) {
                prop_assert_eq!(is_verified, !broken.contains(&true));
            }
        }
    }
}
