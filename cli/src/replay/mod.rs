//! `tierwise replay`.

use crate::context::{Context, Outcome};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, _: &Context) -> Outcome {
    anyhow::bail!("not built yet")
}
