//! Where the store is, and why it may not open.

use std::path::{Path, PathBuf};

use kernel::Period;
use schemars::JsonSchema;
use serde::Deserialize;

/// Where tasks are kept.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// `sqlite:FILE`. The default is `sqlite:harness.db`.
    pub url: Option<String>,
    /// The environment variable that holds the URL, in place of `url`.
    pub url_env: Option<String>,
    /// How long a task is kept after its status last changed, such as `"90d"`. The default is for ever.
    pub retention: Option<Period>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
}

impl Location {
    /// The database's file, for a store that is one.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Sqlite(path) => Some(path),
        }
    }
}

impl Config {
    /// A relative path is relative to `base`. The error names the key.
    pub fn location(&self, base: &Path) -> Result<Location, String> {
        let url = match (&self.url, &self.url_env) {
            (Some(_), Some(_)) => return Err("store: give url or url_env, not both".into()),
            (Some(url), None) => url.clone(),
            (None, Some(name)) => {
                std::env::var(name).map_err(|_| format!("store.url_env: {name} is not set"))?
            }
            (None, None) => "sqlite:harness.db".into(),
        };
        match url.strip_prefix("sqlite://").or(url.strip_prefix("sqlite:")) {
            Some("" | ":memory:") | None => Err("store.url must be sqlite:FILE".into()),
            Some(path) => Ok(Location::Sqlite(base.join(path))),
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
