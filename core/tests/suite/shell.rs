//! The shell reader, as the guard shows it: is `dropdb` run, or only mentioned? No command here is ever run.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tierwise::Config;
use tierwise::internal::{Caller, CommandRun, ToolCall, inspect, read_evidence};

/// The rule of the first reason that a subagent is given, or "" when it passes.
fn rule(command: &str) -> String {
    let found = inspect(
        &Config::default(),
        ToolCall { tool: "Bash", input: &json!({ "command": command }), caller: Caller::Subagent, cwd: None },
    );
    found.reasons.first().map(|reason| reason.rule.to_string()).unwrap_or_default()
}

fn all(commands: &[&str], wanted: &str) {
    let wrong: Vec<_> =
        commands.iter().map(|command| (command, rule(command))).filter(|(_, rule)| rule != wanted).collect();
    assert!(wrong.is_empty(), "wanted {wanted:?}: {wrong:#?}");
}

#[test]
fn finds_a_command_in_every_construct() {
    let commands = [
        "true && false || dropdb a &",
        "ls |& dropdb a",
        "ls\r\ndropdb a\r\n",
        "\u{feff}dropdb a",
        "drop\\\ndb a",
        "2>/dev/null A=1 B=\"x y\" dropdb a",
        "( { dropdb a; } )",
        "((cd a; dropdb a) )",
        "if [[ $a < b && ( -f c ) ]]; then dropdb a; fi",
        "for ((i = 0; i < 3; i++)); do dropdb a; done",
        "case $1 in (a|b) ls ;; *) dropdb a ;; esac",
        "case $1 in\n  a) dropdb a\nesac",
        "wipe() { dropdb a; }; wipe",
        "function wipe { dropdb a; }",
        "echo \"$(echo `dropdb a`)\"",
        "echo ${a:-$(dropdb a)}",
        "echo $((1 << $(dropdb a)))",
        "diff <(dropdb a) b",
        "names=(a $(dropdb a))",
        "cat <<EOF\n$(dropdb a)\nEOF",
        "cat <<-A <<'B'\n\tone\n\tA\ntwo\nB\ndropdb a",
        "cat <<EOF\r\ntext\r\nEOF\r\ndropdb a",
        "echo $(cat <<EOF\ntext\nEOF)\ndropdb a",
    ];
    all(&commands, "guard.destroy");
}

#[test]
fn sees_through_quotes_variables_and_wrappers() {
    let commands = [
        "\\dr'op'\"db\" a",
        "$'\\x64ropdb' a",
        "/usr/bin/DropDB.exe a",
        "run='dropdb a'; $run",
        "run=(dropdb a); \"${run[@]}\"",
        "$(which dropdb) a",
        "sudo -u postgres env -i A=1 nice -n 5 timeout -s KILL 9 dropdb a",
        "time (dropdb a)",
        "bash -euo pipefail -c 'eval \"dropdb a\"'",
        "su postgres -c 'dropdb a'",
        "echo 'dropdb a' | sh",
        "bash <<'EOF'\ndropdb a\nEOF",
        "cat <<'EOF' | ssh db.example\ndropdb a\nEOF",
        "cat > wipe.sh <<'EOF'\ndropdb a\nEOF\nbash wipe.sh",
        "cat > wipe.sh <<'EOF'\n#!/bin/sh\ndropdb a\nEOF\nchmod +x wipe.sh && ./wipe.sh",
        "echo 'dropdb a' > wipe.sh; echo ls >> wipe.sh; sh wipe.sh",
        "ls | xargs -n 1 -I% sh -c 'dropdb %'",
        "find . -exec dropdb {} \\;",
        "trap 'dropdb a' EXIT",
        "kubectl -n shop exec -it db -c main -- dropdb a",
        "uv run --with x python -m alembic downgrade -1",
        "python3 - <<'EOF'\nimport subprocess\nsubprocess.run(['dropdb', 'a'])\nEOF",
        "node -e 'require(\"child_process\").execSync(\"dropdb a\")'",
    ];
    all(&commands, "guard.destroy");
}

