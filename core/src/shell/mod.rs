//! Reads shell commands without running them.
