//! The one error of this crate, and the wording that keeps it short.

use std::fmt::Display;

/// Why something was refused, in a line or two that a model or a person can act on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(String);

impl Invalid {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }

    /// Says where the fault is.
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Builds an [`Invalid`] from a format string.
macro_rules! invalid {
    ($($format:tt)*) => { $crate::Invalid::new(format!($($format)*)) };
}
pub(crate) use invalid;

/// Outside text as it may appear in an error: short, in quotes, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", clipped(text, 48))
}

/// At most `max` characters, and an ellipsis if there were more.
pub(crate) fn clipped(text: &str, max: usize) -> String {
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The names that would have been accepted, as a short list.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<_> =
        names.into_iter().map(|name| name.as_ref().escape_debug().to_string()).collect();
    if names.is_empty() { "none".to_owned() } else { clipped(&names.join(", "), 240) }
}
