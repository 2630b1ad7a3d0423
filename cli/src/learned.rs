//! `tierwise learned`: what this project has learned.

use std::fmt::Write;

use anyhow::Context as _;
use tierwise::internal::{Habit, LESSON_DAYS, LESSONS_NEEDED, printable};
use tierwise_store::learned;

use crate::Outcome;
use crate::context::Context;
use crate::style;
use crate::words::{count, size_of_work};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// List only the lessons that have one of these words. A lesson keeps its words as hashes, so it cannot list them
    #[arg(conflicts_with_all = ["forget", "clear"])]
    words: Vec<String>,
    /// Forget one lesson, by the id that the list shows
    #[arg(long, value_name = "ID", conflicts_with_all = ["json", "clear"])]
    forget: Option<String>,
    /// Forget all of it
    #[arg(long, conflicts_with = "json")]
    clear: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let (places, now) = (project.places(), tierwise_store::now());
    let folder = printable(&places.project.to_string_lossy()).into_owned();
    if args.clear {
        learned::clear(places)?;
        return style::print(&format!("Cleared what was learned in {folder}.\n"));
    }
    let mut warnings = Vec::new();
    if let Some(id) = &args.forget {
        let forgotten = learned::forget(places, id, now, &mut warnings)?;
        style::warn(&warnings);
        let missing = || format!("{folder} has no lesson `{}`; `tierwise learned` lists them", printable(id));
        return style::print(&format!("Forgot the lesson on {}.\n", work(&forgotten.with_context(missing)?)));
    }
    let (learned, words) = (learned::load(places, &mut warnings)?, args.words.join(" "));
    let habits = if words.is_empty() { learned.habits(Some(now)) } else { learned.habits_about(&words, now) };
    style::warn(&warnings);

    if args.json {
        return style::print_json(&serde_json::json!({ "learned": habits }));
    }
    if habits.is_empty() {
        let about = if words.is_empty() { "" } else { " about those words" };
        return style::print(&format!("Nothing has been learned{about} in {folder}.\n"));
    }
    let mut out = format!("Work that needed a stronger model in {folder}, in the last {LESSON_DAYS} days:\n");
    for habit in &habits {
        let effect = match habit.starts_on {
            Some(model) => format!("starts on {model}"),
            None => format!("starts higher at {LESSONS_NEEDED}"),
        };
        writeln!(out, "  {}  {}: {}, {effect}", habit.id, work(habit), count(habit.failures as u64, "time"))?;
    }
    writeln!(out, "To find one by its words: tierwise learned WORDS\nTo remove one: tierwise learned --forget ID")?;
    style::print(&out)
}

fn work(habit: &Habit) -> String {
    match habit.subject() {
        None => format!("all {} {} work", size_of_work(habit.tier), habit.kind),
        Some(subject) => format!("work on {subject}"),
    }
}
