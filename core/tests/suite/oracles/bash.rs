//! Generates scripts, and compares the shell reader with `bash -n`, which parses a script and runs none of it.

use std::process::{Command, Stdio};

use serde_json::json;
use tierwise::Config;
use tierwise::internal::{Caller, ToolCall, inspect};

use super::choices::Choices;

/// Shapes of commands, as tokens between spaces. `LIST`, `WORD` and `END` are filled in, and `NL` is a line break.
const COMMANDS: &[&str] = &[
    "a",
    "a WORD WORD",
    "v=1 a WORD",
    "a WORD > f 2>&1",
    "< f a <<< WORD",
    "a WORD &>> f {fd}> g",
    "( LIST )",
    "{ LIST END }",
    "{ LIST END } > f",
    "if LIST END then LIST END fi",
    "if LIST END then LIST END elif LIST END then LIST END else LIST END fi",
    "while LIST END do LIST END done < f",
    "until LIST END do LIST END done",
    "for v in WORD WORD END do LIST END done",
    "for v END do LIST END done",
    "for v do LIST END done",
    "select v in WORD END { LIST END }",
    "case WORD in esac",
    "case WORD in NL WORD | WORD ) LIST ;; ( WORD ) ;& WORD ) LIST END esac",
    "f () { LIST END }",
    "f ( ) NL ( LIST )",
    "function f { LIST END }",
    "[[_-f_a_&&_(_$b_<_c_||_$d_=~_^(x|y)$_)_]]",
    "(v=(x_'y'_$z))",
    "((v_=_(1_+_2)_<<_3))",
    "cat_<<E\n)'\"\nE\na",
    "cat_<<-'E'_|_a\n\t$(\n\tE\na",
    "a #_it's_) NL a",
    "a $( LIST )",
    "a <( LIST ) WORD",
];
const WORDS: &[&str] = &[
    "b",
    "'x_\"_)'",
    "\"x_'_\\\"_$v\"",
    "$'x\\'y'",
    "\\(",
    "x\\\ny",
    "${v:-x_y}",
    "${v//\\\"/}",
    "${v//\\'/}",
    "${v#'}'}",
    "\"${v:-\"x_y\"}\"",
    "${#v[@]}",
    "$((1_+_(2)))",
    "\"$(a_\")\")\"",
    "$(case_x_in_y)_a;;_esac)",
    "`a_b`",
    "@(x|y)",
    "{x,y}",
    "x#y",
    "$",
    "done",
    "in",
];
const STRAYS: &[&str] =
    &[";", "&", "&&", "|", ";;", "(", ")", "{", "}", "NL", "!", ">", "then", "fi", "do", "done", "esac", "in"];

/// A valid script, or one with a token dropped, added or moved. An underscore is a space inside a token.
pub fn script(choices: &mut Choices<'_>) -> String {
    let damage = choices.below(6);
    let [from, to] = [choices.below(256), choices.below(256)];
    let stray = choices.of(STRAYS);
    let is_timed = choices.below(6) == 5;
    let mut tokens = Vec::new();
    list(choices, 0, &mut tokens);
    let [from, to] = [from % tokens.len(), to % tokens.len()];
    match damage {
        2 => drop(tokens.remove(from)),
        3 => tokens.insert(from, stray),
        4 => tokens[from] = stray,
        5 => tokens.swap(from, to),
        _ => {}
    }
    // Bash 5.2 forgets that `time` is a keyword at the start of `$( )`, so no damage may move it there.
    if is_timed {
        tokens.insert(0, "time");
    }
    tokens.join(" ").replace("NL", "\n").replace('_', " ")
}

fn list(choices: &mut Choices<'_>, depth: usize, tokens: &mut Vec<&'static str>) {
    tokens.extend(choices.of(&["", "", "", "", "", "!"]).split_terminator(' '));
    command(choices, depth, tokens);
    for _ in 0..choices.below(3 - depth.min(2)) {
        tokens.extend(choices.of(&[";", "NL", "&&", "|| NL", "|", "|&", "&"]).split(' '));
        command(choices, depth, tokens);
    }
}

fn command(choices: &mut Choices<'_>, depth: usize, tokens: &mut Vec<&'static str>) {
    for token in choices.of(if depth < 3 { COMMANDS } else { &COMMANDS[..2] }).split(' ') {
        match token {
            "LIST" => list(choices, depth + 1, tokens),
            "WORD" => tokens.push(choices.of(WORDS)),
            "END" => tokens.push(choices.of(&[";", "NL"])),
            _ => tokens.push(token),
        }
    }
}

/// Returns whether the script is valid.
pub fn assert_agreement(script: &str) -> bool {
    let mut bash = Command::new("bash");
    let parsed = bash
        .args(["-O", "extglob", "-n", "-c", "--", script])
        .env_remove("BASH_ENV")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let found = inspect(
        &Config::default(),
        ToolCall { tool: "Bash", input: &json!({ "command": script }), caller: Caller::Subagent, cwd: None },
    );
    let is_read = found.reasons.iter().all(|reason| reason.rule != "guard.unreadable");
    let complaint = String::from_utf8_lossy(&parsed.stderr);
    // Inside braces, Bash takes a pattern that is a lone `}` for their end.
    let is_brace_pattern = complaint.contains("token `}'")
        && script.contains("case")
        && (script.contains("} )") || script.contains("} |"));
    assert!(is_read == parsed.status.success() || (is_read && is_brace_pattern), "{script:?}\n{complaint}");
    is_read
}
