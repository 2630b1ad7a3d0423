//! Where `--html` writes a report.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tierwise_store::{is_json_lines, private};

/// Refuses a path that is named like the report's `input`, which a slip of the arguments would overwrite.
pub(crate) fn check(path: &Path, input: &str) -> Result<()> {
    ensure!(!is_json_lines(path), "--html takes the page to write, and {} is a {input}", path.display());
    Ok(())
}

pub(crate) fn write(path: &Path, html: &str) -> Result<()> {
    private::write(path, html).with_context(|| format!("cannot write {}", path.display()))
}
