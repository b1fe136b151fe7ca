//! Tasks, the turn loop, budgets, the confirmation gate and the ports.

mod ids;
mod period;
pub mod ports;

pub use ids::{ContextId, MessageId, ParticipantId, TaskId};
pub use period::Period;
