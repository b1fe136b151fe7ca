//! Durable storage for task logs, behind the kernel's persistence and allowances ports.

mod columns;
mod config;
mod postgres;
mod sqlite;

use std::sync::Arc;

use kernel::ports::Backend;

pub use config::{Config, Location, OpenError};
pub use postgres::Address;
use postgres::Postgres;
pub use sqlite::{BackupError, ServerLock, Sqlite, back_up};

/// Opens the store to read or administer it, also while it is being served. It runs no tasks.
pub async fn open(location: &Location) -> Result<Arc<dyn Backend>, OpenError> {
    match location {
        Location::Sqlite(path) => Ok(Arc::new(Sqlite::open(path)?)),
        Location::Postgres(address) => Ok(Arc::new(Postgres::open(address, false).await?)),
    }
}

/// Opens the store as a node that runs its tasks. For a file, hold its [`ServerLock`] first.
pub async fn join(location: &Location) -> Result<Arc<dyn Backend>, OpenError> {
    match location {
        Location::Sqlite(_) => open(location).await,
        Location::Postgres(address) => Ok(Arc::new(Postgres::open(address, true).await?)),
    }
}
