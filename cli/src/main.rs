//! The `tierwise` program.

#![forbid(unsafe_code)]

mod agents;
mod config;
mod context;
mod gaps;
mod hook;
mod learned;
mod pipe;
mod plugin;
mod prompt;
mod replay;
mod route;
mod stats;
mod style;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::context::Context;
use crate::style::ERROR;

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
    /// Install the Claude Code plugin
    Install(plugin::InstallArgs),
    /// Remove the Claude Code plugin
    Uninstall(plugin::UninstallArgs),
    /// Check the installation, and name the next step
    Doctor(plugin::DoctorArgs),
    /// Show what the plugin has routed, and the estimated saving
    Stats(stats::Args),
    /// Answer one JSON request a line until input ends
    Pipe(pipe::Args),
    /// Be a Claude Code command hook: a payload on standard input, the answer on standard output
    Hook(hook::Args),
    /// Show the configuration in force, and where each value came from
    Config(config::Args),
    /// List, match and lint subagents
    Agents(agents::Args),
    /// Summarise the turns that should have delegated and did not
    Gaps(gaps::Args),
    /// List or clear what this project has learned
    Learned(learned::Args),
}

fn main() -> ExitCode {
    let Cli { command, context } = Cli::parse();
    let outcome = match command {
        Command::Route(args) => route::run(args, &context),
        Command::Replay(args) => replay::run(&args, &context),
        Command::Install(args) => plugin::install(&args, &context),
        Command::Uninstall(args) => plugin::uninstall(&args, &context),
        Command::Doctor(args) => plugin::doctor(&args, &context),
        Command::Stats(args) => stats::run(&args, &context),
        Command::Pipe(args) => pipe::run(&args, &context),
        Command::Hook(args) => hook::run(&args, &context),
        Command::Config(args) => config::run(&args, &context),
        Command::Agents(args) => agents::run(&args, &context),
        Command::Gaps(args) => gaps::run(&args, &context),
        Command::Learned(args) => learned::run(&args, &context),
    };
    outcome.unwrap_or_else(|error| report(&error))
}

fn report(error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let code = error.downcast_ref().map(|error: &tierwise::Error| format!("[{}]", error.code())).unwrap_or_default();
    anstream::eprintln!("{ERROR}error{code}{ERROR:#}: {}", tierwise::printable(&format!("{error:#}")));
    ExitCode::from(2)
}
