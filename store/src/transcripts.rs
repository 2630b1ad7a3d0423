//! Reads Claude Code transcripts.
