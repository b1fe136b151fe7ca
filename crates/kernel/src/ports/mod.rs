//! What the kernel needs from the world. Each trait states the promises that its adapters keep.

mod agents;
mod knowledge;
mod model;
mod skills;
mod tools;

pub use agents::*;
pub use knowledge::*;
pub use model::*;
pub use skills::*;
pub use tools::*;
