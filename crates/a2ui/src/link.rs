//! Which URLs may be opened or loaded.

use url::Url;

/// The URL in its normal form, if its scheme is http, https or mailto. Any other is inert text.
pub fn safe_url(url: &str) -> Option<Url> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}
