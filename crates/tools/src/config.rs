//! What every section of this crate's configuration shares: its error, variables and URLs.

use std::fmt::Display;

use kernel::ConfigError;
use url::Url;

/// The value of the environment variable that the setting at `key` names.
pub(crate) fn variable(key: impl Display, name: &str) -> Result<String, ConfigError> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.ok_or_else(|| ConfigError::new(key, format!("the variable {name} is not set")))
}

/// The error never repeats the URL, which may hold a secret.
pub(crate) fn http_url(key: impl Display, text: &str) -> Result<Url, ConfigError> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| ConfigError::new(key, "expected a URL that starts with http:// or https://"))
}
