//! `tierwise install`, `uninstall` and `doctor`.

mod bundle;
mod claude;
mod doctor;
mod install;
mod settings;

pub(crate) use self::doctor::{DoctorArgs, doctor};
pub(crate) use self::install::{InstallArgs, UninstallArgs, install, uninstall};
