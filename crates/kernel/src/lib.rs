//! Tasks, the turn loop, budgets, the confirmation gate and the ports.

mod ids;
pub mod ports;

pub use ids::{ContextId, MessageId, ParticipantId, TaskId};
