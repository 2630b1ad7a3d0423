//! Weighs a command's exit status against its output.

use super::Outcome;
use super::report::Report;
use crate::shell::{Call, Status, table};

/// A timeout, a program that is missing or not executable, an interrupt and a kill.
const ENVIRONMENT_CODES: [i32; 6] = [124, 126, 127, 130, 137, 143];

pub(super) fn decide(calls: &[Call], is_check: &[bool], report: &Report, output: &str, code: Option<i32>) -> Outcome {
    let checks = || calls.iter().zip(is_check).filter(|(_, is_check)| **is_check).map(|(call, _)| call);
    let Some(last) = is_check.iter().rposition(|is_check| *is_check) else { return Outcome::Unknown };
    let echoed = echoed_status(&calls[last..], output).filter(|_| checks().count() == 1);
    let shown = |call: &Call| call.status == Status::Shown;
    let succeeded = echoed.map_or(code == Some(0) && checks().all(shown), |code| code == 0);
    // A failing line is the check's doing only if no other call could have failed it.
    let mut others = calls.iter().zip(is_check).filter(|(call, is_check)| shown(call) && !**is_check);
    let blamed = checks().any(shown) && others.all(|(call, _)| is_incidental(call));
    let failure = echoed.or(code.filter(|_| blamed)).filter(|code| *code != 0);

    if report.ran_nothing() {
        Outcome::Unknown
    } else if succeeded && !(report.tallied_failure && is_task(&calls[last]) && !report.ends_well) {
        if report.detached { Outcome::Unknown } else { Outcome::Pass }
    } else if report.is_environment()
        || (!report.failed && code.or(failure).is_some_and(|code| ENVIRONMENT_CODES.contains(&code)))
    {
        Outcome::Environment
    } else if report.failed || failure.is_some() {
        Outcome::Fail
    } else if shows_a_pass(&calls[last..], report, output)
        && !(code.is_some_and(|code| code != 0) && checks().any(shown) && !report.ends_well)
    {
        Outcome::Pass
    } else {
        Outcome::Unknown
    }
}

fn is_incidental(call: &Call) -> bool {
    call.program.is_empty() || table::listed("incidental_calls", &call.program)
}

/// A task's recipe may itself hide a runner's status.
fn is_task(call: &Call) -> bool {
    !call.tasks().is_empty()
}

/// The status that `check; echo "exit: $?"` printed. `calls` start at the check.
fn echoed_status(calls: &[Call], output: &str) -> Option<i32> {
    let (check, rest) = calls.split_first()?;
    let echo =
        rest.iter().find(|call| !call.program.is_empty()).filter(|call| call.program == "echo" && !check.piped)?;
    let text = echo.args.join(" ");
    let (before, after) = text.split_once("$?")?;
    output.lines().rev().find_map(|line| line.trim_end().strip_prefix(before)?.strip_suffix(after)?.parse().ok())
}

/// Whether the output shows a pass, given what the filters after the check may have dropped.
fn shows_a_pass(calls: &[Call], report: &Report, output: &str) -> bool {
    let Some((check, rest)) = calls.split_first() else { return false };
    let mut in_pipe = check.piped;
    let named = rest.iter().filter(|call| !call.program.is_empty());
    let filters: Vec<_> = named.take_while(|call| std::mem::replace(&mut in_pipe, call.piped)).collect();
    if report.passed {
        let lines = output.lines().count();
        return !filters.iter().any(|filter| may_hide_failure(filter, lines));
    }
    // Silence is the whole report of some checks, if nothing could have swallowed their words.
    let is_silent = table::listed("silent_checks", &check.program)
        || (check.program == "go" && !check.options().any(|arg| arg == "test"));
    let unfiltered = filters.iter().all(|filter| matches!(filter.program.as_str(), "head" | "tail" | "cat" | "tee"));
    let redirected = rest.iter().any(|call| !call.writes.is_empty());
    is_silent && !filters.is_empty() && unfiltered && !redirected && output.trim().is_empty()
}

fn may_hide_failure(filter: &Call, lines: usize) -> bool {
    match filter.program.as_str() {
        "head" => {
            let count = filter.args.iter().find_map(|arg| arg.trim_start_matches(['-', 'n']).parse().ok());
            lines >= count.unwrap_or(10)
        }
        "grep" => {
            let pattern = filter.operands("-A|-B|-C|-m").join(" ").to_ascii_lowercase();
            let keeps_failures = ["fail", "result", "tests:"].iter().any(|word| pattern.contains(word));
            keeps_failures == filter.has("-v")
        }
        _ => false,
    }
}
