//! One module for each target, with a function `check`.

pub mod agent_file;
// The Bash of macOS is too old to parse inside `$( )`, and Windows has none.
#[cfg(target_os = "linux")]
pub mod bash_oracle;
pub mod c_abi;
pub mod config;
pub mod evidence;
pub mod hook;
pub mod judge;
pub mod messages;
pub mod prompt;
pub mod response;
pub mod session;
pub mod shell;
pub mod wire;
