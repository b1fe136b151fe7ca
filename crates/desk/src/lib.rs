//! The example agent: a small support desk with its own MCP server.

mod files;
mod records;
mod server;
mod store;

use std::path::{Path, PathBuf};

pub use files::files;
use rmcp::ServiceExt;

#[derive(Debug, thiserror::Error)]
pub enum DeskError {
    #[error("cannot open the desk's database {}: {cause}", path.display())]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error("this command speaks MCP on standard input and output, and that failed: {0}")]
    Connection(String),
}

/// Serves the desk's tools on standard input and output until the input closes. A new database is
/// filled with sample orders and tickets.
pub async fn serve(database: &Path) -> Result<(), DeskError> {
    let desk = server::Desk::open(database)?;
    let service = desk.serve(rmcp::transport::io::stdio_pipes()).await;
    let service = service.map_err(|error| DeskError::Connection(error.to_string()))?;
    service.waiting().await.map(drop).map_err(|error| DeskError::Connection(error.to_string()))
}

#[cfg(test)]
mod tests;
