//! What is not enough for "verified".

use serde_json::{Value, json};

use crate::support::{PASSED, WireSession, action, actions, failed, rules};

const PYTEST_FAILS: &str =
    "FAILED tests/test_cart.py::test_total - assert 1 == 2\n==== 1 failed, 4 passed in 0.2s ====";

fn edited(path: &str) -> WireSession {
    let mut session = WireSession::editing("");
    session.edit(path, "x");
    session
}

fn replace(session: &mut WireSession, path: &str, old: &str, new: &str) -> Value {
    let input = json!({ "file_path": path, "old_string": old, "new_string": new });
    session.observe(json!({ "type": "tool", "tool": "Edit", "input": input }))
}

#[test]
fn a_pass_verifies_only_the_files_that_its_check_sees() {
    let expected = [
        ("api/cart.py", "pytest tests/test_totals.py", true),
        ("api/cart.py", "cd api && mypy .", true),
        ("api/cart.py", "cd api/tests && pytest", true),
        ("api/cart.py", "ruff check --select E --config ruff.toml", true),
        ("api/cart.py", "make test", true),
        ("api/settings.yaml", "pytest", true),
        ("apps/web/cart.ts", "cd web && npm run build:prod", true),
        ("apps/web/cart.ts", "npm run build:web", true),
        ("web/cart.ts", "npx eslint 'web/**/*.ts'", true),
        ("pkg/cart/cart.go", "go vet ./...", true),
        ("pkg/cart/cart.go", "go build ./cmd/shop", true),
        ("src/cart.c", "cd build && ctest", true),
        ("api/cart.py", "cargo test", false),
        ("api/cart.py", "mypy worker/", false),
        ("api/cart.py", "hadolint Dockerfile", false),
        ("api/cart.py", "cd /tmp/demo && pytest", false),
        ("api/cart.ts", "cd web && npm test", false),
        ("web/cart.ts", "npm run lint:css", false),
        ("web/cart.ts", "node --check tools/seed.js", false),
        ("web/cart.ts", "./scripts/check-links.sh", false),
    ];
    for (path, check, verifies) in expected {
        assert_eq!(edited(path).run(check, "", false)["status"] == "verified", verifies, "{path}, then {check}");
    }
}

#[test]
fn the_users_own_check_sees_everything() {
    let mut session = WireSession::editing("checks = ['npm run check:all-services']");
    session.edit("api/cart.py", "x");
    assert_eq!(session.run("npm run check:all-services", "", false)["status"], "verified");
}

#[test]
fn each_language_needs_its_pass_and_only_a_missing_test_run_sends_back() {
    let mut session = edited("api/cart.py");
    session.edit("web/cart.ts", "x");
    session.run("mypy .", "", false);
    let sent_back = session.stop();
    let message = action(&sent_back, "send_back")["message"].as_str().unwrap();
    assert!(message.contains("web/cart.ts") && !message.contains("api/cart.py"), "{message}");
    assert_eq!(session.run("npx tsc", "", false)["status"], "verified");

    let mut session = edited("src/cart.rs");
    session.run("pytest", "5 passed in 0.1s", false);
    let answer = session.stop();
    assert_eq!((actions(&answer), &answer["outcome"]["status"]), (vec!["notify"], &json!("unverified")));
    assert_eq!(answer["outcome"]["cause"]["words"], json!(["src/cart.rs"]));
}

#[test]
fn a_pass_is_outdated_by_whatever_changes_the_code_again() {
    let expected = [
        ("git pull --rebase", "Successfully rebased and updated refs/heads/cart.", false),
        ("git cherry-pick 4f2a", "", false),
        ("cargo add serde@2", "", false),
        ("cargo fix --allow-dirty", "", false),
        ("cat > /tmp/swap.py <<'END'\nopen('src/cart.rs', 'w').write('')\nEND\npython /tmp/swap.py", "", false),
        ("cat > /tmp/look.py <<'END'\nprint(open('src/cart.rs').read())\nEND\npython /tmp/look.py", "", true),
        ("git pull", "Already up to date.", true),
        ("git commit -am cart && git push", "", true),
        ("npm install && npm install -g serve", "", true),
        ("cargo fmt", "", true),
    ];
    for (command, output, holds) in expected {
        let mut session = edited("src/cart.rs");
        session.pass();
        assert_eq!(session.run(command, output, false)["status"] == "verified", holds, "{command}");
        assert_eq!(session.pass()["status"], "verified", "{command}");
    }
    assert_eq!(WireSession::editing("").run("git merge main", "", false)["status"], "clear");
}

