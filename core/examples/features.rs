//! Serves `tools/train`: answers each JSON line `{prompt, last_reply?, scores?}` with its features, its verdict, and
//! the model that the default configuration gives to that verdict.
//!
//! With `scores`, the verdict is the one that those outputs of the trained weights would lead to.

use std::error::Error;
use std::io::{self, Write};

use serde::Deserialize;
use serde_json::json;
use tierwise::assess::{Context, Rules, assess};
use tierwise::floor::{Facts, floor};
use tierwise::internal::{assess_with, features};
use tierwise::optimize::{Limits, optimize};
use tierwise::read::read;
use tierwise::{Config, Rung, Verdict};

#[derive(Deserialize)]
struct Row {
    prompt: String,
    last_reply: Option<String>,
    scores: Option<[i32; 5]>,
}

/// The model for a prompt by itself. The stages after these two act only on a pin or a session.
fn model(config: &Config, verdict: &Verdict) -> Option<Rung> {
    let mut limits = Limits::default();
    limits.floor = floor(config, verdict, Facts::default()).choice();
    optimize(config, verdict, limits).model
}

fn main() -> Result<(), Box<dyn Error>> {
    let (config, mut out) = (Config::default(), io::stdout().lock());
    for line in io::stdin().lines() {
        let row: Row = serde_json::from_str(&line?)?;
        let reading = read(&config, &row.prompt);
        let mut context = Context::default();
        context.last_reply = row.last_reply.as_deref();
        let verdict = match row.scores {
            Some(scores) => assess_with(&reading, context, scores),
            None => assess(&Rules::default(), &reading, context),
        };
        let features = features(&reading, context);
        writeln!(out, "{}", json!({ "features": features, "verdict": verdict, "model": model(&config, &verdict) }))?;
    }
    Ok(())
}
