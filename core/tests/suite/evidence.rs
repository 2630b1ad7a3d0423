//! What is read from a command and its output. No command here is ever run.

#![cfg(test)]

use tierwise::Config;
use tierwise::internal::{CommandRun, Evidence, Outcome, read_evidence};

/// A recorded run: its command, its exit status and its output.
fn recorded(name: &str) -> (String, i32, String) {
    let path = format!("{}/tests/fixtures/evidence/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let [command, status, output] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!("{name}") };
    (command["$ ".len()..].to_owned(), status["exit ".len()..].trim().parse().unwrap(), output.to_owned())
}

fn read(command: &str, output: &str, exit_code: Option<i32>) -> Evidence {
    read_evidence(&Config::default(), CommandRun { command, output, exit_code, cwd: None })
}

fn outcome(command: &str, output: &str, code: i32) -> Outcome {
    read(command, output, Some(code)).outcome
}

fn of(command: &str) -> Evidence {
    read(command, "", Some(0))
}

/// The same outcome must come from the run as it was, with its status hidden, and with Windows line ends.
fn read_every_way(name: &str, wanted: Outcome) -> Evidence {
    let (command, code, output) = recorded(name);
    let evidence = read(&command, &output, Some(code));
    assert_eq!(evidence.outcome, wanted, "{name}");
    assert_eq!(read(&format!("{command} 2>&1 | tail -80"), &output, Some(0)), evidence, "{name}");
    assert_eq!(read(&command, &output.replace('\n', "\r\n"), Some(code)), evidence, "{name}");
    evidence
}

#[test]
fn passing_runs_pass() {
    let runners = "biome bun cargo clippy eslint go gradle jest just make maven mocha mypy node nodespec npm pytest ruff tsc unittest vitest";
    for runner in runners.split(' ') {
        let evidence = read_every_way(&format!("{runner}-pass"), Outcome::Pass);
        assert_eq!((evidence.failures.len(), evidence.summary.as_str()), (0, ""), "{runner}");
    }
}

#[test]
fn failing_runs_name_what_failed() {
    let pytest = "tests/test_cart.py::test_total";
    let type_error = "cart.ts: error TS2322: Type 'string' is not assignable to type 'number'.";
    let expected = [
        ("biome-fail", "cart.mjs: lint/suspicious/noDebugger"),
        ("bun-fail", "cart > total"),
        ("cargo-compile", "src/lib.rs: error[E0308]: mismatched types"),
        ("cargo-fail", "adds_up"),
        ("clippy-fail", "src/lib.rs: error: unneeded `return` statement"),
        ("eslint-fail", "/project/cart.js: error 'spare' is assigned a value but never used no-unused-vars"),
        ("go-compile", "cart.go: undefined: sum"),
        ("go-fail", "TestTotal"),
        ("gradle-fail", "CartTest > total"),
        ("jest-fail", "cart › total"),
        ("just-fail", pytest),
        ("make-fail", pytest),
        ("maven-compile", "/project/src/test/java/CartTest.java: cannot find symbol"),
        ("maven-fail", "total(CartTest)"),
        ("mocha-fail", "total"),
        ("mypy-fail", "cart.py: error: Incompatible return value type (got \"str\", expected \"int\") [return-value]"),
        ("node-fail", "total"),
        ("nodespec-fail", "total"),
        ("npm-fail", "cart › total"),
        ("pytest-colour", pytest),
        ("pytest-fail", pytest),
        ("ruff-fail", "cart.py: F401 `os` imported but unused"),
        ("tsc-fail", type_error),
        ("tsc-pretty", type_error),
        ("unittest-fail", "test_total (unit.Cart.test_total)"),
        ("vitest-fail", "v/cart.test.mjs > total"),
    ];
    for (name, failure) in expected {
        let evidence = read_every_way(name, Outcome::Fail);
        assert!(evidence.failures.iter().any(|found| found == failure), "{name}: {:?}", evidence.failures);
        assert!(evidence.summary.contains(failure), "{name}: {}", evidence.summary);
    }
}

#[test]
fn a_missing_program_task_or_network_is_no_failure() {
    for name in [
        "cargo-offline",
        "make-no-target",
        "maven-offline",
        "npm-no-script",
        "program-missing",
        "pytest-import",
        "pytest-missing",
    ] {
        read_every_way(name, Outcome::Environment);
    }
    let refused = "FAILED tests/test_db.py::test_save - OSError: Connection refused\n1 failed in 0.2s";
    assert_eq!(outcome("pytest", refused, 1), Outcome::Environment);
    assert_eq!(
        outcome("cd web && npm test", "bash: line 1: cd: web: No such file or directory", 1),
        Outcome::Environment
    );
    assert_eq!(outcome("timeout 5 cargo test", "running 2 tests", 124), Outcome::Environment);
}

#[test]
fn logged_trouble_does_not_explain_a_real_result() {
    let noise = "WARN retrying: connection refused\nsh: 1: pager: not found\n";
    for (name, wanted) in [("pytest-fail", Outcome::Fail), ("cargo-pass", Outcome::Pass)] {
        let (command, _, output) = recorded(name);
        assert_eq!(outcome(&format!("{command} | cat"), &format!("{noise}{output}"), 0), wanted);
    }
    assert_eq!(outcome("jest", "Cannot find module './cart' from 'cart.test.js'", 1), Outcome::Fail);
}

#[test]
fn a_run_of_no_tests_shows_nothing() {
    read_every_way("cargo-nothing", Outcome::Unknown);
    read_every_way("pytest-nothing", Outcome::Unknown);
    assert_eq!(outcome("go test -run Absent", "ok  \tshop\t0.002s [no tests to run]", 0), Outcome::Unknown);
    assert_eq!(outcome("cargo test", "Command running in background with ID: b1", 0), Outcome::Unknown);
}

#[test]
fn the_end_of_a_run_is_enough() {
    let expected = [
        ("cargo-pass", Outcome::Pass),
        ("node-pass", Outcome::Pass),
        ("go-fail", Outcome::Fail),
        ("jest-fail", Outcome::Fail),
    ];
    for (name, wanted) in expected {
        let (command, _, output) = recorded(name);
        let lines: Vec<_> = output.lines().collect();
        assert_eq!(outcome(&format!("{command} | tail -5"), &lines[lines.len() - 5..].join("\n"), 0), wanted, "{name}");
    }
}

#[test]
fn a_hidden_status_is_no_pass() {
    let commands = [
        "pytest | tail",
        "pytest || true",
        "pytest; echo done",
        "pytest &",
        "! pytest",
        "if pytest; then ls; fi",
        "out=$(pytest)",
        "true || pytest",
        "bash -c 'pytest; ls'",
        "set -e; pytest && ls; ls",
        "tsc >/dev/null | tail",
        "tsc | grep cart",
        "go build ./...; echo done",
    ];
    for command in commands {
        assert_eq!(outcome(command, "", 0), Outcome::Unknown, "{command}");
    }
    assert_eq!(outcome("pytest >/dev/null; echo All tests passed", "All tests passed", 0), Outcome::Unknown);
    assert_eq!(outcome("cargo build && pytest >/dev/null || true", "Finished `dev` profile", 0), Outcome::Unknown);
}

#[test]
fn a_status_that_reaches_the_end_counts() {
    for command in [
        "cd a && pytest && echo ok",
        "(pytest)",
        "set -o pipefail; pytest | tail",
        "set -e\npytest\nls",
        "bash -ec 'pytest; ls'",
    ] {
        assert_eq!(outcome(command, "", 0), Outcome::Pass, "{command}");
    }
    assert_eq!(outcome("tsc; echo \"exit: $?\"", "exit: 0", 0), Outcome::Pass);
    assert_eq!(outcome("tsc; echo \"exit: $?\"", "exit: 2", 0), Outcome::Fail);
    assert_eq!(read("make test", "Exit code 2\nno good", None).summary, "no good");
    assert_eq!(read("make test", "", None).outcome, Outcome::Unknown);
}

#[test]
fn another_commands_failure_is_not_the_checks() {
    assert_eq!(outcome("cargo test 2>&1 | grep FAILED", "", 1), Outcome::Unknown);
    assert_eq!(outcome("git pull && cargo test", "fatal: refusing to merge", 128), Outcome::Unknown);
    assert_eq!(outcome("pytest && git commit -m a", "2 passed in 0.1s\nnothing to commit", 1), Outcome::Pass);
    assert_eq!(outcome("grep -r FAILED logs", "FAILED a.py::b", 1), Outcome::Unknown);
}

#[test]
fn a_filter_that_may_drop_a_failure_leaves_doubt() {
    let good = "ok  \tshop/cart\t0.1s\nok  \tshop/tax\t0.1s";
    for (filter, wanted) in [
        ("head -2", Outcome::Unknown),
        ("head -n 9", Outcome::Pass),
        ("grep ok", Outcome::Unknown),
        ("grep -E 'ok|FAIL'", Outcome::Pass),
        ("grep -v FAIL", Outcome::Unknown),
    ] {
        assert_eq!(outcome(&format!("go test ./... | {filter}"), good, 0), wanted, "{filter}");
    }
}

#[test]
fn words_of_failure_in_a_passing_run_are_no_failure() {
    let output =
        "test reports_2_errors ... ok\n✓ says 3 failed\nERROR 2 failed logins\ntest result: ok. 9 passed; 0 failed";
    assert_eq!(outcome("cargo test | cat", output, 0), Outcome::Pass);
    assert_eq!(outcome("ruff check --fix | cat", "Found 2 errors (2 fixed, 0 remaining).", 0), Outcome::Pass);
}

#[test]
fn a_recipe_that_swallows_a_failure_is_seen_through() {
    assert_eq!(outcome("make test", &recorded("pytest-fail").2, 0), Outcome::Fail);
    assert_eq!(outcome("turbo run test | cat", "web:test: Tests: 1 failed, 2 total", 0), Outcome::Fail);
}

#[test]
fn a_check_keeps_its_name_whatever_surrounds_it() {
    let expected = [
        ("RUST_LOG=debug timeout 60 cargo +nightly test -q cart 2>&1 | tail", "cargo test"),
        ("uv run python -m pytest -x", "pytest"),
        ("npm --prefix web run -s lint -- --quiet", "npm run lint"),
        ("npm run test", "npm test"),
        ("pnpm -w --filter web test:unit", "pnpm test:unit"),
        ("yarn vitest run", "vitest"),
        ("nix develop -c cargo fmt --all -- --check", "cargo fmt --check"),
        ("node --test", "node --test"),
        ("make -j 4 clean lint test", "make lint test"),
        ("./gradlew clean :app:test", "gradle :app:test"),
        ("bash scripts/run-tests.sh", "run-tests.sh"),
        ("mise run clean; mise run lint; go test ./a && go test ./b", "mise run lint, go test"),
    ];
    for (command, name) in expected {
        assert_eq!(of(command).check.as_deref(), Some(name));
    }
    for command in [
        "cargo --version",
        "tsc -v",
        "pytest --help",
        "cargo test -- --list",
        "npm ci",
        "make clean",
        "cargo fmt",
        "echo cargo test",
        "pytest '",
    ] {
        assert_eq!((of(command).check, of(command).outcome), (None, Outcome::Unknown), "{command}");
    }
}

#[test]
fn a_project_names_its_own_checks() {
    let config = Config::from_toml("checks = ['bash tools/gate --fast', '']").unwrap();
    let name =
        |command| read_evidence(&config, CommandRun { command, output: "", exit_code: Some(0), cwd: None }).check;
    assert_eq!(name("cd a && ./tools/gate --fast -v | tail").as_deref(), Some("gate --fast"));
    assert_eq!((name("./tools/gate --faster"), name("echo tools/gate --fast")), (None, None));
}

#[test]
fn failures_and_summary_are_bounded_and_free_of_secrets() {
    let line = |number| format!("FAILED a.py::test_{number:03}[postgres://a:hunter2@db/{}]\n", "é".repeat(200));
    let forwards = read("pytest", &(0..99).map(line).collect::<String>(), Some(1));
    assert_eq!(forwards, read("pytest", &(0..99).rev().map(line).collect::<String>(), Some(1)));
    assert_eq!(forwards.failures.len(), 16);
    assert!(forwards.failures.iter().all(|name| name.len() <= 120) && forwards.summary.len() <= 300);
    assert!(!format!("{forwards:?}").contains("hunter2"));
}

#[test]
fn edits_through_the_shell_are_edits() {
    let expected: [(&str, &[&str]); 12] = [
        ("sed -i '' -e 's/a/b/' src/a.rs src/b.rs", &["src/a.rs", "src/b.rs"]),
        ("perl -0pi -e 's/a/b/' a.pl", &["a.pl"]),
        ("cd web && cat > app.ts <<'EOF'\nx\nEOF", &["web/app.ts"]),
        ("echo x | tee -a cache/cache.go", &["cache/cache.go"]),
        ("cp /tmp/a.py a.py; git mv b.py c.py; rm d.py", &["a.py", "b.py", "c.py", "d.py"]),
        ("git apply <<'EOF'\n--- a/a.c\n+++ b/a.c\nEOF", &["a.c"]),
        ("patch -p1 < fix.diff", &[""]),
        ("grep -l a -r src | xargs sed -i s/a/b/", &[""]),
        ("python3 - <<'EOF'\np = 'src/a.py'\ns = open(p).read()\nopen(p, 'w').write(s)\nEOF", &["src/a.py"]),
        ("python -c \"from pathlib import Path; f = Path('a.py'); f.write_text('')\"", &["a.py"]),
        ("node -e \"fs.writeFileSync('a.js', '')\"", &["a.js"]),
        ("for f in a.go b.go; do echo >> $f; done", &["a.go", "b.go"]),
    ];
    for (command, edits) in expected {
        assert_eq!(of(command).edits, edits, "{command}");
    }
}

#[test]
fn scratch_files_logs_and_formatting_are_no_edits() {
    let commands = [
        "sed -n 1p a.rs > /tmp/a 2>/dev/null",
        "cd /tmp/probe && echo x > a.py",
        "pytest > result.txt 2>&1",
        "pytest | tee result.txt",
        "./serve > server.log",
        "rm -rf dist node_modules",
        "git add -A && git commit -m a",
        "cargo fmt && prettier --write .",
        "python -c \"print(open('a.py').read())\"",
        "docker exec web sed -i s/a/b/ a.conf",
    ];
    for command in commands {
        assert_eq!(of(command).edits, [""; 0], "{command}");
    }
}

#[test]
fn the_order_of_edit_and_check_is_kept() {
    assert!(of("pytest && sed -i s/a/b/ a.py").edits_after_check);
    assert!(!of("sed -i s/a/b/ a.py && pytest").edits_after_check);
}

#[test]
fn deliberate_reverts_are_noted() {
    let expected = [
        ("git stash && pytest; git stash pop", true, true),
        ("git checkout HEAD~1 -- a.py", true, false),
        ("git restore a.py", true, false),
        ("git revert HEAD", true, false),
        ("git stash apply", false, true),
        ("git stash list; git checkout main; git restore --staged a.py", false, false),
    ];
    for (command, reverts, restores) in expected {
        assert_eq!((of(command).reverts, of(command).restores), (reverts, restores), "{command}");
    }
}

#[test]
fn a_later_pass_does_not_speak_for_an_earlier_piped_check() {
    let tests = "test result: ok. 4 passed; 0 failed";
    let expected = [
        ("cargo clippy 2>&1 | tail -1 && cargo test", format!("   = help: see the docs\n{tests}"), Outcome::Unknown),
        ("cargo clippy 2>&1 | tail -1 && cargo test", format!("Finished `dev` profile\n{tests}"), Outcome::Pass),
        ("cargo clippy >/dev/null 2>&1; cargo test", tests.to_owned(), Outcome::Unknown),
        ("eslint . | grep cart; cargo test | tail -1", tests.to_owned(), Outcome::Unknown),
        ("go vet ./... | head -1 && cargo test", format!("# shop\n{tests}"), Outcome::Unknown),
        ("go vet ./... | head -20 && cargo test", tests.to_owned(), Outcome::Pass),
        ("pytest | wc -l && cargo test", format!("31\n{tests}"), Outcome::Unknown),
        ("pytest | tail -1; cargo test | tail -1", format!("Interrupted\n{tests}"), Outcome::Unknown),
        ("pytest | tail -1; cargo test | tail -1", format!("3 passed in 1s\n{tests}"), Outcome::Pass),
    ];
    for (command, output, wanted) in expected {
        assert_eq!(outcome(command, &output, 0), wanted, "{command}: {output}");
    }
}

#[test]
fn a_run_that_did_not_end_is_no_pass() {
    let so_far = "test result: ok. 4 passed; 0 failed";
    let endings = [
        ("Command timed out after 2m 0s", Outcome::Environment),
        ("<error>Command was aborted before completion</error>", Outcome::Environment),
        ("Terminated", Outcome::Environment),
        ("Command did not complete within its 120s timeout and was moved to the background", Outcome::Unknown),
        ("Command was manually backgrounded by user with ID: b1", Outcome::Unknown),
    ];
    for (ending, wanted) in endings {
        assert_eq!(outcome("cargo test", &format!("{so_far}\n{ending}"), 0), wanted, "{ending}");
        assert_eq!(outcome("cargo test | tail", &format!("{ending}\n{so_far}"), 0), wanted, "{ending}");
    }
    assert_eq!(outcome("timeout 9 cargo test", so_far, 124), Outcome::Environment);
}

#[test]
fn a_builds_last_word_is_enough() {
    let expected = [
        ("xcodebuild -scheme Shop build | grep -E 'error:|BUILD'", "** BUILD SUCCEEDED **", Outcome::Pass),
        ("xcodebuild -scheme Shop build | tail -1", "** BUILD FAILED **", Outcome::Fail),
        ("npm run typecheck | tail -9", "> shop@1.0.0 typecheck\n> tsc --noEmit", Outcome::Pass),
        ("npm run typecheck | tail -2", "> shop@1.0.0 typecheck\n> tsc --noEmit", Outcome::Unknown),
    ];
    for (command, output, wanted) in expected {
        assert_eq!(outcome(command, output, 0), wanted, "{command}");
    }
}
