//! What a session remembers, in parts that each keep their own state.
//!
//! | Part | Knows |
//! |---|---|
//! | `Choices` | what the user has chosen: the model, pins and the mode |
//! | `Host` | what the host can do, its time, and which of its models are failing |
//! | `Conversation` | the size, the caches and the money |
//! | `Task` | the work in hand: its risk, its edits and checks, and the ladder |
//! | `Turn` | the latest prompt's route |
//!
//! Two views join them. `Control` reads the choices and the host, and tells which model really runs. The
//! `Supervisor` moves the turn when the task calls for it.

mod choices;
mod control;
mod conversation;
pub(crate) mod event;
mod failure;
mod gap;
mod host;
mod judging;
pub mod learning;
mod notes;
mod parts;
mod planning;
mod setup;
mod state;
mod stored;
mod subagents;
mod supervisor;
mod task;
mod turn;

pub(crate) use self::choices::Choices;
pub(crate) use self::control::Control;
pub(crate) use self::conversation::Place;
pub use self::host::Abilities;
pub(crate) use self::notes::Notes;
pub(crate) use self::parts::Session;
pub(crate) use self::planning::TurnToPlan;
pub use self::setup::Setup;
pub use self::state::State;
pub(crate) use self::supervisor::Signs;
pub(crate) use self::task::Task;
pub(crate) use self::turn::{PastTurn, Progress, Turn, Unjudged};
