//! The agent over HTTP. Each binding is a projection of the kernel's tasks, and holds no task logic.

mod a2a;
mod ag_ui;
mod app;
mod config;
mod error;
mod health;
mod identity;
mod listen;
mod metrics;
mod push;
mod sse;
mod ui;

pub use app::{Options, Profile, router};
pub use config::Config;
pub use identity::{AuthConfig, IssueError, Mode, Network, issue_token, revoke_token};
pub use listen::serve;
pub use metrics::Metrics;
pub use push::PushConfig;
