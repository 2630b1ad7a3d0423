//! Keeps secret-shaped text out of whatever is stored.
