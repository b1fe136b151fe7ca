//! The stores, against real files and a real PostgreSQL.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod cluster;
mod contract;
mod formats;
mod postgres;
mod scene;
mod sqlite;
mod tls;
