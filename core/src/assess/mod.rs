//! The local verdict: word rules and a small trained model.
