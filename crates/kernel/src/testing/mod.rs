//! In-memory adapters, for tests and for runs that must leave nothing behind.

mod model;
mod store;
mod tools;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::{
    model::{Feeder, ScriptedModel, call, fault_in},
    store::{Fault, MemoryStore},
    tools::ScriptedTools,
};
use crate::Clock;

/// A clock that follows tokio's, so that it stands still and jumps when that one is paused.
pub fn tokio_clock() -> Clock {
    let (start, origin) = (tokio::time::Instant::now(), Timestamp::now());
    Arc::new(move || origin + start.elapsed())
}
