//! `tierwise install`, `uninstall` and `doctor`.

mod bundle;
mod claude;
mod doctor;
mod files;
mod install;
mod path;
mod program;
mod settings;

pub(crate) use self::doctor::{DoctorArgs, doctor};
pub(crate) use self::install::{InstallArgs, UninstallArgs, install, uninstall};
pub(crate) use self::path::print_path;
