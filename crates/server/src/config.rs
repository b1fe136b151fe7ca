//! The `[server]` section.

use std::{net::SocketAddr, path::PathBuf};

use outbound::is_loopback;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

/// Where the agent listens, and what browsers may do with it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The address and port to listen on.
    pub bind: SocketAddr,
    /// The URL at which clients reach the agent, if a proxy stands before it.
    #[schemars(with = "Option<String>")]
    pub public_url: Option<Url>,
    /// A build of the web UI to serve under `/ui`, in place of the embedded one.
    pub ui_dir: Option<PathBuf>,
    /// Other origins whose pages may call the agent, such as `https://app.example.com`.
    #[schemars(with = "Vec<String>")]
    pub cors_origins: Vec<Url>,
    /// Hosts whose images and media load without asking.
    pub media_hosts: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            bind: SocketAddr::from(([127, 0, 0, 1], 8080)),
            public_url: None,
            ui_dir: None,
            cors_origins: Vec::new(),
            media_hosts: Vec::new(),
        }
    }
}

impl Config {
    /// Whether the agent has a name by which other machines reach it.
    pub(crate) fn is_published(&self) -> bool {
        self.public_url.as_ref().is_some_and(|url| !url.host_str().is_some_and(is_loopback))
    }

    /// The error names the key.
    pub(crate) fn check(&self) -> Result<(), String> {
        let urls = self.public_url.iter().map(|url| ("public_url", url));
        for (key, url) in urls.chain(self.cors_origins.iter().map(|url| ("cors_origins", url))) {
            if !matches!(url.scheme(), "http" | "https") {
                return Err(format!("server.{key}: {url} must start with http:// or https://"));
            }
        }
        match &self.ui_dir {
            Some(dir) if !dir.join("index.html").is_file() => {
                Err(format!("server.ui_dir: {} has no index.html", dir.display()))
            }
            _ => Ok(()),
        }
    }
}