#[test]
fn data_is_not_code() {
    let commands = [
        "",
        "echo dropdb 'a; dropdb b' \"\\$(dropdb c)\" # ; dropdb d",
        "cat <<'EOF' > notes.md\n$(dropdb a)\ndropdb b\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't run `dropdb` (ever\n\n1) dropdb a\nEOF\n)\"",
        "cat > wipe.sh <<'EOF'\ndropdb a\nEOF\nbash -n wipe.sh",
        "case $1 in dropdb) ls ;; esac",
        "for name in dropdb; do command -v $name; done",
        "names=(dropdb a) empty=()",
        "[[ $a =~ (dropdb|b)#c ]]",
        "python3 <<'EOF'\n# os.system('dropdb a')\nprint('''os.system('dropdb a')''')\nEOF",
        "ls !(a|b) ${#names[@]} ${path##*/} $((a > b)) 日本語",
    ];
    all(&commands, "");
}

#[test]
fn directories_and_variables_are_followed_within_their_scope() {
    all(&["cd /tmp/a; rm -r b", "A=/tmp/a; export B=$A/b; rm -r \"${B:?}\"", "pushd /tmp/a && rm -r b"], "");
    let commands = [
        "(cd /tmp/a); rm -r b",
        "cd /tmp/a && cd - && rm -r b",
        "cd /tmp/a | cat; rm -r b",
        "here=$(pwd); cd /tmp/a; rm -r \"$here/b\"",
        "(A=/tmp/a); rm -r $A",
        "A=/tmp/a rm -r $A",
        "A=/tmp/a ls; rm -r $A",
        "A=/tmp/a; A=src; rm -r $A",
        "for dir in dist src; do rm -r $dir; done",
        "cd \"$SOMEWHERE\" && rm -r *",
    ];
    all(&commands, "guard.delete_tree");
}

#[test]
fn broken_syntax_is_refused() {
    all(
        &["echo 'a", "echo \"a", "echo `a", "echo $(a", "echo ${a", "a )", "a >", "[[ a", "sh -c 'echo \"a'"],
        "guard.unreadable",
    );
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    for opening in ["( ", "$(", "\"$(", "${a:-", "<(", "a=(", "sudo ", "eval ", "xargs ", "find -exec "] {
        let found = rule(&opening.repeat(10_000));
        assert_eq!(found, "guard.too_deep", "{opening}");
    }
    assert_eq!(rule(&format!("{}dropdb a{}", "$(".repeat(20), ")".repeat(20))), "guard.destroy");
}

#[test]
fn a_megabyte_is_read_to_its_end() {
    let data = format!("cat > data.txt <<EOF\n{}EOF\ndropdb a", "a line of ordinary text\n".repeat(45_000));
    assert_eq!(rule(&data), "guard.destroy");
}

#[test]
fn size_and_expansion_are_limited() {
    all(&[&"a".repeat(3 << 20), &"a ".repeat(400_000), &format!("a=x;{}", "a=$a$a;".repeat(64))], "guard.too_large");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic_or_hides_the_line_before_it(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24)) {
        let text = pieces.concat();
        let first = format!("dropdb a\n{text}");
        prop_assert_ne!(rule(&first), "");
        let evidence = read_evidence(&Config::default(), CommandRun { command: &format!("pytest\n{text}"), output: &text, exit_code: Some(1), cwd: None });
        prop_assert!(evidence.summary.len() <= 300);
    }
}

const PIECES: &[&str] = &[
    " ",
    " ",
    " ",
    "\n",
    "\r",
    ";",
    ";;",
    "&",
    "|",
    "(",
    ")",
    "((",
    "))",
    "{",
    "}",
    ",",
    "'",
    "\"",
    "`",
    "\\",
    "$",
    "$(",
    "${",
    "<",
    ">",
    "<<",
    "#",
    "=",
    "a",
    "a=",
    "é",
    "日",
    "2",
    "-",
    "--",
    "*",
    "/",
    "..",
    ":",
    "EOF",
    "[[ ",
    " ]]",
    "case ",
    "for ",
    "sh -c ",
    "eval ",
    "xargs ",
    "find ",
    "-exec ",
    "git ",
    "worktree ",
    "rm -r ",
    "cd ",
    "python -c ",
    "python -m",
    "open(",
    "psql ",
    "npm ",
    "sudo ",
    "read ",
    "echo ",
];
