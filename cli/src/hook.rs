//! `tierwise hook`: a command hook with no script.

use tierwise::hook::Feature;
use tierwise_store::boundary::read_input;

use crate::Outcome;
use crate::context::Context;
use crate::style;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Run only these, of advice, delegation, spawns, guard and gate
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    features: Option<Vec<Feature>>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    // An exit status of 2 would block a prompt, so input that cannot be read is answered like a broken payload.
    let payload = read_input().unwrap_or_default();
    let features = args.features.as_deref().unwrap_or(Feature::ALL);
    style::print_json(&tierwise_store::hook(&payload, features, &context.options()))
}
