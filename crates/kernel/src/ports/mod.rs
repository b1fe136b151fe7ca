//! What the kernel needs from the world. Each trait states the promises that its adapters keep.

mod agents;
mod allowances;
mod knowledge;
mod model;
mod skills;
mod store;
mod tools;

pub use agents::*;
pub use allowances::*;
pub use knowledge::*;
pub use model::*;
pub use skills::*;
pub use store::*;
pub use tools::*;
