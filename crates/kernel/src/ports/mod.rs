//! What the kernel needs from the world. Each trait states the promises that its adapters keep.

mod agents;
mod allowances;
mod credentials;
mod knowledge;
mod model;
mod observer;
mod skills;
mod store;
mod tools;
mod webhooks;

pub use agents::*;
pub use allowances::*;
pub use credentials::*;
pub use knowledge::*;
pub use model::*;
pub use observer::*;
pub use skills::*;
pub use store::*;
pub use tools::*;
pub use webhooks::*;

/// Everything that one database holds.
pub trait Backend: Store + Allowances + Credentials + Webhooks {}

impl<T: Store + Allowances + Credentials + Webhooks> Backend for T {}
