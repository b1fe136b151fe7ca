//! Durable storage for task logs, behind the kernel's persistence and allowances ports.

mod columns;
mod config;
mod sqlite;

pub use config::{Config, Location, OpenError};
pub use sqlite::{ServerLock, Sqlite};
