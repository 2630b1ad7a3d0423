//! The first stage: what the person wrote, apart from what the host injected and what they pasted.
