//! Shell commands: what one would do before it runs, and what it showed afterwards.

pub(crate) mod checks;
pub mod evidence;
pub(crate) mod footprint;
pub mod guard;
mod shell;
mod unkept;

pub(crate) use shell::{Place, is_temporary, is_within};
pub(crate) use unkept::is_unkept;
