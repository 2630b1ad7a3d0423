//! `tierwise install`.

use crate::context::{Context, Outcome};

#[derive(clap::Args)]
pub(crate) struct InstallArgs {}

pub(crate) fn install(_: &InstallArgs, _: &Context) -> Outcome {
    anyhow::bail!("not built yet")
}

#[derive(clap::Args)]
pub(crate) struct UninstallArgs {}

pub(crate) fn uninstall(_: &UninstallArgs, _: &Context) -> Outcome {
    anyhow::bail!("not built yet")
}

#[derive(clap::Args)]
pub(crate) struct DoctorArgs {}

pub(crate) fn doctor(_: &DoctorArgs, _: &Context) -> Outcome {
    anyhow::bail!("not built yet")
}
