//! The agent over HTTP. Each binding is a projection of the kernel's tasks, and holds no task logic.

mod a2a;
mod ag_ui;
mod app;
mod config;
mod error;
mod health;
mod identity;
mod listen;
mod push;
mod sse;
mod ui;

pub use app::{Options, Profile, router};
pub use config::Config;
pub use identity::{AuthConfig, Mode};
pub use listen::serve;
pub use push::PushConfig;
