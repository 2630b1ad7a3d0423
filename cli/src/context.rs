//! The flags that every subcommand takes, and what they load.

use std::path::PathBuf;

use tierwise::internal::Preset;
use tierwise_store::config::Options;
use tierwise_store::{Places, Project};

use crate::style;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Configuration")]
pub(crate) struct Context {
    /// Use a preset: thrifty, balanced or careful
    #[arg(long, global = true, value_name = "NAME")]
    pub preset: Option<Preset>,
    /// Read this file on top of the usual ones
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Context {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.file.clone_from(&self.config);
        options.values.extend(self.preset.map(|preset| ("preset".to_owned(), preset.as_str().into())));
        options
    }

    /// The project around the working folder. A mistake in its configuration is an error.
    pub(crate) fn project(&self) -> tierwise::Result<Project> {
        let project = Project::load(Places::find(None)?, &self.options())?;
        style::warn(project.warnings());
        Ok(project)
    }
}
