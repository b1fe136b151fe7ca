//! Where the store is, and why it may not open.

use std::path::{Path, PathBuf};

use kernel::Period;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Address;

/// Where tasks are kept.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// `sqlite:FILE`, or `postgres://USER@HOST/DATABASE` for several nodes. The default is
    /// `sqlite:harness.db`.
    pub url: Option<String>,
    /// The environment variable that holds the URL, in place of `url`. Use it for a password.
    pub url_env: Option<String>,
    /// How long a task is kept after its status last changed, such as `"90d"`. The default is for ever.
    pub retention: Option<Period>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<Address>),
}

impl Location {
    /// The database's file, for a store that is one.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Sqlite(path) => Some(path),
            Self::Postgres(_) => None,
        }
    }
}

impl Config {
    /// A relative path is relative to `base`. The error names the key.
    pub fn location(&self, base: &Path) -> Result<Location, String> {
        let url = match (&self.url, &self.url_env) {
            (Some(_), Some(_)) => return Err("store: give url or url_env, not both".into()),
            (Some(url), None) => url.clone(),
            (None, Some(name)) => outbound::secret(name, std::env::var(name).ok())
                .map_err(|fault| format!("store.url_env: {fault}"))?,
            (None, None) => "sqlite:harness.db".into(),
        };
        let key = if self.url_env.is_some() { "store.url_env" } else { "store.url" };
        let url = url.trim();
        if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            let address = Address::parse(url, base).map_err(|cause| format!("{key}: {cause}"))?;
            return Ok(Location::Postgres(address.into()));
        }
        match url.strip_prefix("sqlite://").or(url.strip_prefix("sqlite:")) {
            Some("" | ":memory:") | None => {
                Err(format!("{key} must be sqlite:FILE or postgres://USER@HOST/DATABASE"))
            }
            Some(path) => Ok(Location::Sqlite(files::resolve(base, path))),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot open the store {place}: {cause}")]
    Failed { place: String, cause: String },
    #[error("{place} is a database of some other program; set store.url to another place")]
    Foreign { place: String },
    #[error(
        "the store {place} has format {found}, and this release reads up to {known}; upgrade tiny-harness"
    )]
    Newer { place: String, found: usize, known: usize },
    #[error("another tiny-harness is already serving the store {place}{}", url.as_ref().map(|url| format!(" at {url}")).unwrap_or_default())]
    InUse { place: String, url: Option<String> },
}
