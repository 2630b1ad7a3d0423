//! `tierwise agents lint`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use tierwise::internal::{Finding, Problem, Severity, printable};
use tierwise_store::Places;
use tierwise_store::agents::{lint, own_folders};

use crate::Outcome;
use crate::style::{self, BOLD, DIM, ERROR, WARNING};
use crate::words::count;

/// A warning that more files than this share is told once, with this many of their names.
const MAX_NAMED: usize = 3;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders [default: the project's agents and your own]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out a rule, such as description.input, or a group, such as description
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// List each finding by itself, also a warning that many files share
    #[arg(long)]
    all: bool,
}

impl Args {
    fn allows(&self, rule: &str) -> bool {
        self.allow.iter().any(|allowed| rule == allowed || rule.split('.').next() == Some(allowed))
    }

    /// The paths given, or the usual ones, from the working folder if they are below it.
    fn paths(&self, places: &Places) -> anyhow::Result<Vec<PathBuf>> {
        for path in &self.paths {
            path.metadata().with_context(|| path.display().to_string())?;
        }
        if !self.paths.is_empty() {
            return Ok(self.paths.clone());
        }
        let cwd = std::env::current_dir()?;
        Ok(own_folders(places).iter().map(|(_, path)| path.strip_prefix(&cwd).unwrap_or(path).to_owned()).collect())
    }
}

pub(super) fn run(args: &Args, places: &Places, json: bool) -> Outcome {
    let mut lint = lint(&args.paths(places)?);
    lint.findings.retain(|finding| !args.allows(&finding.problem.rule));
    if json { style::print_json(&lint) } else { style::print(&render(&lint.findings, lint.files, args.all)?) }?;
    Ok(ExitCode::from(u8::from(!lint.findings.is_empty())))
}

fn render(findings: &[Finding], files: usize, lists_all: bool) -> Result<String, fmt::Error> {
    let mut shared: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for finding in findings.iter().filter(|finding| !lists_all && finding.problem.severity != Severity::Error) {
        shared.entry(wording(&finding.problem)).or_default().push(finding);
    }
    shared.retain(|_, group| group.len() > MAX_NAMED);

    let mut out = String::new();
    for finding in findings.iter().filter(|finding| !shared.contains_key(&wording(&finding.problem))) {
        describe(&mut out, &place(finding), &finding.problem)?;
    }
    for group in shared.values() {
        describe(&mut out, &count(group.len() as u64, "file"), &group[0].problem)?;
        let named: Vec<_> = group.iter().take(MAX_NAMED).map(|finding| place(finding)).collect();
        writeln!(
            out,
            "  {DIM}in:{DIM:#} {} and {} more (--all lists them)",
            named.join(", "),
            group.len() - MAX_NAMED
        )?;
    }
    let errors = findings.iter().filter(|finding| finding.problem.severity == Severity::Error).count();
    let (errors, warnings) = (count(errors as u64, "error"), count((findings.len() - errors) as u64, "warning"));
    writeln!(out, "{} read: {errors}, {warnings}", count(files as u64, "file"))?;
    Ok(out)
}

/// All that is said of a problem, apart from where it is.
fn wording(problem: &Problem) -> (Severity, [&str; 3]) {
    (problem.severity, [&problem.rule, &problem.message, &problem.fix])
}

fn place(finding: &Finding) -> String {
    format!("{}:{}", printable(&finding.path), finding.problem.line)
}

fn describe(out: &mut String, place: &str, problem: &Problem) -> fmt::Result {
    let color = if problem.severity == Severity::Error { ERROR } else { WARNING };
    let label = format!("{color}{}[{}]{color:#}", problem.severity, problem.rule);
    writeln!(out, "{BOLD}{place}:{BOLD:#} {label}: {}", printable(&problem.message))?;
    writeln!(out, "  {DIM}fix:{DIM:#} {}", printable(&problem.fix))
}
