//! `tierwise agents lint`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use tierwise::agents::{Finding, Severity};
use tierwise::printable;
use tierwise_store::Places;
use tierwise_store::agents::{lint, own_folders};

use crate::context::Outcome;
use crate::style::{self, BOLD, DIM, ERROR, WARNING};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders [default: the project's agents and your own]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out a rule, such as description.input, or a group, such as description
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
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
    if json { style::print_json(&lint) } else { style::print(&render(&lint.findings, lint.files)?) }?;
    Ok(ExitCode::from(u8::from(!lint.findings.is_empty())))
}

fn render(findings: &[Finding], files: usize) -> anyhow::Result<String> {
    let mut out = String::new();
    for Finding { path, problem, .. } in findings {
        let color = if problem.severity == Severity::Error { ERROR } else { WARNING };
        let (path, message) = (printable(path), printable(&problem.message));
        let label = format!("{color}{}[{}]{color:#}", problem.severity, problem.rule);
        writeln!(out, "{BOLD}{path}:{}:{BOLD:#} {label}: {message}", problem.line)?;
        writeln!(out, "  {DIM}fix:{DIM:#} {}", printable(&problem.fix))?;
    }
    let errors = findings.iter().filter(|finding| finding.problem.severity == Severity::Error).count();
    let count = |number: usize, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let (errors, warnings) = (count(errors, "error"), count(findings.len() - errors, "warning"));
    writeln!(out, "{} read: {errors}, {warnings}", count(files, "file"))?;
    Ok(out)
}
