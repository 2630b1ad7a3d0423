//! What a command and its output say about the work.
