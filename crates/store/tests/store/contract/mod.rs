//! The promises of the ports, which every store keeps.
//!
//! A case gets two handles on one empty store. On PostgreSQL they are two nodes.

mod access;
mod listings;
mod log;
mod webhooks;

use std::sync::Arc;

use kernel::testing::MemoryStore;

use crate::scene::{Database, Handle, join};

async fn in_memory(case: impl AsyncFnOnce(&Handle, &Handle)) {
    let store: Handle = Arc::new(MemoryStore::default());
    case(&store, &store).await;
}

async fn on_sqlite(case: impl AsyncFnOnce(&Handle, &Handle)) {
    let folder = tempfile::tempdir().unwrap();
    let store = join(&format!("sqlite:{}/harness.db", folder.path().display())).await;
    case(&store, &store).await;
}

async fn on_postgres(case: impl AsyncFnOnce(&Handle, &Handle)) {
    let database = Database::new();
    case(&database.join().await, &database.join().await).await;
}

/// Makes three tests of each function. One that is left out is reported as unused.
macro_rules! contract {
    ($($name:ident,)*) => {$(
        mod $name {
            #[tokio::test]
            async fn in_memory() {
                $crate::contract::in_memory(super::$name).await;
            }

            #[tokio::test]
            async fn on_sqlite() {
                $crate::contract::on_sqlite(super::$name).await;
            }

            #[tokio::test]
            async fn on_postgres() {
                $crate::contract::on_postgres(super::$name).await;
            }
        }
    )*};
}

use contract;
