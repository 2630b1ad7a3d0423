//! Shell commands: what one would do before it runs, and what it showed afterwards.

pub(crate) mod checks;
pub mod evidence;
pub(crate) mod footprint;
pub mod guard;
mod shell;
mod unkept;

pub(crate) use shell::{is_temporary, is_within};