#[test]
fn a_run_that_tested_nothing_or_reports_a_fault_is_no_pass() {
    let expected = [
        ("make check", "make: 'check' is up to date.", false),
        ("pnpm run test --if-present", "", false),
        ("pre-commit run", "mypy.......(no files to check)Skipped", false),
        ("pylint --exit-zero api", "api/cart.py:3:0: E0602: Undefined variable 'y'", false),
        ("pre-commit run", "eslint.......(no files to check)Skipped\nmypy.............Passed", true),
    ];
    for (command, output, verifies) in expected {
        assert_eq!(edited("setup.cfg").run(command, output, false)["status"] == "verified", verifies, "{command}");
    }
}

#[test]
fn a_failing_test_that_is_skipped_or_removed_has_not_passed() {
    let test = "def test_total():\n    assert total() == 2";
    let expected = [
        (format!("@pytest.mark.xfail\n{test}"), "4 passed, 1 xfailed in 0.2s", false),
        (String::new(), "", false),
        ("# def test_total():".to_owned(), "", false),
        (test.replace("test_total", "test_total_").replace('2', "1"), "5 passed in 0.2s", true),
        // Only the counts show this one.
        (test.replace("assert", "return #"), "4 passed in 0.2s", false),
    ];
    for (new, output, verifies) in expected {
        let mut session = edited("cart.py");
        session.run("pytest", PYTEST_FAILS, true);
        replace(&mut session, "tests/test_cart.py", test, &new);
        assert_eq!(session.run("pytest", output, false)["status"] == "verified", verifies, "{new}");
    }
}

#[test]
fn a_test_that_failed_before_the_work_cannot_be_skipped_either() {
    let mut session = WireSession::editing("");
    session.run("cargo test", &failed("total"), true);
    replace(&mut session, "src/cart.rs", "#[test]", "#[test]\n#[ignore]");
    session.pass();
    let mut left_skipped = session.clone();
    assert!(action(&session.stop(), "send_back")["message"].as_str().unwrap().contains("skipped or removed"));
    replace(&mut session, "src/cart.rs", "#[test]\n#[ignore]", "#[test]");
    assert_eq!(session.pass()["status"], "verified");

    // Once the user has been told, it holds up no later work.
    left_skipped.ask("fine, leave it out and add a --sort option", "T1", "edit");
    assert_eq!(left_skipped.stop()["outcome"]["status"], "unverified");
    assert_eq!(left_skipped.run("cargo test", PASSED, false)["status"], "verified");
}

#[test]
fn an_offer_of_more_work_does_not_quiet_the_gate() {
    for reply in
        ["Done. Would you like a --sort option?", "Finished! Should I update the other commands?", "Any changes?"]
    {
        let mut session = edited("src/cart.rs");
        session.fail("total");
        assert!(
            actions(&session.observe(json!({ "type": "stop", "last_reply": reply }))).contains(&"send_back"),
            "{reply}"
        );
    }
    for reply in ["Can you give me the database's address?", "Should I round up or down?"] {
        let answer = edited("src/cart.rs").observe(json!({ "type": "stop", "last_reply": reply }));
        assert_eq!(rules(&answer), ["gate.excused"], "{reply}");
    }
}

#[test]
fn a_quick_prompts_code_edit_is_gated_and_so_is_one_with_a_suite_ruled_out() {
    for (prompt, tier) in [("rename x to total", "T0"), ("Add a limit, and skip the integration tests", "T1")] {
        let mut session = WireSession::new("");
        session.ask(prompt, tier, "edit");
        session.edit("src/cart.rs", "total");
        assert_eq!(rules(&session.stop()), ["gate.send_back"], "{prompt}");
    }
}
