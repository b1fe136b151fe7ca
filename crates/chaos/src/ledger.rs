//! The MCP server that the nodes run. Its one write leaves a line in a file each time it is called.

use std::{fs::OpenOptions, io::Write, path::PathBuf, time::Duration};

use rmcp::{
    ServerHandler, ServiceExt, handler::server::wrapper::Parameters, tool, tool_handler,
    tool_router,
};

/// This program is the ledger when this names the file.
pub(crate) const FILE_VARIABLE: &str = "CHAOS_LEDGER";

struct Ledger(PathBuf);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Line {
    key: String,
}

#[tool_router]
impl Ledger {
    /// Records a key.
    #[tool]
    async fn record(&self, Parameters(Line { key }): Parameters<Line>) -> Result<String, String> {
        let file = OpenOptions::new().create(true).append(true).open(&self.0);
        let written = file.and_then(|mut file| file.write_all(format!("{key}\n").as_bytes()));
        // The time in which a fault finds the write done and its outcome not yet stored.
        tokio::time::sleep(Duration::from_millis(fastrand::u64(..500))).await;
        written.map(|()| key).map_err(|error| error.to_string())
    }
}

#[tool_handler(name = "ledger")]
impl ServerHandler for Ledger {}

pub(crate) async fn serve(file: PathBuf) -> anyhow::Result<()> {
    Ledger(file).serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
