//! Serves `tools/train`: answers each JSON line `{prompt, last_reply?, scores?}` with its features and verdict.
//!
//! With `scores`, the verdict is the one that those outputs of the model would lead to.

use std::error::Error;
use std::io::{self, Write};

use serde::Deserialize;
use serde_json::json;
use tierwise::Config;
use tierwise::assess::{Context, Rules, assess, training};
use tierwise::read::read;

#[derive(Deserialize)]
struct Row {
    prompt: String,
    last_reply: Option<String>,
    scores: Option<[i32; 5]>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (config, mut out) = (Config::default(), io::stdout().lock());
    for line in io::stdin().lines() {
        let row: Row = serde_json::from_str(&line?)?;
        let reading = read(&config, &row.prompt);
        let mut context = Context::default();
        context.last_reply = row.last_reply.as_deref();
        let verdict = match row.scores {
            Some(scores) => training::assess_with(&reading, context, scores),
            None => assess(&Rules::default(), &reading, context),
        };
        writeln!(out, "{}", json!({ "features": training::features(&reading, context), "verdict": verdict }))?;
    }
    Ok(())
}
