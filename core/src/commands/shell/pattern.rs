//! Matches calls against the patterns in `data/commands`, whose README describes their terms.

use super::Call;
use super::table::{self, DRY_RUNS, RowFile};

impl Call {
    /// The arguments that fit the program's first matching pattern in a table.
    pub fn matches(&self, table: &RowFile) -> Option<Vec<&str>> {
        table.rows(&self.program).find_map(|pattern| self.match_pattern(pattern))
    }

    /// Whether it only describes itself, or what it would do.
    pub fn is_dry_run(&self) -> bool {
        self.matches(&DRY_RUNS).is_some()
            || self.options().last() == Some("--version")
            || self.options().any(|arg| {
                let (flag, value) = arg.split_once('=').unwrap_or((arg, ""));
                flag.starts_with('-') && table::listed("dry_run_flags", flag) && !matches!(value, "none" | "false")
            })
    }

    fn match_pattern(&self, pattern: &'static str) -> Option<Vec<&str>> {
        let mut args = self.args.iter().map(String::as_str);
        let mut matched = Vec::new();
        let mut anywhere = false;
        for term in pattern.split_ascii_whitespace() {
            match term {
                "." => {}
                ".." => anywhere = true,
                _ if term.starts_with('!') => {
                    if self.is_given(&term[1..]) {
                        return None;
                    }
                }
                _ if term.starts_with('-') => matched.push(term.split('|').find(|flag| self.is_given(flag))?),
                _ => matched.push(next_operand(&mut args, term, std::mem::take(&mut anywhere))?),
            }
        }
        Some(matched)
    }

    /// Whether one of the flags or operands is given. A long flag also counts after `--`: `cargo fmt -- --check`.
    fn is_given(&self, choices: &str) -> bool {
        let mut fitting = self.args.iter().filter(|arg| table::fits(choices, arg));
        if choices.starts_with('-') {
            self.has(choices) || fitting.any(|arg| arg.starts_with("--"))
        } else {
            fitting.next().is_some()
        }
    }
}

/// The next operand, if it fits. One that follows a flag may be that flag's value, and so may be passed over.
fn next_operand<'a>(args: &mut impl Iterator<Item = &'a str>, choices: &str, anywhere: bool) -> Option<&'a str> {
    let mut after_flag = false;
    while let Some(arg) = args.next() {
        if arg.starts_with("--") && table::listed("valued_flags", arg) {
            args.next();
        } else if arg.starts_with(['-', '+']) {
            after_flag = arg.starts_with('-') && !arg.contains('=');
        } else if table::fits(choices, arg) {
            return Some(arg);
        } else if !std::mem::take(&mut after_flag) && !anywhere {
            break;
        }
    }
    None
}
