//! The `tierwise` program.

#![forbid(unsafe_code)]

mod agents;
mod cause;
mod charts;
mod config;
mod context;
mod eval;
mod gaps;
mod hook;
mod learned;
mod outcome;
mod page;
mod pipe;
mod plugin;
mod prompt;
mod replay;
mod route;
mod rules;
mod split;
mod stats;
mod style;
mod table;
mod words;

use std::process::ExitCode;
use std::{env, io};

use clap::{Parser, Subcommand};

use crate::context::Context;
use crate::style::ERROR;

/// The exit status of a subcommand. An error is printed, and exits with 2.
type Outcome = anyhow::Result<ExitCode>;

/// Sends each Claude Code prompt to the cheapest model and effort that is still adequate.
#[derive(Parser)]
#[command(name = "tierwise", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Show the model and effort for a prompt, and why
    Route(route::Args),
    /// Show what routing would have done with your own sessions
    Replay(replay::Args),
    /// Score the configuration on your own labelled prompts; exits with 1 if it falls short
    Eval(eval::Args),
    /// Install the Claude Code plugin
    Install(plugin::InstallArgs),
    /// Remove the Claude Code plugin
    Uninstall(plugin::UninstallArgs),
    /// Check the installation, and name the next step
    Doctor(plugin::DoctorArgs),
    /// Show what the plugin has routed, and the estimated saving
    Stats(stats::Args),
    /// Show how each turn of a session ended; exits with 1 if the last is unverified or blocked
    Outcome(outcome::Args),
    /// Answer one JSON request a line until input ends
    Pipe(pipe::Args),
    /// Be a Claude Code command hook: a payload on standard input, the answer on standard output
    Hook(hook::Args),
    /// Show the configuration in force and where each value came from, or change it
    Config(config::Args),
    /// List, match and lint subagents
    Agents(agents::Args),
    /// Summarise the turns that should have delegated and did not
    Gaps(gaps::Args),
    /// List or clear what this project has learned
    Learned(learned::Args),
    /// Explain the rule ids that reasons carry
    Rules(rules::Args),
    #[command(hide = true)]
    PluginPath,
}

fn main() -> ExitCode {
    let Cli { command, context } = read_arguments();
    let outcome = match command {
        Command::Route(args) => route::run(args, &context),
        Command::Replay(args) => replay::run(&args, &context),
        Command::Eval(args) => eval::run(&args, &context),
        Command::Install(args) => plugin::install(&args, &context),
        Command::Uninstall(args) => plugin::uninstall(&args, &context),
        Command::Doctor(args) => plugin::doctor(&args, &context),
        Command::Stats(args) => stats::run(&args, &context),
        Command::Outcome(args) => outcome::run(&args, &context),
        Command::Pipe(args) => pipe::run(&args, &context),
        Command::Hook(args) => hook::run(&args, &context),
        Command::Config(args) => config::run(&args, &context),
        Command::Agents(args) => agents::run(&args, &context),
        Command::Gaps(args) => gaps::run(&args, &context),
        Command::Learned(args) => learned::run(&args, &context),
        Command::Rules(args) => rules::run(&args),
        Command::PluginPath => plugin::print_path(),
    };
    outcome.unwrap_or_else(|error| report(&error))
}

/// A hook starts for every prompt and tool call, and building the parser for all subcommands is a fifth of its work.
fn read_arguments() -> Cli {
    if env::args_os().skip(1).eq(["hook"]) {
        Cli { command: Command::Hook(hook::Args::default()), context: Context::default() }
    } else {
        Cli::parse()
    }
}

fn report(error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let code = error.downcast_ref().map(|error: &tierwise::Error| format!("[{}]", error.code())).unwrap_or_default();
    anstream::eprintln!("{ERROR}error{code}{ERROR:#}: {}", tierwise::internal::printable(&format!("{error:#}")));
    ExitCode::from(2)
}
